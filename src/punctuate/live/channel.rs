//! One channel of a live recogniser: its last results, as the context for the next.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Message};
use virgule_text::TextPiece;
use virgule_transcript::{Edit, EditList, LiveResult, Transcript};

use crate::punctuate::{
    edits::FinishedPiece,
    language::LanguageChooser,
    options::Options,
    pipeline::{CONTEXT, Cut, ReadWindow, Window, part_in},
    voters::WordVote,
};

/// The context reaches back to a sentence's start, if that is within this many words.
const MAX_CONTEXT: usize = 2 * CONTEXT;

/// The most results in the context, which matters only where they have sounds and no words.
const MAX_RESULTS: usize = 2 * MAX_CONTEXT;

pub(super) struct Channel {
    languages: Arc<LanguageChooser>,
    options: Options,
    context: VecDeque<Settled>,
}

/// A result whose marks are decided.
struct Settled {
    result: LiveResult,
    /// The offset in its speech from which it is context.
    from: usize,
    votes: Vec<WordVote>,
}

/// What was decided about one result.
pub(super) struct Decision {
    /// The edits of the result's speech.
    pub edits: EditList,
    /// Its text, with whatever parts it from the result before.
    pub pieces: Vec<FinishedPiece>,
    pub advice: Vec<Message>,
}

/// The context and some newer results, read as one text.
struct Pass {
    transcript: Arc<Transcript>,
    /// Where each result is in the transcript's speech.
    places: Vec<Range<usize>>,
    read: ReadWindow,
}

impl Channel {
    pub(super) fn new(languages: &Arc<LanguageChooser>, options: &Options) -> Self {
        Self { languages: languages.clone(), options: options.clone(), context: VecDeque::new() }
    }

    pub(super) fn last(&self) -> Option<&LiveResult> {
        self.context.back().map(|settled| &settled.result)
    }

    pub(super) fn forget_last(&mut self) {
        self.context.pop_back();
    }

    pub(super) fn start_text(&mut self) {
        self.context.clear();
    }

    /// The provisional edits of the speech of `result`, which comes after a `held` one, if any.
    pub(super) fn guess(&self, held: Option<&LiveResult>, result: &LiveResult) -> Result<EditList> {
        let newer: Vec<_> = held.into_iter().chain([result]).collect();
        let mut pass = self.read(&newer, newer.len(), Cut::MidText)?;
        pass.read.leave_open();
        Ok(pass.edits_of(pass.places.len() - 1))
    }

    /// Decides the marks of `result`, which then becomes context. `next` is what follows it.
    pub(super) fn decide(
        &mut self,
        result: LiveResult,
        next: Option<&LiveResult>,
        cut: Cut,
    ) -> Result<Decision> {
        let newer: Vec<_> = [&result].into_iter().chain(next).collect();
        let pass = self.read(&newer, 1, cut)?;
        let index = self.context.len();
        let edits = pass.edits_of(index);
        let Pass { transcript, places, read: ReadWindow { mut pieces, mut votes, advice } } = pass;
        pieces.retain(|finished| finished.piece.start < places[index].end);

        // The edits may have closed a pair of marks that the vote left open.
        let last_edit = pieces.iter().rev().find_map(|finished| finished.word_edit.as_ref());
        if let Some((vote, edit)) = votes.last_mut().zip(last_edit) {
            vote.mark = edit.mark;
        }
        self.context.push_back(Settled { result, from: 0, votes });
        self.shorten_context(context_start(&pieces), &transcript, &places);

        let start = if index == 0 { 0 } else { places[index - 1].end };
        let clipped = pieces.into_iter().filter_map(|piece| clip(piece, start..places[index].end));
        Ok(Decision { edits, pieces: clipped.collect(), advice })
    }

    /// Reads the context and the `newer` results, of which the first `wanted` are voted on.
    fn read(&self, newer: &[&LiveResult], wanted: usize, cut: Cut) -> Result<Pass> {
        let mut transcript = Transcript::default();
        let mut places = Vec::new();
        let context = self.context.iter().map(|settled| (&settled.result, settled.from));
        for (result, from) in context.chain(newer.iter().map(|&result| (result, 0))) {
            // A correction must not take words away to a result that has gone out without them.
            if self.options.vocabulary.rewrites() {
                transcript.keep_apart();
            }
            places.push(result.append_to(&mut transcript, from)?);
        }
        let transcript = Arc::new(transcript);
        let first = self.context.len();
        let window = Window {
            speech: transcript.speech.text(),
            transcript: Some(transcript.clone()),
            language: newer[0].transcript.language_at(0),
            wanted: places[first].start..places[first + wanted - 1].end,
            earlier: self.context.iter().flat_map(|settled| &settled.votes).collect(),
            cut,
        };
        let read = window.read(&self.languages, &self.options)?;
        Ok(Pass { transcript, places, read })
    }

    /// Forgets what stands before `start` in the speech of `transcript`.
    fn shorten_context(&mut self, start: usize, transcript: &Transcript, places: &[Range<usize>]) {
        let over = places.partition_point(|place| place.end <= start);
        self.context.drain(..over);
        if start > places[over].start {
            self.context[0].from = transcript.speech.locate(start..start + 1).start;
        }
        self.context.drain(..self.context.len().saturating_sub(MAX_RESULTS));
    }
}

impl Pass {
    /// The edits of the result with this `index`, as edits of its speech.
    fn edits_of(&self, index: usize) -> EditList {
        let mut edits = EditList::default();
        for edit in self.read.edits_in(self.places[index].clone()) {
            edits.push(Edit::new(self.transcript.speech.locate(edit.range), edit.text));
        }
        edits
    }
}

/// The offset from which `pieces` are needed as context.
fn context_start(pieces: &[FinishedPiece]) -> usize {
    let words: Vec<_> = pieces.iter().filter(|finished| finished.word_edit.is_some()).collect();
    let Some(latest) = words.len().checked_sub(CONTEXT) else { return 0 };
    let earliest = words.len().saturating_sub(MAX_CONTEXT);
    let opens_sentence = |&index: &usize| words[index - 1].ends_sentence();
    let first = (earliest + 1..=latest).rfind(opens_sentence).unwrap_or(earliest);
    words[first].piece.start
}

/// The part of a piece that lies in `range`. A word stays whole, with all its marks.
fn clip(mut finished: FinishedPiece, range: Range<usize>) -> Option<FinishedPiece> {
    let word_end = finished.word_end();
    let piece = &mut finished.piece;
    let end = (range.end - piece.start).clamp(word_end, piece.text.len());
    piece.text.truncate(end);
    piece.turns.retain(|&turn| turn < end);
    piece.repeated_labels.retain(|label| label.end <= end);
    piece.is_last = false;
    finished.edits = finished.edits.iter().filter_map(|edit| part_in(edit, 0..end)).collect();
    if piece.start >= range.start {
        return Some(finished);
    }
    let start = (range.start - piece.start).max(word_end);
    let tail = TextPiece {
        start: piece.start + start,
        text: piece.text.get(start..)?.into(),
        turns: piece.turns.iter().map(|turn| turn.saturating_sub(start)).collect(),
        ..TextPiece::default()
    };
    finished.piece = tail;
    // In prose, a pause after a piece that has a time is a hesitation, and ends no paragraph.
    if finished.ends_sentence() {
        finished.time = None;
    }
    finished.word_edit = None;
    let rest = finished.edits.iter().filter(|edit| edit.range.end > start);
    let shifted =
        |edit: Edit| Edit::new(edit.range.start - start..edit.range.end - start, edit.text);
    finished.edits = rest.filter_map(|edit| part_in(edit, start..end)).map(shifted).collect();
    Some(finished)
}
