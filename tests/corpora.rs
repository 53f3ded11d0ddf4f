//! `corpus prepare` and `corpus stats`.

use std::{collections::BTreeMap, fs, io::Write};

use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each document's split.
fn splits(sandbox: &Sandbox, corpus: &str) -> BTreeMap<String, String> {
    let files = walkdir::WalkDir::new(sandbox.path(corpus))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let name = |path: Option<&std::ffi::OsStr>| path.unwrap().to_str().unwrap().to_owned();
    let rows = files.filter(|path| path.extension().is_some_and(|own| own == "tsv"));
    rows.map(|path| (name(path.file_stem()), name(path.parent().unwrap().file_name()))).collect()
}

#[test]
fn splits_are_seeded_and_a_repeated_document_stays_on_one_side() {
    let sandbox = Sandbox::new();
    for index in 0..25 {
        sandbox.write(&format!("text/{index}.txt"), format!("Ask Ann, number {index}. Why?"));
        sandbox.write(
            &format!("text/copies/copy{index}.txt"),
            format!("ask ann number {index}\r\nwhy"),
        );
    }
    sandbox.write("text/photo.png", [0xff; 9]);
    let report = sandbox.json("corpus prepare text --out a --language en --json");
    let sizes = ["train", "dev", "test"]
        .map(|split| report["sets"][format!("en/{split}")]["documents"].clone());
    assert_eq!(sizes, [32, 8, 10]);
    assert_eq!(
        [&report["repeated_documents"], &report["dropped"]],
        [&json!(25), &json!({ "files_of_other_kinds": 1 })]
    );
    let first = splits(&sandbox, "a");
    assert!((0..25).all(|index| first[&format!("{index}")] == first[&format!("copy{index}")]));
    assert_eq!(sandbox.read(&format!("a/en/{}/7.txt", first["7"])), "Ask Ann, number 7.\nWhy?\n");

    sandbox.run("corpus prepare text --out b --language en --threads 3");
    sandbox.run("corpus prepare text --out c --language en --seed 2");
    assert!(splits(&sandbox, "b") == first && splits(&sandbox, "c") != first);
    sandbox.refuses("corpus prepare text --out a --language en", "has files already");
    sandbox.refuses(
        "corpus prepare text/1.txt --out a --language en --split more",
        "another split has already",
    );
}

#[test]
fn the_surprise_set_is_what_overlaps_least_with_test() {
    let sandbox = Sandbox::new();
    let xml =
        |words: &str| format!("<document>{}</document>", format!("<s>{words}</s>").repeat(50));
    let talks = [
        ("TED/xml/en/1.xml", xml("we vote now")),
        ("TED/xml/en/2.xml", xml("we love whales")),
        ("TED/xml/en/3.xml", xml("we vote whales")),
    ];
    sandbox.write("ted.zip", zip(&talks.each_ref().map(|(name, text)| (*name, text.as_str()))));
    sandbox.write("sitting.txt", "Now we vote.");
    let pick = "corpus prepare ted.zip --out sepp --language en --surprise 2";
    sandbox.refuses(pick, "prepare that first (--surprise)");
    sandbox.run("corpus prepare sitting.txt --out sepp --language en --split test");
    assert!(sandbox.run(pick).contains("Dropped 1 document(s) whose words"));
    assert_eq!(splits(&sandbox, "sepp").into_keys().collect::<Vec<_>>(), ["2", "3", "sitting"]);
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("good.txt", "Fine.");
    sandbox.write("latin.txt", b"Fine.\ncaf\xe9");
    sandbox.write("rows.tsv", "a\t0\t0\nb\t1\t.\n");
    sandbox.write("out.zip", zip(&[("../evil.txt", "Hi.")]));
    // The index, at the zip's end, claims fewer bytes than there are.
    let mut lying = zip(&[("a.txt", &"So on. ".repeat(1000))]);
    let index = lying.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    lying[index + 24..index + 28].copy_from_slice(&9u32.to_le_bytes());
    sandbox.write("lying.zip", lying);
    let mut huge = zip(&["a", "b", "c", "d", "e"].map(|name| (name, "Hi.")));
    let entries: Vec<_> =
        (0..huge.len()).filter(|&at| huge[at..].starts_with(b"PK\x01\x02")).collect();
    entries
        .iter()
        .for_each(|at| huge[at + 24..at + 28].copy_from_slice(&(u32::MAX - 1).to_le_bytes()));
    sandbox.write("huge.zip", huge);
    for (input, message) in [
        ("latin.txt", "latin.txt: line 2: this is not UTF-8"),
        ("rows.tsv", "in the task's format already"),
        ("out.zip", "not a plain relative name"),
        ("lying.zip", "lying.zip/a.txt: cannot read it"),
        ("huge.zip", "at most 16 GiB"),
        ("absent", "cannot read absent"),
        (". --split dev", "lies inside"),
        ("--split ../up", "not a folder's name"),
    ] {
        sandbox
            .refuses(&format!("corpus prepare good.txt {input} --out out --language en"), message);
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 6);
}

#[test]
fn stats_count_what_can_be_counted_by_hand() {
    let sandbox = Sandbox::new();
    let train = "a\t0\t,\nb\t1\t.\na\t0\t0\nb\t1\t?\nc\t0\t0\nc\t0\t0\nc\t0\t0\nd\t0\t0\na\t1\t.\n";
    let dev = "a\t0\t0\nb\t1\t.\ne\t1\t.\n";
    let files = [("en/train/1.tsv", train), ("en/dev/1.tsv", dev), ("de/dev/1.tsv", dev)];
    let files = files.map(|(name, text)| (format!("sepp_nlg_2021_data/{name}"), text));
    sandbox.write("task.zip", zip(&files.each_ref().map(|(name, text)| (name.as_str(), *text))));
    let stats = sandbox.json("corpus stats task.zip --json");
    let expected = json!({
        "documents": 1, "words": 9, "vocabulary": 4, "sentences": 3, "unique_sentences": 2,
        "sentence_length": { "mean": 3., "median": 2., "longest": 5 },
        "labels": { "0": 5, ",": 1, ".": 2, "?": 1, "-": 0, ":": 0 },
    });
    assert_eq!(stats["sets"]["en/train"], expected);
    assert_eq!(
        stats["shared"],
        json!([{ "sets": ["en/dev", "en/train"], "sentences": 1, "vocabulary": 2 }])
    );
    assert!(sandbox.run("corpus stats task.zip").contains("en/dev and en/train"));
    assert_eq!(sandbox.run("corpus stats task.zip --format csv").lines().count(), 5);
}
