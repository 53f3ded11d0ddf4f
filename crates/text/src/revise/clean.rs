//! Finds fillers and stutters. In doubt, a word stays.

use std::ops::Range;

use crate::{
    language::Language,
    piece::{GivenMark, TextPiece},
};

/// The most words in a phrase that is taken for a stutter.
pub(super) const MAX_REPEATED: usize = 3;

/// Whether `word` is one of the small words that any text in the language soon has.
pub(super) fn is_common(word: &str, language: &Language) -> bool {
    let words = &language.editing;
    [words.stutters, words.opening_stutters, words.topic_openers]
        .iter()
        .any(|list| list.contains(word))
}

/// Whether the word at `at` and the one after it are a set phrase.
pub(super) fn opens_set_phrase(pieces: &[TextPiece], at: usize, language: &Language) -> bool {
    let [piece, next, ..] = &pieces[at..] else { return false };
    piece.runs_on() && language.editing.is_set_phrase(piece.normal(), next.normal())
}

/// Whether the words of `span` are in a set phrase with a word beside them.
pub(super) fn is_in_set_phrase(
    pieces: &[TextPiece],
    span: Range<usize>,
    language: &Language,
) -> bool {
    (span.start > 0 && opens_set_phrase(pieces, span.start - 1, language))
        || opens_set_phrase(pieces, span.end - 1, language)
}

pub(super) fn is_filler(
    pieces: &[TextPiece],
    at: usize,
    language: &Language,
    doubts_language: bool,
) -> bool {
    let piece = &pieces[at];
    let word = unbroken(piece);
    // Among words in small letters, `ER` and `UM` are names.
    let has_small_letter = |piece: &TextPiece| piece.spelling().contains(char::is_lowercase);
    let is_acronym = !has_small_letter(piece) && pieces.iter().any(has_small_letter);
    let is_doubtful = doubts_language && language.editing.doubtful_fillers.contains(word);
    language.fillers.contains(word)
        && piece.is_removable()
        && !is_acronym
        && !is_doubtful
        && !is_in_set_phrase(pieces, at..at + 1, language)
        && !(at.saturating_sub(1)..=at).any(|first| opens_answer(pieces, first, language))
}

/// Whether the filler at `at` and its double may mean yes or no, as `uh uh` does. They may at the
/// edge of a sentence or before a reply, but not after a word that leaves its clause unfinished.
fn opens_answer(pieces: &[TextPiece], at: usize, language: &Language) -> bool {
    let words = &language.editing;
    let [first, second, rest @ ..] = &pieces[at..] else { return false };
    if !words.doubled_answers.contains(first.normal()) || first.normal() != second.normal() {
        return false;
    }
    let goes_on = |piece: &TextPiece| piece.takes_mark() && !piece.has_stop();
    let before = pieces[..at].last().filter(|before| goes_on(before)).map(TextPiece::normal);
    let after = if goes_on(second) { rest.first().map(TextPiece::normal) } else { None };
    let is_unfinished = |word| {
        words.stutters.contains(word)
            || words.leans_forward(word)
            || words.conjunctions.contains(word)
            || language.fillers.contains(word)
    };
    match (before, after) {
        (None, None) => goes_on(first),
        // A writer puts a comma between two fillers.
        _ if !first.runs_on() => false,
        (None, Some(_)) => true,
        (Some(before), _) => {
            !is_unfinished(before) && after.is_none_or(|after| words.reply_openers.contains(after))
        }
    }
}

/// The words that were a slip, if the word at `last` completes their repetition.
pub(super) fn stutter_before(
    pieces: &[TextPiece],
    last: usize,
    language: &Language,
) -> Option<Range<usize>> {
    if last > 0 && is_broken_off(&pieces[last - 1], &pieces[last], language) {
        return Some(last - 1..last);
    }
    let mut slips = (1..=MAX_REPEATED).filter_map(|length| {
        let start = (last + 1).checked_sub(2 * length)?;
        Some(start..start + length)
    });
    slips.find(|slip| is_repeated(pieces, slip) && is_slip(pieces, slip, language))
}

/// A word's normal form without the hyphen that shows that it was cut short.
fn unbroken(piece: &TextPiece) -> &str {
    piece.normal().trim_end_matches('-')
}

/// Whether `piece` is the start of `next`, as in `envi- environment` but not in `U- und S-Bahn`.
fn is_broken_off(piece: &TextPiece, next: &TextPiece, language: &Language) -> bool {
    let is_suspended =
        language.editing.conjunctions.contains(next.normal()) && unbroken(piece) != next.normal();
    piece.normal().ends_with('-')
        && piece.normal().starts_with(char::is_alphabetic)
        && next.normal().starts_with(unbroken(piece))
        && hesitates(piece)
        && !is_suspended
}

/// Whether the same sentence goes on after a word that can be removed, perhaps after a comma.
fn hesitates(piece: &TextPiece) -> bool {
    piece.is_removable()
        && piece.is_followed_by_spaces()
        && !piece.has_stop()
        && !piece.written_marks().contains([':', ';'])
        && piece.word.as_ref().is_some_and(|word| {
            word.given_mark.as_ref().is_none_or(|mark| *mark == GivenMark::CommaIfVoted)
        })
}

/// Whether the words of `slip` are said again straight after it.
fn is_repeated(pieces: &[TextPiece], slip: &Range<usize>) -> bool {
    let first = &pieces[slip.clone()];
    let second = &pieces[slip.end..slip.end + slip.len()];
    first.iter().zip(second).all(|(piece, copy)| unbroken(piece) == copy.normal())
        && first.iter().all(hesitates)
        && second[..slip.len() - 1].iter().all(hesitates)
        && second[0].word.as_ref().is_some_and(|word| word.range.start == 0)
}

/// Whether repeated words cannot have been meant twice.
fn is_slip(pieces: &[TextPiece], slip: &Range<usize>, language: &Language) -> bool {
    let words = &language.editing;
    let both = slip.start..slip.end + slip.len();
    let first = pieces[slip.start].normal();
    let before = pieces[..slip.start].last().filter(|before| before.runs_on());
    let opens_clause = before.is_none_or(|before| words.conjunctions.contains(before.normal()));
    let is_unfinished = words.stutters.contains(pieces[slip.end - 1].normal());
    let is_small = |word| words.stutters.contains(word) || words.opening_stutters.contains(word);
    if is_in_set_phrase(pieces, both.clone(), language) || is_name(&pieces[slip.end], language) {
        return false;
    }
    if slip.len() == 1 {
        return (is_unfinished || (opens_clause && is_small(first)))
            && !is_spelled(pieces, both, language);
    }
    // In `if we win we win`, the first words are a whole clause.
    let starts_over = is_small(first)
        && !words.leans_forward(first)
        && !words.conjunctions.contains(first)
        && pieces[slip.clone()].iter().all(|piece| is_small(piece.normal()))
        && opens_clause;
    let is_letters = pieces[slip.clone()].iter().all(is_letter);
    (starts_over || (is_unfinished && is_small(first))) && !is_letters
}

/// Whether a word has a capital inside a sentence, as in `the The Hague office`.
fn is_name(piece: &TextPiece, language: &Language) -> bool {
    let spelling = piece.spelling();
    spelling.starts_with(char::is_uppercase)
        && spelling.contains(char::is_lowercase)
        && !language.always_capitalised.contains(piece.normal())
}

fn is_letter(piece: &TextPiece) -> bool {
    piece.normal().chars().count() == 1
}

/// Whether a doubled letter is among other letters, as in `a a r p`.
fn is_spelled(pieces: &[TextPiece], both: Range<usize>, language: &Language) -> bool {
    let letter = pieces[both.start].normal();
    let is_pronoun = language.always_capitalised.contains(letter);
    let spells = |other: &TextPiece| is_letter(other) && !(is_pronoun && other.normal() == letter);
    is_letter(&pieces[both.start])
        && (pieces[..both.start].last().is_some_and(spells)
            || pieces.get(both.end).is_some_and(spells))
}
