//! What keeps a run's figures from misleading.

use serde_json::{Value, json};

use crate::{
    corpora::zip,
    project::{member, project},
    sandbox::Sandbox,
    scoring::rows,
};

const GOLD: &str = "00,000.0000?000,000.";

/// Writes a system's `dev` and `test`, of six documents that each repeat `marks`.
fn write_system(sandbox: &Sandbox, name: &str, marks: &str) {
    for split in ["dev", "test"] {
        for number in 1..=6 {
            sandbox.write(&format!("{name}/en/{split}/{number}.tsv"), rows(&marks.repeat(number)));
        }
    }
}

/// A finished run of three systems' files. `good` is the best, and better than the vote.
fn run_of_files() -> Sandbox {
    let sandbox = Sandbox::new();
    write_system(&sandbox, "corpus", GOLD);
    let mut members = String::new();
    for (name, marks) in [
        ("good", "00,000.0000?000,0-0."),
        ("fair", "000000.0000.000,0-0."),
        ("dashes", &"-".repeat(20)),
    ] {
        write_system(&sandbox, name, marks);
        members += &format!("[[member]]\nname = '{name}'\npredictions = '{name}'\n");
    }
    sandbox.write("members.toml", members);
    sandbox.write("experiment.toml", "ensemble = 'members.toml'\ncorpus.path = 'corpus'\n");
    sandbox.run("run experiment.toml --out run");
    sandbox
}

#[test]
fn score_gives_a_runs_own_figure() {
    let sandbox = run_of_files();
    for flags in ["", "--set corpus.unlabelled_marks=['-']"] {
        let run = sandbox.json(&format!("run experiment.toml --out run --json {flags}"));
        let figure = &run["sets"]["en/dev"]["ensemble"]["macro_f1"];
        for (command, path) in [
            ("score corpus run", "/sets/en~1dev/macro_f1"),
            ("score corpus/en/dev run/predictions/ensemble", "/macro_f1"),
            ("compare corpus/en/dev fair run", "/b/macro_f1"),
            ("leaderboard corpus/en/dev mine=run", "/rows/1/f1/value"),
        ] {
            assert_eq!(
                sandbox.json(&format!("{command} --json")).pointer(path),
                Some(figure),
                "{command} {flags}"
            );
        }
    }
    // The organisers' average counts the dash, which only the prediction has.
    let run = sandbox.json("run experiment.toml --out run --json");
    let submitted = sandbox.json("score corpus/en/dev run/submission.zip --json");
    let [ours, theirs] = [&run["sets"]["en/dev"]["ensemble"], &submitted]
        .map(|score| score["macro_f1"].as_f64().unwrap());
    assert!((ours * 4. / 5. - theirs).abs() < 1e-12, "{ours} {theirs}");
}

#[test]
fn a_member_that_went_wrong_is_flagged_everywhere_and_can_be_dropped() {
    let sandbox = run_of_files();
    let scores = sandbox.read_json("run/scores.json");
    let sweep = sandbox.json("sweep run --json");
    for flagged in [&scores["sets"]["en/dev"]["flagged"], &sweep["flagged"]] {
        let problem = "writes \"-\" after 100.0% of the words, against 0.0% in the gold";
        assert_eq!(*flagged, json!([{ "member": "dashes", "seed": 1, "problem": problem }]));
    }
    for text in [sandbox.run("run experiment.toml --out run"), sandbox.read("run/report.html")] {
        assert!(text.contains("dashes (flagged)") && !text.contains("fair (flagged)"), "{text}");
    }
    for text in [sandbox.run("sweep run"), sandbox.read("run/sweep/table.tex")] {
        assert!(
            text.contains("without fair (flagged)") && !text.contains("without dashes (flagged)"),
            "{text}"
        );
    }
    assert!(sandbox.run("run experiment.toml --out run --format csv").contains(",\"seed 1 writes"));

    let without = sandbox.json("run experiment.toml --out run --set member.dashes= --json");
    let set = &without["sets"]["en/dev"];
    assert_eq!(Vec::from_iter(set["members"].as_object().unwrap().keys()), ["good", "fair"]);
    assert!(set["flagged"].is_null());
    sandbox.run("sweep run");
    sandbox
        .refuses("run experiment.toml --set member.dahses=", "the members are good, fair, dashes");
}

#[test]
fn a_short_text_has_no_intervals_and_bold_means_best() {
    let sandbox = run_of_files();
    let text = sandbox.run("run experiment.toml --out run").replace('\n', " ");
    assert!(text.contains("6 unit(s) to resample (documents)") && !text.contains('['), "{text}");
    let compared = sandbox.json("compare corpus/en/dev good fair --json");
    assert!(
        compared["differences"]["macro_f1"]["low"].is_null()
            && compared["a"]["intervals"] == json!({})
    );

    let page = sandbox.read("run/report.html");
    let has_best = |name: &str| {
        let row = page.split(&format!("<th scope=\"row\">{name}</th>")).nth(1).unwrap();
        row[..row.find("</tr>").unwrap()].matches("class=\"best\"").count()
    };
    assert!(has_best("good") == 2 && has_best("ensemble") < 2 && has_best("dashes (flagged)") == 0);
}

#[test]
fn a_sweep_shows_test_scores_only_for_the_baseline_and_the_winner() {
    let sandbox = run_of_files();
    let csv = sandbox.run("sweep run --format csv");
    assert_eq!(csv.matches("\nen/test,").count(), 2, "{csv}");
    for sweep in [sandbox.json("sweep run --json"), sandbox.read_json("run/sweep/sweep.json")] {
        let tested = sweep["held_out"][0]["rows"].as_array().unwrap().iter();
        let changes: Vec<_> = tested.map(|row| &row["changes"]).collect();
        assert_eq!(changes, [&json!([]), &json!(["good alone"])]);
    }
    let page = sandbox.read("run/report.html");
    let (dev, test) = page.split_once("<h2 id=\"set-2\">").unwrap();
    for heading in ["The best subset", "Accuracy against cost"] {
        assert!(dev.contains(heading) && !test.contains(heading), "{heading}");
    }
    let table = sandbox.read("run/sweep/table.tex");
    let last_cells = table.lines().filter_map(|line| line.strip_suffix("\\\\")?.rsplit('&').next());
    let shown: Vec<_> = last_cells.map(str::trim).filter(|cell| !cell.is_empty()).collect();
    assert!(
        shown.len() == 3 && shown[0] == "en/test" && !shown.concat().contains("textbf"),
        "{table}"
    );
}

#[test]
fn the_papers_table_has_its_ablations_and_no_other_row() {
    let sandbox = run_of_files();
    let table = sandbox.run("sweep run --table paper --format latex");
    let names = table
        .lines()
        .filter_map(|line| line.split_once(" & "))
        .map(|(name, _)| name.replace(" (flagged)", ""));
    let expected = [
        "system",
        "good alone",
        "fair alone",
        "dashes alone",
        "The vote",
        "The vote, without the hyphen's double count",
        "The vote, ties to the most common label",
        "The vote, ties to the first member",
    ];
    assert_eq!(Vec::from_iter(names), expected);

    let mut command = sandbox.command("sweep run --format csv --row baseline --column p");
    let output = command.args(["--row", "good alone", "--column", "F1 ?"]).output().unwrap();
    let csv = String::from_utf8(output.stdout).unwrap();
    assert!(
        csv.starts_with("system,p,F1 ?\nThe vote")
            && csv.ends_with(",1.0\n")
            && csv.lines().count() == 3,
        "{csv}"
    );
    sandbox.refuses("sweep run --table paper --set sweep.rules=[]", "none of the paper's changes");
    let twice = sandbox.run("sweep run --table paper --column p --column p --format csv");
    assert!(twice.starts_with("system,p\n"), "{twice}");
    sandbox.refuses("sweep run --row best", "no row 'best'");
    sandbox.refuses("sweep run --table paper --column f1", "'macro F1'");
}

#[test]
fn a_sweep_replaces_a_stored_one_unless_a_later_release_wrote_it() {
    let sandbox = run_of_files();
    sandbox.write("saved/sweep.json", r#"{"version": 1, "plots": ["grid-old.svg"]}"#);
    sandbox.write("saved/grid-old.svg", "");
    sandbox.run("sweep run --out saved");
    assert!(!sandbox.path("saved/grid-old.svg").exists());
    sandbox.write("saved/sweep.json", r#"{"version": 3}"#);
    sandbox.refuses("sweep run --out saved", "upgrade Virgule");
    assert_eq!(sandbox.read_json("saved/sweep.json"), json!({ "version": 3 }));
}

#[test]
fn a_winner_replaces_only_an_earlier_winner() {
    let sandbox = run_of_files();
    sandbox.run("pack run --out packed");
    let packed = sandbox.read("packed/ensemble.toml");
    sandbox.refuses("sweep run --write-best packed/ensemble.toml", "name a new file");
    assert_eq!(sandbox.read("packed/ensemble.toml"), packed);
    for _ in 0..2 {
        sandbox.run("sweep run --write-best best.toml");
    }
    sandbox.write("best.toml", sandbox.read("best.toml") + "# Mine.\n");
    sandbox.refuses("sweep run --write-best best.toml", "name a new file");
}

#[test]
fn each_seeds_figures_are_listed() {
    let sandbox = project(&member("a", "bert", ""));
    let scores = sandbox.json("run experiment.toml --out run --set seeds=[4,2] --json");
    let values = &scores["sets"]["en/dev"]["ensemble"]["over_seeds"]["values"]["macro_f1"];
    assert_eq!(sandbox.json("sweep run --json")["rows"][0]["values"]["macro_f1"], *values);
    assert_eq!(
        sandbox.json("score corpus run --json")["over_seeds"]["values"]["macro_f1"],
        *values
    );
    for command in ["run experiment.toml --out run --set seeds=[4,2]", "sweep run"] {
        let csv = sandbox.run(&format!("{command} --format csv"));
        assert!(
            csv.contains(",macro F1 seed 4,macro F1 seed 2,")
                && csv.contains(&format!(",{},{},", values[0], values[1])),
            "{csv}"
        );
    }
    for (command, columns) in [
        ("sweep run --table paper", "macro F1 seed 4,macro F1 seed 2"),
        ("score corpus run", "F1 seed #1,F1 seed #2"),
    ] {
        let csv = sandbox.run(&format!("{command} --format csv"));
        let cells = format!(",{},{}", values[0], values[1]);
        assert!(csv.contains(columns) && csv.contains(&cells), "{csv}");
    }
}

#[test]
fn word_times_in_a_zip_are_read() {
    let sandbox = Sandbox::new();
    let times = r#"{"version":1,"times":[[0.1,0.3]],"speaker_changes":[]}"#;
    let files = [("en/dev/1.tsv", &*rows("0,.")), ("en/dev/1.times.json", times)];
    sandbox.write("corpus.zip", zip(&files));
    sandbox.refuses("corpus stats corpus.zip", "1.times.json has 1 times for 3 rows");
}

#[test]
fn cutting_a_text_changes_no_score() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("train experiment.toml --out run");
    for number in 1..=6 {
        sandbox.write(
            &format!("text/{number}.txt"),
            "Well, the a ending. Is the why? A so is a ending. ".repeat(20 + number),
        );
    }
    let [whole, cut] = [100_000, 20].map(|words| -> Value {
        sandbox.run(&format!(
            "corpus prepare text --out c{words} --language en --split dev --document-words {words}"
        ));
        sandbox.run(&format!("predict run c{words} --out p{words}"));
        sandbox.json(&format!("score c{words} p{words} --json"))
    });
    assert_eq!(whole, cut);
    assert_eq!(cut["resampling"]["units"], 6);
}
