//! Seeds, learning curves, lists of mistakes, and the tables and plots for a paper.

use std::fs;

use serde_json::{Value, json};

use crate::{
    project::{self, ROOT, member, project},
    sandbox::Sandbox,
    scoring::rows,
};

/// The body of each block of `language` on a page of the docs.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap().replace("\r\n", "\n");
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.trim().into())).collect()
}

/// Runs the tutorial as it is written, but for a tiny base and a short training.
#[test]
fn the_tutorial_ends_in_a_table_a_learning_curve_and_a_page_of_mistakes() {
    let sandbox = project("");
    for number in 1..=12 {
        let written = |row: &str| {
            let (word, mark) = (row.split('\t').next().unwrap(), &row[row.len() - 1..]);
            format!("{word}{} ", mark.replace('0', "").replace('-', " -"))
        };
        let text: String =
            project::rows(10, number).lines().take(70 + number).map(written).collect();
        sandbox.write(&format!("texts/{number}.txt"), text);
    }
    for (file, spec) in
        ["ensemble.toml", "experiment.toml"].iter().zip(blocks("tutorial.md", "toml"))
    {
        let spec = spec.replace("sentence-transformers/all-MiniLM-L6-v2", "bases/bert");
        let spec =
            spec.replace("words = 150_000", "words = 400\nbatch_size = 2\nlearning_rate = 0.01");
        sandbox.write(file, spec.replace("[vote]", "[window]\noverlap = 8\n[vote]"));
    }
    for line in blocks("tutorial.md", "sh").iter().flat_map(|block| block.lines()) {
        let (command, file) = line.split_once(" > ").unwrap_or((line, "printed"));
        sandbox
            .write(file, sandbox.run(&command.strip_prefix("virgule ").unwrap().replace('\'', "")));
    }
    let trained = |run| sandbox.steps(run).iter().filter(|own| own.starts_with("train")).count();
    assert_eq!(trained("runs/mine") + trained("runs/shorter"), 24);

    let score = &sandbox.read_json("runs/mine/scores.json")["sets"]["en/dev"]["ensemble"];
    let [mean, sd] = [&score["macro_f1"], &score["over_seeds"]["sd"]["macro_f1"]]
        .map(|figure| format!("{:.3}", figure.as_f64().unwrap()));
    let table = sandbox.read("results.tex");
    let row = table.lines().find(|line| line.starts_with("ensemble")).unwrap();
    assert!(row.contains(&mean) && row.contains(&format!("$\\pm${sd}")), "{table}");
    for part in ["\\toprule", "\\caption{en/dev", "means over 3 seeds", "\\textbf{"] {
        assert!(table.contains(part), "{part}: {table}");
    }

    let sweep = sandbox.read_json("runs/mine/sweep/sweep.json");
    let words = |share: &str| {
        let is_point = |row: &&Value| row["grid"] == json!([format!("train.text_share={share}")]);
        sweep["rows"].as_array().unwrap().iter().find(is_point).unwrap()["training_words"].as_u64()
    };
    assert!(words("0.05") < words("0.2") && words("0.2").map(|own| 4 * own) < words("1"));
    let curve = sandbox.read("runs/mine/sweep/learning-curve.svg");
    assert!(
        curve.contains(&format!("\n{}\n", words("0.2").unwrap())) && curve.contains("weighted")
    );
    let csv = sandbox.read("runs/mine/sweep/table.csv");
    assert!(
        csv.lines().next().unwrap().contains(",train.text_share,\"F1 ,\",\"F1 , sd\","),
        "{csv}"
    );
    assert!(
        sandbox.read("runs/mine/sweep/table.tex").contains("train.text\\_share & words of text")
    );

    assert!(sandbox.read("comparison.tex").contains("resamples the seeds"));
    let mistakes = sandbox.read("mistakes.md");
    assert!(
        mistakes.contains("| data/mine/en/dev/") && mistakes.contains("wrong seeds"),
        "{mistakes}"
    );
    let page = sandbox.read("runs/mine/report.html");
    for part in
        ["The surest mistakes", "By sentence length", "Seeds: 1, 2, 3.", "adapter_rank = 16"]
    {
        assert!(page.contains(part), "{part}");
    }
}

fn two_members() -> Sandbox {
    project(&(member("a", "bert", "train.words = 400") + &member("b", "bert", "train.words = 400")))
}

#[test]
fn a_run_with_seeds_is_the_mean_of_the_runs_with_each() {
    let sandbox = two_members();
    let scores = sandbox.json("run experiment.toml --out run --set seeds=[3,1,2] --json");
    assert_eq!(scores, sandbox.read_json("run/scores.json"));
    let status = sandbox.status("run");
    assert!(
        status.contains_key("train-a@seed2") && status.values().all(|[state, _]| state == "done")
    );
    let compared = sandbox.json("compare corpus run run/submission.zip --json");
    assert_eq!(compared["seeds"], json!([3, 1]));
    let by_flags = "compare corpus run/submission.zip run/submission.zip --json \
                    --replicate-a run/seeds/1/predictions/ensemble \
                    --replicate-a run/seeds/2/predictions/ensemble";
    assert_eq!(sandbox.json(by_flags), compared);
    sandbox.refuses("compare corpus run run --replicate-a run", "given twice");
    let board = sandbox.json("leaderboard corpus mine=run --json");
    let sweep = sandbox.json("sweep run --json");
    let second = sandbox.read("run/seeds/1/predictions/ensemble/en/dev/1.tsv");

    let mut values = Vec::new();
    for seed in [3, 1, 2] {
        let command = format!("run experiment.toml --out run --set seed={seed}");
        assert!(!sandbox.log(&command).contains("trained on"));
        values.push(
            sandbox.json("score corpus run/submission.zip --json")["macro_f1"].as_f64().unwrap(),
        );
        assert_eq!(sandbox.read("run/predictions/ensemble/en/dev/1.tsv") == second, seed == 1);
    }
    assert!(!sandbox.path("run/seeds/1").exists());
    let mean = values.iter().sum::<f64>() / 3.;
    let sd = (values.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / 2.).sqrt();
    let score = &scores["sets"]["en/dev"]["ensemble"];
    assert_eq!(score["over_seeds"]["values"]["macro_f1"], json!(values));
    for figures in [
        [&score["macro_f1"], &score["over_seeds"]["sd"]["macro_f1"]],
        [&compared["a"]["macro_f1"], &compared["a"]["over_seeds"]["sd"]["macro_f1"]],
        [&board["rows"][1]["f1"]["value"], &board["rows"][1]["f1"]["sd"]],
        [&sweep["rows"][0]["macro_f1"], &sweep["rows"][0]["sd"]["macro_f1"]],
    ] {
        let [ours, spread] = figures.map(|own| own.as_f64().unwrap());
        assert!(
            (ours - mean).abs() < 1e-12 && (spread - sd).abs() < 1e-12 && sd > 0.,
            "{figures:?}"
        );
    }
}

#[test]
fn seeds_that_cannot_be_replicates_are_refused() {
    let sandbox = two_members();
    let untrained = "--set member.a.base= --set member.a.train= --set member.a.predictions=corpus \
                     --set member.b.base= --set member.b.train= --set member.b.predictions=corpus";
    for (flags, message) in [
        ("--set seeds=[]", "list 1 to 32 seeds"),
        ("--set seeds=[1,2,1]", "1 is listed twice"),
        (&format!("--set seeds=[1,2] {untrained}"), "all seeds would give the same"),
        ("--set train.text_share=0", "above 0 and at most 1"),
        ("--dry-run --format latex", "--format is for the scores"),
    ] {
        sandbox.refuses(&format!("run experiment.toml {flags}"), message);
    }
    sandbox.write(
        "both.toml",
        format!("seed = 1\nseeds = [1, 2]\n{}", sandbox.read("experiment.toml")),
    );
    sandbox.refuses("run both.toml", "both.toml:2: seeds: give `seed` or `seeds`, not both");
}

#[test]
fn a_grid_over_seeds_has_no_winning_seed_and_one_seed_says_what_it_cannot_show() {
    let sandbox = two_members();
    sandbox.run("run experiment.toml --out run");
    let one = sandbox.run("sweep run --set sweep.grid.train.dropout=[0.1]").replace('\n', " ");
    assert!(one.contains("It cannot show that one way of training is better"), "{one}");
    assert!(sandbox.path("run/sweep/grid-train.dropout.svg").exists());

    let several = sandbox.run("sweep run --all --set sweep.grid.seed=[2,3]").replace('\n', " ");
    assert!(several.contains("means over 3 seeds") && !several.contains("seed="), "{several}");
    assert!(!several.contains("cannot show"), "{several}");
    assert!(!sandbox.path("run/sweep/grid-train.dropout.svg").exists());
    let rows = sandbox.read_json("run/sweep/sweep.json")["rows"].clone();
    sandbox.run("run experiment.toml --out run --set seeds=[1,2,3]");
    assert_eq!(sandbox.json("sweep run --json")["rows"], rows);
}

/// A finished run of two systems' files on a gold with no dash. `b` is worse on every mark, and
/// `a` predicts one dash.
fn run_without_dashes() -> Sandbox {
    let sandbox = Sandbox::new();
    for (system, marks) in
        [("corpus", "0,0.0?0,0.0?0,0."), ("a", "-,0.0?0,0.0?0,0."), ("b", "0,0.0?0,0.00000,")]
    {
        sandbox.write(&format!("{system}/en/dev/1.tsv"), rows(marks));
    }
    let member = |name| format!("[[member]]\nname = '{name}'\npredictions = '{name}'\n");
    sandbox.write("members.toml", member("a") + &member("b"));
    sandbox.write("experiment.toml", "ensemble = 'members.toml'\ncorpus.path = 'corpus'\n");
    sandbox.run("run experiment.toml --out run");
    sandbox
}

#[test]
fn figures_side_by_side_are_means_over_the_same_labels() {
    let sandbox = run_without_dashes();
    // `a` misses one of eight `0` and nothing else. The organisers' figure adds a 0 for the dash.
    let (ours, organisers) = ((14. / 15. + 3.) / 4., (14. / 15. + 3.) / 5.);
    let compared = sandbox.json("compare corpus a b --json");
    let sweep = sandbox.json("sweep run --json");
    for (figure, expected) in [
        (&sandbox.json("score corpus a --json")["macro_f1"], organisers),
        (&compared["a"]["macro_f1"], ours),
        (&sandbox.json("leaderboard corpus a=a b=b --json")["rows"][2]["f1"]["value"], ours),
        (&sandbox.read_json("run/scores.json")["sets"]["en/dev"]["members"]["a"]["macro_f1"], ours),
        (&sweep["rows"][1]["macro_f1"], ours),
        (
            &compared["differences"]["macro_f1"]["value"],
            compared["b"]["macro_f1"].as_f64().unwrap() - ours,
        ),
    ] {
        assert!((figure.as_f64().unwrap() - expected).abs() < 1e-12, "{figure}, not {expected}");
    }
    let text = sandbox.run("compare corpus a b").replace('\n', " ");
    assert!(text.contains("The gold has no \"-\"") && text.contains("It cannot show"), "{text}");
}

#[test]
fn compare_names_each_set_and_their_pool() {
    let sandbox = Sandbox::new();
    for (set, marks) in
        [("dev", ["0,0.", "0,0.", "000."]), ("surprise_test", ["0,0.", "000.", "0,0."])]
    {
        for (system, marks) in ["gold", "a", "b"].iter().zip(marks) {
            sandbox.write(&format!("{system}/en/{set}/1.tsv"), rows(marks));
        }
    }
    let compared = sandbox.json("compare gold a b --json");
    let gain = |own: &Value| own["differences"]["macro_f1"]["value"].as_f64().unwrap();
    assert!(
        gain(&compared["by_set"]["en/dev"]) < -0.3
            && gain(&compared["by_set"]["en/surprise_test"]) > 0.3
    );
    assert_eq!(gain(&compared), 0.);
    let text = sandbox.run("compare gold a b");
    for name in [
        "en/dev, 4 words",
        "\nen/surprise_test, 4 words",
        "en/dev and en/surprise_test together, 8",
    ] {
        assert!(text.contains(name), "{text}");
    }
    assert_eq!(sandbox.run("compare gold a b --format csv").matches("\nmacro F1,").count(), 3);
}

#[test]
fn iwslts_f1_has_a_breakdown_and_serves_as_a_metric() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("gold", ",:-.?0,."), ("a", ",,0..:0.")] {
        sandbox.write(name, rows(marks));
    }
    let by_mark = &sandbox.json("score gold a --json")["iwslt_labels"];
    let expected = json!({
        ",": { "precision": 2. / 3., "recall": 0.5, "support": 4 },
        ".": { "precision": 2. / 3., "recall": 1, "support": 2 },
        "?": { "f1": 0, "support": 1 },
    });
    crate::scoring::assert_close(by_mark, &expected, "");
    let compared = sandbox.json("compare gold a gold --metric iwslt-f1 --json");
    assert_eq!(compared["differences"]["iwslt/f1"]["value"], 1. - 8. / 13.);
    assert_eq!(compared["p_value"], compared["differences"]["iwslt/f1"]["p_value"]);

    let sandbox = run_without_dashes();
    let rows = &sandbox.json("sweep run --set sweep.metric=iwslt-f1 --json")["rows"];
    let f1 = |system| {
        sandbox.json(&format!("score corpus {system} --json"))["iwslt"]["f1"].as_f64().unwrap()
    };
    assert_eq!(rows[2]["iwslt_f1"], f1("b"));
    assert_eq!(rows[2]["difference"]["value"], f1("b") - f1("run/submission.zip"));
}

#[test]
fn a_set_that_overlaps_the_training_text_is_warned_of_with_its_share() {
    let sandbox = project(&member("a", "bert", "train.words = 100"));
    let own_words = |prefix: &str| rows(&"000.".repeat(15)).replace('w', prefix);
    sandbox.write("corpus/en/train/1.tsv", own_words("x"));
    sandbox.write("corpus/en/dev/1.tsv", own_words("y"));
    sandbox.write("corpus/en/dev/2.tsv", own_words("z").repeat(3));
    assert!(!sandbox.log("run experiment.toml --out run").contains("of the words of"));

    sandbox.write("corpus/en/dev/1.tsv", own_words("x"));
    let warning = "25% of the words of en/dev";
    assert!(
        sandbox
            .log("run experiment.toml --out run --dry-run")
            .contains(&format!("warning: {warning}"))
    );
    assert!(sandbox.log("run experiment.toml --out run").contains(&format!("warning: {warning}")));
    for shown in [
        sandbox.run("run experiment.toml --out run"),
        sandbox.run("sweep run"),
        sandbox.read("run/report.html"),
    ] {
        assert!(shown.replace('\n', " ").replace("&#x2f;", "/").contains(warning), "{shown}");
    }
    assert_eq!(sandbox.read_json("run/manifest.json")["ensembles"][0]["sets"][0]["overlap"], 0.25);
}

#[test]
fn a_report_claims_neither_the_papers_set_nor_a_ranking_of_speeds() {
    let sandbox = two_members();
    sandbox.write("corpus/en/dev/1.tsv", project::rows(3, 0));
    sandbox.run("run experiment.toml --out run");
    let page = sandbox.read("run/report.html");
    assert!(
        !page.contains("the paper")
            && !page.contains("\npaper\n")
            && page.contains("too little text")
    );
    // The members have one shape, so they cannot differ in speed.
    let rows = &sandbox.json("sweep run --json")["rows"];
    assert!(
        rows[1]["words_per_second"].is_f64()
            && rows[1]["words_per_second"] == rows[2]["words_per_second"]
    );
}

#[test]
fn errors_are_the_rows_on_which_the_files_differ_with_the_surest_first() {
    let sandbox = two_members();
    sandbox.write("corpus/en/dev/2.tsv", format!("\n\n{}", project::rows(20, 3)));
    sandbox.run("run experiment.toml --out run");
    let marks = |file: &str| -> Vec<(usize, String)> {
        let text = sandbox.read(file);
        let rows = text.lines().zip(1..).filter(|(row, _)| !row.is_empty());
        rows.map(|(row, line)| (line, row[row.len() - 1..].into())).collect()
    };
    let differing = |first: &str, second: &str, mark: Option<&str>| {
        let mut found = Vec::new();
        for name in ["en/dev/1.tsv", "en/dev/2.tsv"] {
            let [gold, a, b] = ["corpus", first, second].map(|own| marks(&format!("{own}/{name}")));
            for ((line, _), ((_, a), (_, b))) in gold.into_iter().zip(a.into_iter().zip(b)) {
                if a != b && mark.is_none_or(|own| own == a || own == b) {
                    found.push((format!("corpus/{name}"), line as u64));
                }
            }
        }
        found
    };
    let places = |examples: &Value| {
        let place =
            |own: &Value| (own["file"].as_str().unwrap().into(), own["line"].as_u64().unwrap());
        let mut places: Vec<(String, _)> = examples.as_array().unwrap().iter().map(place).collect();
        places.sort();
        assert!(!places.is_empty());
        places
    };
    let errors =
        |flags: &str| sandbox.json(&format!("errors {flags} --json"))["sets"]["en/dev"].clone();
    let [voted, a, b] = ["ensemble", "a", "b"].map(|own| format!("run/predictions/{own}"));
    let all = errors("run --limit 1000");
    assert_eq!(places(&all["mistakes"]), differing("corpus", &voted, None));
    assert_eq!(places(&all["disagreements"]), differing(&a, &b, None));
    assert_eq!(
        places(&errors(&format!("corpus {voted} --limit 1000"))["mistakes"]),
        places(&all["mistakes"])
    );
    let chosen = errors("run --limit 1000 --member b --mark - --split dev");
    assert_eq!(places(&chosen["mistakes"]), differing("corpus", &b, Some("-")));

    let mistakes = all["mistakes"].as_array().unwrap();
    assert!(mistakes.is_sorted_by(|a, b| a["probability"].as_f64() >= b["probability"].as_f64()));
    assert_eq!(errors("run --limit 3")["mistakes"], json!(mistakes[..3]));
    for document in all["documents"].as_array().unwrap() {
        let file = document["name"].as_str().unwrap();
        let score = sandbox.json(&format!("score {file} {voted} --json"));
        assert_eq!(document["f1"]["value"], score["micro_f1_marks"]);
    }
    sandbox.refuses("errors run --member c", "choose from: a, b");
    sandbox.refuses("errors run --mark !", "unknown label");
    sandbox.refuses("errors run --split test", "choose from: en/dev");
    sandbox.refuses("errors run --unlabelled-marks -", "<PRED>");
}

#[test]
fn a_mistake_has_its_context_and_a_sentence_its_length() {
    let sandbox = Sandbox::new();
    sandbox.write("gold", rows("0,.000,00?"));
    sandbox.write("guess", rows("0,.000000?"));
    let text = sandbox.run("errors gold guess --context 2");
    assert!(text.contains("gold:7  ,     0          w4 w5 [w6] w7 w8\n"), "{text}");
    let lengths = &sandbox.json("errors gold guess --json")["sets"]["."]["sentence_lengths"];
    let row =
        |at: usize| json!([lengths[at]["name"], lengths[at]["words"], lengths[at]["f1"]["value"]]);
    assert_eq!([row(0), row(1)], [json!(["1 to 5", 3, 1.]), json!(["6 to 10", 7, 2. / 3.])]);
    assert!(sandbox.run("errors gold guess --format csv").contains("\n.,mistake,gold,7,\",\",0,"));
}
