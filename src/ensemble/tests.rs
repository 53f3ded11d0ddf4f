//! Members against transformers' token classifiers, from `tests/fixtures/classifiers.py`.

use std::path::Path;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::Deserialize;

use super::Member;
use crate::{
    checkpoint::{Checkpoint, Shelf},
    disk,
    ops::Compute,
    spec::{Base, Labels, Reading, SubToken, WindowSpec},
    text::{Mark, MarkSet},
    vote::Prediction,
};

#[derive(Deserialize)]
struct Expected {
    words: Vec<String>,
    labels: Vec<String>,
    ids: Option<Vec<Vec<u32>>>,
}

fn classifier(
    name: &str,
    reading: &Reading,
    window: WindowSpec,
) -> (std::sync::Arc<Member>, Expected) {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/classifiers").join(name);
    let (expected, marks) =
        (disk::read_json(&folder.join("expected.json")).unwrap(), MarkSet::default());
    let checkpoint =
        Checkpoint::open(&mut Shelf::default(), &Base::Folder { folder }, reading, &marks).unwrap();
    (Member::new(&checkpoint, window, &marks, &Compute::cpu()).unwrap().into(), expected)
}

fn short_windows() -> (std::sync::Arc<Member>, Vec<String>) {
    let (member, expected) = classifier(
        "sharded-f16",
        &Reading::default(),
        WindowSpec { length: Some(24), overlap: Some(8) },
    );
    (member, expected.words)
}

#[test]
fn classifiers_label_words_as_transformers_does() {
    let unnamed = Reading {
        labels: Some(Labels::InOrder(["0", ",", ".", "?", "-", ":"].map(Into::into).into())),
        label_on: None,
    };
    let last = Reading { labels: None, label_on: Some(SubToken::Last) };
    let plain = Reading::default();
    let cases = [
        ("sharded-f16", &plain),
        ("bf16-fullstop", &last),
        ("bin-vocab-uncased", &plain),
        ("vocab-accents", &unnamed),
        ("vocab-cased", &plain),
    ];
    for (name, reading) in cases {
        let (member, expected) = classifier(name, reading, WindowSpec::default());
        for (word, ids) in expected.words.iter().zip(expected.ids.iter().flatten()) {
            assert_eq!(*member.tokenizer.pieces(word).unwrap(), ids[..], "{name}: {word}");
        }
        let (marks, found) = (
            MarkSet::default(),
            member.predict(expected.words.iter().map(String::as_str)).unwrap(),
        );
        assert_eq!(
            found.labels.iter().map(|&mark| marks.symbol(mark)).collect::<Vec<_>>(),
            expected.labels,
            "{name}"
        );
    }
}

#[test]
fn chunking_changes_no_prediction() {
    let (member, words) = short_windows();
    let words: Vec<_> =
        words.iter().map(String::as_str).chain(["\u{97}"]).cycle().take(150).collect();
    let whole = member.predict(words.iter().copied()).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..10 {
        let (mut reader, mut parts) = (member.reader(), Vec::<Prediction>::new());
        for chunk in words.chunks(random.random_range(1..40)) {
            reader.push(chunk.iter().copied()).unwrap();
            parts.push(reader.take().unwrap());
        }
        parts.push(reader.finish().unwrap());
        let probabilities: Vec<_> =
            parts.iter().flat_map(|part| part.probabilities.clone().unwrap()).collect();
        assert_eq!(Some(probabilities), whole.probabilities);
    }
}

#[test]
fn a_word_with_no_sub_token_gets_no_mark_and_moves_no_other() {
    let (member, words) = short_windows();
    let without = member.predict(words.iter().map(String::as_str)).unwrap();
    let with =
        member.predict(words.iter().flat_map(|word| ["\u{97}", word]).chain(["\u{200b}"])).unwrap();
    let expected: Vec<_> =
        without.labels.iter().flat_map(|&label| [Mark::NONE, label]).chain([Mark::NONE]).collect();
    assert_eq!(with.labels, expected);
}

#[test]
fn words_longer_than_a_window_and_texts_with_no_word_are_predicted() {
    let (member, _) = short_windows();
    let long = "a-".repeat(200);
    assert_eq!(member.predict(["so", &long, &long, "[SEP]", "on"]).unwrap().labels.len(), 5);
    assert_eq!(member.predict([]).unwrap().labels, []);
}
