//! The task's other systems, other marks, and the leaderboard.

use crate::project::{ROOT, member, project, rows};

#[test]
fn each_kind_of_member_learns_and_they_vote_together() {
    let sandbox = project(
        &(member("short", "bert", "layers = 1")
            + &member("adapted", "bert", "train = { bottleneck = 8 }")
            + &member("both", "roberta", "subtasks = 'both'")
            + &member(
                "crf",
                "bert",
                "encoder = 'features'\ntrain = { crf = true, head = 'linear', learning_rate = 0.05 }",
            )
            + &member("gru", "bert", "encoder = 'recurrent'\nembedding_size = 16")
            + &member("ends", "mpnet", "subtasks = 'ends'")),
    );
    let table = sandbox.run("run experiment.toml --out run --set train.words=12000");
    let scores = &sandbox.read_json("run/scores.json")["sets"]["en/dev"];
    let names = ["short", "adapted", "both", "crf", "gru", "ends"];
    for name in names {
        let own = &scores["members"][name];
        assert!(own["sentence_end"]["f1"].as_f64().unwrap() > 0.9, "{table}");
        assert_eq!(own["macro_f1"].as_f64().unwrap() > 0.7, name != "ends", "{table}");
    }

    sandbox.run("predict run/ensemble.toml corpus/en/dev --out predicted");
    let folders = names.map(|name| format!("run/predictions/{name}/en/dev")).join(" ");
    sandbox.run(&format!("vote {folders} --ensemble run/ensemble.toml --out voted"));
    let voted = sandbox.read("run/predictions/ensemble/en/dev/1.tsv");
    assert_eq!([sandbox.read("predicted/1.tsv"), sandbox.read("voted/1.tsv")], [&*voted; 2]);
    let sweep = sandbox.json("sweep run --json");
    let alone = |name| {
        sweep["rows"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["members"] == serde_json::json!([name]))
    };
    for name in names {
        let (row, own) = (alone(name).unwrap(), &scores["members"][name]);
        assert_eq!(
            [&row["macro_f1"], &row["sentence_end_f1"]],
            [&own["macro_f1"], &own["sentence_end"]["f1"]]
        );
    }

    let files =
        |name| format!("[[member]]\nname = '{name}'\npredictions = 'run/predictions/{name}'\n");
    sandbox.write("files.toml", files("ends") + "weight = 9\n" + &files("gru"));
    sandbox.run("predict files.toml corpus/en/dev --out outside");
    assert_eq!(
        sandbox.json("score corpus/en/dev outside --json")["macro_f1"],
        scores["members"]["gru"]["macro_f1"]
    );

    let only_ends = format!(
        "[[member]]\nname = 'ends'\ncheckpoint = './{}'",
        sandbox.step("run", "train-ends")
    );
    sandbox.write("ends.toml", only_ends);
    sandbox.write("said.txt", "well the a end is the why");
    assert_eq!(
        sandbox.run("punctuate said.txt --ensemble ends.toml"),
        "Well the a end. Is the why."
    );
    sandbox.refuses("convert run/ensemble.toml --member crf --out converted", "export it to ONNX");
}

#[test]
fn a_head_for_sentence_ends_learns_what_the_marks_do_not_say() {
    let sandbox = project(&member("a", "bert", "subtasks = 'both'"));
    for name in ["train/1", "train/2", "dev/1", "dev/2"] {
        sandbox.write(&format!("corpus/en/{name}.tsv"), rows(20, 0).replace("0\t:", "1\t:"));
    }
    sandbox.run("run experiment.toml --out run --set train.words=10000");
    let voted = sandbox.read("run/predictions/ensemble/en/dev/1.tsv");
    assert!(voted.contains("so\t1\t:") && !voted.contains("so\t0"));
}

#[test]
fn a_specs_own_marks_reach_the_scores_and_the_transcript() {
    let sandbox = project("");
    let marks = "marks = [',', '։', '!', { symbol = ';', space_before = true }]";
    sandbox.write(
        "ensemble.toml",
        format!("{marks}\n[window]\noverlap = 8\n{}", member("a", "bert", "")),
    );
    for index in 0..5 {
        sandbox.write(
            &format!("text/{index}.txt"),
            "Well, the end։ Is the why! A so ; is a end։\n".repeat(20 + index),
        );
    }
    sandbox.run("corpus prepare text --out own --language hy --ensemble ensemble.toml");
    sandbox.run("run experiment.toml --out run --set corpus.path=own --set train.words=8000");
    let scores = sandbox.json("score own run/submission.zip --ensemble run/ensemble.toml --json");
    assert_eq!(
        [&scores["labels"]["!"]["f1"], &scores["labels"][";"]["f1"], &scores["sentence_end"]["f1"]],
        [1.; 3]
    );
    assert_eq!(sandbox.json("score own run/submission.zip --json"), scores);
    sandbox.run("sweep run");
    std::fs::remove_file(sandbox.path("own/marks.json")).unwrap();
    sandbox.refuses("score own run/submission.zip", "--marks");
    sandbox.write("said.txt", "well the end is the why a so is a end");
    assert_eq!(
        sandbox.run("punctuate said.txt --ensemble run/ensemble.toml"),
        "Well, the end։ Is the why! A so ; is a end։"
    );
    sandbox.refuses("run experiment.toml --set marks=[',','x']", "not one character that ends");
    sandbox.refuses("run experiment.toml --set marks=[',']", "no mark ends a sentence");
}

#[test]
fn every_systems_spec_runs_on_stand_in_bases_and_they_are_ranked() {
    let sandbox = project("");
    let systems = [
        ("htw-fullstop", "marks.layers=1 ends.layers=1 marks.base ends.base"),
        ("unbabel", "xlm-roberta.base"),
        ("zhaw-mbert", "mbert.base"),
        ("zhaw-adapter", "mbert-adapter.base"),
        ("onenlp", "albert.base"),
        ("onenlp-crf", "crf.base"),
        ("hulat", "recurrent.base"),
        ("ur-msbd", "bert.base"),
    ];
    let mut entries = "gold=corpus".to_owned();
    for (system, keys) in systems {
        let keys: String = keys
            .split(' ')
            .map(|key| format!(" --set member.{}", key.replace(".base", ".base=bases/bert")))
            .collect();
        let small = "--set corpus.path=corpus --set corpus.languages=['en'] --set train.words=2000";
        sandbox.run(&format!("run {ROOT}/experiments/systems/{system}.toml {small}{keys}"));
        entries += &format!(" {system}=runs/{system}/submission.zip");
    }
    assert_eq!(
        std::fs::read_dir(format!("{ROOT}/experiments/systems")).unwrap().count(),
        systems.len()
    );

    let board = sandbox.json(&format!("leaderboard corpus {entries} --json"));
    let rows: Vec<_> =
        board["rows"].as_array().unwrap().iter().filter(|row| row["split"] == "dev").collect();
    assert!(
        rows[0]["system"] == "gold" && rows[0]["f1"]["value"] == 1. && rows[0]["language"] == "en"
    );
    let own = |system: &str| {
        rows.iter()
            .filter(|row| row["system"] == system)
            .map(|row| &row["f1"]["value"])
            .collect::<Vec<_>>()
    };
    let scores = sandbox.json("score corpus runs/hulat/submission.zip --json");
    assert_eq!(own("hulat"), [&scores["sentence_end"]["f1"], &scores["macro_f1"]]);
    sandbox.write(
        "ends/en/dev/1.tsv",
        sandbox
            .read("corpus/en/dev/1.tsv")
            .lines()
            .map(|row| format!("{}0\n", &row[..row.len() - 1]))
            .collect::<String>(),
    );
    let only_ends = sandbox.json("leaderboard corpus/en/dev/1.tsv ends=ends --json");
    assert_eq!(only_ends["rows"].as_array().unwrap().len(), 1);
    assert!(sandbox.run(&format!("leaderboard corpus {entries}")).contains("Subtask 2"));
    sandbox.refuses("leaderboard corpus corpus", "NAME=PRED");
}
