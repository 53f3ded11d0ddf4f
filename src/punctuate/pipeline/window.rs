//! Punctuates some live words amid those around them.
//!
//! The words before them have gone out already. They pass through the pipeline again with the votes
//! that they had then, so a sentence that was left open goes on, and one that was ended stays so.

use std::{ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Message};
use virgule_text::Language;
use virgule_transcript::{Edit, Format, Transcript};

use super::{Cut, Pipeline};
use crate::punctuate::{
    edits::{FinishedPiece, OpeningMarks},
    language::LanguageChooser,
    options::{Layout, Options},
    voters::WordVote,
};

pub(crate) struct Window<'a> {
    pub speech: &'a str,
    /// The times and speakers of `speech`, unless it is plain text.
    pub transcript: Option<Arc<Transcript>>,
    pub language: Option<&'a Language>,
    /// The bytes of `speech` whose words are to be decided.
    pub wanted: Range<usize>,
    /// The votes on the words before those.
    pub earlier: Vec<&'a WordVote>,
    pub cut: Cut,
}

pub(crate) struct ReadWindow {
    /// All the pieces of the speech.
    pub pieces: Vec<FinishedPiece>,
    /// The votes on the wanted words.
    pub votes: Vec<WordVote>,
    pub advice: Vec<Message>,
}

impl Window<'_> {
    pub(crate) fn read(
        self,
        languages: &Arc<LanguageChooser>,
        options: &Options,
    ) -> Result<ReadWindow> {
        // With the source's layout, no number takes in a word of another result.
        let mut options = options.clone().lines(false).layout(Layout::Source);
        options.lookahead = None;
        let mut pipeline = Pipeline::new(languages, &options, self.transcript)?;
        // The start of a sentence may go out before its end has come.
        pipeline.opening_marks = OpeningMarks::new(Some(1));
        if options.format == Format::Text {
            pipeline.intake.take();
        }
        pipeline.intake.start_text(0, self.language);
        pipeline.intake.push(self.speech);
        pipeline.intake.end_text();
        pipeline.schedule()?;

        let words = pipeline.pieces.iter().filter(|piece| piece.word.is_some());
        let starts: Vec<_> = words.map(|piece| piece.start).collect();
        let words_before = |offset| starts.partition_point(|&start| start < offset);
        let wanted = words_before(self.wanted.start)..words_before(self.wanted.end);
        let mut votes = pipeline.scheduler.vote_on_all(wanted.clone(), self.cut)?;
        let context = votes[..wanted.start].iter_mut().rev();
        for (vote, earlier) in context.zip(self.earlier.into_iter().rev()) {
            vote.clone_from(earlier);
        }
        let wanted_votes = votes[wanted].to_vec();
        pipeline.votes = votes.into();
        let pieces = pipeline.take_finished()?;
        pipeline.advice.conclude();
        Ok(ReadWindow { pieces, votes: wanted_votes, advice: pipeline.advice.take() })
    }
}

impl ReadWindow {
    /// The edits of a `range` of the speech. A mark at its very start is of the word before it.
    pub(crate) fn edits_in(&self, range: Range<usize>) -> Vec<Edit> {
        let mut edits = Vec::new();
        for FinishedPiece { piece, edits: piece_edits, .. } in &self.pieces {
            for edit in piece_edits {
                let place = piece.start + edit.range.start..piece.start + edit.range.end;
                if piece.start >= range.start || place.end > range.start {
                    edits.extend(part_in(&Edit::new(place, &edit.text), range.clone()));
                }
            }
        }
        edits
    }

    /// Takes back the mark that was put after the last word, which more words have yet to decide.
    pub(crate) fn leave_open(&mut self) {
        let last = self.pieces.iter_mut().rfind(|finished| finished.piece.word.is_some());
        if let Some(FinishedPiece { piece, edits, .. }) = last
            && let Some(word) = &piece.word
        {
            edits.retain(|edit| !edit.range.is_empty() || edit.range.start < word.range.end);
        }
    }
}

/// The part of `edit` that lies in `range`. Its text goes with its start.
pub(crate) fn part_in(edit: &Edit, range: Range<usize>) -> Option<Edit> {
    let start = edit.range.start.max(range.start);
    let end = edit.range.end.min(range.end);
    let text = if start == edit.range.start { edit.text.as_str() } else { "" };
    (start < end || (start == end && edit.range.is_empty())).then(|| Edit::new(start..end, text))
}
