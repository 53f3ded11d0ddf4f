//! Resolves full stops that are ambiguous without context, as in `Fig. 2`, `1. First` and `etc.
//! We`.

use virgule_text::{Case, Label, Language, MarkSet, TextPiece, WordSpan, is_line_break};

use super::rows::LabelledWord;

/// Abbreviated titles, which are ordinary words unless they have a capital and a full stop.
const TITLES: &[&str] =
    &["Gen", "Sen", "Rep", "Gov", "Capt", "Col", "Lt", "Sgt", "Rev", "Hon", "Mt", "Messrs", "MM"];

/// Words that have a capital only where they open a sentence.
const OPENERS: &[&str] = &[
    "The", "This", "That", "These", "There", "They", "We", "He", "She", "It", "You", "But", "And",
    "In", "If", "So", "Der", "Die", "Das", "Wir", "Ich", "Es", "Nous", "Je", "Il", "Ce", "Mais",
    "Questo", "Ma",
];

/// More such words, which count only after one of [`PLACES_AND_FIRMS`]. After `Dr.` or an initial
/// they could be names.
const ENGLISH_OPENERS: &[&str] = &[
    "What", "How", "Why", "When", "Where", "Then", "Now", "Because", "Those", "Our", "My", "Your",
    "Their", "His", "Her", "Is", "Are", "Can", "Could", "Did", "Do", "Does", "Please",
];
const PLACES_AND_FIRMS: &[&str] = &["u.s.", "u.k.", "d.c.", "inc.", "ltd.", "corp."];

/// The words with a capital that carry on a sentence after a time of day.
const AFTER_A_TIME: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January \
    February March April May June July August September October November December Eastern \
    Central Mountain Pacific New London I";

/// The maximum length of an abbreviation before a number, such as `Fig` or `Sept`.
const SHORT: usize = 4;

/// Corrects the ambiguous full stops in `rows`. `words` holds the source text of each row.
pub(super) fn settle_stops(
    rows: &mut [LabelledWord],
    words: &[(&TextPiece, &WordSpan)],
    language: &Language,
    marks: &MarkSet,
) {
    for index in 0..rows.len().saturating_sub(1) {
        let ((piece, word), next) = (words[index], words[index + 1].0.spelling());
        let (spelling, after) = (piece.spelling(), &piece.text[word.range.end..]);
        let is_title = (TITLES.contains(&spelling) && after.trim() == ".")
            || (language.abbreviates(&word.normal) && after == ". ");
        let numbers_something = spelling.len() <= SHORT
            && spelling.starts_with(char::is_uppercase)
            && spelling.ends_with(char::is_lowercase)
            && next.starts_with(char::is_numeric);
        let opens_line = index.checked_sub(1).is_none_or(|before| {
            rows[before].mark != Label::NONE && words[before].0.text.contains(is_line_break)
        });
        let numbers_an_item = opens_line && spelling.len() <= 2 && spelling.parse::<u8>().is_ok();
        let row = &mut rows[index];
        if is_title || (after == ". " && (numbers_something || numbers_an_item)) {
            row.word.push('.');
            row.spelling.push('.');
            (row.mark, row.ends_sentence) = (Label::NONE, false);
        } else if spelling.strip_suffix('.').is_some_and(|own| language.is_no_abbreviation(own))
            && !next.starts_with(|c: char| c.is_lowercase() || c.is_numeric())
            && (word.marks.is_empty() || row.mark == marks.nearest('-'))
        {
            row.word.pop();
            row.spelling.pop();
            (row.mark, row.ends_sentence) = (marks.stop(), true);
        } else if row.mark == Label::NONE
            && spelling.ends_with('.')
            && !spelling.starts_with(char::is_numeric)
            && (OPENERS.contains(&next)
                || (language.code() == "en" && opens_english_sentence(&word.normal, next)))
        {
            (row.mark, row.ends_sentence) = (marks.stop(), true);
        }
    }
}

/// Whether the spelling `next` shows that the stop of `abbreviation` also ends a sentence.
fn opens_english_sentence(abbreviation: &str, next: &str) -> bool {
    // `We'll` counts as `We`.
    let next = next.split(['\'', '’']).next().unwrap_or(next);
    let is_capitalised = Case::of(next) == Case::Capital;
    match abbreviation {
        "etc." => is_capitalised,
        "a.m." | "p.m." => is_capitalised && !AFTER_A_TIME.split(' ').any(|word| word == next),
        _ => {
            PLACES_AND_FIRMS.contains(&abbreviation)
                && (OPENERS.contains(&next) || ENGLISH_OPENERS.contains(&next))
        }
    }
}
