//! Resolves full stops that are ambiguous without context, as in `Fig. 2`, `1. First` and `etc.
//! We`.

use virgule_text::{
    Case, EndsBefore, Label, Language, MarkSet, TextPiece, WordSpan, is_line_break,
};

use super::row::Row;

/// Corrects the ambiguous full stops in `rows`. `words` holds the source text of each row.
pub(super) fn settle_stops(
    rows: &mut [Row],
    words: &[(&TextPiece, &WordSpan)],
    language: &Language,
    marks: &MarkSet,
) {
    for index in 0..rows.len().saturating_sub(1) {
        let (piece, word) = words[index];
        let spelling = piece.spelling();
        let next = words[index + 1].0.spelling();
        let after = &piece.text[word.range.end..];
        let opens_line = index.checked_sub(1).is_none_or(|before| {
            rows[before].mark != Label::NONE && words[before].0.text.contains(is_line_break)
        });
        let numbers_an_item = opens_line && spelling.len() <= 2 && spelling.parse::<u8>().is_ok();
        let has_number = next.starts_with(char::is_numeric)
            && language.abbreviations_before_numbers.has_spelling(spelling);
        let row = &mut rows[index];
        if matches!(after, ". " | ".\u{a0}") && (numbers_an_item || has_number) {
            row.word.push('.');
            row.spelling.push('.');
            row.mark = Label::NONE;
            row.ends_sentence = false;
        } else if row.mark == Label::NONE
            && spelling.ends_with('.')
            && !spelling.starts_with(char::is_numeric)
            && ends_sentence(&word.normal, next, language)
        {
            row.close(marks);
        }
    }
}

/// Whether the spelling `next` shows that the stop of `abbreviation` also ends a sentence.
fn ends_sentence(abbreviation: &str, next: &str, language: &Language) -> bool {
    let mut finals = language.final_abbreviations.iter();
    let Some((_, ends_before)) = finals.find(|(listed, _)| listed.contains(abbreviation)) else {
        return language.sentence_starters.contains(next);
    };
    // `We'll` counts as `We`.
    let next = next.split(['\'', '’']).next().unwrap_or(next);
    match ends_before {
        EndsBefore::Only(words) => {
            words.contains(next) || language.sentence_starters.contains(next)
        }
        EndsBefore::AnyCapitalBut(words) => {
            Case::of(next) == Case::Capital && !words.contains(next)
        }
    }
}
