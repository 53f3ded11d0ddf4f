//! Compares members with transformers' token classifiers, from `tests/fixtures/classifiers.py`.

use std::path::Path;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::Deserialize;
use virgule_core::{
    batch::InputText,
    disk,
    error::{Reason, Result},
    location::ModelLocation,
    monitor::Monitor,
    prediction::Prediction,
    stream::{Ending, InputWord, MemberStream},
};
use virgule_spec::{ClassifierOptions, LabelMapping, LabelPosition, WindowSpec};
use virgule_text::{Label, MarkSet};

use super::Member;
use crate::{
    checkpoint::{BaseCache, Checkpoint},
    ops::Compute,
};

#[derive(Deserialize)]
struct Expected {
    words: Vec<String>,
    labels: Vec<String>,
    ids: Option<Vec<Vec<u32>>>,
}

fn classifier(
    name: &str,
    options: &ClassifierOptions,
    window: WindowSpec,
) -> (std::sync::Arc<Member>, Expected) {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/classifiers").join(name);
    let expected = disk::read_json(&folder.join("expected.json")).unwrap();
    let marks = MarkSet::default();
    let checkpoint = Checkpoint::open(
        &mut BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default())),
        &ModelLocation::Folder { folder },
        options,
        &marks,
    )
    .unwrap();
    (Member::new(&checkpoint, window, &marks, &Compute::cpu()).unwrap().into(), expected)
}

fn predict<'a>(
    member: &std::sync::Arc<Member>,
    words: impl IntoIterator<Item = &'a str>,
) -> Result<Prediction> {
    member.predict(words, &Monitor::default())
}

fn short_windows() -> (std::sync::Arc<Member>, Vec<String>) {
    let (member, expected) = classifier(
        "sharded-f16",
        &ClassifierOptions::default(),
        WindowSpec { length: Some(24), overlap: Some(8), ..WindowSpec::default() },
    );
    (member, expected.words)
}

#[test]
fn classifiers_label_words_as_transformers_does() {
    let unnamed = ClassifierOptions {
        labels: Some(LabelMapping::InOrder(["0", ",", ".", "?", "-", ":"].map(Into::into).into())),
        label_on: None,
    };
    let last = ClassifierOptions { labels: None, label_on: Some(LabelPosition::Last) };
    let plain = ClassifierOptions::default();
    let cases = [
        ("sharded-f16", &plain),
        ("bf16-fullstop", &last),
        ("bin-vocab-uncased", &plain),
        ("vocab-accents", &unnamed),
        ("vocab-cased", &plain),
    ];
    for (name, options) in cases {
        let (member, expected) = classifier(name, options, WindowSpec::default());
        for (word, ids) in expected.words.iter().zip(expected.ids.iter().flatten()) {
            assert_eq!(*member.tokenizer.pieces(word).unwrap(), ids[..], "{name}: {word}");
        }
        let marks = MarkSet::default();
        let found = predict(&member, expected.words.iter().map(String::as_str)).unwrap();
        assert_eq!(
            found.marks().labels.iter().map(|&mark| marks.symbol(mark)).collect::<Vec<_>>(),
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
    let whole = predict(&member, words.iter().copied()).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let words: Vec<_> = words.into_iter().map(InputWord::from).collect();
    for _ in 0..10 {
        let mut stream = Box::new(member.stream(&Monitor::default()));
        let mut parts = Prediction::default();
        for chunk in words.chunks(random.random_range(1..40)) {
            parts.append(stream.push(chunk).unwrap());
        }
        parts.append(stream.finish(&[], Ending::EndOfText).unwrap());
        assert_eq!(parts, whole);
    }
}

#[test]
fn a_wanted_word_is_predicted_as_if_all_were_wanted() {
    let (member, words) = short_windows();
    let monitor = Monitor::default();
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    for ending in [Ending::MidText, Ending::EndOfText].repeat(15) {
        let length = random.random_range(1..50);
        let word = |index: usize| {
            let text = if random.random_bool(0.1) { "\u{97}" } else { &words[index % words.len()] };
            InputWord { text: text.to_owned().into(), ..InputWord::default() }
        };
        let words: Vec<_> = (0..length).map(word).collect();
        let start = random.random_range(0..length);
        let wanted = start..random.random_range(start..=length);
        let whole = Box::new(member.stream(&monitor)).finish(&words, ending).unwrap();
        let text = InputText::new(words, wanted.clone(), ending);
        let part = member.predict_all(&[text], &monitor).unwrap().remove(0);
        assert_eq!(part.words(), length);
        let [part, whole] = [part, whole].map(|mut prediction| {
            prediction.take_first(start);
            prediction.take_first(wanted.len())
        });
        assert_eq!(part, whole, "{wanted:?} of {length}");
    }
}

#[test]
fn a_window_that_keeps_only_context_is_not_run() {
    let (member, words) = short_windows();
    let windows = |wanted: &[usize]| {
        let word = |index: usize| InputWord {
            is_context: !wanted.contains(&index),
            ..words[index % words.len()].as_str().into()
        };
        let words: Vec<_> = (0..150).map(word).collect();
        let windows = member.stream(&Monitor::default()).into_windows(&words).unwrap();
        windows.iter().map(|window| window.label_positions.len()).collect::<Vec<_>>()
    };
    assert_eq!(windows(&[0, 70, 149]), [1, 1, 1]);
    assert!(windows(&[]).is_empty());
}

#[test]
fn closing_words_follow_the_text_and_get_no_label() {
    let windows = |closing_words, words: &[&str]| {
        let window = WindowSpec { closing_words, ..WindowSpec::default() };
        let (member, _) = classifier("sharded-f16", &ClassifierOptions::default(), window);
        let words: Vec<_> = words.iter().copied().map(InputWord::from).collect();
        member.stream(&Monitor::default()).into_windows(&words).unwrap().remove(0)
    };
    let closed = windows(Some(2), &["so", "it", "is"]);
    let spelled_out = windows(None, &["so", "it", "is", "so", "it"]);
    assert_eq!(closed.tokens, spelled_out.tokens);
    assert_eq!(closed.label_positions, spelled_out.label_positions[..3]);
}

#[test]
fn a_word_with_no_sub_token_gets_no_mark_and_moves_no_other() {
    let (member, words) = short_windows();
    let without = predict(&member, words.iter().map(String::as_str)).unwrap();
    let with = predict(&member, words.iter().flat_map(|word| ["\u{97}", word]).chain(["\u{200b}"]))
        .unwrap();
    let expected: Vec<_> = without
        .marks()
        .labels
        .iter()
        .flat_map(|&label| [Label::NONE, label])
        .chain([Label::NONE])
        .collect();
    assert_eq!(with.marks().labels, expected);
}

#[test]
fn words_longer_than_a_window_and_texts_with_no_word_are_predicted() {
    let (member, _) = short_windows();
    let long = "a-".repeat(200);
    assert_eq!(
        predict(&member, ["so", &long, &long, "[SEP]", "on"]).unwrap().marks().labels.len(),
        5
    );
    assert_eq!(predict(&member, []).unwrap().marks().labels, []);
}

#[test]
fn cancelling_one_call_leaves_another_running() {
    let (member, words) = short_windows();
    let cancelled = Monitor::default()
        .with_cancellation(std::sync::Arc::new(std::sync::atomic::AtomicBool::new(true)));
    let error = member.predict(words.iter().map(String::as_str), &cancelled).unwrap_err();
    assert_eq!(error.reason(), Reason::Cancelled);
    assert_eq!(predict(&member, words.iter().map(String::as_str)).unwrap().words(), words.len());
}
