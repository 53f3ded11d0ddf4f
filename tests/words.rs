//! `virgule words`. The Python tests read its tables with pandas and polars.

use std::fs;

use crate::{
    project::{member, project},
    sandbox::Sandbox,
};

/// A run of one system's files, which has a dash after each of `words` where the gold has a stop.
fn run_of(words: &[&str], keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (system, labels) in [("corpus", "1\t."), ("theirs", "0\t-")] {
        let rows: String = words.iter().map(|word| format!("{word}\t{labels}\n")).collect();
        sandbox.write(&format!("{system}/en/dev/1.tsv"), rows);
    }
    sandbox.write("members.toml", "[[member]]\nname = 'gold'\npredictions = 'theirs'\n");
    sandbox.write("run.toml", format!("ensemble = 'members.toml'\ncorpus.path = 'corpus'\n{keys}"));
    sandbox.run("run run.toml --out run");
    fs::remove_dir_all(sandbox.path("theirs")).unwrap();
    sandbox
}

#[test]
fn a_row_has_the_labels_as_they_were_scored() {
    for (keys, unlabelled, label) in [("", "", "-"), ("corpus.unlabelled_marks = ['-']", "-", "'0")]
    {
        let sandbox = run_of(&["yes"], keys);
        sandbox.run("words run --out words.CSV");
        let csv = sandbox.read("words.CSV");
        let (header, row) = csv.split_once('\n').unwrap();
        assert!(
            header.starts_with("set,seed,source,document,word,unlabelled_marks,gold,gold_end,")
        );
        assert!(header.contains(",ensemble.p(:),gold.label,gold.end,gold.p(0),"), "{header}");
        let start =
            format!("en/dev,1,en/dev/1.tsv,en/dev/1.tsv,yes,{unlabelled},.,true,{label},false,");
        assert!(
            row.starts_with(&start) && row.ends_with(&format!("{label},false,,,,,,\n")),
            "{row}"
        );
    }
}

#[test]
fn a_word_stays_text_in_a_csv() {
    let escaped = ["=x", "+1", "@a", "007", "1e5", "3/4", "mar-1", "NA", "null", "TRUE", "'tis"];
    let plain = ["-", "it's", "nancy", "é"];
    let sandbox = run_of(&[&escaped[..], &plain].concat(), "");
    sandbox.run("words run --out words.csv");
    let csv = sandbox.read("words.csv");
    let written: Vec<_> = csv.lines().skip(1).map(|row| row.split(',').nth(4).unwrap()).collect();
    assert_eq!(written[..escaped.len()], escaped.map(|word| format!("'{word}")));
    assert_eq!(written[escaped.len()..], plain);
}

#[test]
fn every_seed_and_set_is_written_with_its_sources_and_without_weights() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.write("talk.txt", "Well, the end.");
    sandbox.run("corpus prepare talk.txt --out corpus --language en --split surprise_test");
    sandbox.write("corpus/en/test/1.tsv", "well\nend\n");
    sandbox.write("corpus/en/test/2.tsv", "");
    sandbox.run("run experiment.toml --out run --set seeds=[4,2]");
    for step in sandbox.steps("run").iter().filter(|step| step.starts_with("train")) {
        fs::remove_dir_all(sandbox.path("run/steps").join(step)).unwrap();
    }
    fs::remove_dir_all(sandbox.path("bases")).unwrap();

    sandbox.run("words run --out words.csv");
    let csv = sandbox.read("words.csv");
    for seed in [4, 2] {
        for row in [
            format!("\nen/surprise_test,{seed},talk.txt,en/surprise_test/talk.tsv,end,,.,true,"),
            format!("\nen/test,{seed},en/test/1.tsv,en/test/1.tsv,end,,,,"),
        ] {
            assert!(csv.contains(&row), "{row}: {csv}");
        }
    }
    sandbox.refuses("words run --out words.xlsx", ".parquet or .csv");
    sandbox.write("corpus/en/test/1.tsv", "other\nwords\n");
    sandbox.refuses("words run --out words.csv", "not the text that the run predicted");
    assert_eq!(sandbox.read("words.csv"), csv);
}
