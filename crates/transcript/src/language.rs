//! Tells when the words of a file are not in the one language that its layout suggests.

use whatlang::{Detector, Lang};

/// The fewest bytes of text that show a language, and the most that are worth looking at.
const MIN_SAMPLE: usize = 20;
pub(super) const MAX_SAMPLE: usize = 4000;

/// Two texts need this many bytes each to be told apart.
const MIN_COMPARED: usize = 40;

/// The language of `text`, if one detector is sure of it or two agree.
pub(super) fn evident_language(text: &str) -> Option<Lang> {
    if text.len() < MIN_SAMPLE {
        return None;
    }
    let sample = &text[..text.floor_char_boundary(MAX_SAMPLE)];
    let guess = whatlang::detect(sample)?;
    let agree = likeliest_language(sample) == Some(guess.lang());
    if guess.is_reliable() || agree { Some(guess.lang()) } else { None }
}

/// The language of `second`, if it is not that of `first`.
pub(super) fn other_language(first: &str, second: &str) -> Option<Lang> {
    if first.len().min(second.len()) < MIN_COMPARED {
        return None;
    }
    let guess = |text| evident_language(text).or_else(|| likeliest_language(text));
    let one = guess(first)?;
    let other = guess(second)?;
    let judge = Detector::with_allowlist(vec![one, other]);
    let is_ruled_out = |text, language| {
        judge.detect(text).is_none_or(|found| found.is_reliable() && found.lang() != language)
    };
    let is_confirmed =
        judge.detect_lang(first) == Some(one) || judge.detect_lang(second) == Some(other);
    let differ =
        one != other && is_confirmed && !is_ruled_out(first, one) && !is_ruled_out(second, other);
    differ.then_some(other)
}

/// The likeliest of the few commonest languages, however short `text` is.
pub(super) fn likeliest_language(text: &str) -> Option<Lang> {
    Lang::from_code(whichlang::detect_language(text).three_letter_code())
}
