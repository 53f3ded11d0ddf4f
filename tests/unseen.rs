//! Corpora that an experiment marks as unseen.

use crate::{
    project::{member, project, rows},
    sandbox::Sandbox,
};

const EXPERIMENT: &str = "ensemble = 'ensemble.toml'\n\
    train = { words = 300, length = 32, evaluate_every = 150 }\n\
    [corpora.home]\npath = 'corpus'\nweight = 2\n";
const UNSEEN: &str =
    "[corpora.x]\npath = 'x'\nunseen = true\n[corpora.y]\npath = 'y'\nunseen = true\n";

fn with_unseen() -> Sandbox {
    let sandbox = project(&member("a", "bert", ""));
    for (offset, name) in
        ["x/en/dev/1", "x/en/dev/2", "x/en/test/1", "y/de/dev/1"].iter().enumerate()
    {
        sandbox.write(&format!("{name}.tsv"), rows(20, offset + 5));
    }
    sandbox.write("experiment.toml", format!("{EXPERIMENT}{UNSEEN}"));
    sandbox
}

#[test]
fn unseen_sets_change_no_training_and_are_shown_first() {
    let sandbox = with_unseen();
    sandbox.write("plain.toml", EXPERIMENT);
    sandbox.run("run plain.toml --out apart/run");
    let text = sandbox.run("run experiment.toml --out run");
    let steps = sandbox.steps("run");
    assert!(sandbox.steps("apart/run").iter().all(|step| steps.contains(step)), "{steps:?}");
    assert_eq!(sandbox.weights("run", "a"), sandbox.weights("apart/run", "a"));
    let metadata = sandbox.read_json(&(sandbox.step("run", "train-a") + "/member.json"));
    assert_eq!(metadata["languages"], serde_json::json!(["en"]));

    sandbox.run("pack run --out packed");
    let formatted =
        |format| sandbox.run(&format!("run experiment.toml --out run --format {format}"));
    let stored =
        ["run/scores.json", "run/report.html", "packed/README.md"].map(|file| sandbox.read(file));
    let printed = ["markdown", "latex", "csv", "json"].map(formatted);
    for output in stored.iter().chain(&printed).chain([&text]) {
        let output = &html_escape::decode_html_entities(output);
        let place = |text| output.find(text).expect(output);
        let home = place("home/en/dev");
        assert!(place("x/en/dev") < home && place("y/de/dev") < home, "{output}");
        assert!(place("unseen") < home, "{output}");
    }
    let sets = &sandbox.read_json("run/scores.json")["sets"];
    assert!(sets["x/en/dev"]["unseen"] == true && sets["home/en/dev"]["unseen"].is_null());

    let sweep = sandbox.json("sweep run --json");
    assert_eq!(sweep["set"], "x/en/dev+y/de/dev");
    assert!(sweep["unseen"] == true && sweep["folds"] == "2 folds by source", "{}", sweep["folds"]);
    let held_out: Vec<_> =
        sweep["held_out"].as_array().unwrap().iter().map(|set| &set["set"]).collect();
    assert_eq!(held_out, ["x/en/test", "home/en/dev"]);
    assert_eq!(sandbox.json("sweep run --json --set sweep.split=home/dev")["set"], "home/en/dev");
}

#[test]
fn nothing_can_make_an_unseen_corpus_be_trained_on() {
    let sandbox = with_unseen();
    for change in ["corpora.x.weight=1", "corpora.x.weight=0", "member.a.corpus_weights.x=1"] {
        sandbox.refuses(&format!("run experiment.toml --set {change}"), "never trained on");
    }
    sandbox.write("z/en/train/1.tsv", rows(5, 0));
    sandbox.refuses("run experiment.toml --set corpora.x.path=z", "corpora.x.splits");
}
