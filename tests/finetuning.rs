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
    let sandbox = project(members);
    sandbox.write("ensemble.toml", format!("int8 = true\n{}", sandbox.read("ensemble.toml")));
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    sandbox.write("corpus/en/train/1.txt", text(0..200, "Zed").replace(',', "").replace('?', "."));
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
    assert!(log.contains("has no capitals") && log.contains("--unlabelled-marks '-:'"), "{log}");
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
    let command = format!("finetune parent text --out mine --json --unlabelled-marks : {QUICK}");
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
    assert!(sandbox.log(&format!("{command} mine")).contains("resuming at step"));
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
fn convert_gives_the_offsets_that_it_leaves_out() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out run");
    assert!(!sandbox.log("convert run --out plain").contains("offsets"));
    let checkpoint = sandbox.step("run", "train-a");
    let vote = "vote = { rule = 'log-average', offsets = { ',' = 0.5 } }";
    sandbox.write(
        "tuned.toml",
        format!("{vote}\n[[member]]\nname = 'a'\ncheckpoint = '{checkpoint}'"),
    );
    let log = sandbox.log("convert tuned.toml --out tuned");
    assert!(log.contains(r#"leaves them out: {",":0.5}"#), "{log}");
}
