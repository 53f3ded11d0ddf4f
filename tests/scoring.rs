//! `score`, `vote` and `export`.

use std::{fs, io::Write, process::Stdio};

use serde_json::Value;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

/// A document with one word for each mark.
pub fn rows(marks: &str) -> String {
    let row = |(i, mark)| format!("w{i}\t{}\t{mark}\n", u8::from(".?".contains(mark)));
    marks.chars().enumerate().map(row).collect()
}

/// A corpus in `gold` with an unlabelled `test`, and predictions in `pred` for all but `train`.
fn corpus() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, gold, predicted) in
        [("dev/2", "0,0.", "000."), ("dev/10", "00?", "0,?"), ("test/1", "000", "0,.")]
    {
        sandbox.write(&format!("gold/en/{name}.tsv"), rows(gold));
        sandbox.write(&format!("pred/en/{name}.tsv"), rows(predicted));
    }
    sandbox.write("gold/en/train/1.tsv", rows("0."));
    sandbox
}

fn write_zip(sandbox: &Sandbox, name: &str, files: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(fs::File::create(sandbox.path(name)).unwrap());
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// Checks every number that `expected` holds.
#[track_caller]
pub fn assert_close(actual: &Value, expected: &Value, path: &str) {
    match expected.as_object() {
        Some(keys) => {
            keys.iter().for_each(|(k, v)| assert_close(&actual[k], v, &format!("{path} {k}")))
        }
        None => {
            let difference = actual.as_f64().expect(path) - expected.as_f64().unwrap();
            assert!(difference.abs() < 1e-9, "{path}: {actual}, not {expected}");
        }
    }
}

#[test]
fn scores_equal_scikit_learns() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("fixtures/scores.json")).unwrap();
    for case in cases {
        let sandbox = Sandbox::new();
        for side in ["gold", "predicted"] {
            let [ends, marks] = [0, 1].map(|column| case[side][column].as_str().unwrap().chars());
            let rows: Vec<_> =
                ends.zip(marks).map(|(end, mark)| format!("w\t{end}\t{mark}\n")).collect();
            for (index, document) in rows.chunks(170).enumerate() {
                sandbox.write(&format!("{side}/{index}.tsv"), document.concat());
            }
        }
        assert_close(&sandbox.json("score gold predicted --json"), &case["score"], "");
    }
}

#[test]
fn an_unlabelled_set_gets_no_score() {
    let sandbox = corpus();
    let scores = sandbox.json("score gold pred --json");
    assert_eq!(scores["words"], 7);
    assert_eq!(scores["unlabelled"][0], "en/test");
    assert!(scores["sets"].get("en/test").is_none());
    assert!(sandbox.run("score gold pred").contains("en/test: unlabelled"));
    sandbox.refuses("score gold/en/test pred/en/test", "unlabelled");
    sandbox.write("gold/en/dev/2.tsv", "w0\nw1\nw2\nw3\n");
    sandbox.refuses("score gold pred", "2.tsv: tokens alone, among labelled files");
}

#[test]
fn files_folders_and_zips_pair_up_at_any_depth() {
    let sandbox = corpus();
    let expected = sandbox.json("score gold pred --json")["labels"].clone();
    sandbox.write("pred/en/dev/.DS_Store", [0xff]);
    sandbox.write("pred/en/dev/._2.tsv", [0xff]);
    sandbox.write("pred/__MACOSX/en/dev/2.tsv", [0xff]);
    let windows = format!("\u{feff}{}", rows("0,0.").trim_end().replace('\n', "\r\n\r\n"));
    let files = [
        ("sepp_nlg_2021_data/en/dev/2.tsv", &*windows),
        ("sepp_nlg_2021_data/en/dev/10.tsv", &rows("00?")),
        ("__MACOSX/sepp_nlg_2021_data/en/dev/._2.tsv", "\0"),
    ];
    write_zip(&sandbox, "gold.zip", &files);
    for paths in ["gold.zip pred", "gold/en/dev pred", "gold pred/en/dev", "gold/en pred/en"] {
        assert_eq!(sandbox.json(&format!("score {paths} --json"))["labels"], expected, "{paths}");
    }
    sandbox.write("other.txt", rows("000."));
    assert_eq!(sandbox.json("score gold/en/dev/2.tsv other.txt --json")["words"], 4);
    assert_eq!(sandbox.json("score gold/en/dev/2.tsv pred --json")["words"], 4);
}

#[test]
fn a_broken_prediction_is_refused_and_nothing_is_written() {
    for (contents, message) in [
        (None, "has no 2.tsv"),
        (Some(rows("000")), "2.tsv:4: 3 rows"),
        (Some(rows("00000")), "2.tsv:5: 5 rows"),
        (Some(rows("000.").replace("w2", "x")), "2.tsv:3: the token is \"x\""),
        (Some(rows("000!")), "2.tsv:4: unknown label \"!\""),
        (Some(rows("000") + "w3\t0"), "2.tsv:4: 2 columns"),
        (Some("w0\nw1\nw2\nw3\n".into()), "2.tsv: tokens alone"),
    ] {
        let sandbox = corpus();
        match contents {
            Some(contents) => sandbox.write("pred/en/dev/2.tsv", contents),
            None => fs::remove_file(sandbox.path("pred/en/dev/2.tsv")).unwrap(),
        }
        sandbox.refuses("score gold pred", message);
        sandbox.refuses("export pred --gold gold --out out.zip", message);
        sandbox.refuses("vote gold/en/dev pred/en/dev --out out", message);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    }
}

#[test]
fn odd_trees_are_refused() {
    let sandbox = corpus();
    sandbox.refuses("score gold nowhere", "check the path");
    sandbox.write("cut.zip", "PK");
    sandbox.refuses("score gold cut.zip", "make or fetch the zip again");
    write_zip(&sandbox, "up.zip", &[("../1.tsv", "")]);
    sandbox.refuses("score gold up.zip", "not a plain relative name");
    sandbox.refuses("export pred/en --gold gold --out out.zip", "LANG/SPLIT/N.tsv");
    sandbox.refuses("vote pred gold --out out", "pred has no en/train/");
    sandbox.refuses("vote pred pred --out pred", "choose another output (--out)");
    sandbox.refuses(
        "vote pred/en/dev/2.tsv gold/en/dev/2.tsv --out pred/en/dev",
        "another output (--out)",
    );
    sandbox.write("pred/en/dev/3.tsv", rows("."));
    sandbox.refuses("score gold pred", "3.tsv has no match");
}

#[test]
fn export_writes_the_same_clean_zip_every_time() {
    let sandbox = corpus();
    sandbox.run("export pred --gold gold --out a.zip");
    sandbox.write("pred/en/dev/2.tsv", rows("000.").replace('\n', "\r\n"));
    sandbox.run("export pred --gold gold --out b.zip --threads 1");
    assert_eq!(fs::read(sandbox.path("a.zip")).unwrap(), fs::read(sandbox.path("b.zip")).unwrap());
    let zip = ZipArchive::new(fs::File::open(sandbox.path("a.zip")).unwrap()).unwrap();
    let names: Vec<_> = zip.file_names().map(Result::unwrap).collect();
    assert_eq!(names, ["en/dev/2.tsv", "en/dev/10.tsv", "en/test/1.tsv"]);
    assert_eq!(sandbox.run("score gold a.zip"), sandbox.run("score gold pred"));
}

#[test]
fn vote_follows_the_paper_or_an_ensemble() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("a", ",,-00-"), ("b", ",,:0,,"), ("c", ",-:,.."), ("d", "-00,??")] {
        sandbox.write(&format!("{name}/1.tsv"), rows(marks));
    }
    sandbox.run("vote a b c d --out paper");
    assert_eq!(sandbox.read("paper/1.tsv"), rows(",-:,?-"));

    let members = "[[member]]\nname = 'd'\npredictions = 'd'\nweight = 3\n\
                   [[member]]\nname = 'a'\npredictions = 'a'\n";
    sandbox.write("weighted.toml", members);
    sandbox.run("vote a d --out weighted --ensemble weighted.toml");
    assert_eq!(sandbox.read("weighted/1.tsv"), sandbox.read("d/1.tsv"));
    sandbox.refuses("vote a b --out x --ensemble weighted.toml", "in order");
    sandbox.refuses("vote a b c --out x --ensemble weighted.toml", "weighs its 2 members");
    sandbox.write("average.toml", format!("[vote]\nrule = 'average'\n{members}"));
    sandbox.refuses("vote a d --out x --ensemble average.toml", "member `a` has labels but no");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = corpus();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("score gold pred").stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
