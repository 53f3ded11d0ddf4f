//! A member's way through one text. However the words are chunked, the predictions are the same.

use std::{collections::VecDeque, sync::Arc};

use super::{
    Member,
    windows::{Cut, Cutter, frame},
};
use crate::{
    checkpoint::Pieces,
    error::Result,
    model::Window,
    text::{Case, Mark},
    vote::Prediction,
};

/// So many of a text's first words are read again after its last.
const OPENING_WORDS: usize = 8;

pub(crate) struct Reader {
    member: Arc<Member>,
    cutter: Cutter,
    /// The words from number `first` on. Words with no sub-token are not counted or held.
    held: VecDeque<Pieces>,
    first: usize,
    /// Cut, but not yet run.
    windows: Vec<Window>,
    /// For each word with no prediction yet, whether it has a sub-token.
    waiting: VecDeque<bool>,
    opening: Vec<Pieces>,
}

impl Reader {
    pub(super) fn new(member: Arc<Member>) -> Self {
        Self {
            cutter: Cutter::new(member.size),
            member,
            held: VecDeque::new(),
            first: 0,
            windows: Vec::new(),
            waiting: VecDeque::new(),
            opening: Vec::new(),
        }
    }

    pub(crate) fn push<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) -> Result<()> {
        for word in words {
            let pieces = self.member.tokenizer.pieces(word)?;
            self.waiting.push_back(!pieces.is_empty());
            if !pieces.is_empty() {
                if self.opening.len() < OPENING_WORDS && self.member.closes_texts() {
                    self.opening.push(pieces.clone());
                }
                self.hold(pieces);
            }
        }
        Ok(())
    }

    fn hold(&mut self, pieces: Pieces) {
        let cut = self.cutter.push(pieces.len());
        self.cut(cut);
        self.held.drain(..self.cutter.start() - self.first);
        self.first = self.cutter.start();
        self.held.push_back(pieces);
    }

    /// Cuts the last windows, and gives the number of words in them that are not the text's.
    /// A member tells `?` from `.` well only where a next sentence follows, as one always did in
    /// training. The text's own opening stands in for it, in whatever language.
    fn end(&mut self) -> usize {
        let opening = std::mem::take(&mut self.opening);
        let added = opening.len();
        opening.into_iter().for_each(|pieces| self.hold(pieces));
        self.cut(self.cutter.last());
        added
    }

    /// The predictions that no later word can change, from where the last call left off.
    pub(crate) fn take(&mut self) -> Result<Prediction> {
        let decided = self.member.run(&std::mem::take(&mut self.windows))?;
        Ok(self.hand_out(decided))
    }

    /// The predictions for all remaining words, the text having ended.
    pub(crate) fn finish(mut self) -> Result<Prediction> {
        let added = self.end();
        let mut decided = self.member.run(&self.windows)?;
        decided = decided.take_first(decided.labels.len() - added);
        self.member.close(&mut decided);
        Ok(self.hand_out(decided))
    }

    /// Like [`Self::finish`], for a text that goes on beyond what has been read.
    pub(crate) fn break_off(mut self) -> Result<Prediction> {
        self.cut(self.cutter.last());
        self.take()
    }

    /// The windows that [`Self::finish`] would run.
    pub(crate) fn into_windows(mut self) -> Vec<Window> {
        self.end();
        self.windows
    }

    /// `decided`, with the waiting words that have no sub-token in their places.
    fn hand_out(&mut self, decided: Prediction) -> Prediction {
        let (width, mut decided_cases) = (self.member.marks.len(), decided.cases.into_iter());
        let (mut decided_ends, mut ends) = (decided.ends.into_iter(), Vec::new());
        let mut decided = decided
            .labels
            .iter()
            .zip(decided.probabilities.iter().flat_map(|all| all.chunks_exact(width)));
        // A word that the model cannot see gets no mark, and changes nothing for the others.
        let unseen: Vec<_> =
            (0..width).map(|label| f32::from(label == Mark::NONE.index())).collect();
        let (mut labels, mut probabilities, mut cases) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(&seen) = self.waiting.front()
            && let Some((&label, row)) =
                if seen { decided.next() } else { Some((&Mark::NONE, &unseen[..])) }
        {
            labels.push(label);
            probabilities.extend_from_slice(row);
            if self.member.has_casing_head() {
                cases.extend(if seen { decided_cases.next() } else { Some(Case::Lower) });
            }
            if self.member.has_ends_head() {
                ends.extend(if seen { decided_ends.next() } else { Some(false) });
            }
            self.waiting.pop_front();
        }
        Prediction { labels, probabilities: Some(probabilities), cases, ends, abstains: false }
            .on(self.member.subtasks, &self.member.marks)
    }

    fn cut(&mut self, cut: Option<Cut>) {
        let Some(Cut { words, kept }) = cut else { return };
        let Member { tokenizer, size, label_on, .. } = &*self.member;
        let pieces = self
            .held
            .range(words.start - self.first..words.end - self.first)
            .map(|pieces| &**pieces);
        self.windows.push(frame(
            tokenizer,
            pieces,
            kept.start - words.start..kept.end - words.start,
            size.room(),
            *label_on,
        ));
    }
}
