//! Tells a spoken mark from the same words in a sentence.

use super::clean::{is_in_set_phrase, opens_set_phrase};
use crate::{
    forms::{Numeral, NumeralReader},
    language::{Language, SpokenMark},
    piece::TextPiece,
};

/// The longest spoken mark that starts at `at`, with its number of words.
pub(super) fn find(
    pieces: &[TextPiece],
    at: usize,
    language: &Language,
) -> Option<(usize, SpokenMark)> {
    let names = language.editing.spoken_marks.iter().flat_map(|&(names, mark)| {
        let said = names.split('|').filter(|name| is_said(name, &pieces[at..]));
        said.map(move |name| (name.split(' ').count(), mark))
    });
    let (count, mark) = names.max_by_key(|&(count, _)| count)?;
    let before = pieces[..at].last().filter(|before| before.runs_on()).map(TextPiece::normal);
    // The `a` of `plan a` is a letter.
    let follows_name = at >= 2 && opens_set_phrase(pieces, at - 2, language);
    let is_noun = before.is_some_and(|word| language.editing.determiners.contains(word))
        && !follows_name
        && !matches!(mark, SpokenMark::Opening(_));
    let is_numeric = before.is_some_and(|before| is_in_number(before, &pieces[at..], language));
    let is_plain = is_in_set_phrase(pieces, at..at + count, language);
    (!is_noun && !is_numeric && !is_plain).then_some((count, mark))
}

fn is_said(name: &str, pieces: &[TextPiece]) -> bool {
    let count = name.split(' ').count();
    let Some(pieces) = pieces.get(..count) else { return false };
    name.split(' ').eq(pieces.iter().map(TextPiece::normal))
        && pieces.iter().all(TextPiece::is_removable)
        && pieces[..count - 1].iter().all(TextPiece::runs_on)
}

/// Whether the first of `pieces` goes on with the number `before` it, as in `drei Komma fünf` and
/// `vingt deux points`.
fn is_in_number(before: &str, pieces: &[TextPiece], language: &Language) -> bool {
    let [piece, next, ..] = pieces else { return false };
    let Some(reader) = NumeralReader::new(language) else { return false };
    let is_count = |word: &str| {
        Numeral::in_digits(word).is_some()
            || matches!(reader.read(word), Some(Numeral::Cardinal(_) | Numeral::Multiplier(_)))
    };
    let word = piece.normal();
    if is_count(word) {
        return match reader.read(before) {
            Some(Numeral::Cardinal(value @ 20..) | Numeral::Multiplier(value)) => {
                value.is_multiple_of(10)
            }
            _ => before == language.forms.and,
        };
    }
    let is_point = word.eq_ignore_ascii_case(language.numbers.point)
        || language.forms.other_points.contains(word);
    is_point && piece.runs_on() && is_count(before) && is_count(next.normal())
}
