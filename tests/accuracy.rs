//! Each built-in ensemble reaches a floor of F1 on the model-written talks in `fixtures/built-ins`,
//! which none was trained on. The floors leave room for another processor's rounding in int8.

use std::fs;

use serde_json::{Value, json};

use crate::{project::ROOT, sandbox::Sandbox};

const OTHER_LANGUAGES: [&str; 6] = ["de", "es", "fr", "it", "nl", "pt"];

/// A sandbox whose `corpus` has the talk of each language as its `test` split.
fn with_talks(languages: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for language in languages {
        let talk = fs::read(format!("{ROOT}/tests/fixtures/built-ins/text/{language}.txt"));
        sandbox.write("talk.txt", talk.unwrap());
        sandbox.run(&format!(
            "corpus prepare talk.txt --out corpus --split test --language {language}"
        ));
    }
    sandbox
}

/// The scores of each set.
fn run(sandbox: &Sandbox, ensemble: &str) -> Value {
    sandbox.write("experiment.toml", format!("ensemble = '{ensemble}'\ncorpus.path = 'corpus'"));
    sandbox.run("run experiment.toml --out run --device cpu");
    sandbox.read_json("run/scores.json")["sets"].take()
}

#[track_caller]
fn assert_reaches(figure: &Value, floor: f64, what: &str) {
    let f1 = figure.as_f64().unwrap();
    println!("{what}: {f1:.3}");
    assert!(f1 >= floor, "{what} is {f1:.3}, which is below {floor}");
}

fn check_floors(ensemble: &str, languages: &[&str], micro: f64, sentence_ends: f64) {
    let sets = run(&with_talks(languages), ensemble);
    for language in languages {
        let score = &sets[format!("{language}/test")]["ensemble"];
        let name = format!("{ensemble} in {language}");
        assert_reaches(&score["micro_f1_marks"], micro, &format!("{name}, micro F1"));
        assert_reaches(&score["sentence_end"]["f1"], sentence_ends, &format!("{name}, ends"));
        if *language == "es" {
            assert_reaches(&score["marks_before"]["¿"]["f1"], 0.7, &format!("{name}, ¿"));
        }
    }
}

#[test]
fn en_reaches_its_floors() {
    check_floors("en", &["en"], 0.8, 0.85);
}

#[test]
fn multilingual_reaches_its_floors() {
    check_floors("multilingual", &OTHER_LANGUAGES, 0.72, 0.75);
}

#[test]
#[ignore = "its base is large; `make test-best` runs it"]
fn en_best_reaches_its_floors() {
    check_floors("en-best", &["en"], 0.8, 0.85);
}

#[test]
#[ignore = "its base is large; `make test-best` runs it"]
fn multilingual_best_reaches_its_floors() {
    check_floors("multilingual-best", &OTHER_LANGUAGES, 0.72, 0.75);
}

#[test]
fn en_fast_reaches_its_floors_and_gains_from_pauses() {
    let sandbox = with_talks(&["en"]);
    let bare = run(&sandbox, "en-fast")["en/test"]["ensemble"].take();
    assert_reaches(&bare["micro_f1_marks"], 0.7, "en-fast, micro F1");
    assert_reaches(&bare["sentence_end"]["f1"], 0.8, "en-fast, ends");

    let mut times = Vec::new();
    let mut clock = 0.;
    for row in sandbox.read("corpus/en/test/talk.tsv").lines() {
        let ends_sentence = row.split('\t').nth(1) == Some("1");
        times.push([clock, clock + 0.25]);
        clock += if ends_sentence { 1. } else { 0.27 };
    }
    let file = json!({"version": 1, "times": times, "speaker_changes": []});
    sandbox.write("corpus/en/test/talk.times.json", file.to_string());
    let timed = run(&sandbox, "en-fast")["en/test"]["ensemble"].take();
    let without_times = bare["sentence_end"]["f1"].as_f64().unwrap();
    assert_reaches(&timed["sentence_end"]["f1"], without_times + 0.01, "en-fast with times, ends");
}
