//! How version 0.1 read a corpus's `.txt` files. Its runs hold digests of those rows and a prediction
//! for each of their words, so they can be swept only with the same rows. Nothing here may change.

use virgule_core::error::Result;
use virgule_text::{
    Label, Language, LanguageRules, MarkSet, Script, TextKind, is_line_break, split,
};

use super::{
    labelling::{has_a_sentence_a_line, is_stop, words_of},
    row::Row,
};
use crate::document::Document;

const RULES: LanguageRules = LanguageRules {
    scripts: &[Script::Latin, Script::Greek, Script::Devanagari],
    ..LanguageRules::GENERIC
};
const WITH_ORDINALS: LanguageRules = LanguageRules { ordinals_have_a_stop: true, ..RULES };

pub(crate) fn first_reading(text: &str, language: &Language, marks: &MarkSet) -> Result<Document> {
    let rules = if language.ordinals_have_a_stop { &WITH_ORDINALS } else { &RULES };
    let pieces = split(text, &Language::with_rules(rules), TextKind::Transcript)?;
    let words = words_of(&pieces);
    let by_line = has_a_sentence_a_line(&words);
    let has_capitals = text.contains(char::is_uppercase);
    let mut rows = Vec::new();
    for (index, &(piece, word)) in words.iter().enumerate() {
        let symbols = word.marks.first().map(|mark| piece.text[mark.range.clone()].trim_start());
        let written = symbols.and_then(|symbols| symbols.chars().next());
        let mark = written.map(|symbol| marks.nearest(symbol));
        let ends_sentence = words.get(index + 1).is_none_or(|(next, _)| {
            let may_open =
                !next.spelling().starts_with(char::is_lowercase) || (!has_capitals && !by_line);
            (by_line && piece.text[word.range.end..].contains(is_line_break))
                || !piece.turns.is_empty()
                || (may_open && mark.is_some_and(|mark| is_stop(mark, written, marks)))
        });
        rows.push(Row {
            word: word.normal.clone(),
            spelling: piece.spelling().into(),
            offset: piece.start + word.range.start,
            mark: mark.unwrap_or(if ends_sentence { marks.stop() } else { Label::NONE }),
            ends_sentence,
            ..Row::default()
        });
    }
    Ok(Document::of_rows(&rows, rules, marks).with_lines(&rows, text))
}
