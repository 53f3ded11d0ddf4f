//! Compares the splits with those of the tokenizers crate.

use std::{fs, path::Path};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde_json::{Value, json};
use virgule_core::{model_files::Hub, monitor::Monitor};

use super::*;

/// `z` is in no random vocabulary, and JSON escapes `"`.
const LETTERS: [char; 6] = ['a', 'b', 'é', '"', '語', 'z'];

fn word(random: &mut ChaCha8Rng, letters: &[char], longest: usize) -> String {
    (0..random.random_range(1..=longest)).map(|_| letters.choose(random).unwrap()).collect()
}

fn assert_same_splits(json: &str, texts: impl Iterator<Item = String>) {
    let own = Subwords::parse(json).unwrap();
    assert!(matches!(own, Subwords::Own { .. }));
    let library: ModelWrapper = serde_json::from_str(json).unwrap();
    assert_eq!(own.get_vocab_size(), library.get_vocab_size());
    for text in texts {
        assert_eq!(own.tokenize(&text).unwrap(), library.tokenize(&text).unwrap(), "{text}");
    }
}

#[test]
fn random_merges_split_as_in_the_crate() {
    for seed in 0..60 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut tokens: Vec<String> = LETTERS[..5].iter().map(char::to_string).collect();
        let mut merges = Vec::new();
        for _ in 0..40 {
            let [left, right] = [(); 2].map(|()| {
                tokens[..random.random_range(1..=tokens.len())].choose(random).unwrap().clone()
            });
            let joined = format!("{left}{right}");
            tokens.extend((!tokens.contains(&joined)).then_some(joined));
            let line = json!(format!("{left} {right}"));
            merges.push(if seed % 2 == 0 { line } else { json!([left, right]) });
        }
        let vocab: HashMap<_, _> = tokens.iter().zip(0..).collect();
        let json = json!({ "type": "BPE", "vocab": vocab, "merges": merges }).to_string();
        let texts = (0..100).map(|case| word(random, &LETTERS[..2 + case % 5], 20));
        assert_same_splits(&json, texts.chain([String::new()]));
    }
}

#[test]
fn random_scores_split_as_in_the_crate() {
    for seed in 0..60 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        // Whole scores make many ties, and some sub-tokens come twice.
        let entry = |_| json!([word(random, &LETTERS[..5], 3), -random.random_range(1..6)]);
        let vocab: Vec<_> = [json!(["<unk>", 0])].into_iter().chain((0..30).map(entry)).collect();
        let json = json!({ "type": "Unigram", "unk_id": 0, "vocab": vocab }).to_string();
        let texts = (0..100).map(|_| word(random, &LETTERS, 12));
        assert_same_splits(&json, texts.chain(["".into(), "a<unk>z<unk>".into()]));
    }
}

#[test]
fn a_model_with_other_options_is_left_to_the_crate() {
    let plain = json!({ "type": "BPE", "vocab": { "a": 0, "aa": 1 }, "merges": ["a a"] });
    for (key, value) in [
        ("unk_token", json!("a")),
        ("end_of_word_suffix", json!("</w>")),
        ("byte_fallback", json!(true)),
        ("ignore_merges", json!(true)),
        ("a_later_option", json!(1)),
    ] {
        let mut json = plain.clone();
        json[key] = value;
        assert!(matches!(Subwords::parse(&json.to_string()), Ok(Subwords::Library(_))), "{key}");
    }
    let broken = json!({ "type": "BPE", "vocab": { "a": 0 }, "merges": ["a a"] });
    assert!(Subwords::parse(&broken.to_string()).is_err());
}

#[test]
#[ignore = "downloads three tokenizers; `make test-real` runs it"]
fn real_vocabularies_split_as_in_the_crate() {
    let hub = virgule_hub::HubClient::new(&Monitor::default());
    let texts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/built-ins/text");
    let read = |file: fs::DirEntry| fs::read_to_string(file.path()).unwrap();
    let text: String = fs::read_dir(texts).unwrap().flatten().map(read).collect();
    for (name, space) in [
        ("FacebookAI/roberta-base", 'Ġ'),
        ("answerdotai/ModernBERT-base", 'Ġ'),
        ("FacebookAI/xlm-roberta-base", '▁'),
    ] {
        let file = hub.open(name, None).unwrap().find("tokenizer.json").unwrap().unwrap();
        let words = text.split_whitespace().map(|word| format!("{space}{word}"));
        let json = file.read_json::<Value>().unwrap()["model"].to_string();
        assert_same_splits(&json, words.chain([text.replace(' ', "")]));
    }
}
