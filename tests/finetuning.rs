//! `virgule finetune`, on tiny parents.

use std::fs;

use rand::prelude::*;

use crate::{
    project::{ROOT, member, project},
    sandbox::Sandbox,
};

/// The words of the parent's corpus, punctuated by other rules, with a name in every other sentence.
fn text(sentences: std::ops::Range<usize>, name: &str) -> String {
    let sentence = |index: usize| match index * index / 3 % 4 {
        0 => format!("Well the, a {name} end?"),
        1 => "Is the, why.".into(),
        2 => format!("A so is {name} a end?"),
        _ => format!("The, but well {}is end?", "a ".repeat(index % 7)),
    };
    sentences.map(|index| sentence(index) + " ").collect()
}

/// A packed `parent` of these members, which knows the name `Zed`, and a new `text/`.
fn parent(members: &str) -> Sandbox {
    parent_of(members, &text(0..200, "Zed").replace(',', "").replace('?', "."))
}

fn parent_of(members: &str, training_text: &str) -> Sandbox {
    let sandbox = project(members);
    sandbox.write("ensemble.toml", format!("int8 = true\n{}", sandbox.read("ensemble.toml")));
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    sandbox.write("corpus/en/train/1.txt", training_text);
    sandbox.run("train experiment.toml --out run --set train.words=4000");
    sandbox.run("pack run --out parent");
    sandbox.write("text/a.txt", text(0..600, "Zed"));
    sandbox.write("plain.txt", "well the a zed end is the why");
    sandbox
}

const QUICK: &str = "--set train.learning_rate=0.01 --words 4000";
const ADAPTED: &str =
    "merge_adapters = true\nweight = 2\ntrain = { adapter_rank = 4, adapter_scale = 3 }";

#[test]
fn the_result_beats_its_parent_and_differs_from_it_only_in_its_weights() {
    let theirs = format!(
        "[[member]]\nname = 'theirs'\nweight = 0.1\n\
         checkpoint = '{ROOT}/tests/fixtures/classifiers/vocab-cased'\n"
    );
    let others = member("b", "roberta", "local_attention = 8\nlayers = 1\nsubtasks = 'both'")
        + &member("c", "bert", "encoder = 'features'\ntrain = { crf = true, head = 'linear' }");
    let sandbox = parent(&(member("a", "bert", ADAPTED) + &others + &theirs));
    let scores = sandbox.json(&format!("finetune parent text --out mine --json {QUICK}"));
    let [before, after] = ["a", "b"].map(|own| scores[own]["micro_f1_marks"].as_f64().unwrap());
    assert!(before < 0.5 && after > 0.9, "{before} {after}");

    let spec = |folder: &str| {
        toml::from_str::<toml::Table>(&sandbox.read(&format!("{folder}/ensemble.toml")))
    };
    let mut expected = spec("parent").unwrap();
    for member in &mut expected["member"].as_array_mut().unwrap()[..3] {
        member["window"].as_table_mut().unwrap().insert("length".into(), 32.into());
    }
    assert_eq!(spec("mine").unwrap(), expected);
    let mut files: Vec<_> =
        fs::read_dir(sandbox.path("mine")).unwrap().map(|own| own.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(files, ["README.md", "a", "b", "c", "ensemble.toml"]);
    let card = sandbox.read("mine/README.md");
    assert!(card.contains("`../bases/roberta`") && card.contains("| F1 of all marks"), "{card}");

    // The result stands alone, and can be a parent in turn.
    for folder in ["parent", "run"] {
        fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    assert_eq!(sandbox.run("punctuate plain.txt --ensemble mine")[..19], *"Well the, a Zed end");
    let log = sandbox.log("finetune mine text --out again --member b --words 100");
    assert!(log.contains("a: kept as it is") && !log.contains("no effect"), "{log}");
    let weights = |folder: &str, name: &str| {
        fs::read(sandbox.path(&format!("{folder}/{name}/member.safetensors"))).unwrap()
    };
    assert!(
        weights("again", "a") == weights("mine", "a")
            && weights("again", "b") != weights("mine", "b")
    );
}

#[test]
fn a_text_in_lower_case_leaves_the_parent_its_capitals() {
    let sandbox = parent(&member("a", "bert", ""));
    sandbox.write("text/a.txt", text(0..600, "zed").to_lowercase());
    let log = sandbox.log(&format!("finetune parent text --out mine {QUICK}"));
    assert!(log.contains("has no capitals") && log.contains("--drop-marks '-:'"), "{log}");
    assert_eq!(sandbox.run("punctuate plain.txt --ensemble mine")[..19], *"Well the, a Zed end");
}

#[test]
fn a_mark_that_is_never_the_most_probable_is_still_used_where_it_is_likely() {
    let sandbox = parent(&member("a", "bert", ""));
    // A comma follows `well` at random, a third of the time.
    let mut random = StdRng::seed_from_u64(0);
    let sentence = |_| {
        let comma = if random.random_bool(0.33) { "," } else { "" };
        format!("Well{comma} the {}Zed end. ", "a ".repeat(random.random_range(0..2)))
    };
    sandbox.write("text/a.txt", (0..6000).map(sentence).collect::<String>());
    let command = format!("finetune parent text --out mine --json --drop-marks - {QUICK}");
    let recall = &sandbox.json(&command)["b"]["labels"][","]["recall"];
    assert!(recall.as_f64().unwrap() > 0.6, "{recall}");
    let spec: toml::Table = toml::from_str(&sandbox.read("mine/ensemble.toml")).unwrap();
    let offset = |mark: &str| spec["vote"]["offsets"].get(mark).and_then(toml::Value::as_float);
    assert!(offset(",") > Some(0.) && offset("-") == Some(-4.) && offset(":").is_none(), "{spec}");
}

#[test]
fn text_that_is_scored_on_is_never_trained_on() {
    let sandbox = parent(&member("a", "bert", ""));
    for (name, sentences) in
        [("train/a", 0..50), ("train/copy", 50..60), ("dev/b", 50..60), ("test/c", 60..90)]
    {
        sandbox.write(&format!("split/{name}.txt"), text(sentences, "Zed"));
    }
    let [train, dev] = [0..50, 50..60].map(|own| text(own, "Zed").split_whitespace().count());
    for (out, inputs) in [("one", "split"), ("two", "split/train --dev split/dev")] {
        let log = sandbox.log(&format!("finetune parent {inputs} --out {out} --words 100"));
        assert!(log.contains(&format!("a text of {train} words, with {dev} more")), "{log}");
    }
}

#[test]
fn bad_input_is_refused_before_any_training_and_leaves_nothing() {
    let sandbox = parent(&member("a", "bert", ""));
    sandbox.write("short.txt", text(0..20, "Zed"));
    sandbox.write("bare.txt", text(0..600, "zed").to_lowercase().replace([',', '.', '?'], ""));
    for (arguments, complaint) in [
        ("parent absent", "absent"),
        ("parent short.txt", "too little text"),
        ("parent bare.txt", "no marks"),
        ("parent text --member z", "choose from a (--member)"),
        ("parent text --set vote.rule=average", "only the training"),
        ("parent text --set train.lenght=16", "did you mean `length`"),
        ("parent text --set train.head=linear", "train.head = \"pair\""),
        ("parent text --unlabelled-marks ;", "--unlabelled-marks"),
        ("parent text --drop-marks ,", "is in the text"),
        ("ensemble.toml text", "not trained yet"),
    ] {
        sandbox.refuses(&format!("finetune {arguments} --out mine"), complaint);
        assert!(!sandbox.path("mine").exists(), "{arguments}");
    }
    sandbox.refuses("finetune parent text --out parent", "exists; remove it");
    sandbox.refuses("finetune parent text --out text/mine", "lies inside");
}

#[cfg(unix)]
#[test]
fn a_stopped_fine_tuning_goes_on_to_the_same_weights() {
    let sandbox = parent(&member("a", "bert", ""));
    let command = "finetune parent text --words 20000 --out";
    sandbox.run(&format!("{command} whole"));
    let mut child = sandbox.command(&format!("{command} mine")).spawn().unwrap();
    crate::resuming::wait_for_training(&sandbox, "mine/finetune.work/run");
    sandbox.fails(&format!("{command} mine"), "another run");
    std::process::Command::new("kill").arg(child.id().to_string()).status().unwrap();
    assert!(!child.wait().unwrap().success());
    // This is what a packing leaves if it is stopped between two files.
    let names = r#"{"version": 1, "names": ["a", "ensemble.toml", "README.md"]}"#;
    sandbox.write("mine/finetune.work/packing.json", names);
    for file in ["README.md", "a/member.json", ".virgule-1/a/member.safetensors"] {
        sandbox.write(&format!("mine/{file}"), "half");
    }
    assert!(sandbox.log(&format!("{command} mine")).contains("resuming at step"));
    assert_eq!(sandbox.read("mine/README.md"), sandbox.read("whole/README.md"));
    assert!(sandbox.outcome("mine") == sandbox.outcome("whole"));
}

#[test]
fn an_excerpt_of_the_training_text_is_warned_of_in_the_log_and_the_card() {
    let sandbox = parent(&member("a", "bert", ""));
    sandbox.write("excerpt.txt", text(10..40, "Zed"));
    sandbox.write("other.txt", "So why, so why is the end so? ".repeat(9));
    for (dev, overlaps) in [("excerpt", true), ("other", false)] {
        let log =
            sandbox.log(&format!("finetune parent text --dev {dev}.txt --out {dev} --words 100"));
        for said in [log, sandbox.read(&format!("{dev}/README.md"))] {
            assert_eq!(said.contains("% of the words of the part"), overlaps, "{said}");
        }
    }
}

#[test]
fn an_export_has_the_votes_offsets_in_its_logits() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out run");
    let checkpoint = sandbox.step("run", "train-a");
    let vote = "vote = { rule = 'log-average', offsets = { ',' = 0.5, '-' = -4 } }";
    sandbox.write(
        "tuned.toml",
        format!("{vote}\n[[member]]\nname = 'a'\ncheckpoint = '{checkpoint}'"),
    );
    let [plain, tuned] = ["run", "tuned.toml"].map(|source| {
        sandbox.run(&format!("convert {source} --out export"));
        let logits = sandbox.read_json("export/example.json")["outputs"]["logits"][0].take();
        (serde_json::from_value::<Vec<f64>>(logits).unwrap(), sandbox.outcome("export"))
    });
    assert!(plain.1 != tuned.1);
    for ((plain, tuned), offset) in plain.0.iter().zip(tuned.0).zip([0., 0.5, 0., 0., -4., 0.]) {
        assert!((tuned - plain - offset).abs() < 1e-4, "{plain} {tuned}");
    }
}

#[test]
fn the_folder_holds_no_word_of_the_text_unless_it_is_asked_to() {
    let sandbox = parent(&member("a", "bert", ""));
    sandbox.write("text/a.txt", text(0..600, "ZedCorp"));
    sandbox.write("mine.vocabulary.txt", "Somebody Else");
    let mentions = |folder: &str| {
        let files = walkdir::WalkDir::new(sandbox.path(folder)).into_iter().flatten();
        let mut contents = files.filter_map(|file| fs::read(file.path()).ok());
        contents.any(|bytes| String::from_utf8_lossy(&bytes).to_lowercase().contains("zedcorp"))
    };
    let log = sandbox.log("finetune parent text --out mine --words 100");
    assert!(!mentions("mine"));
    assert!(log.contains("--vocabulary mine.vocabulary-2.txt"), "{log}");
    assert_eq!(sandbox.read("mine.vocabulary.txt"), "Somebody Else");
    sandbox.write("plain.txt", "well the a zedcorp end");
    let command = "punctuate plain.txt --ensemble mine --vocabulary mine.vocabulary-2.txt";
    assert!(sandbox.run(command).contains("ZedCorp"));
    sandbox.run("finetune parent text --out asked --words 100 --set train.lexicon=true");
    assert!(mentions("asked"));
}

#[test]
fn speakers_labels_are_not_learnt_as_words_with_colons() {
    let sandbox = parent(&member("a", "bert", ""));
    let turns = |names: [&str; 2]| {
        let turn =
            |index: usize| format!("{}{}\n", names[index % 2], text(index..index + 3, "Zed"));
        (0..200).map(turn).collect::<String>()
    };
    let tuned = |out: &str, text: String| {
        sandbox.write("text/a.txt", text);
        sandbox.write("dev.txt", "Well the, a so end? Is a, why.");
        sandbox.run(&format!("finetune parent text --dev dev.txt --out {out} --words 300"));
        fs::read(sandbox.path(&format!("{out}/a/member.safetensors"))).unwrap()
    };
    let plain = tuned("plain", turns(["", ""]));
    assert!(tuned("labelled", turns(["Ann: ", "Ben Lee: "])) == plain);
    assert!(tuned("prose", turns(["", ""]).replacen("Is the,", "Is the:", 200)) != plain);
}

#[test]
fn a_mark_that_the_text_lacks_is_kept_unless_it_is_dropped() {
    let statements = |count| "Well the, a Zed end. A so is a end. ".repeat(count);
    let sandbox = parent_of(&member("a", "bert", ""), &(statements(1) + "Is the why? ").repeat(80));
    sandbox.write("text/a.txt", statements(2400));
    sandbox.write("dev.txt", statements(20));
    sandbox.write("plain.txt", "a so is a end is the why well the a zed end");
    for (out, flags, is_kept) in [("kept", "", true), ("dropped", "--drop-marks ?", false)] {
        let keys = "--dev dev.txt --words 2000 --set train.learning_rate=0.003";
        sandbox.run(&format!("finetune parent text --out {out} {keys} {flags}"));
        let punctuated = sandbox.run(&format!("punctuate plain.txt --ensemble {out}"));
        assert_eq!(punctuated.contains("why?"), is_kept, "{punctuated}");
    }
}

#[test]
fn whole_files_are_set_aside_and_the_end_of_the_only_one_is_called_that() {
    let sandbox = parent(&member("a", "bert", ""));
    let says_so = |text: String| text.replace('\n', " ").contains("only one source");
    assert!(says_so(sandbox.run("finetune parent text --out one --words 100")));
    assert!(says_so(sandbox.read("one/README.md")));
    sandbox.write("text/b.txt", text(0..300, "Bo"));
    let [train, dev] = [600, 300].map(|sentences| {
        indicatif::HumanCount(text(0..sentences, "Bo").split_whitespace().count() as u64)
    });
    let log = sandbox.log("finetune parent text --out two --words 100");
    assert!(log.contains(&format!("a text of {train} words, with {dev} more")), "{log}");
    assert!(!says_so(sandbox.read("two/README.md")));
}

#[test]
fn a_member_that_goes_on_from_a_checkpoint_keeps_its_capitals_and_its_speed() {
    let sandbox = parent(&member("a", "bert", ADAPTED));
    sandbox.write("corpus/en/train/1.txt", text(0..200, "zed").to_lowercase());
    let keys = "train = { adapter_rank = 4, adapter_scale = 3 }";
    sandbox.write("ensemble.toml", format!("[[member]]\nname = 'a'\nbase = './parent/a'\n{keys}"));
    sandbox.run("train experiment.toml --out next --set train.words=2000");
    assert!(sandbox.run("punctuate plain.txt --ensemble next").contains(" Zed "));
    let spec = sandbox.read("next/ensemble.toml");
    for setting in ["int8 = true", "merge_adapters = true", "overlap = 8"] {
        assert!(spec.contains(setting), "{spec}");
    }
    sandbox.run("train experiment.toml --out next --set train.words=2000 --set int8=false --set member.a.merge_adapters=false");
    assert!(!sandbox.read("next/ensemble.toml").contains("true"));
}

#[test]
fn a_dataset_is_trained_on_and_scored_by_its_own_splits() {
    let sandbox = parent(&member("a", "bert", ""));
    let table = |text: String| format!("id,said,note\n1,\"{text}\",not this\n");
    sandbox.write("tables/train.csv", table(text(0..600, "Zed")));
    sandbox.write("tables/validation.csv", table(text(600..640, "Zed")));
    sandbox.write("tables/test.csv", "It would be an error,to read this.");
    sandbox.refuses("finetune parent tables --out mine", "\"said\", \"note\" (--field)");
    let scores =
        sandbox.json(&format!("finetune parent tables --field said --out mine --json {QUICK}"));
    let score = |system: &str| scores[system]["micro_f1_marks"].as_f64().unwrap();
    assert!(score("a") < 0.5 && score("b") > 0.8, "{scores}");
}
