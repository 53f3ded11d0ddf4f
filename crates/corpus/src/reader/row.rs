//! A word of a text with its gold labels.

use std::ops::Range;

use virgule_text::{Label, LanguageRules, MarkSet};

use super::offsets::LineStarts;
use crate::document::Document;

#[derive(Default)]
pub(crate) struct Row {
    /// The normalised word, as a model sees it.
    pub word: String,
    /// The word as it was written, with its capitals.
    pub spelling: String,
    /// Where the word, or the token or line that holds it, starts in the text.
    pub offset: usize,
    pub mark: Label,
    /// The mark whose opening form comes before the word.
    pub mark_before: Label,
    /// The mark that was written. A word that has none still gets a stop if it ends a sentence.
    pub written_mark: Option<char>,
    pub ends_sentence: bool,
    /// Whether the word is, or is next to, ASCII punctuation that is not a mark.
    pub has_other_punctuation: bool,
    /// When the word starts and ends, in seconds, if the source times its words.
    pub time: Option<Range<f64>>,
    pub changes_speaker: bool,
}

impl Row {
    /// Makes the word end a sentence, and gives it a full stop if it has no mark.
    pub(super) fn close(&mut self, marks: &MarkSet) {
        self.ends_sentence = true;
        if self.mark == Label::NONE {
            self.mark = marks.stop();
        }
    }
}

impl Document {
    pub(crate) fn of_rows(rows: &[Row], language: &LanguageRules, marks: &MarkSet) -> Self {
        let mut document = Self::default();
        let mut opens_sentence = true;
        for (index, row) in rows.iter().enumerate() {
            document.words.push(&row.word);
            document.ends.push(row.ends_sentence);
            document.marks.push(row.mark);
            // The capital that starts a sentence says nothing about the word's own case.
            let case = (!opens_sentence).then(|| language.case_of(&row.spelling));
            if let Some(case) = case
                && row.spelling.contains(char::is_uppercase)
                && let Some(spelling) = language.copy_capitals(&row.word, &row.spelling)
                && spelling != case.apply(&row.word)
            {
                document.irregular_spellings.insert(index, spelling);
            }
            document.cases.push(case);
            opens_sentence = row.ends_sentence;
        }
        // Lower-cased text, like much that is made for speech recognisers, gives no case labels.
        if !rows.iter().any(|row| row.spelling.contains(char::is_uppercase)) {
            document.cases.clear();
        }
        // A text whose writer closed questions and never opened one says nothing about where they open.
        let has_pairs = rows.iter().any(|row| marks.opening_form(row.mark).is_some());
        let opens_any = rows.iter().any(|row| row.mark_before != Label::NONE);
        if language.has_opening_marks() && (opens_any || !has_pairs) {
            document.marks_before = rows.iter().map(|row| row.mark_before).collect();
        }
        document
    }

    /// Records the line of `text` that each of `rows` comes from.
    pub(super) fn with_lines(mut self, rows: &[Row], text: &str) -> Self {
        let line_starts = LineStarts::new(text);
        self.origin.lines = rows.iter().map(|row| line_starts.line(row.offset)).collect();
        self
    }
}
