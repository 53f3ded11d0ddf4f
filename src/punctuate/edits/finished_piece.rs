//! What the edits stage hands to the output.

use std::{borrow::Cow, ops::Range, sync::Arc};

use virgule_text::TextPiece;
use virgule_transcript::Edit;

use super::rules::WordEdit;

/// A piece of text whose edits are final, whatever input follows.
pub(crate) struct FinishedPiece {
    pub piece: TextPiece,
    /// The decision for the piece's word. `None` if the piece has no word.
    pub word_edit: Option<WordEdit>,
    /// The edits, with offsets relative to the start of the piece.
    pub edits: Vec<Edit>,
    /// When the word is spoken and by whom, if the source says so.
    pub time: Option<Range<f64>>,
    pub speaker: Option<Arc<str>>,
}

impl FinishedPiece {
    /// The range of the word, or else of the whole piece, in the text that was split.
    pub(crate) fn word_range(&self) -> Range<usize> {
        let TextPiece { start, word, text, .. } = &self.piece;
        let range = word.as_ref().map_or(0..text.len(), |word| word.range.clone());
        start + range.start..start + range.end
    }

    /// The piece's text, with spaces in place of the labels that only repeat the speaker's name.
    pub(crate) fn without_repeated_labels(&self) -> Cow<'_, str> {
        let mut text = Cow::from(&self.piece.text);
        for label in &self.piece.repeated_labels {
            text.to_mut().replace_range(label.clone(), &" ".repeat(label.len()));
        }
        text
    }
}
