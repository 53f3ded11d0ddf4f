//! Bad specs and bad corpora: each is refused with its place, before any work.

use crate::project::{member, project};

#[test]
fn a_bad_ensemble_is_refused_with_its_line() {
    let cases = [
        (
            "clas_weights = 'inverse'",
            "ensemble.toml:6: unknown key `clas_weights`; did you mean `class_weights`?",
        ),
        (
            "train = { learning_rte = 1 }",
            "ensemble.toml:6: unknown key `learning_rte`; did you mean `learning_rate`?",
        ),
        ("train.head = 'liner'", "did you mean `linear`?"),
        (
            "class_weights = { '!' = 3 }",
            "ensemble.toml:6: member.a.class_weights: unknown label \"!\"",
        ),
        (
            "window = { length = 40, overlap = 40 }",
            "ensemble.toml:6: member.a.window: an overlap of 40 fills",
        ),
        ("window.length = 200", "more than the 80 positions"),
        ("train.batch_size = 0", "ensemble.toml:6: member.a.train.batch_size"),
        ("local_attention = 7", "even width"),
        ("embedding_size = 16", "below the base's own 16"),
        ("checkpoint = 'bases/bert'", "exactly one of"),
        ("label_on = 'last'", "put it in `train`"),
        ("[[member]]\nname = 'A'\nbase = 'bases/bert'", "two members have this name"),
        ("[[member]]\nname = '../b'\nbase = 'bases/bert'", "a name becomes a folder"),
        (
            "[[member]]\nname = 'b'\nbase = './nowhere'",
            "ensemble.toml:8: member.b.base: there is no folder",
        ),
        (
            "[[member]]\nname = 'b'\nbase = 'bases/xlnet'\nlocal_attention = 8",
            "such as BERT or RoBERTa",
        ),
    ];
    let sandbox = project("");
    for (keys, message) in cases {
        sandbox.write(
            "ensemble.toml",
            format!("[window]\noverlap = 8\n{}", member("a", "bert", keys)),
        );
        sandbox.refuses("run experiment.toml", message);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_bad_setting_is_refused_with_its_flag() {
    let sandbox = project(&member("a", "bert", ""));
    let cases = [
        ("--set train.word=5", "train.word=5 (--set): unknown key `word`; did you mean `words`?"),
        ("--set train.learning_rate=-1", "train.learning_rate=-1 (--set): train.learning_rate"),
        ("--set member.b.base=x", "the members are a"),
        ("--set seed", "KEY=VALUE"),
        ("--set words=5", "unknown key `words`. Known here: version"),
        ("--set train.words=5k", "write a whole number in digits"),
        ("--set version=2", "upgrade Virgule"),
        ("--set corpus.path=nowhere", "there is no"),
        ("--set corpus.path=corpus/en", "holds no LANG/SPLIT/N.tsv"),
        ("--set corpus.languages=['de']", "has no de/train"),
        ("--set corpus.splits=['test']", "has no en/test"),
        ("--out corpus", "choose another output (--out)"),
        ("--precision f16", "--precision int8"),
    ];
    for (flags, message) in cases {
        sandbox.refuses(&format!("run experiment.toml {flags}"), message);
    }
    #[cfg(not(feature = "cuda"))]
    sandbox.refuses("run experiment.toml --device cuda", "the cargo feature `cuda`");
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_spec_saved_on_windows_reads_the_same() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out clean");
    for name in ["experiment.toml", "ensemble.toml"] {
        sandbox.write(name, format!("\u{feff}{}", sandbox.read(name).replace('\n', "\r\n")));
    }
    sandbox.run("train experiment.toml --out windows");
    assert_eq!(sandbox.steps("windows"), sandbox.steps("clean"));
}

#[test]
fn a_ragged_dev_file_is_found_before_training() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.write("corpus/en/dev/2.tsv", "well\t0\t,\nthe\t0\n");
    sandbox.refuses("run experiment.toml", "2.tsv:2");
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_loss_that_turns_nan_leaves_no_checkpoint() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.refuses(
        "run experiment.toml --out run --set train.learning_rate=1e30",
        "lower `learning_rate`",
    );
    assert!(sandbox.steps("run").is_empty());
}

#[test]
fn predict_never_writes_over_its_input() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out run");
    sandbox.refuses(
        "predict run/ensemble.toml corpus/en/dev --out corpus/en/dev/",
        "choose another output (--out)",
    );
    sandbox.refuses(
        "predict run/ensemble.toml corpus/en/dev/1.tsv --out corpus/en/dev",
        "choose another output (--out)",
    );
}

#[test]
fn a_run_never_writes_over_other_files() {
    let sandbox = project(&member("a", "bert", "train.head = 'linear'"));
    sandbox.refuses("run experiment.toml --out .", "ensemble.toml; choose another output (--out)");
    sandbox.write("mine/predictions/notes.txt", "mine");
    sandbox.refuses("run experiment.toml --out mine", "no run wrote it");
    sandbox.run("run experiment.toml --out run");
    sandbox.refuses("convert run/ensemble.toml --out bases/roberta", "holds another model");
    sandbox.write("rival.toml", "[[member]]\nname = 'rival'\npredictions = 'run/predictions/a'");
    sandbox.refuses(
        "predict rival.toml corpus/en/dev --out run/predictions/a/en/dev",
        "choose another output (--out)",
    );
    assert!(
        sandbox.log("train experiment.toml --out run --set seed=2").contains("ensemble before")
    );
}

#[test]
fn a_base_that_cannot_load_is_found_before_any_training() {
    let sandbox = project(&(member("a", "bert", "") + &member("b", "xlnet", "")));
    sandbox.write("bases/xlnet/tokenizer.json", "{");
    sandbox.refuses("run experiment.toml --out run", "member `b`");
    assert!(sandbox.steps("run").is_empty());
}

#[test]
fn the_wrong_kind_of_spec_is_named_as_such() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.refuses("run ensemble.toml", "name an experiment");
    sandbox.refuses("predict experiment.toml corpus --out out", "this is an experiment");
    sandbox.refuses("run experiment.toml --set corpus.languages=en", "write a list");
}
