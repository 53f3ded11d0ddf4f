//! Runs that are killed, interrupted, damaged or short of room.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand::prelude::*;

use crate::{
    project::{member, project},
    sandbox::Sandbox,
};

fn two_members(words: u32) -> Sandbox {
    let keys = |more| format!("train = {{ dropout = 0.1, words = {words}, {more} }}");
    project(
        &(member("a", "bert", &keys("evaluate_every = 2000"))
            + &member(
                "b",
                "mpnet",
                &keys("adapter_rank = 2, short_texts = 0.2, drop_words = 0.1"),
            )),
    )
}

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Waits until `run` tells how far its first training has come.
pub fn wait_for_training(sandbox: &Sandbox, run: &str) {
    let began = Instant::now();
    let logs = || fs::read_dir(sandbox.path(run).join("logs")).into_iter().flatten().flatten();
    while !logs().any(|file| {
        fs::read_to_string(file.path()).is_ok_and(|news| news.contains("\"share_done\":0"))
    }) {
        assert!(began.elapsed() < Duration::from_secs(300), "no training began");
        thread::sleep(Duration::from_millis(2));
    }
}

fn signal(name: &str, child: &Child) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_run_killed_at_twenty_random_moments_ends_with_the_same_bytes() {
    let sandbox = two_members(12_000);
    let run = |out| format!("run experiment.toml --set save_every=0.0002 --out {out}");
    let began = Instant::now();
    sandbox.run(&run("alone"));
    // The moments scale with the machine, so that they spread over the whole run.
    let (whole, mut random, mut kills) = (began.elapsed(), StdRng::seed_from_u64(0), 0);
    while kills < 20 {
        let mut child = start(&sandbox, &run("killed"));
        thread::sleep(whole.mul_f64(random.random_range(0.0..0.15)));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        if status.signal().is_some() {
            kills += 1;
        } else {
            assert!(status.success() && sandbox.outcome("killed") == sandbox.outcome("alone"));
            fs::remove_dir_all(sandbox.path("killed")).unwrap();
        }
    }
    sandbox.run(&run("killed"));
    assert!(sandbox.outcome("killed") == sandbox.outcome("alone"));
}

#[test]
fn a_signal_saves_the_training_and_a_live_run_keeps_others_out() {
    let sandbox = two_members(20_000);
    sandbox.run("run experiment.toml --out alone");
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let run = format!("run experiment.toml --out {name}");
        let mut child = start(&sandbox, &run);
        wait_for_training(&sandbox, name);
        signal("STOP", &child);
        assert_eq!(sandbox.status(name)["train-a"][0], "running");
        sandbox.fails(&run, "another run is working");
        signal(name, &child);
        signal("CONT", &child);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert!(sandbox.status(name)["train-a"][1].starts_with("stopped"));

        // A state that is damaged is not gone on from.
        let state = fs::read_dir(sandbox.path(name).join("steps"))
            .unwrap()
            .flatten()
            .map(|file| file.path());
        let state =
            state.filter(|path| path.extension().is_some_and(|own| own == "state")).last().unwrap();
        if name == "TERM" {
            flip(&state);
        }
        assert!(sandbox.log(&run).contains(if name == "TERM" {
            "starting again"
        } else {
            "resuming at step"
        }));
        assert!(sandbox.outcome(name) == sandbox.outcome("alone") && !state.exists());
    }
}

/// Changes one of a file's last bytes to another that could stand there.
fn flip(path: &std::path::Path) {
    let mut bytes = fs::read(path).unwrap();
    let at = bytes
        .iter()
        .rposition(u8::is_ascii_digit)
        .filter(|_| str::from_utf8(&bytes).is_ok())
        .unwrap_or(bytes.len() - 4);
    bytes[at] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn any_damaged_file_is_made_again() {
    let sandbox = project(&member("a", "bert", ""));
    let (scores, outcome) = (sandbox.run("run experiment.toml --out run"), sandbox.outcome("run"));
    let [trained, predicted] =
        ["train-a", "predict-a-en-dev"].map(|step| sandbox.step("run", step));
    let files = [
        format!("{trained}/member.safetensors"),
        format!("{trained}/member.json"),
        format!("{trained}/step.json"),
        format!("{predicted}/1.tsv.safetensors"),
        "run/steps/corpus.json".into(),
        "run/steps/plan.json".into(),
        "run/steps/results.json".into(),
        "run/scores.json".into(),
        "run/predictions/ensemble/en/dev/1.tsv".into(),
    ];
    for (file, is_cut) in files.iter().flat_map(|file| [(file, true), (file, false)]) {
        let bytes = fs::read(sandbox.path(file)).unwrap();
        if is_cut {
            sandbox.write(file, &bytes[..bytes.len() / 2])
        } else {
            flip(&sandbox.path(file))
        }
        if file.starts_with(&predicted) {
            sandbox.refuses("sweep run", "is cut off or damaged");
            assert_eq!(sandbox.status("run")["predict-a-en-dev"][0], "stale");
        }
        assert_eq!(sandbox.run("run experiment.toml --out run"), scores, "{file}");
        assert!(sandbox.outcome("run") == outcome, "{file}");
    }
    flip(&sandbox.path(&files[3]));
    fs::remove_file(sandbox.path(&format!("{predicted}/step.json"))).unwrap();
    assert!(sandbox.log("run experiment.toml --out run").contains("it has no checksums"));
    assert!(sandbox.outcome("run") == outcome);
}

#[test]
fn a_write_that_fails_is_reported_and_the_next_run_finishes() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("run experiment.toml --out alone");
    // A limit on a file's size fails each write as a full disk would: the plan, a step, the scores.
    for (blocks, is_trained) in [(0, false), (10, false), (10, true)] {
        if is_trained {
            sandbox.run("train experiment.toml --out run");
        }
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run experiment.toml --out run");
        let mut command = Command::new("sh");
        let output = command
            .args(["-c", &script, env!("CARGO_BIN_EXE_virgule")])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && log.contains("cannot write"), "{blocks}: {log}");
    }
    assert_eq!(sandbox.status("run")["results"][0], "failed");
    sandbox.run("run experiment.toml --out run");
    assert!(sandbox.outcome("run") == sandbox.outcome("alone"));
}

#[test]
fn one_members_failure_leaves_the_others_work() {
    let sandbox = project(
        &(member("a", "bert", "train = { learning_rate = 1e30 }") + &member("b", "mpnet", "")),
    );
    sandbox.refuses("run experiment.toml --out run", "1 of 2 members failed");
    let status = sandbox.status("run");
    assert!(status["train-a"][0] == "failed" && status["train-a"][1].contains("NaN"), "{status:?}");
    assert_eq!([&status["predict-b-en-dev"][0], &status["results"][0]], ["done", "waiting"]);
    let log = sandbox.json("status run --json")["steps"][0]["log"].as_str().unwrap().to_owned();
    assert!(sandbox.read(&log).contains("NaN"));
    let log = sandbox.log("run experiment.toml --out run --set member.a.train.learning_rate=0.01");
    assert!(log.contains("b: trained already"), "{log}");
}

#[test]
fn members_side_by_side_give_what_they_do_in_turn() {
    let sandbox = two_members(3000);
    sandbox.run("run experiment.toml --out one");
    sandbox.run("run experiment.toml --out two --device cpu,cpu");
    assert!(sandbox.outcome("one") == sandbox.outcome("two"));
    sandbox.refuses("predict one/ensemble.toml corpus --out p --device cpu,cpu", "name one");
}

#[test]
fn the_best_on_dev_votes_the_last_is_kept_and_patience_runs_out() {
    let sandbox = project(&member(
        "a",
        "bert",
        "train = { words = 100_000, evaluate_every = 1500, patience = 2, warmup = 0 }",
    ));
    assert!(sandbox.log("run experiment.toml --out run").contains("stopping early"));
    let step = sandbox.step("run", "train-a");
    let scores = sandbox.read_json(&format!("{step}/member.json"))["dev_scores"].clone();
    let scores: Vec<_> =
        scores.as_array().unwrap().iter().map(|own| own["f1"].as_f64().unwrap()).collect();
    let best = scores.iter().copied().fold(0., f64::max);
    assert_eq!(scores.iter().position(|&f1| f1 == best), Some(scores.len() - 3));

    // This `dev` is so small that all of it is scored, and the overlap is the default for that.
    for (folder, expected) in [("", best), ("/last", scores[scores.len() - 1])] {
        sandbox
            .write("one.toml", format!("[[member]]\nname = 'a'\ncheckpoint = './{step}{folder}'"));
        sandbox.run("predict one.toml corpus/en/dev --out predicted");
        assert_eq!(sandbox.json("score corpus/en/dev predicted --json")["macro_f1"], expected);
    }
    let last = fs::read(sandbox.path(&format!("{step}/last/member.safetensors"))).unwrap();
    assert!(last != sandbox.weights("run", "a"));
}
