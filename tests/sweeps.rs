//! `compare`, `sweep` and the report.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    project::{self, member, project},
    sandbox::Sandbox,
    scoring::{assert_close, rows},
};

#[test]
fn compare_sorts_the_differences() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("gold", "0,,,.0?."), ("a", "0,00.,.."), ("b", "0,,,,,:.")] {
        sandbox.write(name, rows(marks));
    }
    let expected = json!({
        "corrections": 2, "new_errors": 1, "changed_errors": 1, "p_value": 1,
        "labels": { ",": { "corrections": 2 }, ".": { "new_errors": 1 }, "?": { "changed_errors": 1 } },
        "agreement": { "0": 0.5, ",": 4. / 7., ".": 0.5, ":": 0 },
    });
    assert_close(&sandbox.json("compare gold a b --json"), &expected, "");
    assert!(sandbox.run("compare gold a b").replace('\n', " ").contains("too few for"));
    let csv = sandbox.run("compare gold a b --format csv");
    assert!(csv.contains("\nmacro F1,0.") && csv.ends_with(",,all,,2,1,1\n"), "{csv}");
    sandbox.write("short", rows("0,"));
    sandbox.refuses("compare gold a short", "short:3: 2 rows");
    sandbox.write("blank", rows("00000000"));
    sandbox.refuses("compare blank a b", "unlabelled");
}

#[test]
fn the_paired_test_and_the_intervals_agree_with_scipy() {
    let scipy: Value = serde_json::from_str(include_str!("fixtures/paired.json")).unwrap();
    let sandbox = Sandbox::new();
    for system in ["gold", "a", "b"] {
        for (index, marks) in scipy[system].as_array().unwrap().iter().enumerate() {
            sandbox.write(&format!("{system}/{index}.tsv"), rows(marks.as_str().unwrap()));
        }
    }
    let ours = sandbox.json("compare gold a b --json");
    assert_eq!(ours["resampling"]["unit"], "documents");
    let (difference, of_a) =
        (&ours["differences"]["macro_f1"], &ours["a"]["intervals"]["macro_f1"]);
    // The draws differ, so each tolerance is about three standard errors of ours.
    for (ours, theirs, tolerance) in [
        (&difference["value"], &scipy["difference"], 1e-12),
        (&ours["p_value"], &scipy["p_value"], 0.005),
        (&difference["low"], &scipy["difference_interval"][0], 0.0015),
        (&difference["high"], &scipy["difference_interval"][1], 0.0015),
        (&of_a[0], &scipy["a_interval"][0], 0.004),
        (&of_a[1], &scipy["a_interval"][1], 0.004),
    ] {
        let error = ours.as_f64().unwrap() - theirs.as_f64().unwrap();
        assert!(error.abs() < tolerance, "{ours}, not {theirs}");
    }
    assert_eq!(sandbox.json("compare gold a a --json")["p_value"], 1.);
}

/// A finished run, in `run`, of members trained from a tiny random base. `test` is unlabelled.
fn trained_run(names: &[&str]) -> Sandbox {
    let sandbox = project(&members(names));
    sandbox.write("corpus/en/surprise_test/1.tsv", project::rows(30, 5));
    sandbox.write("corpus/en/test/1.tsv", "well\nthe\nend\n");
    sandbox.run("run experiment.toml --out run");
    sandbox
}

fn members(names: &[&str]) -> String {
    // So short a training leaves them room to disagree.
    names.iter().map(|name| member(name, "bert", "train.words = 500")).collect()
}

/// A finished run of other systems' files, whose words are `words` over and over.
fn run_of_files(words: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (system, marks) in [("corpus", "0,00-0.0?"), ("-a", "0,0000.0."), ("b", "00,0-0.0?")] {
        let row = |(word, mark)| format!("{word}\t{}\t{mark}\n", u8::from(".?".contains(mark)));
        let text: String = words.iter().cycle().zip(marks.chars()).map(row).collect();
        sandbox.write(&format!("{system}/en/dev/1.tsv"), text);
    }
    let member = |name| format!("[[member]]\nname = '{name}'\npredictions = '{name}'\n");
    sandbox.write("members.toml", member("-a") + &member("b"));
    sandbox.write("experiment.toml", "ensemble = 'members.toml'\ncorpus.path = 'corpus'\n");
    sandbox.run("run experiment.toml --out run");
    sandbox
}

fn steps(sandbox: &Sandbox, kind: &str) -> usize {
    sandbox.steps("run").iter().filter(|name| name.starts_with(kind)).count()
}

#[track_caller]
fn assert_row_is(row: &Value, score: &Value) {
    assert_eq!(row["macro_f1"], score["macro_f1"], "{}", row["changes"]);
    assert_eq!(row["sentence_end_f1"], score["sentence_end"]["f1"]);
    assert_eq!(row["intervals"]["macro_f1"], score["intervals"]["macro_f1"]);
}

#[test]
fn rows_equal_what_predict_and_score_give() {
    let sandbox = trained_run(&["a", "b"]);
    sandbox.write("ensemble.toml", sandbox.read("ensemble.toml") + &members(&["c"]));
    sandbox.run("run experiment.toml --out run");
    let sweep = sandbox.json("sweep run --json --write-best best/ensemble.toml");
    let scores: Value = serde_json::from_str(&sandbox.read("run/scores.json")).unwrap();
    assert_row_is(&sweep["rows"][0], &scores["sets"]["en/dev"]["ensemble"]);
    assert_row_is(&sweep["rows"][3], &scores["sets"]["en/dev"]["members"]["c"]);
    assert!(
        sweep["rows"][0]["words_per_second"].as_f64()
            < sweep["rows"][1]["words_per_second"].as_f64()
    );

    assert_eq!(sweep["held_out"].as_array().unwrap().len(), 1);
    let rows = sweep["rows"].as_array().unwrap();
    let distinct: BTreeSet<_> = rows.iter().map(|row| row["macro_f1"].to_string()).collect();
    assert!(distinct.len() > 5, "the rows must differ for this to test anything");
    let scored = |ensemble: &str, split: &str| {
        sandbox.run(&format!("predict {ensemble} corpus/en/{split} --out {split}"));
        sandbox.json(&format!("score corpus/en/{split} {split} --json"))
    };
    let winner = sweep["held_out"][0]["rows"].as_array().unwrap().last().unwrap();
    assert_row_is(winner, &scored("best/ensemble.toml", "surprise_test"));
    let trained: toml::Table = sandbox.read("run/ensemble.toml").parse().unwrap();
    for changes in [
        json!(["without b", "\"-\" counts 3", "ties to first-member"]),
        json!(["ties to highest-probability"]),
        json!(["average"]),
    ] {
        let row = rows.iter().find(|row| row["changes"] == changes).unwrap();
        let keys = ["rule", "label_weights", "tie_break"];
        let vote: serde_json::Map<_, _> =
            keys.iter().filter_map(|&k| Some((k.into(), row.get(k)?.clone()))).collect();
        let mut members = trained["member"].as_array().unwrap().clone();
        members
            .retain(|member| row["members"].as_array().unwrap().contains(&json!(member["name"])));
        sandbox.write(
            "run/row.toml",
            toml::to_string(&json!({ "vote": vote, "member": members })).unwrap(),
        );
        assert_row_is(row, &scored("run/row.toml", "dev"));
    }

    sandbox.run("predict best/ensemble.toml corpus/en/test --out submission/en/test");
    sandbox.run("export submission --gold corpus --out submission.zip");
    assert_eq!(
        sandbox.run("sweep run --format csv --threads 1"),
        sandbox.run("sweep run --format csv")
    );
}

#[test]
fn a_grid_redoes_only_what_each_point_changes() {
    let sandbox = trained_run(&["a", "b"]);
    let spec = sandbox.read("experiment.toml");
    let grid = "[sweep.grid]\n'member.b.class_weights' = [{ '-' = 3 }]\nwindow.overlap = [0, 4]\n";
    sandbox.write("experiment.toml", spec.clone() + grid);
    let before = sandbox.read("run/scores.json");
    let sweep = sandbox.json("sweep run --json");
    assert_eq!((steps(&sandbox, "train"), steps(&sandbox, "predict")), (2 + 1, 3 * 2 * 3));
    assert_eq!(sandbox.read("run/scores.json"), before);
    assert_eq!(sandbox.json("sweep run --json"), sweep);

    sandbox.refuses("sweep run --set sweep.grid.window.overlap=[1,99]", "overlap of 99");
    sandbox.refuses("sweep run --set sweep.grid.train.wrods=[1]", "did you mean `words`");
    sandbox.write("experiment.toml", format!("seed = 2\n{spec}{grid}"));
    sandbox.refuses("sweep run", "no longer gives this run");

    sandbox.write("experiment.toml", spec);
    sandbox.run(
        "run experiment.toml --out run --set member.b.class_weights.-=3 --set window.overlap=4",
    );
    assert_eq!((steps(&sandbox, "train"), steps(&sandbox, "predict")), (2 + 1, 3 * 2 * 3));
    let is_point = |row: &&Value| row["grid"][1] == "window.overlap=4";
    let row = sweep["rows"].as_array().unwrap().iter().find(is_point).unwrap();
    assert_row_is(row, &sandbox.json("score corpus/en/dev run/predictions/ensemble --json"));
}

#[test]
fn a_cascade_saves_time_on_a_member_that_another_run_trained() {
    let sandbox = trained_run(&["a", "b"]);
    let grid = "ensemble = 'run/ensemble.toml'\ncorpus.path = 'corpus'\n\
                sweep.grid.vote.cascade = [{ members = ['b'], below = 0.0 }]";
    sandbox.write("again.toml", grid);
    sandbox.run("run again.toml --out again");
    let sweep = sandbox.json("sweep again --json");
    let rows = sweep["rows"].as_array().unwrap();
    let cascade = rows.iter().find(|row| row.get("cascade").is_some()).unwrap();
    let speed = |row: &serde_json::Value| row["words_per_second"].as_f64().unwrap();
    assert_eq!(speed(cascade), speed(&rows[1]), "{}", rows[1]["changes"]);
}

#[test]
fn a_cascade_scores_in_a_sweep_as_it_punctuates() {
    let sandbox = trained_run(&["a", "b"]);
    let cascades = [0., 0.6, 1.].map(|below| format!("{{ members = ['b'], below = {below} }}"));
    let grid =
        format!("[sweep.grid.vote]\nrule = ['log-average']\ncascade = [{}]", cascades.join(", "));
    sandbox.write("experiment.toml", sandbox.read("experiment.toml") + &grid);
    let before = steps(&sandbox, "predict");
    let sweep = sandbox.json("sweep run --json");
    assert_eq!(steps(&sandbox, "predict"), before);
    let rows = sweep["rows"].as_array().unwrap();
    let cascades: Vec<_> = rows.iter().filter(|row| row.get("cascade").is_some()).collect();
    let [never, sometimes, always] = cascades[..] else { panic!("{sweep}") };
    assert_eq!(never["words_per_second"], rows[1]["words_per_second"], "{}", rows[1]["changes"]);
    assert_eq!(always["words_per_second"], rows[0]["words_per_second"]);

    let mut spec: toml::Table = sandbox.read("run/ensemble.toml").parse().unwrap();
    spec["vote"]["rule"] = "log-average".into();
    let cascade = toml::Value::try_from(&sometimes["cascade"]).unwrap();
    spec["vote"].as_table_mut().unwrap().insert("cascade".into(), cascade);
    sandbox.write("run/row.toml", spec.to_string());
    sandbox.run("predict run/row.toml corpus/en/dev --out predicted");
    assert_row_is(sometimes, &sandbox.json("score corpus/en/dev predicted --json"));

    let predicted = sandbox.read("predicted/1.tsv");
    let column = |index| predicted.lines().map(move |row| row.split('\t').nth(index).unwrap());
    let text = column(0).collect::<Vec<_>>().join(" ");
    let punctuator = virgule::Punctuator::load(sandbox.path("run/row.toml")).unwrap();
    let words = punctuator.punctuate_with(&text, &virgule::Options::new()).unwrap().words;
    assert!(words.iter().map(|word| word.mark.as_str()).eq(column(2)));
    let voters: BTreeSet<_> = words.iter().map(|word| word.members.join(" ")).collect();
    assert_eq!(voters, ["a".into(), "a b".into()].into());

    // With `below = 0`, the dear member is not asked even about the first word.
    spec["vote"]["cascade"]["below"] = 0.0.into();
    sandbox.write("run/row.toml", spec.to_string());
    sandbox.write("talk.txt", "so we won");
    let listed = sandbox.json("punctuate talk.txt --ensemble run/row.toml --json");
    assert!(listed["words"][0]["votes"].get("b").is_none(), "{listed}");
    assert_eq!(listed["members"], serde_json::json!(["a", "b"]));

    for (members, message) in [("['c']", "`c` is not among"), ("['a','b']", "but not all")] {
        let keys = format!("--set vote.cascade={{members={members},below=0.9}}");
        sandbox.refuses(&format!("run experiment.toml --out run {keys}"), message);
    }
}

#[test]
fn a_grids_paths_start_from_its_spec() {
    let sandbox = run_of_files(&["word"]);
    let spec = "ensemble = '../members.toml'\ncorpus.path = '../corpus'\n\
                sweep.grid.member.b.predictions = ['../corpus']";
    sandbox.write("specs/experiment.toml", spec);
    sandbox.run("run specs/experiment.toml --out run");
    let sweep = sandbox.json("sweep run --json");
    assert_eq!(sweep["rows"].as_array().unwrap().last().unwrap()["macro_f1"], 1.);
}

#[test]
fn a_grid_warns_of_an_idle_key() {
    let sandbox = run_of_files(&["word"]);
    let log = sandbox.log("sweep run --set sweep.grid.train.dropout=[0.1,0.2]");
    assert!(log.contains("no effect") && !log.contains("seeds: this has no effect"), "{log}");
    let log = sandbox.log("sweep run --set sweep.grid.member.b.weight=[2]");
    assert!(!log.contains("no effect"), "{log}");
}

#[test]
fn another_checkpoint_counts_as_trained_anew() {
    let sandbox = project(&members(&["a", "b"]));
    sandbox.run("train experiment.toml --out trained");
    let [a, b] = ["train-a", "train-b"].map(|title| sandbox.step("trained", title));
    sandbox.write("members.toml", format!("[[member]]\nname = 'm'\ncheckpoint = '{a}'\n"));
    let grid = format!("sweep.grid.member.m.checkpoint = ['{a}', '{b}']");
    sandbox.write(
        "experiment.toml",
        format!("ensemble = 'members.toml'\ncorpus.path = 'corpus'\n{grid}"),
    );
    sandbox.run("run experiment.toml --out run");
    assert!(sandbox.run("sweep run").contains("With one seed"));
    let sweep = sandbox.json("sweep run --json");
    let rows = sweep["rows"].as_array().unwrap();
    let is_swapped = |row: &Value| row["grid"].to_string().contains(&b);
    assert!(rows.iter().any(is_swapped));
    assert!(rows.iter().all(|row| (row["retrained"] == true) == is_swapped(row)), "{sweep}");
}

#[test]
fn a_sweep_that_would_mislead_is_refused() {
    let sandbox = run_of_files(&["word"]);
    assert!(sandbox.run("sweep run").replace('\n', " ").contains("too few for"));
    for (arguments, message) in [
        ("corpus", "not a finished run"),
        ("run --set sweep.rules=['average']", "member `-a` has labels but no probabilities"),
        ("run --set sweep.subset=all", "did you mean `subsets`"),
        ("run --set sweep.member_weights.c=[2]", "not among the members"),
        ("run --set sweep.label_weights.-=[0]", "weights above 0"),
        ("run --set sweep.grid.corpus.path=['x']", "`corpus.path` is not under"),
        ("run --set sweep.split=test", "no labelled `test`"),
        ("run --set seed=2", "only keys under `sweep`"),
        ("run --language de", "choose from: en"),
        ("run --write-best run/ensemble.toml", "name a new file"),
        ("run --write-best run/scores.json", "name a new file"),
        ("run --write-best members.toml", "name a new file"),
    ] {
        sandbox.refuses(&format!("sweep {arguments}"), message);
    }

    let expected = sandbox.run("sweep run");
    std::fs::remove_file(sandbox.path("experiment.toml")).unwrap();
    std::fs::rename(sandbox.path("corpus"), sandbox.path("moved")).unwrap();
    sandbox.refuses("sweep run", "(--corpus DIR)");
    assert_eq!(sandbox.run("sweep run --corpus moved"), expected);
    sandbox.refuses("sweep run --corpus b", "not the text that the run predicted");
    sandbox.write("run/ensemble.toml", sandbox.read("run/ensemble.toml") + "weight = 2\n");
    sandbox.refuses("sweep run --corpus moved", "has changed since the run");
}

#[test]
fn names_and_tokens_stay_text() {
    let sandbox = run_of_files(&["<script>alert(1)</script>", "{{7*7}}", "\"&"]);
    let page = sandbox.read("run/report.html");
    assert!(
        page.contains("&lt;script&gt;") && page.contains("{{7*7}}") && !page.contains("<script")
    );
    assert!(
        !page.contains("src=") && page.matches("href=").count() == page.matches("href=\"#").count()
    );
    assert!(sandbox.run("sweep run --format csv").contains("\nen/dev,'-a alone,'-a,[1.0],"));
    assert!(sandbox.run("sweep run --format latex").contains("\\begin{tabular}{lrrrlr}"));
    assert!(sandbox.run("sweep run --format markdown").contains("\n|:--|--:|"));
}
