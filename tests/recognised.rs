//! Scores for a recogniser's output, whose words differ from the reference's.

use serde_json::{Value, json};

use crate::{
    project::{ROOT, rows},
    sandbox::Sandbox,
    scoring::assert_close,
};

const REFERENCE: &str = "Well, I met Ann in Rome. Did you see the UN report?\nIt is long.\n";
const HYPOTHESIS: &str = "Well uh, I met Anne in rome. Did you see the UN report. Is, long";

#[test]
fn the_word_error_rate_equals_jiwers() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("fixtures/recognised.json")).unwrap();
    for case in cases {
        let sandbox = Sandbox::new();
        let reference =
            format!("{ROOT}/experiments/sample/en/dev/{}", case["reference"].as_str().unwrap());
        sandbox.write("reference.tsv", std::fs::read(reference).unwrap());
        sandbox.write("heard.txt", case["hypothesis"].as_str().unwrap());
        let score = sandbox.json("score reference.tsv heard.txt --json");
        assert_eq!(score["recognition"]["word_error_rate"], case["word_error_rate"]);
    }
}

#[test]
fn with_no_word_errors_every_figure_is_that_of_score() {
    let sandbox = Sandbox::new();
    for number in 1..=3 {
        let gold = rows(200, number);
        let guess = gold
            .replacen("\t0\t,", "\t1\t.", 30)
            .replacen("\t0\t0", "\t0\t:", 9)
            .replacen("\t1\t?", "\t0\t0", 20);
        let written = |row: &str| {
            row.replace("\t0\t0", "").replace("\t0\t-", " -").replace(['\t', '0', '1'], "") + " "
        };
        sandbox
            .write(&format!("text/{number}.txt"), guess.lines().map(written).collect::<String>());
        sandbox.write(&format!("gold/{number}.tsv"), gold);
        sandbox.write(&format!("guess/{number}.tsv"), guess);
    }
    let plain = sandbox.json("score gold guess --json");
    assert!(plain["macro_f1"].as_f64() < Some(0.99));
    for command in ["score gold guess --align --json", "score gold text --json"] {
        let aligned = sandbox.json(command);
        assert_eq!(aligned["recognition"]["word_error_rate"], 0.);
        for key in ["macro_f1", "labels", "sentence_end", "iwslt", "iwslt_labels", "confusion"] {
            assert_eq!(aligned[key], plain[key], "{command}: {key}");
        }
        assert_eq!(aligned["intervals"]["macro_f1"], plain["intervals"]["macro_f1"]);
    }
}

#[test]
fn every_format_gives_the_figures_that_can_be_counted_in_its_text() {
    let words = || HYPOTHESIS.split(' ').enumerate();
    let ctm = |(at, word)| format!("call A {at}.0 0.5 {word} 0.9\n");
    let srt = |(at, word)| {
        format!("{}\n00:00:{at:02},000 --> 00:00:{at:02},900\n<i>{word}</i>\n\n", at + 1)
    };
    let iwslt = |(_, word): (_, &str)| match word.split_at(word.len() - 1) {
        (word, ",") => format!("{word}\tCOMMA\n"),
        (word, ".") => format!("{word}\tPERIOD\n"),
        _ => format!("{word}\tO\n"),
    };
    let expected = json!({
        "words": 15,
        "labels": { ",": { "precision": 0.5, "recall": 1 }, ".": { "precision": 0.5, "recall": 0.5 }, "?": { "f1": 0 } },
        "recognition": {
            "word_error_rate": 0.2, "word_errors": { "substitutions": 1, "deletions": 1, "insertions": 1 },
            "slot_error_rate": 0.75, "slot_errors": { "substitutions": 1, "deletions": 1, "insertions": 1 },
            "capitals": { "precision": 2. / 3., "recall": 2. / 3., "support": 3 },
        },
    });
    let sandbox = Sandbox::new();
    sandbox.write("reference.txt", REFERENCE);
    for (name, text) in [
        ("heard.txt", format!("\u{feff}{}\r\n", HYPOTHESIS.replace(". ", ".\r\n"))),
        ("heard.ctm", words().map(ctm).collect()),
        ("heard.srt", words().map(srt).collect()),
        ("heard.tsv", words().map(iwslt).collect()),
        ("heard.json", json!({ "text": HYPOTHESIS }).to_string()),
    ] {
        sandbox.write(name, text);
        assert_close(&sandbox.json(&format!("score reference.txt {name} --json")), &expected, name);
    }
    let text = sandbox.run("score reference.txt heard.ctm");
    assert!(text.contains("word error rate  0.200") && text.contains("\ncapitals "), "{text}");
    assert!(
        sandbox
            .run("score reference.txt heard.ctm --format csv")
            .contains(",slot error rate,0.75,")
    );
    let compared = sandbox.json("compare reference.txt heard.srt reference.txt --json");
    assert_close(&compared["a"], &expected, "compare");
    assert_eq!(compared["b"]["macro_f1"], 1.);
    let mistakes = sandbox.run("errors reference.txt heard.ctm --context 2");
    assert!(mistakes.contains("reference.txt:2  .     0          it is [long]\n"), "{mistakes}");
}

#[test]
fn an_opening_mark_is_scored_across_a_lost_word() {
    let sandbox = Sandbox::new();
    sandbox.write("reference.txt", "Bueno, ¿y qué pasa? ¿Vienes?");
    sandbox.write("heard.txt", "Bueno, ¿qué pasa? Vienes.");
    let score = sandbox.json("score reference.txt heard.txt --language es --json");
    assert_close(&score["marks_before"], &json!({ "¿": { "precision": 1, "recall": 0.5 } }), "");
}

#[test]
fn folders_pair_by_name_and_recordings_by_theirs() {
    let sandbox = Sandbox::new();
    sandbox.write("references/a.txt", "Yes, it is.");
    sandbox.write("references/b.ctm", "one A 0.0 0.1 No.\ntwo A 0.0 0.1 Why?\n");
    sandbox.write("heard/a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nYes, it is.\n");
    sandbox.refuses("score references heard", "has no b to match");
    sandbox.write("heard/b.ctm", "two A 0.0 0.1 Why?\none A 0.0 0.1 No.\n");
    let score = sandbox.json("score references heard --json");
    assert_eq!([&score["words"], &score["macro_f1"]], [&json!(5), &json!(1.)]);

    assert!(sandbox.log("score references/a.txt heard/b.ctm").contains("same recording"));
    sandbox.write("empty.txt", "");
    sandbox.refuses("score empty.txt heard/a.vtt", "has no words to align");
    sandbox.write("bare.txt", "yes it is");
    sandbox.refuses("score bare.txt heard/a.vtt", "unlabelled");
    sandbox.write("gold.tsv", "yes\t0\t,\nit\t1\t.\n");
    sandbox.write("other.tsv", "yes\t0\t,\nis\t1\t.\n");
    sandbox.refuses("score gold.tsv other.tsv", "(--align)");
    assert_eq!(sandbox.json("score gold.tsv other.tsv --align --json")["macro_f1"], 1.);
}

#[test]
fn a_file_left_in_lower_case_has_missed_its_capitals() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.write(&format!("references/{name}.txt"), REFERENCE);
        sandbox.write(&format!("heard/{name}.txt"), REFERENCE.to_lowercase());
    }
    let capitals =
        || sandbox.json("score references heard --json")["recognition"]["capitals"].clone();
    assert_eq!(capitals(), Value::Null);
    sandbox.write("heard/a.txt", REFERENCE);
    assert_close(&capitals(), &json!({ "precision": 1, "recall": 0.5, "support": 8 }), "");
}

#[test]
fn zips_of_transcripts_are_aligned_unasked() {
    let sandbox = Sandbox::new();
    for (name, text) in [("references.zip", REFERENCE), ("heard.zip", HYPOTHESIS)] {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path(name)).unwrap());
        zip.start_file("a.txt", zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
        zip.finish().unwrap();
    }
    let score = sandbox.json("score references.zip heard.zip --json");
    assert_eq!(score["recognition"]["word_error_rate"], 0.2);
}

#[test]
fn compare_and_errors_warn_of_another_recording() {
    let sandbox = Sandbox::new();
    sandbox.write("reference.txt", REFERENCE);
    sandbox.write("heard.txt", HYPOTHESIS);
    sandbox.write("other.txt", "Good morning, everyone.");
    for command in ["compare reference.txt heard.txt", "errors reference.txt"] {
        assert!(sandbox.log(&format!("{command} other.txt")).contains("most words of other.txt"));
        assert!(!sandbox.log(&format!("{command} heard.txt")).contains("most words"));
    }
}
