//! `init`, `run`, `train` and `predict`, from a spec to a submission.

use std::fs;

use crate::{
    project::{ROOT, member, project, rows},
    sandbox::Sandbox,
};

fn all_kinds() -> String {
    member("bert", "bert", "")
        + &member("weighted", "bert", "class_weights = { '-' = 3, ':' = 3 }")
        + &member("electra", "roberta", "embedding_size = 12\ntrain = { adapter_rank = 4 }")
        + &member("long", "roberta", "local_attention = 8\nwindow = { length = 4096 }")
}

#[test]
fn a_run_learns_and_its_files_agree_with_the_other_commands() {
    let sandbox = project(&all_kinds());
    let table = sandbox.run("run experiment.toml --set train.words=8000");
    let scores = &sandbox.read_json("runs/experiment/scores.json")["sets"]["en/dev"];
    for name in ["bert", "weighted", "electra", "long"] {
        assert!(
            table.contains(name) && scores["members"][name]["macro_f1"].as_f64().unwrap() > 0.5,
            "{table}"
        );
    }
    assert!(scores["ensemble"]["macro_f1"].as_f64().unwrap() > 0.9, "{table}");
    assert!(sandbox.read("runs/experiment/report.html").contains("weighted"));
    assert_eq!(sandbox.read_json("runs/experiment/manifest.json")["seed"], 1);

    // The run can move, since its paths to its own files are relative.
    fs::rename(sandbox.path("runs/experiment"), sandbox.path("moved")).unwrap();
    sandbox.run("predict moved/ensemble.toml corpus/en/dev --out predicted");
    let members = ["bert", "weighted", "electra", "long"]
        .map(|name| format!("moved/predictions/{name}/en/dev"));
    sandbox.run(&format!("vote {} --ensemble moved/ensemble.toml --out voted", members.join(" ")));
    let from_run = sandbox.read("moved/predictions/ensemble/en/dev/2.tsv");
    assert_eq!([sandbox.read("predicted/2.tsv"), sandbox.read("voted/2.tsv")], [&*from_run; 2]);
    assert_eq!(
        sandbox.json("score corpus moved/submission.zip --json")["macro_f1"],
        scores["ensemble"]["macro_f1"]
    );
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_threads() {
    let sandbox = project(&member("a", "longformer", "train = { dropout = 0.1, batch_size = 16 }"));
    for (run, flags) in
        [("one", "--threads 1"), ("three", "--threads 3"), ("other", "--set seed=2")]
    {
        sandbox.run(&format!("run experiment.toml --out {run} {flags}"));
    }
    assert_eq!(sandbox.weights("one", "a"), sandbox.weights("three", "a"));
    assert_ne!(sandbox.weights("one", "a"), sandbox.weights("other", "a"));
    let stored = |run| {
        fs::read(sandbox.path(&sandbox.step(run, "predict-a-en-dev")).join("1.tsv.safetensors"))
            .unwrap()
    };
    assert_eq!(stored("one"), stored("three"));
}

#[test]
fn a_batch_in_parts_gives_the_same_losses() {
    let sandbox = project(&member("a", "bert", "class_weights = 'inverse'"));
    let [whole, parts] = [1, 3].map(|parts| {
        sandbox.run(&format!("train experiment.toml --out {parts} --set train.accumulate={parts}"));
        sandbox.losses(&parts.to_string(), "a")
    });
    assert!(
        whole.len() > 5 && whole.iter().zip(&parts).all(|(a, b)| (a - b).abs() < 1e-3),
        "{whole:?} {parts:?}"
    );
}

#[test]
fn an_unlabelled_split_is_submitted_and_not_scored() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.write("corpus/en/test/1.tsv", "well\t0\t0\nthe\t0\t0\n");
    sandbox.write("corpus/en/test/2.tsv", "well\nthe\nend\n");
    sandbox.write("corpus/en/test/3.tsv", "");
    assert!(sandbox.run("run experiment.toml --out run").contains("unlabelled"));
    let scores = sandbox.read_json("run/scores.json");
    assert!(scores["sets"]["en/test"].is_null() && scores["unlabelled"][0] == "en/test");
    let zip =
        zip::ZipArchive::new(fs::File::open(sandbox.path("run/submission.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), 5);
}

#[test]
fn one_member_can_be_trained_alone() {
    let sandbox = project(&all_kinds());
    sandbox.refuses("train experiment.toml --member bart", "bert, weighted, electra, long");
    sandbox.run("train experiment.toml --member electra --out run");
    assert_eq!(sandbox.steps("run").len(), 1);
    sandbox.refuses("predict ensemble.toml corpus --out predicted", "not trained yet");
}

#[test]
fn a_dry_run_lists_the_work_and_writes_nothing() {
    let sandbox = project(&all_kinds());
    let listing = sandbox.run("run experiment.toml --dry-run");
    assert!(
        ["train electra", "predict en/dev with long", "Memory", "Time"]
            .iter()
            .all(|line| listing.contains(line)),
        "{listing}"
    );
    let huge = "--set train.batch_size=4096 --set train.length=16384";
    sandbox.write("ensemble.toml", member("a", "xlnet", ""));
    sandbox.refuses(&format!("run experiment.toml {huge}"), "train.accumulate");
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn the_starter_project_runs_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run("init");
    assert!(!sandbox.path("experiments/paper").exists());
    let bases = ["bert", "bert-weighted", "electra", "longformer"]
        .map(|name| format!("--set member.{name}.base={ROOT}/tests/fixtures/models/bert"));
    let small =
        "--set train.words=500 --set window.length=64 --set member.electra.embedding_size=8";
    sandbox.run(&format!("run experiments/quickstart.toml {small} {}", bases.join(" ")));
    assert!(sandbox.path("runs/quickstart/submission.zip").exists());
    sandbox.write("ensembles/quickstart.toml", "# mine");
    sandbox.refuses("init --paper", "ensembles/quickstart.toml exists");
    assert_eq!(sandbox.read("ensembles/quickstart.toml"), "# mine");
}

#[test]
fn the_papers_experiments_run_on_stand_in_bases() {
    let sandbox = project("");
    sandbox.run("init paper --paper");
    let teams = [
        ("en", ["electra", "longformer", "mpnet", "xlnet"]),
        ("de", ["electra", "xlm-roberta", "bert", "electra-weighted"]),
        ("fr", ["electra", "xlm-roberta", "camembert", "camembert-weighted"]),
        ("it", ["electra", "xlm-roberta", "bert", "electra-weighted"]),
    ];
    let stand_ins = |members: &[&str]| {
        let base = |name: &&str| {
            format!(" --set member.{name}.base=bases/{}", name.trim_end_matches("-weighted"))
        };
        let long = if members.contains(&"longformer") {
            " --set member.longformer.train.length=72"
        } else {
            ""
        };
        format!("--set corpus.path=corpus --set train.length=64 --set train.epochs=2{long}")
            + &members.iter().map(base).collect::<String>()
    };
    let submitted = |run: &str| {
        let zip =
            zip::ZipArchive::new(fs::File::open(sandbox.path(run).join("submission.zip")).unwrap())
                .unwrap();
        zip.len()
    };
    for (language, members) in teams {
        for name in ["train/1", "dev/1", "dev/2", "test/1", "surprise_test/1"] {
            sandbox.write(&format!("corpus/{language}/{name}.tsv"), rows(8, name.len()));
        }
        sandbox
            .run(&format!("run paper/experiments/paper/{language}.toml {}", stand_ins(&members)));
        assert_eq!(submitted(&format!("runs/{language}")), 4);
    }
    sandbox.run(&format!(
        "run paper/experiments/paper/all.toml {}",
        stand_ins(&teams.map(|(_, members)| members).concat())
    ));
    assert_eq!(submitted("runs/all"), 16);
    assert_eq!(
        sandbox.weights("runs/all", "fr-camembert"),
        sandbox.weights("runs/fr", "camembert")
    );
    sandbox.run("predict runs/all/de/ensemble.toml corpus/de/dev --out predicted");
    assert_eq!(
        sandbox.read("predicted/1.tsv"),
        sandbox.read("runs/all/predictions/ensemble/de/dev/1.tsv")
    );
}
