//! Folders, several layouts and bad rows.

use std::{
    fs::{self, File},
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering},
};

use tempfile::TempDir;

use super::*;
use crate::punctuate::files::{Destination, Files, Reading};

const CUE: &str = "WEBVTT\n\n00:01.000 --> 00:03.000\nare we\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, contents) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), contents).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The files under `name`.
    fn list(&self, name: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(name)).sort_by_file_name().into_iter();
        let files = entries.flatten().filter(|entry| entry.file_type().is_file());
        files
            .map(|file| file.path().strip_prefix(self.path(name)).unwrap().display().to_string())
            .collect()
    }

    fn files(&self, input: &str, out: &str) -> Files {
        Files {
            inputs: vec![self.path(input)],
            destination: Destination::Path(self.path(out)),
            reading: Reading { format: None, flush_after: None },
            skips_existing: false,
            rejects: None,
        }
    }
}

fn punctuate(punctuator: &Punctuator, files: &Files, options: &Options) -> Result<(), String> {
    let monitor = &Monitor::default();
    let run = |jobs: Vec<_>| files.run(&jobs, punctuator, options, monitor, |_| unreachable!());
    files.plan(options, monitor).and_then(run).map_err(|error| error.to_string())
}

#[test]
fn a_folder_gives_the_same_tree_and_a_rerun_only_what_is_missing() {
    let folder = Folder::with(&[
        ("in/a.txt", b"am i"),
        ("in/deep/a.vtt", CUE.as_bytes()),
        ("in/deep/a.wav", b"RIFF"),
        ("in/.git/notes.txt", b"so"),
    ]);
    let mut files = folder.files("in", "in/done");
    punctuate(&closing(), &files, &Options::new()).unwrap();
    assert_eq!(folder.list("in/done"), ["a.txt", "deep/a.vtt"]);
    assert_eq!(folder.read("in/done/deep/a.vtt"), CUE.replace("are we", "Are we?"));

    fs::remove_file(folder.path("in/done/a.txt")).unwrap();
    files.skips_existing = true;
    punctuate(&always("."), &files, &Options::new()).unwrap();
    assert_eq!(folder.list("in/done"), ["a.txt", "deep/a.vtt"]);
    assert_eq!(folder.read("in/done/a.txt"), "Am. I.");
    assert!(folder.read("in/done/deep/a.vtt").contains("Are we?"));
}

#[test]
fn several_layouts_come_from_one_pass() {
    static VOTES: AtomicUsize = AtomicUsize::new(0);
    let counting = scripted(|_, _| {
        VOTES.fetch_add(1, Ordering::Relaxed);
        (",", None)
    });
    let folder = Folder::with(&[("a.vtt", CUE.as_bytes())]);
    let layouts = [Layout::Paragraphs, Layout::Srt, Layout::WebVtt];
    punctuate(&counting, &folder.files("a.vtt", "out"), &Options::new().layouts(&layouts)).unwrap();
    assert_eq!(VOTES.load(Ordering::Relaxed), 2);
    for (name, layout) in ["out/a.txt", "out/a.srt", "out/a.vtt"].into_iter().zip(layouts) {
        assert_eq!(folder.read(name), run(&always(","), CUE, of(Format::WebVtt).layout(layout)));
    }
}

#[test]
fn an_input_that_makes_no_subtitles_still_makes_text() {
    let long = format!("{{\"text\": \"am i\", \"note\": \"{}\"}}\n", "x".repeat(40_000));
    for (name, source, problem, text) in [
        ("a.text", "am i", "need times", "Am I?\n"),
        ("a.jsonl", &long.repeat(2), "need times", "Am I?\n\nAm I?\n"),
        ("a.ctm", "a 1 0 1 so\nb 1 0 1 we\n", "2 recordings", "So?\n\nWe?\n"),
        ("a.ctm", "a 1 50 1 so\na 1 0 1 we\n", "go back", "So we?\n"),
    ] {
        let folder = Folder::with(&[(name, source.as_bytes())]);
        let options = Options::new().layouts(&[Layout::Srt, Layout::Paragraphs]);
        let error = punctuate(&closing(), &folder.files(name, "out"), &options).unwrap_err();
        assert!(error.contains(problem) && error.ends_with("a.txt was written"), "{error}");
        assert_eq!(folder.list("out"), ["a.txt"]);
        assert_eq!(folder.read("out/a.txt"), text);
    }
}

#[test]
fn an_outputs_name_chooses_its_format() {
    let folder = Folder::with(&[("a.vtt", CUE.as_bytes())]);
    let write = |out: &str| {
        punctuate(&closing(), &folder.files("a.vtt", out), &Options::new())
            .map(|()| folder.read(out))
    };
    assert_eq!(write("b.SRT").unwrap(), "1\n00:00:01,000 --> 00:00:03,000\nAre we?\n\n");
    assert_eq!(write("b.txt").unwrap(), "Are we?\n");
    assert!(write("b.json").unwrap().starts_with("{\"version\""));
    assert_eq!(write("b.vtt").unwrap(), CUE.replace("are we", "Are we?"));
    assert_eq!(write("b.out"), write("b.vtt"));
    assert!(write("b.ass").unwrap_err().contains("cannot be turned into"));
}

#[test]
fn a_bad_row_loses_no_good_one() {
    let good = "{\"text\": \"am i\"}\n".repeat(40);
    let done = good.replace("am i", "Am I?");
    let bad_rows: [&[u8]; 3] =
        [b"{\"text\": \"cut\n", b"{\"id\": 4}\n", b"{\"text\": \"caf\xe9\"}\n"];
    for bad in bad_rows {
        let source = [good.as_bytes(), bad, good.as_bytes(), bad].concat();
        let folder = Folder::with(&[("a.jsonl", &source)]);
        let options = Options::new().field("text");
        let mut files = folder.files("a.jsonl", "out/a.jsonl");
        let error = punctuate(&closing(), &files, &options).unwrap_err();
        assert!(error.contains("a.jsonl: line 41") && error.contains("a.jsonl.partial"), "{error}");
        assert_eq!(folder.list("out"), ["a.jsonl.partial"]);
        assert_eq!(folder.read("out/a.jsonl.partial"), done);

        files.rejects = Some(folder.path("bad.jsonl"));
        punctuate(&closing(), &files, &options).unwrap();
        assert_eq!(folder.read("out/a.jsonl"), done.repeat(2));
        assert_eq!(folder.list("out"), ["a.jsonl"]);
        let line =
            |record| serde_json::from_str::<serde_json::Value>(record).unwrap()["line"].clone();
        assert_eq!(folder.read("bad.jsonl").lines().map(line).collect::<Vec<_>>(), [41, 82]);

        let error = punctuate(&closing(), &files, &Options::new().field("txet")).unwrap_err();
        assert!(error.contains("no row could be read"), "{error}");
        assert_eq!(folder.read("out/a.jsonl"), done.repeat(2));
    }
}

#[test]
fn a_bad_message_loses_no_result_before_it() {
    let final_result = r#"{"result": [{"word": "so", "start": 0, "end": 1}], "text": "so"}"#;
    let source = format!("{final_result}\n{{\"partial\": \"we\n");
    let folder = Folder::with(&[("a.jsonl", source.as_bytes())]);
    let error = punctuate(&closing(), &folder.files("a.jsonl", "b.jsonl"), &Options::new());
    assert!(error.unwrap_err().contains("a.jsonl: line 2"));
    assert_eq!(folder.read("b.jsonl.partial"), final_result.replace("so", "So?") + "\n");
}

#[test]
fn no_output_replaces_an_input_of_any_kind() {
    let folder = Folder::with(&[("a.txt", b"so"), ("names.txt", b"Ann")]);
    let options = Options::new().vocabulary_file(&folder.path("names.txt")).unwrap();
    let rejecting =
        |name| Files { rejects: Some(folder.path(name)), ..folder.files("a.txt", "b.txt") };
    let in_place = Files { destination: Destination::InPlace, ..folder.files("names.txt", "") };
    let onto_names = folder.files("a.txt", "names.txt");
    for files in
        [onto_names, in_place, rejecting("a.txt"), rejecting("names.txt"), rejecting("b.txt")]
    {
        assert!(punctuate(&closing(), &files, &options).unwrap_err().contains("is an input"));
    }
    assert_eq!(folder.read("a.txt") + &folder.read("names.txt"), "soAnn");
}

#[cfg(unix)]
#[test]
fn a_rerun_clears_only_what_a_killed_one_left() {
    let kept = [".virgule-busy12/file", ".virgule-config", ".virgule-mine12/notes", "a.txt"];
    let names = kept.iter().chain(&[".virgule-dead12/file"]);
    let folder = Folder::with(&names.map(|name| (*name, &b"so"[..])).collect::<Vec<_>>());
    let busy = File::open(folder.path(".virgule-busy12")).unwrap();
    busy.lock().unwrap();
    let files = Files { destination: Destination::InPlace, ..folder.files("a.txt", "") };
    punctuate(&closing(), &files, &Options::new()).unwrap();
    assert_eq!(folder.list(""), kept);
}

#[test]
fn no_file_in_an_input_folder_is_replaced_or_taken_for_an_output() {
    let folder = Folder::with(&[("in/a.txt", b"so"), ("in/sub/a.txt", b"mine")]);
    let rejecting = Files { rejects: Some(folder.path("in/a.txt")), ..folder.files("in", "out") };
    let skipping = |path| Files { skips_existing: true, ..folder.files(path, path) };
    for (files, problem) in [
        (rejecting, "is inside the input"),
        (folder.files("in", "in/sub"), "is in the output folder"),
        (skipping("in"), "is an input"),
        (skipping("in/a.txt"), "is an input"),
    ] {
        let error = punctuate(&closing(), &files, &Options::new()).unwrap_err();
        assert!(error.contains(problem), "{error}");
    }
    assert_eq!(folder.read("in/a.txt") + &folder.read("in/sub/a.txt"), "somine");
}

#[test]
fn a_first_row_is_set_aside_like_any_other_except_for_subtitles() {
    let folder = Folder::with(&[("a.jsonl", b"{\"text\": \"cut\n{\"text\": \"am i\"}\n")]);
    let files = Files { rejects: Some(folder.path("bad")), ..folder.files("a.jsonl", "out/") };
    punctuate(&closing(), &files, &Options::new()).unwrap();
    assert_eq!(folder.read("out/a.jsonl"), "{\"text\": \"Am I?\"}\n");
    assert_eq!(folder.read("bad").lines().count(), 1);
    let options = Options::new().layouts(&[Layout::Paragraphs, Layout::Srt]);
    assert!(punctuate(&closing(), &files, &options).unwrap_err().contains("need all the rows"));
}

#[test]
fn a_table_gets_a_column_in_which_each_row_is_a_text() {
    let table = b"id;said\r\n007;are we\r\n008;\r\n009;\"caf\xe9 \"\"open\"\"\nnow\"\r\n";
    let folder = Folder::with(&[("a.csv", table)]);
    let files = Files { destination: Destination::InPlace, ..folder.files("a.csv", "") };
    let options = Options::new().encoding("latin1".parse().unwrap());
    punctuate(&closing(), &files, &options).unwrap();
    let expected = b"id;said;punctuated\r\n007;are we;Are we?\r\n008;;\r\n\
                     009;\"caf\xe9 \"\"open\"\"\nnow\";\"Caf\xe9 \"\"open\"\"\nnow?\"\r\n";
    assert_eq!(fs::read(folder.path("a.csv")).unwrap(), expected);

    let error = punctuate(&closing(), &files, &options).unwrap_err();
    assert!(error.contains("a column \"punctuated\" already"), "{error}");
    assert_eq!(fs::read(folder.path("a.csv")).unwrap(), expected);
}

#[test]
fn a_bad_row_of_a_table_leaves_no_output_unless_it_is_set_aside() {
    let table = format!("text\n\"am\ni\"\n{}\nso\n", "今天天气很好我们去公园散步".repeat(20));
    let folder = Folder::with(&[("a.csv", table.as_bytes())]);
    let files = folder.files("a.csv", "b.csv");
    let error = punctuate(&closing(), &files, &Options::new()).unwrap_err();
    assert!(error.contains("a.csv: line 4: "), "{error}");
    assert_eq!(folder.list(""), ["a.csv"]);

    let files = Files { rejects: Some(folder.path("bad")), ..files };
    punctuate(&closing(), &files, &Options::new().out_field("new")).unwrap();
    assert!(folder.read("b.csv").ends_with("散步,\nso,So?\n"));
    assert!(folder.read("bad").contains("\"line\":4"));
}

#[test]
fn a_folder_of_parquet_gets_a_column_whose_nulls_are_the_texts() {
    use virgule_table::{Fields, Parquet, Table};

    let shard = include_bytes!("../../../tests/fixtures/tables/kinds.parquet");
    let folder = Folder::with(&[("in/a.parquet", shard), ("in/list.csv", b"file\na.wav\n")]);
    punctuate(&closing(), &folder.files("in", "out"), &Options::new()).unwrap();
    assert_eq!(folder.list("out"), ["a.parquet"]);

    let mut table = Parquet::open(File::open(folder.path("out/a.parquet")).unwrap()).unwrap();
    let fields = Fields { text: Some("punctuated".into()), source: None };
    let mut cells = Vec::new();
    let take = &mut |row: virgule_table::Row| {
        cells.push(row.text.unwrap_or("null".into()));
        Ok(())
    };
    table.read(table.columns().text(&fields).unwrap(), None, take).unwrap();
    assert_eq!(cells, ["Are we late?", "null", "", "The café shut?", "Are we late?"]);

    let error = punctuate(&closing(), &folder.files("in/a.parquet", "a.csv"), &Options::new());
    assert!(error.unwrap_err().contains("a table keeps its format"));
}

#[test]
fn timed_rows_are_punctuated_apart_only_on_request() {
    let folder = Folder::with(&[("a.csv", b"start,end,text\n0,900,are\n900,1500,we\n")]);
    let files = folder.files("a.csv", "b.csv");
    assert!(punctuate(&closing(), &files, &Options::new()).unwrap_err().contains("have times"));
    punctuate(&closing(), &files, &Options::new().field("text")).unwrap();
    assert_eq!(
        folder.read("b.csv"),
        "start,end,text,punctuated\n0,900,are,Are?\n900,1500,we,We?\n"
    );
}
