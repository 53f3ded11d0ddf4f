//! A run's folder or a packed folder, wherever an ensemble or predictions are asked for.

use crate::project::{member, project};

#[test]
fn a_folder_stands_for_its_ensemble() {
    let sandbox = project(&member("a", "bert", "train.head = 'linear'"));
    sandbox.run("run experiment.toml --out run");
    sandbox.run("pack run --out packed");
    sandbox.run("run experiment.toml --out each --set ensemble={en='ensemble.toml'}");
    sandbox.write("text.txt", "well the a end");
    let punctuated = sandbox.run("punctuate text.txt --ensemble run/ensemble.toml");
    for folder in ["run", "packed/", "each"] {
        sandbox.run(&format!("predict {folder} corpus/en/dev --out predicted"));
        assert_eq!(sandbox.read("predicted/1.tsv"), sandbox.read("run/predictions/a/en/dev/1.tsv"));
        assert_eq!(sandbox.run(&format!("punctuate text.txt --ensemble {folder}")), punctuated);
        sandbox.run(&format!("convert {folder} --out converted"));
        sandbox
            .run(&format!("train experiment.toml --out student --set member.a.teacher={folder}"));
    }
    sandbox.refuses(
        "train experiment.toml --out run --set member.a.teacher=run",
        "is, or lies inside",
    );
    sandbox.refuses("predict corpus corpus/en/dev --out predicted", "has no ensemble.toml");
    sandbox.write("each/de/ensemble.toml", "");
    sandbox.refuses("predict each corpus/en/dev --out predicted", "each/de, each/en");
}

#[test]
fn a_runs_folder_stands_for_its_predictions() {
    let sandbox = project(&(member("a", "bert", "") + &member("b", "mpnet", "")));
    sandbox.run("run experiment.toml --out run");
    sandbox.write("files.toml", "[[member]]\nname = 'a'\npredictions = 'run'");
    sandbox.run("predict files.toml corpus/en/dev --out copied");
    assert_eq!(sandbox.read("copied/1.tsv"), sandbox.read("run/predictions/ensemble/en/dev/1.tsv"));
    for command in [
        "score corpus PRED",
        "score corpus/en/dev PRED",
        "compare corpus PRED run/predictions/a",
        "leaderboard corpus mine=PRED",
        "export PRED --gold corpus --out submission.zip",
        "vote PRED run/predictions/a --out voted",
    ] {
        let [short, long] =
            ["run", "run/predictions/ensemble"].map(|own| command.replace("PRED", own));
        assert_eq!(sandbox.run(&short), sandbox.run(&long));
    }
    sandbox.run("pack run --out packed");
    sandbox.refuses("score corpus packed", "virgule predict");
}
