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
    let subwords = Subwords::parse(json).unwrap();
    assert!(matches!(subwords, Subwords::Unigram { .. }));
    let library: ModelWrapper = serde_json::from_str(json).unwrap();
    assert_eq!(subwords.get_vocab_size(), library.get_vocab_size());
    for text in texts {
        assert_eq!(subwords.tokenize(&text).unwrap(), library.tokenize(&text).unwrap(), "{text}");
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
    let plain = json!({ "type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0], ["a", -1]] });
    assert!(matches!(Subwords::parse(&plain.to_string()), Ok(Subwords::Unigram { .. })));
    for (key, value) in
        [("byte_fallback", json!(true)), ("unk_id", Value::Null), ("a_later_option", json!(1))]
    {
        let mut json = plain.clone();
        json[key] = value;
        assert!(matches!(Subwords::parse(&json.to_string()), Ok(Subwords::Library(_))), "{key}");
    }
    let broken = json!({ "type": "Unigram", "unk_id": 1, "vocab": [["a", 0]] });
    assert!(Subwords::parse(&broken.to_string()).is_err());
}

#[test]
#[ignore = "downloads a tokenizer; `make test-real` runs it"]
fn real_scores_split_as_in_the_crate() {
    let hub = virgule_hub::HubClient::new(&Monitor::default());
    let texts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/built-ins/text");
    let read = |file: fs::DirEntry| fs::read_to_string(file.path()).unwrap();
    let text: String = fs::read_dir(texts).unwrap().flatten().map(read).collect();
    let files = hub.open("FacebookAI/xlm-roberta-base", None).unwrap();
    let file = files.find("tokenizer.json").unwrap().unwrap();
    let words = text.split_whitespace().map(|word| format!("▁{word}"));
    let json = file.read_json::<Value>().unwrap()["model"].to_string();
    assert_same_splits(&json, words.chain([text.replace(' ', "")]));
}
