//! What each release stored still opens, and what a later one stores is refused.
//! `fixtures/formats/make.sh` makes a release's fixture.

use std::fs;

use crate::{
    project::{ROOT, project},
    sandbox::Sandbox,
};

/// The tiny bases, the project that the fixtures are of, and one fixture's files.
fn stored(fixture: &str) -> Sandbox {
    let (sandbox, root) = (project(""), format!("{ROOT}/tests/fixtures/formats"));
    fs::remove_dir_all(sandbox.path("corpus")).unwrap();
    for folder in ["project", fixture].map(|own| format!("{root}/{own}")) {
        for file in walkdir::WalkDir::new(&folder)
            .into_iter()
            .map(Result::unwrap)
            .filter(|own| own.file_type().is_file())
        {
            let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            sandbox.write(name, fs::read(file.path()).unwrap());
        }
    }
    // Beside the finished run, the stopped one would only copy from it.
    fs::create_dir(sandbox.path("apart")).unwrap();
    fs::rename(sandbox.path("stopped"), sandbox.path("apart/stopped")).unwrap();
    sandbox
}

#[test]
fn a_stored_run_is_swept_predicts_the_same_and_needs_no_work() {
    for fixture in ["unsealed", "sealed"] {
        let sandbox = stored(fixture);
        let (scores, voted) = (
            sandbox.read_json("run/scores.json"),
            sandbox.read("run/predictions/ensemble/en/dev/1.tsv"),
        );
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
        let log = sandbox.log("run experiment.toml --out run");
        assert!(!log.contains(" words in "), "{log}");
        assert_eq!(sandbox.read_json("run/scores.json"), scores);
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
        let key = bytes.windows(7).position(|own| own == b"version").unwrap();
        let digit = key + bytes[key..].iter().position(|&byte| byte == b'1').unwrap();
        bytes[digit] = b'9';
        sandbox.write(file, &bytes);
        sandbox.refuses(command, "upgrade Virgule");
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), bytes, "{file}");
    }
}
