//! What each release stored still opens, and what a later one stores is refused.
//! `fixtures/formats/make.sh` makes a release's fixture.

use std::{collections::BTreeMap, fs, path::PathBuf, time::SystemTime};

use serde_json::{Value, json};

use crate::{
    project::{ROOT, member, project},
    sandbox::Sandbox,
};

/// The tiny bases, the project that the fixtures are of, and one fixture's files.
fn stored(fixture: &str) -> Sandbox {
    let sandbox = project("");
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    let project = if fixture == "f7c2811" { "project-f7c2811" } else { "project" };
    for folder in [project, fixture].map(|name| format!("{ROOT}/tests/fixtures/formats/{name}")) {
        let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            sandbox.write(name, fs::read(file.path()).unwrap());
        }
    }
    // Beside the finished run, the stopped one would only copy from it.
    if sandbox.path("stopped").exists() {
        fs::create_dir(sandbox.path("apart")).unwrap();
        fs::rename(sandbox.path("stopped"), sandbox.path("apart/stopped")).unwrap();
    }
    sandbox
}

/// When each of a run's weights and predictions was written. Any work adds a file or a later time.
fn work_done(sandbox: &Sandbox, run: &str) -> BTreeMap<PathBuf, SystemTime> {
    let files =
        walkdir::WalkDir::new(sandbox.path(run).join("steps")).into_iter().map(Result::unwrap);
    let times: BTreeMap<_, _> = files
        .filter(|file| file.path().extension().is_some_and(|end| end == "safetensors"))
        .map(|file| (file.path().into(), file.metadata().unwrap().modified().unwrap()))
        .collect();
    assert!(!times.is_empty());
    times
}

fn edit_json(sandbox: &Sandbox, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut json = sandbox.read_json(name);
    edit(&mut json);
    sandbox.write(name, json.to_string());
}

/// A run's scores without what was said of their uncertainty, which a release may improve.
fn figures(mut scores: Value) -> Value {
    if let Value::Object(fields) = &mut scores {
        fields.retain(|key, _| !["intervals", "resampling", "values"].contains(&key.as_str()));
        fields.values_mut().for_each(|value| *value = figures(value.take()));
    }
    scores
}

#[test]
fn a_stored_run_is_swept_predicts_the_same_and_needs_no_work() {
    for fixture in ["unsealed", "sealed"] {
        let sandbox = stored(fixture);
        let scores = sandbox.read_json("run/scores.json");
        let voted = sandbox.read("run/predictions/ensemble/en/dev/1.tsv");
        let expected = &scores["sets"]["en/dev"]["ensemble"]["macro_f1"];
        assert_eq!(
            &sandbox.json("sweep run --corpus corpus --json")["rows"][0]["macro_f1"],
            expected
        );
        assert!(sandbox.status("run").values().all(|[state, _]| state == "done"));
        for ensemble in ["run", "packed"] {
            sandbox.run(&format!("predict {ensemble}/ensemble.toml corpus/en/dev --out predicted"));
            assert_eq!(sandbox.read("predicted/1.tsv"), voted);
        }
        let work = work_done(&sandbox, "run");
        sandbox.run("run experiment.toml --out run");
        assert_eq!(work_done(&sandbox, "run"), work);
        assert_eq!(figures(sandbox.read_json("run/scores.json")), figures(scores));
    }
}

#[test]
fn a_run_with_seeds_stages_times_and_text_opens_whole_and_needs_no_work() {
    let sandbox = stored("f7c2811");
    let scores = sandbox.read_json("run/scores.json");
    let expected = &scores["sets"]["timed/en/dev"]["ensemble"]["macro_f1"];
    let moved = "--corpus timed=timed --corpus text=text";
    assert_eq!(
        &sandbox.json(&format!("sweep run {moved} --json"))["rows"][0]["macro_f1"],
        expected
    );
    sandbox.run(&format!("errors run {moved}"));
    let voted = sandbox.read("run/predictions/ensemble/timed/en/dev/dev.tsv");
    for ensemble in ["run", "packed"] {
        sandbox.run(&format!("predict {ensemble} timed/en/dev --out predicted"));
        assert_eq!(sandbox.read("predicted/dev.tsv"), voted);
    }
    let work = work_done(&sandbox, "run");
    let steps = sandbox.steps("run").len();
    sandbox.run("run experiment.toml --out run");
    assert_eq!(work_done(&sandbox, "run"), work);
    assert_eq!(sandbox.steps("run").len(), steps);
    assert_eq!(figures(sandbox.read_json("run/scores.json")), figures(scores));
    assert!(sandbox.status("run").values().all(|[state, _]| state == "done"));
}

#[test]
fn a_run_of_retired_built_ins_is_read_but_never_given_other_weights() {
    let sandbox = stored("f7c2811");
    assert!(sandbox.status("built-in").values().all(|[state, _]| state == "done"));
    let scores = sandbox.read_json("built-in/scores.json");
    let expected = &scores["sets"]["en/dev"]["ensemble"]["macro_f1"];
    let sweep = sandbox.json("sweep built-in --corpus text --json --write-best best.toml");
    assert_eq!(&sweep["rows"][0]["macro_f1"], expected);
    assert!(sandbox.read("best.toml").contains("revision = "));
    assert_eq!(&sandbox.json("score text built-in --json")["macro_f1"], expected);
    sandbox.run("errors built-in --corpus text");

    let work = work_done(&sandbox, "built-in");
    for command in [
        "predict built-in text --out predicted",
        "punctuate text/en/dev/1.txt --ensemble built-in",
        "pack built-in --out again",
        "run built-in.toml --out built-in",
    ] {
        sandbox.refuses(command, "revision ac87edb20c499b15");
        sandbox.refuses(command, "run `virgule pack` with that release");
    }
    assert_eq!(work_done(&sandbox, "built-in"), work);
}

#[test]
fn a_stopped_run_is_not_begun_again_from_other_built_in_weights() {
    let sandbox = stored("f7c2811");
    fs::remove_file(sandbox.path("built-in/manifest.json")).unwrap();
    sandbox.write(
        "built-in-members.toml",
        "member = [{ name = 'a', base = 'built-in:en-fast/distilroberta' }]",
    );
    let command = "train built-in.toml --out built-in";
    sandbox.refuses(command, "revision ac87edb20c499b15");

    // Today's plans name their built-ins, which a later release may have retrained.
    let built_ins = json!([["built-in:en-fast/distilroberta", "0123456789abcdef"]]);
    edit_json(&sandbox, "built-in/steps/plan.json", |json| json["built_ins"] = built_ins);
    sandbox.refuses(command, "revision 0123456789abcdef");
}

#[test]
fn a_seed_that_is_added_to_a_stored_run_trains_on_the_rows_that_the_others_had() {
    let sandbox = stored("f7c2811");
    sandbox.run("train experiment.toml --out run --set seeds=[1,2,3]");
    sandbox.run("train experiment.toml --out apart/today --set seeds=[1]");
    let counts = |run: &str| -> Vec<_> {
        let steps = sandbox.steps(run).into_iter().filter(|step| step.starts_with("train-a-"));
        steps
            .map(|step| {
                sandbox.read_json(&format!("{run}/steps/{step}/member.json"))["counts"].take()
            })
            .collect()
    };
    let stored = counts("run");
    assert_eq!(stored, vec![json!([65, 6, 12, 4, 1, 1, 2]); 6]);
    assert_ne!(counts("apart/today")[0], stored[0]);
}

#[test]
fn a_fix_to_scoring_makes_only_the_results_stale() {
    let sandbox = stored("sealed");
    sandbox.run("run experiment.toml --out run");
    let work = work_done(&sandbox, "run");
    for input in ["the scoring", "Virgule's version"] {
        edit_json(&sandbox, "run/steps/results.json", |json| json["inputs"][input] = json!(0));
        let mut undone = sandbox.status("run");
        undone.retain(|_, [state, _]| state != "done");
        assert_eq!(
            json!(undone),
            json!({ "results": ["stale", format!("changed since: {input}")] })
        );
        sandbox.run("run experiment.toml --out run");
        assert_eq!(sandbox.status("run")["results"][0], "done");
    }
    assert_eq!(work_done(&sandbox, "run"), work);
}

#[test]
fn a_reader_that_finds_other_rows_in_the_same_files_trains_nothing_again() {
    for changes_words in [false, true] {
        // An earlier reader is played by a run on other files, whose digests are then filed under these.
        let sandbox = project(&member("a", "bert", "train.evaluate_every = 300"));
        sandbox.run("train experiment.toml --out apart/keys");
        let files =
            ["corpus/en/train/1.tsv", "corpus/en/dev/1.tsv"].map(|name| (name, sandbox.read(name)));
        for (name, text) in &files {
            let other =
                if changes_words { text.replace("well", "the") } else { text.replace(',', ":") };
            sandbox.write(name, other);
        }
        sandbox.run("run experiment.toml --out run");
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        let earlier = sandbox.read_json("run/steps/corpus.json");
        let mut entries = BTreeMap::new();
        for (key, set) in
            sandbox.read_json("apart/keys/steps/corpus.json")["entries"].as_object().unwrap()
        {
            let mut sets = earlier["entries"].as_object().unwrap().values();
            entries.insert(key.clone(), sets.find(|other| other["name"] == set["name"]).unwrap());
        }
        let digest = blake3::hash(json!([1, "0.1.0", entries]).to_string().as_bytes()).to_string();
        sandbox.write(
            "run/steps/corpus.json",
            json!({ "version": 1, "entries": entries, "digest": digest }).to_string(),
        );

        if changes_words {
            sandbox.refuses("sweep run", "run it again");
        } else {
            sandbox.run("sweep run");
        }
        let before = sandbox.steps("run");
        // The second run finds the digests in this release's own cache.
        for _ in 0..2 {
            sandbox.run("run experiment.toml --out run");
        }
        let mut new = sandbox.steps("run");
        new.retain(|step| !before.contains(step));
        assert_eq!(new.len(), usize::from(changes_words), "{new:?}");
        assert!(new.iter().all(|step| step.starts_with("predict-")), "{new:?}");
        sandbox.run("sweep run");
        // Nothing here can read the files as that reader did.
        sandbox.refuses("train experiment.toml --out run --set seed=2", "choose another output");
    }
}

#[test]
fn a_stored_state_is_gone_on_from() {
    for fixture in ["unsealed", "sealed"] {
        assert!(
            stored(fixture)
                .log("train experiment.toml --out apart/stopped")
                .contains("resuming at step")
        );
    }
}

#[test]
fn a_file_of_a_later_version_is_refused_and_left_as_it_is() {
    let (run, sweep) = ("run experiment.toml --out run", "sweep run --corpus corpus");
    let names = stored("unsealed");
    let [trained, predicted] = ["train-a", "predict-a-en-dev"].map(|step| names.step("run", step));
    let state = trained.replacen("run", "apart/stopped", 1) + ".state";
    for (fixture, file, command) in [
        ("sealed", "experiment.toml", run),
        ("sealed", "run/ensemble.toml", sweep),
        ("sealed", "run/manifest.json", sweep),
        ("sealed", "run/steps/plan.json", run),
        ("sealed", "run/steps/results.json", run),
        ("sealed", &format!("{trained}/step.json"), run),
        ("sealed", &state, "train experiment.toml --out apart/stopped"),
        ("sealed", "packed/a/member.json", "predict packed/ensemble.toml corpus --out predicted"),
        ("unsealed", &format!("{trained}/member.json"), run),
        ("unsealed", &format!("{predicted}/1.tsv.safetensors"), run),
    ] {
        let sandbox = stored(fixture);
        let mut bytes = fs::read(sandbox.path(file)).unwrap();
        let key = bytes.windows(7).position(|window| window == b"version").unwrap();
        let digit = key + bytes[key..].iter().position(|&byte| byte == b'1').unwrap();
        bytes[digit] = b'9';
        sandbox.write(file, &bytes);
        sandbox.refuses(command, "upgrade Virgule");
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), bytes, "{file}");
    }
}
