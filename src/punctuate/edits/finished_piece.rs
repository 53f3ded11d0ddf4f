//! What the edits stage hands to the output.

use std::{ops::Range, sync::Arc};

use virgule_text::{
    LanguageRules, TextPiece, WordSpan,
    revise::{RewriteKind, Rewriting},
};
use virgule_transcript::{Edit, splice};

use super::rules::WordEdit;

/// A piece of text whose edits are final, whatever input follows.
#[derive(Clone)]
pub(crate) struct FinishedPiece {
    pub piece: TextPiece,
    /// The decision for the piece's word. `None` if the piece has no word.
    pub word_edit: Option<WordEdit>,
    /// The edits, with offsets relative to the start of the piece.
    pub edits: Vec<Edit>,
    /// The words that those edits remove or rewrite.
    pub rewritings: Vec<Rewriting>,
    pub language: &'static LanguageRules,
    /// When the word is spoken and by whom, if the source says so.
    pub time: Option<Range<f64>>,
    pub speaker: Option<Arc<str>>,
}

impl FinishedPiece {
    /// The range of the word, or else of the whole piece, in the text that was split.
    pub(crate) fn word_range(&self) -> Range<usize> {
        self.piece.word_range()
    }

    /// Where the word's quotes and marks end in the piece.
    pub(crate) fn word_end(&self) -> usize {
        self.piece.word.as_ref().map_or(0, WordSpan::end)
    }

    /// Where they end with anything else that is attached to them.
    pub(crate) fn token_end(&self) -> usize {
        let limit = self.piece.turns.first().copied().unwrap_or(self.piece.text.len());
        let rest = &self.piece.text[self.word_end()..limit];
        self.word_end() + rest.find(char::is_whitespace).unwrap_or(rest.len())
    }

    pub(crate) fn ends_sentence(&self) -> bool {
        self.word_edit.as_ref().is_some_and(|word_edit| word_edit.ends_sentence)
    }

    pub(crate) fn ends_turn(&self) -> bool {
        self.piece.is_last || !self.piece.turns.is_empty()
    }

    /// The line breaks that were dictated after the word.
    pub(crate) fn dictated_break(&self) -> Option<&str> {
        let dictated = self.rewritings.iter().filter(|words| words.kind == RewriteKind::Dictation);
        dictated.map(|words| words.after.as_str()).filter(|after| after.starts_with('\n')).max()
    }

    pub(crate) fn sort_edits(&mut self) {
        self.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    }

    /// Puts `signs` before the word. An insertion would stay with the text before it, so they join the
    /// first character's edit.
    pub(crate) fn open_with(&mut self, signs: &str) {
        let text = &self.piece.text;
        match self.edits.first_mut() {
            _ if signs.is_empty() => {}
            Some(first) if first.range.start == 0 => first.text.insert_str(0, signs),
            _ => {
                let first = &text[..text.ceil_char_boundary(1)];
                self.edits.insert(0, Edit::new(0..first.len(), format!("{signs}{first}")));
            }
        }
    }

    /// Takes out the edits from the start of `words` to `end`. Returns what is to stand there: the
    /// `spelling` of those words, and their marks. In one edit, these go into the same row or list
    /// item of the source.
    pub(crate) fn respell(&mut self, words: Range<usize>, end: usize, spelling: &str) -> String {
        let is_inside = |edit: &mut Edit| words.start <= edit.range.start && edit.range.end <= end;
        let inside = self.edits.extract_if(.., is_inside);
        let marks: Vec<_> = inside.filter(|edit| edit.range.start >= words.end).collect();
        let tail = &splice(&self.piece.text[..end], &marks)[words.end..];
        // The stop of `U.S.` or of a German ordinal also ends a sentence.
        let is_doubled =
            spelling.ends_with('.') && tail.starts_with('.') && !tail.starts_with("..");
        format!("{spelling}{}", if is_doubled { &tail[1..] } else { tail })
    }

    /// A `range` of the piece with its edits, and without the labels that only repeat the speaker's
    /// name. An edit's text is shown where it starts, and an insertion with what comes before it.
    pub(crate) fn shown(&self, range: Range<usize>) -> String {
        let first = self.edits.partition_point(|edit| edit.range.end <= range.start);
        let edits = self.edits[first..]
            .iter()
            .take_while(|edit| edit.range.start < range.end || edit.range.end == range.end);
        let mut changes: Vec<_> = edits.map(|edit| (&edit.range, edit.text.as_str())).collect();
        let labels = self.piece.repeated_labels.iter();
        changes.extend(labels.filter(|label| label.start < range.end).map(|label| (label, " ")));
        changes.sort_by_key(|(place, text)| (place.start, !place.is_empty(), *text != " "));

        let mut shown = String::new();
        let mut copied = range.start;
        for (place, text) in changes {
            if place.start >= copied && !range.is_empty() {
                shown.extend([&self.piece.text[copied..place.start], text]);
            }
            copied = place.end.clamp(copied, range.end);
        }
        shown + &self.piece.text[copied..range.end]
    }
}
