//! Shows the plain text that a stream has not let out yet, with provisional marks.

use std::{collections::VecDeque, sync::Arc};

use virgule_core::error::Result;
use virgule_text::Language;
use virgule_transcript::splice;

use crate::punctuate::{
    edits::FinishedPiece,
    language::LanguageChooser,
    options::Options,
    pipeline::{CONTEXT, Cut, Window},
    voters::WordVote,
};

/// The most bytes of context, which matters only where little of the text is words.
const MAX_CONTEXT_BYTES: usize = 1 << 13;

/// The end of a stream's text. All its offsets are the stream's.
#[derive(Default)]
pub(crate) struct Preview {
    text: String,
    start: usize,
    /// Where the text that has gone out ends.
    settled: usize,
    /// The last words that have gone out, each with its offset.
    context: VecDeque<(usize, WordVote)>,
}

impl Preview {
    pub(crate) fn push(&mut self, text: &str) {
        self.text += text;
    }

    /// Takes note that `pieces` have gone out.
    pub(crate) fn settle(&mut self, pieces: &[FinishedPiece]) {
        for finished in &pieces[pieces.len().saturating_sub(CONTEXT)..] {
            let piece = &finished.piece;
            self.settled = piece.start + piece.text.len();
            if piece.is_last {
                self.context.clear();
            } else if let Some(edit) = &finished.word_edit {
                self.context.push_back((piece.start, edit.vote.clone()));
            }
        }
        self.context.drain(..self.context.len().saturating_sub(CONTEXT));
        self.context.retain(|(start, _)| self.settled - start <= MAX_CONTEXT_BYTES);
        let start = self.context.front().map_or(self.settled, |(start, _)| *start);
        self.text.drain(..start - self.start);
        self.start = start;
    }

    /// The waiting words and the `guess`. `language` is that of the words that have gone out.
    pub(crate) fn show(
        &self,
        guess: &str,
        language: &Language,
        languages: &Arc<LanguageChooser>,
        options: &Options,
    ) -> Result<String> {
        let speech = format!("{}{guess}", self.text);
        let wanted = self.settled - self.start..speech.len();
        let window = Window {
            speech: &speech,
            transcript: None,
            language: (!self.context.is_empty()).then_some(language),
            wanted: wanted.clone(),
            earlier: self.context.iter().map(|(_, vote)| vote).collect(),
            cut: Cut::MidText,
        };
        let mut read = window.read(languages, options)?;
        read.leave_open();
        Ok(splice(&speech, &read.edits_in(wanted.clone())).split_off(wanted.start))
    }
}
