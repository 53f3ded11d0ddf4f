//! Training for speech: augmentations, the lexicon, corpora from CTM and the timing member.

use std::fs;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    project::{member, project, rows},
    sandbox::Sandbox,
};

const TIMING: &str = "[[member]]\nname = 'timing'\nkind = 'timing'\n";

fn end_f1(sandbox: &Sandbox, run: &str, set: &str) -> f64 {
    let scores = sandbox.read_json(&format!("{run}/scores.json"));
    scores["sets"][set]["ensemble"]["sentence_end"]["f1"].as_f64().unwrap()
}

/// A call in which every word is the same, so that only the pauses say where sentences end.
fn call(seed: u64) -> String {
    let mut random = StdRng::seed_from_u64(seed);
    let mut start = 0.;
    let mut opens_sentence = true;
    let row = |index| {
        let ends = index == 399 + seed || random.random_bool(0.2);
        let word = if opens_sentence { "The" } else { "the" };
        let row = format!("call A {start:.2} 0.20 {word}{}\n", if ends { "." } else { "" });
        (start, opens_sentence) = (start + if ends { 1. } else { 0.2 }, ends);
        row
    };
    (0..400 + seed).map(row).collect()
}

/// A project whose corpus has times in `train` and `dev`. `test` is `dev` without its times.
fn timed_project() -> Sandbox {
    let sandbox =
        project(&format!("[vote]\nrule = 'log-average'\n{}{TIMING}", member("a", "bert", "")));
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    for (seed, split) in [(1, "train"), (2, "dev")] {
        sandbox.write(&format!("{split}/1.ctm"), call(seed));
        sandbox.run(&format!("corpus prepare {split} --language en --split {split} --out corpus"));
    }
    sandbox.write("corpus/en/test/1.tsv", sandbox.read("corpus/en/dev/1.tsv"));
    sandbox
}

#[test]
fn ctm_gives_rows_with_their_times_and_speakers() {
    let sandbox = Sandbox::new();
    let ctm = ";; a call\nc A 0.1 0.2 Hi, 1 lex ann\nc A 0.5 0.1 [noise] 1 lex ann\n\
               c A 1.0 0.3 Bo. 1 lex ann\nc B 0.0 0.5 um\nc A 2.0 0.0 Yes? 1 lex bo\n";
    sandbox.write("call.ctm", ctm);
    let prepared =
        sandbox.json("corpus prepare call.ctm --language en --split dev --out out --json");
    assert_eq!(prepared["dropped"]["channels_without_marks"], 1);
    assert_eq!(sandbox.read("out/en/dev/call.tsv"), "hi\t0\t,\nbo\t1\t.\nyes\t1\t?\n");
    let times = r#"{"version":1,"times":[[0.1,0.3],[1.0,1.3],[2.0,2.0]],"speaker_changes":[2]}"#;
    assert_eq!(sandbox.read("out/en/dev/call.times.json").trim(), times);

    sandbox.write("out/en/dev/call.times.json", times.replace("[0.1,0.3],", ""));
    sandbox.refuses("corpus stats out", "call.times.json has 2 times for 3 rows");
    sandbox.write("out/en/dev/call.times.json", times.replace(":1,", ":2,"));
    sandbox.refuses("corpus stats out", "is of version 2");
}

#[test]
fn a_timing_member_helps_where_there_are_times_and_changes_nothing_elsewhere() {
    let sandbox = timed_project();
    sandbox.run("run experiment.toml --out run");
    assert!(end_f1(&sandbox, "run", "en/dev") > 0.95 && end_f1(&sandbox, "run", "en/test") < 0.5);
    let voted = |system: &str, split: &str| {
        sandbox.read(&format!("run/predictions/{system}/en/{split}/1.tsv"))
    };
    assert_eq!(voted("ensemble", "test"), voted("a", "test"));
    assert!(sandbox.status("run").values().all(|[state, _]| state == "done"));

    let sweep = sandbox.json("sweep run --set sweep.metric=sentence-end-f1 --json");
    assert_eq!(sweep["rows"][0]["sentence_end_f1"], end_f1(&sandbox, "run", "en/dev"));
    sandbox.run("sweep run --set sweep.split=test");

    sandbox.run("pack run/ensemble.toml --out packed");
    sandbox.run("predict packed/ensemble.toml corpus/en/dev --out predicted");
    assert_eq!(sandbox.read("predicted/1.tsv"), voted("ensemble", "dev"));
    sandbox.write("heard.ctm", call(2).replace("The", "the").replace(".\n", "\n"));
    assert_eq!(sandbox.run("punctuate heard.ctm --ensemble packed/ensemble.toml"), call(2));
}

#[test]
fn new_times_redo_only_the_timing_members_steps() {
    let sandbox = timed_project();
    sandbox.run("run experiment.toml --out run");
    let path = "corpus/en/train/1.times.json";
    sandbox.write(path, sandbox.read(path).replacen("0.2]", "0.1]", 1));
    let undone = sandbox.status("run").into_iter().filter(|(_, [state, _])| state != "done");
    assert_eq!(
        undone.map(|(name, _)| name).collect::<Vec<_>>(),
        ["predict-timing-en-dev", "predict-timing-en-test", "results", "train-timing"]
    );
    fs::remove_file(sandbox.path(path)).unwrap();
    sandbox.refuses("run experiment.toml --out run", "no training document has word times");
}

#[test]
fn keys_that_could_have_no_effect_are_refused() {
    let sandbox = project(&(member("a", "bert", "") + TIMING));
    for key in ["train.words=9", "window.length=32", "subtasks=ends", "base=bases/bert"] {
        let command = format!("run experiment.toml --set member.timing.{key}");
        sandbox.refuses(&command, "a timing member has no such key");
    }
    sandbox.write("ensemble.toml", TIMING);
    sandbox.refuses("run experiment.toml", "add one that reads the text");
    sandbox.write("ensemble.toml", member("a", "bert", ""));
    sandbox.refuses("run experiment.toml --set train.lexicon=true", "the corpus has none");
    sandbox.write("corpus/sv/train/1.tsv", rows(20, 0));
    sandbox.refuses("train experiment.toml --set train.spell_numbers=0.5", "the corpus has `sv`");
}

#[test]
fn a_lexicon_outlives_further_training_and_packing() {
    let sandbox = project(&member("a", "bert", ""));
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    let text = "Well, is the GitHub API the end.\nIs the iPhone O'Brien's, so why?\n".repeat(9);
    sandbox.write("corpus/en/train/1.txt", &text);
    let version = |run| {
        sandbox.read_json(&(sandbox.step(run, "train-a") + "/member.json"))["version"].clone()
    };
    let keys = "--set train.words=3000";
    sandbox.run(&format!("train experiment.toml --out plain {keys}"));
    sandbox.run(&format!("train experiment.toml --out first {keys} --set train.lexicon=true"));
    assert_eq!([version("plain"), version("first")], [3, 3]);
    assert_eq!(sandbox.weights("plain", "a"), sandbox.weights("first", "a"));

    let base = sandbox.step("first", "train-a");
    sandbox.run(&format!("train experiment.toml --out second --set member.a.base={base}"));
    sandbox.run("pack second/ensemble.toml --int8 --out packed");
    let exact = |ensemble: &str| {
        let command = format!("capitals corpus/en/train/1.txt --ensemble {ensemble}/ensemble.toml");
        let score = sandbox.json(&format!("{command} --json"));
        assert_eq!(score["inner_support"], 36);
        score["inner_exact"].as_f64().unwrap()
    };
    assert!(exact("plain") <= 0.25 && exact("packed") == 1.);
}

#[test]
fn a_member_learns_spoken_numbers_from_written_ones() {
    let sandbox = project(&member("a", "bert", ""));
    let text = |number: &str| {
        let sentence = |index: usize| {
            format!("{}{number}\t0\t,\nis\t0\t0\nend\t1\t.\n", "the\t0\t0\n".repeat(index % 3))
        };
        (0..60).map(sentence).collect::<String>()
    };
    sandbox.write("corpus/en/train/1.tsv", text("7"));
    sandbox.write("corpus/en/train/2.tsv", text("7").replace("7\t0\t,", "so\t0\t0"));
    sandbox.write("corpus/en/dev/1.tsv", text("seven"));
    fs::remove_file(sandbox.path("corpus/en/dev/2.tsv")).unwrap();
    let keys = "--set train.words=8000 --set train.spell_numbers=0.5 --set train.short_texts=0.3";
    sandbox.run(&format!("run experiment.toml --out run {keys}"));
    assert_eq!(sandbox.read("run/predictions/ensemble/en/dev/1.tsv"), text("seven"));
}
