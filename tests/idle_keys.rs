//! A key that has no effect gets a warning, and the spec still runs.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use virgule::BUILT_INS;
use virgule_core::monitor::{Listener, Monitor};
use virgule_spec::{EnsembleSpec, ExperimentSpec};

use crate::project::{ROOT, member, project};

#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Listener for Notes {
    fn note(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }

    fn advance(&self, _: f64, _: Duration) {}
}

fn notes(report: impl FnOnce(&Monitor)) -> Vec<String> {
    let notes = Arc::new(Notes::default());
    report(&Monitor::default().with_listener(notes.clone()));
    notes.0.lock().unwrap().clone()
}

#[test]
fn each_key_that_nothing_reads_is_named_and_no_other() {
    let staged = "[[member.stage]]\nname = 'one'\n[[member.stage]]\nname = 'two'";
    let files = "[[member]]\nname = 'c'\npredictions = 'corpus'";
    let sandbox = project(&(member("a", "bert", "") + &member("b", "bert", staged) + files));
    let stages = |change: &str| format!("member.b.stage.one.{change} member.b.stage.two.{change}");
    let cases = [
        ("", ""),
        ("member.a.train.length=16", ""),
        ("member.a.train.length=16 member.b.train.length=16", "train.length"),
        (&format!("member.a.train.epochs=1 {}", stages("train.words=5")), "train.words"),
        (
            &format!("member.b.train.dropout=0.1 {}", stages("train.dropout=0")),
            "member.b.train.dropout",
        ),
        (&format!("member.b.teacher=en {}", stages("teacher=en-fast")), "member.b.teacher"),
        ("train.int8=true", "train.int8"),
        ("train.int8=false", ""),
        ("train.int8=true member.a.train.adapter_rank=2", ""),
        ("train.adapter_scale=3", "train.adapter_scale"),
        ("train.adapter_rank=2 train.bottleneck=2", "train.adapter_rank"),
        ("member.a.encoder=features member.a.train.adapter_rank=2", "member.a.train.adapter_rank"),
        ("train.rare_share=0 train.rare_marks=['?']", "train.rare_marks"),
        ("member.b.stage.two.train.evaluate_words=9", "member.b.stage.two.train.evaluate_words"),
        ("train.patience=2", ""),
        ("train.patience=2 train.evaluate_every=0", "train.patience"),
        ("train.batch_size=1 train.accumulate=2", "train.accumulate"),
        (&format!("corpus.text={ROOT} train.casing=false"), "corpus.text"),
        (&format!("corpus.text={ROOT}"), ""),
        ("vote.label_weights.-=3", ""),
        ("vote.label_weights.-=3 vote.rule=average", "vote.label_weights"),
        ("member.a.window.overlap=2 member.b.window.overlap=2", "window.overlap"),
        ("member.c.window.length=64", "member.c.window"),
        ("ensemble=multilingual train= member.xlm-roberta.weight=2", "member.xlm-roberta.weight"),
        ("ensemble=en-fast seed=2", "train seed"),
    ];
    for (changes, keys) in cases {
        let changes: Vec<_> = changes.split_whitespace().map(String::from).collect();
        let spec =
            ExperimentSpec::load(&sandbox.path("experiment.toml"), &changes, BUILT_INS).unwrap();
        let warnings = notes(|monitor| spec.idle_keys.report(monitor));
        let named = warnings.iter().map(|warning| {
            warning.split(": this has no effect").next().unwrap().rsplit(' ').next().unwrap()
        });
        assert_eq!(named.collect::<Vec<_>>().join(" "), keys, "{changes:?}: {warnings:?}");
    }
}

#[test]
fn the_program_prints_the_warnings_and_goes_on() {
    let sandbox = project(&member("a", "bert", "weight = 2"));
    let log = sandbox.log("run experiment.toml --out run");
    assert!(log.contains("warning: ensemble.toml:6: member.a.weight: this has no effect"), "{log}");
    let log = sandbox.log("run experiment.toml --out again --set ensemble=run");
    assert!(
        log.contains("experiment.toml:4: train: ") && log.contains("`virgule finetune`"),
        "{log}"
    );
    assert!(!log.contains("weight"), "{log}");

    sandbox.write("run/ensemble.toml", sandbox.read("run/ensemble.toml") + "[window]\noverlap = 2");
    sandbox.write("text.txt", "well the end");
    for command in ["predict run corpus/en/dev --out out", "punctuate text.txt --ensemble run"] {
        assert!(sandbox.log(command).contains("window.overlap: this has no effect"), "{command}");
    }
}

#[test]
fn the_built_ins_have_no_idle_keys() {
    for name in BUILT_INS.names() {
        let spec = EnsembleSpec::load(name.as_ref(), BUILT_INS).unwrap();
        assert_eq!(notes(|monitor| spec.idle_keys.report(monitor)), [""; 0]);
    }
}
