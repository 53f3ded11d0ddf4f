//! Which steps run again when a spec changes, and which are shared.

use std::{collections::BTreeSet, fs};

use crate::{
    project::{ROOT, member, project, rows},
    sandbox::Sandbox,
};

const NOTHING: &str = "";
const PREDICT_A: &str = "predict-a-en-dev";
const PREDICT_BOTH: &str = "predict-a-en-dev predict-b-en-dev";
const A: &str = "predict-a-en-dev train-a";
const BOTH: &str = "predict-a-en-dev predict-b-en-dev train-a train-b";

/// Each change is made alone, after any that it needs, which stand before a `|`.
const CHANGES: &[(&str, &str)] = &[
    ("version=1", NOTHING),
    ("ensemble=copy.toml", NOTHING),
    ("seed=2", BOTH),
    ("seeds=[2,1]", NOTHING),
    ("seeds=[1,3]", BOTH),
    ("save_every=9", NOTHING),
    ("corpus.path=copy", NOTHING),
    ("corpus.text=cased", BOTH),
    ("corpus.languages=['en']", NOTHING),
    ("corpus.splits=['dev','train']", "predict-a-en-train predict-b-en-train"),
    ("corpus.unlabelled_marks=['-']", BOTH),
    (
        "corpus= corpora.x.path=corpus corpora.y.path=copy corpora.y.splits=[]|corpora.y.weight=2",
        "predict-a-x-en-dev predict-b-x-en-dev train-a train-b",
    ),
    (
        "corpus= corpora.x.path=corpus corpora.y.path=copy corpora.y.splits=[] corpora.y.weight=0|\
         corpora.y.weight= corpora.y.unseen=true",
        NOTHING,
    ),
    ("sweep.folds=3", NOTHING),
    ("slurm.cpus=4", NOTHING),
    ("train.recipe=paper", BOTH),
    ("train.words=300", BOTH),
    ("train.epochs=1", BOTH),
    ("train.text_share=0.5", BOTH),
    ("train.text_share=1", NOTHING),
    ("train.length=24", BOTH),
    ("train.batch_size=2", BOTH),
    ("train.accumulate=2", BOTH),
    ("train.learning_rate=0.02", BOTH),
    ("train.warmup=0.5", BOTH),
    ("train.weight_decay=0.1", BOTH),
    ("train.clip_norm=2", BOTH),
    ("train.dropout=0.1", BOTH),
    ("train.adapter_rank=2", BOTH),
    ("train.adapter_rank=2|train.adapter_scale=1", BOTH),
    ("train.adapter_rank=2|train.int8=true", BOTH),
    ("train.bf16=false", NOTHING),
    ("train.bottleneck=4", BOTH),
    ("train.freeze_words=true", BOTH),
    ("train.head=linear", BOTH),
    ("train.crf=true", BOTH),
    ("train.label_on=first", BOTH),
    ("train.rare_share=0.1", BOTH),
    ("train.rare_marks=['?']", BOTH),
    ("train.casing=false", BOTH),
    ("corpus.text=cased|train.lexicon=true", BOTH),
    ("train.spell_numbers=0.5", BOTH),
    ("train.short_texts=0.5", BOTH),
    ("train.drop_words=0.1", BOTH),
    ("train.insert_words=0.1", BOTH),
    ("train.replace_words=0.1", BOTH),
    ("train.spell_numbers=0 train.short_texts=0 train.drop_words=0", NOTHING),
    ("train.evaluate_every=300", BOTH),
    ("train.evaluate_every=300|train.evaluate_words=50", BOTH),
    ("train.evaluate_every=300|train.patience=1", BOTH),
    ("marks=[',','.','?','-',':','!']", BOTH),
    ("int8=true", PREDICT_BOTH),
    ("vote.rule=average", NOTHING),
    ("vote.label_weights={}", NOTHING),
    ("vote.tie_break=first-member", NOTHING),
    ("vote.rule=average|vote.offsets.-=1", NOTHING),
    ("vote.cascade={members=['a'],below=0.9}", NOTHING),
    ("vote.rule=stacking vote.stacking.a.-=1 vote.stacking.b.-=1", NOTHING),
    ("window.length=24", PREDICT_BOTH),
    ("window.overlap=4", PREDICT_BOTH),
    ("window.stagger=4", PREDICT_BOTH),
    ("window.stagger=0", NOTHING),
    ("window.closing_words=2", PREDICT_BOTH),
    ("member.a.name=c", "predict-c-en-dev train-c"),
    ("member.a.weight=2", NOTHING),
    ("member.a.window.overlap=5", PREDICT_A),
    ("train.adapter_rank=2|member.a.merge_adapters=true", PREDICT_A),
    ("member.a.base=bases/electra", A),
    ("member.a.train.words=400", A),
    ("member.a.class_weights=inverse", A),
    (
        "corpus= corpora.x.path=corpus corpora.y.path=copy corpora.y.splits=[]|\
         member.a.corpus_weights.y=3",
        "predict-a-x-en-dev train-a",
    ),
    (
        "member.a.stage=[{name='x'},{name='y'}]|member.a.stage.y.train.words=300",
        "predict-a-en-dev train-a-y",
    ),
    (
        "member.a.stage=[{name='x'},{name='y'}]|member.a.stage.x.train.words=300",
        "predict-a-en-dev train-a-x train-a-y",
    ),
    ("member.a.base= member.a.kind=timing", A),
    ("member.a.teacher=first/ensemble.toml", A),
    ("member.a.teacher=first/ensemble.toml|member.a.teacher_weight=0.5", A),
    ("member.a.embedding_size=8", A),
    ("member.a.local_attention=8", A),
    ("member.a.layers=1", A),
    ("member.a.encoder=features", A),
    ("member.a.subtasks=both", A),
    ("member.a.base= member.a.checkpoint=theirs", PREDICT_A),
    ("member.a.base= member.a.checkpoint=theirs|member.a.label_on=last", PREDICT_A),
    (
        "member.a.base= member.a.checkpoint=theirs|member.a.labels=['0','.',',','?','-',':']",
        PREDICT_A,
    ),
    ("member.a.base= member.a.checkpoint=theirs|member.a.subtasks=ends", PREDICT_A),
    ("member.a.base= member.a.predictions=copy", PREDICT_A),
    ("member.a.base= member.a.predictions=copy|member.a.subtasks=ends", PREDICT_A),
];

fn two_members() -> Sandbox {
    project(&(member("a", "bert", "") + &member("b", "mpnet", "")))
}

/// The steps that a run does, which must be those that it adds to the store.
fn redone(sandbox: &Sandbox, flags: &str) -> String {
    let before = sandbox.steps("run");
    let log = sandbox.log(&format!("run experiment.toml --out run {flags}"));
    let new: BTreeSet<_> =
        sandbox.steps("run").into_iter().filter(|step| !before.contains(step)).collect();
    let outside = usize::from(flags.contains("predictions=") && !new.is_empty());
    assert_eq!(log.matches(" words in ").count(), new.len() - outside, "{flags}: {log}");
    new.iter().map(|step| step.rsplit_once('-').unwrap().0).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_key_runs_exactly_its_own_steps_again() {
    let sandbox = two_members();
    sandbox.write("copy.toml", sandbox.read("ensemble.toml"));
    for name in ["train/1", "train/2", "dev/1", "dev/2"] {
        let rows = sandbox.read(&format!("corpus/en/{name}.tsv"));
        let words: Vec<_> = rows.lines().map(|row| row.split('\t').next().unwrap()).collect();
        sandbox.write(&format!("cased/en/{name}.txt"), words.join(" ").replace("end", "End"));
        let times: Vec<_> = (0..words.len()).map(|word| [word, word + 1]).collect();
        let times = serde_json::json!({ "version": 1, "times": times, "speaker_changes": [] });
        sandbox.write(&format!("corpus/en/{name}.times.json"), times.to_string());
        sandbox.write(&format!("copy/en/{name}.tsv"), rows);
    }
    for file in
        fs::read_dir(format!("{ROOT}/tests/fixtures/classifiers/sharded-f16")).unwrap().flatten()
    {
        sandbox.write(
            &format!("theirs/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    sandbox.run("run experiment.toml --out run");
    sandbox.run("pack run/ensemble.toml --out first");

    let flags = |changes: &str| {
        changes.split([' ', '|']).map(|change| format!("--set {change} ")).collect::<String>()
    };
    for (changes, expected) in CHANGES {
        if let Some((needed, _)) = changes.split_once('|') {
            redone(&sandbox, &flags(needed));
        }
        assert_eq!(redone(&sandbox, &flags(changes)), *expected, "{changes}");
    }
}

/// An unknown key's error lists the known ones, so no new key can be left out above.
#[test]
fn every_key_is_among_the_changes() {
    let sandbox = two_members();
    for table in ["", "corpus.", "train.", "vote.", "window.", "member.a."] {
        let output =
            sandbox.command(&format!("run experiment.toml --set {table}unknown=1")).output();
        let error = String::from_utf8(output.unwrap().stderr).unwrap();
        for key in error.trim().split_once("Known here: ").unwrap().1.split(", ") {
            let is_changed =
                CHANGES.iter().flat_map(|(changes, _)| changes.split([' ', '|'])).any(|change| {
                    let rest = change.replace("corpora.y.", "corpus.");
                    change.starts_with(&format!("{table}{key}"))
                        || rest.starts_with(&format!("{table}{key}"))
                });
            // A revision needs a hub, and counts through the commit that it names.
            assert!(is_changed || key == "revision", "{table}{key}");
        }
    }
}

#[test]
fn bf16_starts_no_training_but_still_counts_in_a_steps_key() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out run");
    sandbox.write("experiment.toml", sandbox.read("experiment.toml") + "bf16 = true\n");
    assert_eq!(sandbox.status("run")["train-a"], ["stale", "changed since: train.bf16"]);
    sandbox.refuses("train experiment.toml --out run", "remove `train.bf16`");
    sandbox.refuses("run experiment.toml --out run --dry-run", "remove `train.bf16`");
}

#[test]
fn a_teacher_that_merges_its_adapters_is_another_teacher() {
    let sandbox = two_members();
    sandbox.run("run experiment.toml --out run --set train.adapter_rank=2");
    sandbox.run("pack run/ensemble.toml --out first");
    let taught = "--set member.a.teacher=first/ensemble.toml";
    redone(&sandbox, taught);
    let merged = "[[member]]\nmerge_adapters = true";
    let spec = sandbox.read("first/ensemble.toml").replacen("[[member]]", merged, 1);
    sandbox.write("first/ensemble.toml", spec);
    assert_eq!(redone(&sandbox, taught), A);
}

#[test]
fn data_counts_by_its_contents_and_a_base_by_its_files() {
    let sandbox = two_members();
    sandbox.run("run experiment.toml --out run");
    assert_eq!(redone(&sandbox, "--precision int8"), PREDICT_BOTH);
    sandbox
        .write("corpus/en/train/1.tsv", format!("\u{feff}{}", rows(20, 0).replace('\n', "\r\n")));
    assert_eq!(redone(&sandbox, ""), NOTHING);
    sandbox.write("corpus/en/dev/1.tsv", rows(20, 2).replacen("well", "wall", 1));
    assert_eq!(redone(&sandbox, ""), PREDICT_BOTH);
    sandbox.write("corpus/en/train/1.tsv", rows(21, 0));
    assert_eq!(redone(&sandbox, ""), BOTH);
    sandbox.write("bases/bert/config.json", sandbox.read("bases/bert/config.json") + " ");
    assert_eq!(redone(&sandbox, ""), A);
    sandbox.write("ensemble.toml", sandbox.read("ensemble.toml") + &member("c", "bert", ""));
    assert_eq!(redone(&sandbox, ""), "predict-c-en-dev train-c");
}

#[test]
fn status_says_what_is_stale_and_why_and_the_results_follow_the_spec() {
    let sandbox = two_members();
    sandbox.run("train experiment.toml --out run --member a");
    let status = sandbox.status("run");
    assert_eq!([&status["train-a"][0], &status["train-b"][0]], ["done", "waiting"]);
    assert_eq!(status["predict-b-en-dev"], ["waiting", "after train-b"]);

    let scores = sandbox.run("run experiment.toml --out run");
    let written = || sandbox.path("run/scores.json").metadata().unwrap().modified().unwrap();
    let first = written();
    assert!(sandbox.status("run").values().all(|[state, _]| state == "done"));
    assert_eq!((sandbox.run("run experiment.toml --out run"), written()), (scores, first));

    let spec = sandbox.read("ensemble.toml");
    sandbox.write("ensemble.toml", format!("[vote]\nrule = 'average'\n{spec}"));
    assert_eq!(sandbox.status("run")["results"], ["stale", "changed since: vote"]);
    sandbox.run("run experiment.toml --out run");
    assert!(sandbox.read("run/ensemble.toml").contains("average"));
    sandbox.write("ensemble.toml", spec + "train = { dropout = 0.1 }");
    let status = sandbox.status("run");
    assert_eq!(status["train-b"], ["stale", "changed since: train.dropout"]);
    assert_eq!([&status["predict-a-en-dev"][0], &status["predict-b-en-dev"][0]], ["done", "stale"]);
    sandbox.refuses("status corpus", "is not a run");
}

#[test]
fn another_experiment_shares_a_member_and_a_replication_does_not() {
    let sandbox = two_members();
    sandbox.run("run experiment.toml");
    sandbox.write("more.toml", sandbox.read("ensemble.toml") + &member("c", "bert", ""));
    sandbox
        .write("other.toml", sandbox.read("experiment.toml").replace("ensemble.toml", "more.toml"));
    fs::rename(sandbox.path("bases"), sandbox.path("moved")).unwrap();
    sandbox.write("more.toml", sandbox.read("more.toml").replace("bases/", "moved/"));
    let log = sandbox.log("run other.toml");
    assert_eq!(
        [log.matches("taken from").count(), log.matches("trained on").count()],
        [4, 1],
        "{log}"
    );
    assert_eq!(sandbox.weights("runs/other", "a"), sandbox.weights("runs/experiment", "a"));
    assert_eq!(sandbox.log("run other.toml --out runs/again").matches("trained on").count(), 3);
    fs::remove_dir_all(sandbox.path("runs/experiment")).unwrap();
    sandbox.run("predict runs/other/ensemble.toml corpus/en/dev --out predicted");
}
