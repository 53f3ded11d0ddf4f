//! Tells a spoken mark from the same words in a sentence.

use super::clean::{is_in_set_phrase, opens_set_phrase};
use crate::{
    language::{Language, NumberGrammar, SpokenMark},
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
    let is_decimal = count == 1
        && pieces[at].runs_on()
        && before
            .zip(pieces.get(at + 1))
            .is_some_and(|(before, after)| are_numbers(before, after.normal(), language));
    let is_plain = is_in_set_phrase(pieces, at..at + count, language);
    (!is_noun && !is_decimal && !is_plain).then_some((count, mark))
}

fn is_said(name: &str, pieces: &[TextPiece]) -> bool {
    let count = name.split(' ').count();
    let Some(pieces) = pieces.get(..count) else { return false };
    name.split(' ').eq(pieces.iter().map(TextPiece::normal))
        && pieces.iter().all(TextPiece::is_removable)
        && pieces[..count - 1].iter().all(TextPiece::runs_on)
}

/// Whether `before` ends a number and `after` starts one, in a language whose decimal separator has
/// the name of a mark.
fn are_numbers(before: &str, after: &str, language: &Language) -> bool {
    let Some(NumberGrammar::Composed(numerals)) = language.numbers.grammar else { return false };
    let scales = [numerals.cardinal(100), numerals.cardinal(1000)];
    let is_number = |word: &str| {
        let parts = numerals.small.iter().chain(numerals.tens.iter());
        let mut parts = parts.map(String::from).chain(scales.clone());
        // A short numeral such as `un` is also the start and the end of many other words.
        let is_in_word = |part: &str| word.starts_with(part) || word.ends_with(part);
        word.starts_with(char::is_numeric)
            || parts.any(|part| {
                word.split('-').any(|whole| whole == part) || (part.len() > 3 && is_in_word(&part))
            })
    };
    is_number(before) && is_number(after)
}
