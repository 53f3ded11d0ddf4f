//! Several corpora, going on from a checkpoint, teachers, and packing the result.

use std::fs;

use crate::{
    project::{member, project, rows},
    sandbox::Sandbox,
};

fn score(sandbox: &Sandbox, run: &str, set: &str) -> serde_json::Value {
    sandbox.read_json(&format!("{run}/scores.json"))["sets"][set]["ensemble"].clone()
}

fn figure(score: &serde_json::Value, path: &str) -> f64 {
    score.pointer(path).and_then(serde_json::Value::as_f64).unwrap_or(0.)
}

/// The project's corpus as `written`, and as `spoken` the same with `label` in place of each dash.
fn two_corpora(label: &str) -> Sandbox {
    let sandbox = project(&member("a", "bert", ""));
    for (index, name) in ["train/1", "dev/1"].iter().enumerate() {
        let text = rows(400, index).replace("\t-\n", &format!("\t{label}\n"));
        sandbox.write(&format!("spoken/en/{name}.tsv"), text);
    }
    sandbox.write(
        "experiment.toml",
        "ensemble = 'ensemble.toml'\n[corpora.written]\npath = 'corpus'\n\
         [corpora.spoken]\npath = 'spoken'\n\
         [train]\nwords = 10000\nlength = 32\nbatch_size = 4\nlearning_rate = 0.01\nrare_share = 0\n",
    );
    sandbox
}

#[test]
fn the_heavier_corpus_decides_where_two_disagree() {
    let sandbox = two_corpora(",");
    for (heavy, dashes) in [("written", 1.), ("spoken", 0.)] {
        sandbox
            .run(&format!("run experiment.toml --out by-{heavy} --set corpora.{heavy}.weight=20"));
        assert_eq!(
            figure(&score(&sandbox, &format!("by-{heavy}"), "written/en/dev"), "/labels/-/recall"),
            dashes
        );
    }
    let submitted = sandbox.json("score corpus by-written/submission.zip --json");
    assert_eq!(submitted["macro_f1"], score(&sandbox, "by-written", "written/en/dev")["macro_f1"]);

    let swept = sandbox.run("sweep by-written");
    fs::rename(sandbox.path("corpus"), sandbox.path("moved")).unwrap();
    sandbox.refuses("sweep by-written", "--corpus written=DIR");
    assert_eq!(sandbox.run("sweep by-written --corpus written=moved"), swept);
    sandbox.refuses("sweep by-written --corpus other=x", "one of: written, spoken");
}

#[test]
fn a_mark_that_a_corpus_does_not_label_is_neither_unlearnt_nor_scored() {
    let sandbox = two_corpora("0");
    let keys = "--set corpora.spoken.weight=2 --set corpora.spoken.unlabelled_marks=['-']";
    sandbox.run(&format!("run experiment.toml --out run {keys}"));
    assert_eq!(figure(&score(&sandbox, "run", "written/en/dev"), "/labels/-/recall"), 1.);

    let spoken = score(&sandbox, "run", "spoken/en/dev");
    let files = "score spoken run/predictions/ensemble/spoken --json";
    assert!(spoken["labels"]["-"].is_null());
    assert_eq!(sandbox.json(files)["macro_f1"], spoken["macro_f1"]);
    let voted = sandbox.read("run/predictions/ensemble/spoken/en/dev/1.tsv");
    sandbox.write("plain/en/dev/1.tsv", voted.replace("\t-\n", "\t0\n"));
    let plain = sandbox.json("score spoken plain --json");
    assert_eq!([&plain["labels"], &plain["iwslt"]], [&spoken["labels"], &spoken["iwslt"]]);
    let both = "spoken plain run/predictions/ensemble/spoken";
    assert_eq!(
        sandbox.json(&format!("compare {both} --unlabelled-marks - --json"))["new_errors"],
        0
    );

    let sweep = sandbox.json("sweep run --set sweep.split=spoken/dev --json");
    assert_eq!(sweep["rows"][0]["macro_f1"], spoken["macro_f1"]);
    assert_eq!(sweep["held_out"][0]["set"], "written/en/dev");
    let rows = sweep["rows"].as_array().unwrap();
    assert!(rows.iter().any(|row| row["offsets"].get(",").is_some()));
    assert!(rows.iter().all(|row| figure(row, "/offsets/-") == 0.));
}

#[test]
fn a_bad_mix_is_refused() {
    let sandbox = two_corpora("0");
    for (change, message) in [
        ("corpus.path=corpus", "use corpora.written"),
        ("corpora.spoken.weight=-1", "corpora.spoken.weight"),
        ("corpora.spoken.unlabelled_marks=['0']", "means no mark"),
        ("corpora.spoken.path=nowhere", "--set corpora.spoken.path=DIR"),
        ("corpora.spoken.languages=['de']", "corpora.spoken.languages"),
        ("corpora.spoken.weight=0 --set corpora.written.weight=0", "no text to train on"),
        ("corpora.spoken.weight=2 --set train.epochs=1", "give train.words"),
    ] {
        sandbox.refuses(&format!("run experiment.toml --set {change}"), message);
    }
}

#[test]
fn training_goes_on_from_a_checkpoint() {
    for keys in ["", "embedding_size = 12\ntrain = { adapter_rank = 4 }"] {
        let sandbox = project(&member("a", "roberta", keys));
        sandbox.run("run experiment.toml --out first --set train.words=4000");
        let on =
            format!("experiment.toml --set member.a.base={}", sandbox.step("first", "train-a"));
        sandbox.run(&format!("run {on} --out second --set train.learning_rate=1e-12"));
        let voted = |run| sandbox.read(&format!("{run}/predictions/ensemble/en/dev/1.tsv"));
        assert_eq!(voted("second"), voted("first"));
        let [first, second] = ["first", "second"].map(|run| sandbox.losses(run, "a"));
        assert!(second.starts_with(&first) && second[first.len()] < first[0] / 2.);
        sandbox.refuses(&format!("run {on} --set train.head=linear"), "train.head = \"pair\"");
    }
}

#[test]
fn a_member_learns_from_its_teacher_what_the_labels_do_not_say() {
    let sandbox = project(&(member("a", "bert", "") + &member("b", "roberta", "")));
    sandbox.run("run experiment.toml --out teacher --set train.words=8000");
    for name in ["1", "2"] {
        sandbox
            .write(&format!("corpus/en/train/{name}.tsv"), rows(20, 0).replace("\t,\n", "\t0\n"));
    }
    sandbox.write("ensemble.toml", member("pupil", "mpnet", "teacher = 'teacher/ensemble.toml'"));
    for (weight, commas) in [("0.9", 1.), ("0.1", 0.)] {
        let keys = format!("--set train.words=8000 --set member.pupil.teacher_weight={weight}");
        sandbox.run(&format!("run experiment.toml --out run --set window.overlap=8 {keys}"));
        assert_eq!(figure(&score(&sandbox, "run", "en/dev"), "/labels/,/recall").round(), commas);
    }
    sandbox
        .refuses("run experiment.toml --set member.pupil.teacher=ensemble.toml", "no checkpoint");
    sandbox.refuses("run experiment.toml --out teacher", "choose another output (--out)");
}

#[test]
fn a_packed_ensemble_stands_alone() {
    let sandbox = project(&(member("a", "bert", "") + &member("b", "modernbert", "")));
    sandbox.run("run experiment.toml --out run --set train.words=8000");
    let (voted, exact) =
        (sandbox.read("run/predictions/ensemble/en/dev/1.tsv"), sandbox.weights("run", "a"));
    sandbox.run("pack run/ensemble.toml --out exact");
    sandbox.run("pack run/ensemble.toml --out small --int8");
    sandbox.refuses("pack run/ensemble.toml --out .", "ensemble.toml exists");
    sandbox.refuses("pack small/ensemble.toml --out small", "choose another output (--out)");
    sandbox.refuses("pack ensemble.toml --out new", "not trained yet");
    fs::remove_dir_all(sandbox.path("run")).unwrap();

    let weights = |folder| fs::read(sandbox.path(folder).join("a/member.safetensors")).unwrap();
    assert_eq!(weights("exact"), exact);
    assert!(weights("small").len() < exact.len() / 2);
    for folder in ["exact", "small"] {
        let [of_weights, of_spec] = ["a/member.safetensors", "ensemble.toml"]
            .map(|file| fs::metadata(sandbox.path(folder).join(file)).unwrap().permissions());
        assert_eq!(of_weights, of_spec);
        sandbox.run(&format!("predict {folder}/ensemble.toml corpus/en/dev --out predicted"));
        assert_eq!(sandbox.read("predicted/1.tsv"), voted);
    }
}

#[test]
fn stages_give_the_weights_of_one_training_after_another() {
    let sandbox = two_corpora(",");
    let first = "--set train.words=400 --set corpora.spoken.weight=3 --set train.drop_words=0.1";
    sandbox.run(&format!("train experiment.toml --out first {first}"));
    let base = sandbox.step("first", "train-a");
    sandbox.run(&format!(
        "train experiment.toml --out second --set member.a.base={base} --set train.words=300 \
         --set member.a.teacher=first/ensemble.toml --set train.short_texts=0.5"
    ));

    let stages = "train = { words = 300 }\n\
                  [[member.stage]]\nname = 'x'\ncorpus_weights = { spoken = 3 }\n\
                  train = { words = 400, drop_words = 0.1 }\n\
                  [[member.stage]]\nname = 'y'\nteacher = 'first/ensemble.toml'\n\
                  train = { short_texts = 0.5 }";
    sandbox.write("ensemble.toml", member("a", "bert", stages));
    sandbox.run("run experiment.toml --out staged");
    assert_eq!(sandbox.weights("staged", "a-x"), sandbox.weights("first", "a"));
    assert_eq!(sandbox.weights("staged", "a-y"), sandbox.weights("second", "a"));
    assert!(sandbox.read("staged/ensemble.toml").contains("train-a-y-"));

    for (change, message) in [
        ("y.train.head=linear", "to go on from the stage before, give it train.head = \"pair\""),
        ("y.name=x", "listed twice"),
        ("z.train.words=9", "the stages are x, y"),
        ("x.teacher_weight=0.5", "this key goes with `teacher`"),
        ("x.corpus_weights.talks=1", "stage `x`: corpus_weights names `talks`"),
        ("x.corpus_weights={spoken=0,written=0}", "leaves no text"),
        ("x.train.epochs=1", "give train.words"),
    ] {
        sandbox.refuses(&format!("run experiment.toml --set member.a.stage.{change}"), message);
    }
}
