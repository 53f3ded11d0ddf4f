//! Several languages in one member: the mark before a word, the lexicon, and a corpus's own marks.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SPANISH: [&str; 4] = [
    "—Bueno, ¿vienes con Ana?",
    "Hoy llueve mucho en Roma.",
    "—¿Dónde está el tren?",
    "Tiene 21 perros, creo.",
];
const GERMAN: [&str; 4] = [
    "Kommst du mit Anna?",
    "Heute spricht die AfD, sagt er.",
    "Wo ist das Kind?",
    "Er hat 21 Hunde.",
];

/// Prepares `corpus` from sentences in a mixed order, with any further `flags`.
fn prepare(sandbox: &Sandbox, corpus: &str, language: &str, sentences: [&str; 4], flags: &str) {
    for (split, count) in [("train", 200usize), ("dev", 12)] {
        let lines = (0..count).map(|i| format!("{}\n", sentences[(i * i / 7 + i) % 4]));
        sandbox.write("input.txt", lines.collect::<String>());
        sandbox.run(&format!(
            "corpus prepare input.txt --out {corpus} --language {language} --split {split} {flags}"
        ));
    }
}

fn write_specs(sandbox: &Sandbox, member: &str, experiment: &str) {
    let base = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models/bert");
    sandbox.write("members.toml", format!("[[member]]\nname = 'a'\nbase = '{base}'\n{member}"));
    sandbox.write("tiny.toml", format!("ensemble = 'members.toml'\n{experiment}"));
}

fn packed_member(sandbox: &Sandbox) -> Value {
    sandbox.run("pack run/ensemble.toml --out packed");
    serde_json::from_str(&sandbox.read("packed/a/member.json")).unwrap()
}

#[test]
fn one_member_learns_spanish_questions_and_german_capitals() {
    let sandbox = Sandbox::new();
    prepare(&sandbox, "plays", "es", SPANISH, "");
    prepare(&sandbox, "debates", "de", GERMAN, "");
    assert!(
        sandbox.read("plays/es/dev/input.tsv").starts_with("bueno\t0\t,\t0\nvienes\t0\t0\t¿\n")
    );
    write_specs(
        &sandbox,
        "[[member.stage]]\nname = 'noisy'\ncorpus_weights = { plays = 2 }\n\
         train = { spell_numbers = 0.3, drop_words = 0.02, insert_words = 0.02, short_texts = 0.3 }\n\
         [[member.stage]]\nname = 'clean'\ntrain = { words = 10000, learning_rate = 2e-3 }\n",
        "[corpora.plays]\npath = 'plays'\n[corpora.debates]\npath = 'debates'\n\
         [train]\nwords = 40000\nlearning_rate = 1e-2\nlexicon = true\nshort_texts = 0.3\n",
    );
    assert!(sandbox.run("run tiny.toml --out run").contains("F1 ¿"));
    let scores: Value = serde_json::from_str(&sandbox.read("run/scores.json")).unwrap();
    let of = |set: &str| scores["sets"][set]["ensemble"]["marks_before"].clone();
    // Without the head, half of these questions would open at the start of their sentence.
    assert!(of("plays/es/dev")["¿"]["f1"].as_f64() > Some(0.9), "{scores}");
    assert!(of("debates/de/dev").is_null());

    let member = packed_member(&sandbox);
    assert_eq!([&member["version"], &member["marks_before"]], [&json!(3), &json!(true)]);
    let always = |language: &str| member["lexicon"]["languages"][language]["always"].clone();
    assert_eq!(always("de"), json!(["AfD", "Anna", "Hunde", "Kind"]));
    assert_eq!(always("es"), json!(["Ana", "Roma"]));

    sandbox.run("predict packed/ensemble.toml plays/es/dev --out predicted");
    assert_eq!(
        sandbox.read("predicted/input.tsv"),
        sandbox.read("run/predictions/ensemble/plays/es/dev/input.tsv")
    );
    sandbox.write("bare.txt", "hoy llueve mucho en roma bueno vienes con ana tiene 21 perros creo");
    assert_eq!(
        sandbox.run("punctuate bare.txt --ensemble packed --marks .?"),
        "Hoy llueve mucho en Roma. Bueno ¿vienes con Ana? Tiene 21 perros creo."
    );
    // One of the questions opens a word too early.
    let early = sandbox.read("plays/es/dev/input.tsv").replacen(
        ",\t0\nvienes\t0\t0\t¿",
        ",\t¿\nvienes\t0\t0\t0",
        1,
    );
    sandbox.write("early/input.tsv", early);
    let score = sandbox.json("score plays/es/dev early --json");
    let ratios = &score["marks_before"]["¿"];
    let questions = sandbox.read("plays/es/dev/input.tsv").matches('¿').count() as f64;
    assert_eq!([&score["macro_f1"], &ratios["support"]], [&json!(1.), &json!(questions as u64)]);
    assert!((ratios["f1"].as_f64().unwrap() - (questions - 1.) / questions).abs() < 1e-9);
}

#[test]
fn a_corpus_records_its_marks() {
    let sandbox = Sandbox::new();
    let sentences = ["¡Qué bien!", "¿Vienes?", "Sí, voy; espera.", "Ya está."];
    prepare(&sandbox, "plays", "es", sentences, "--marks ,.¿?¡!;");
    sandbox.write("more.txt", "Wie schön!");
    let add = "corpus prepare more.txt --out plays --language de --split dev";
    sandbox.refuses(&format!("{add} --marks ,."), "was prepared with the marks \",.?!;\"");
    sandbox.refuses(&format!("{add} --marks ,.¿"), "list both, or neither");
    sandbox.run(add);
    assert_eq!(sandbox.read("plays/de/dev/more.tsv"), "wie\t0\t0\nschön\t1\t!\n");

    let stats = &sandbox.json("corpus stats plays --json")["sets"]["es/train"];
    assert!(stats["labels"]["!"].as_u64() > Some(0));
    assert_eq!(
        stats["marks_before"],
        json!({ "¿": stats["labels"]["?"], "¡": stats["labels"]["!"] })
    );
    assert_eq!(sandbox.json("score plays/es/dev plays/es/dev --json")["labels"]["!"]["f1"], 1.);

    write_specs(
        &sandbox,
        "",
        "[corpus]\npath = 'plays'\nlanguages = ['es']\n[train]\nwords = 500\n",
    );
    sandbox.run("run tiny.toml --out run");
    assert_eq!(packed_member(&sandbox)["recipe"]["rare_marks"], json!(["?", "!", ";"]));

    sandbox.write("plays/marks.json", "{\"version\": 2}");
    sandbox.refuses("corpus stats plays", "is of version 2");
}
