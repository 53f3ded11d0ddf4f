//! Runs a member over one text. The predictions are the same however the words are chunked.

use std::{collections::VecDeque, sync::Arc};

use virgule_core::{
    error::Result,
    monitor::Monitor,
    prediction::{HeadPrediction, Prediction},
    stream::{Ending, InputWord, MemberStream},
};
use virgule_spec::HeadKind;
use virgule_text::Label;

use super::{
    Member,
    windows::{WindowSpan, Windower, frame},
};
use crate::{checkpoint::SubTokenIds, encoder::Window};

/// How many of a text's first words are appended after its last word, as right context for a head
/// of this kind. Training uses this number, and so does prediction unless a spec has another.
pub fn closing_context(head: HeadKind) -> usize {
    match head {
        HeadKind::Pair => 8,
        HeadKind::Linear => 0,
    }
}

/// A member's state within one text. It buffers words until they fill a window.
pub struct ModelStream {
    member: Arc<Member>,
    monitor: Monitor,
    windower: Windower,
    /// The sub-tokens of the words from index `first` on. Words with no sub-token are neither
    /// counted nor stored.
    held: VecDeque<SubTokenIds>,
    first: usize,
    /// The windows that are complete but have not been run yet.
    windows: Vec<Window>,
    /// For each word with no prediction yet, whether it has a sub-token.
    waiting: VecDeque<bool>,
    /// For each of those that have one and that no window has kept yet, whether it is wanted.
    wanted: VecDeque<bool>,
    /// For each of those that a window has kept, whether that window predicts it.
    predicted: VecDeque<bool>,
    opening: Vec<SubTokenIds>,
}

impl ModelStream {
    pub(super) fn new(member: Arc<Member>, monitor: Monitor) -> Self {
        Self {
            windower: Windower::new(member.size),
            member,
            monitor,
            held: VecDeque::new(),
            first: 0,
            windows: Vec::new(),
            waiting: VecDeque::new(),
            wanted: VecDeque::new(),
            predicted: VecDeque::new(),
            opening: Vec::new(),
        }
    }

    /// Tokenizes `words`, and cuts the windows that they fill. A transformer reads only their text.
    fn add(&mut self, words: &[InputWord]) -> Result<()> {
        let Member { size, head, .. } = *self.member;
        let closing_words = size.closing_words.unwrap_or(closing_context(head));
        for word in words {
            let pieces = self.member.tokenizer.pieces(&word.text)?;
            self.waiting.push_back(!pieces.is_empty());
            if !pieces.is_empty() {
                if self.opening.len() < closing_words {
                    self.opening.push(pieces.clone());
                }
                self.wanted.push_back(!word.is_context);
                self.hold(pieces);
            }
        }
        Ok(())
    }

    fn hold(&mut self, pieces: SubTokenIds) {
        let cut = self.windower.push(pieces.len());
        self.cut(cut);
        self.held.drain(..self.windower.start() - self.first);
        self.first = self.windower.start();
        self.held.push_back(pieces);
    }

    /// Appends the text's first words as context. A member distinguishes `?` from `.` well only when
    /// another sentence follows, as one always did in training. The text's own opening serves as
    /// that sentence, which works in any language.
    fn append_opening(&mut self) {
        for pieces in std::mem::take(&mut self.opening) {
            self.hold(pieces);
        }
    }

    /// Returns the windows that the member would run if `words` were a whole text.
    pub fn into_windows(mut self, words: &[InputWord]) -> Result<Vec<Window>> {
        self.close(words, Ending::EndOfText)
    }

    /// Reads the last words, and returns all the windows that have yet to be run.
    pub(super) fn close(&mut self, words: &[InputWord], ending: Ending) -> Result<Vec<Window>> {
        self.add(words)?;
        if ending == Ending::EndOfText {
            self.append_opening();
        }
        self.cut(self.windower.last());
        Ok(std::mem::take(&mut self.windows))
    }

    /// Turns the prediction for the windows that `close` returned into one for the last words.
    pub(super) fn conclude(mut self, mut decided: Prediction, ending: Ending) -> Prediction {
        if ending == Ending::EndOfText && self.predicted.back() == Some(&true) {
            self.member.force_sentence_end(&mut decided);
        }
        self.with_unseen_words(&decided)
    }

    fn run_windows(&mut self) -> Result<Prediction> {
        self.member.run(&std::mem::take(&mut self.windows), &self.monitor)
    }

    /// Reinserts the waiting words that have no sub-token among the `decided` ones. The model
    /// cannot see such a word, so it gets no label from any head and does not affect the other
    /// words. A word that is only context gets no label either.
    fn with_unseen_words(&mut self, decided: &Prediction) -> Prediction {
        let mut rows = Vec::new();
        let mut next_row = 0..decided.words();
        while let Some(is_seen) =
            self.waiting.pop_front_if(|is_seen| !*is_seen || !self.predicted.is_empty())
        {
            let is_predicted = is_seen && self.predicted.pop_front() == Some(true);
            rows.push(if is_predicted { next_row.next() } else { None });
        }
        let Member { marks, subtasks, .. } = &*self.member;
        let prediction = Prediction::from_heads(|head| {
            if !self.member.has_head(head) {
                return HeadPrediction::default();
            }
            let seen = &decided[head];
            let count = head.label_count(marks);
            let unseen: Vec<_> =
                (0..count).map(|label| f32::from(label == Label::NONE.index())).collect();
            let probabilities = |row: &Option<usize>| {
                row.map_or(&unseen[..], |row| seen.probabilities_of(row, count))
            };
            HeadPrediction {
                labels: rows
                    .iter()
                    .map(|row| row.map_or(Label::NONE, |row| seen.labels[row]))
                    .collect(),
                probabilities: Some(rows.iter().flat_map(probabilities).copied().collect()),
                abstains: false,
            }
        });
        prediction.for_subtasks(*subtasks, marks)
    }

    /// Queues a window, unless all the words that it keeps are only context. The last layer and the
    /// head skip such words.
    fn cut(&mut self, cut: Option<WindowSpan>) {
        let Some(WindowSpan { words, kept }) = cut else { return };
        // The closing words come after all the words that are waiting.
        let mut wanted: Vec<_> = self.wanted.drain(..kept.len().min(self.wanted.len())).collect();
        let is_needed = wanted.contains(&true);
        // A CRF's label depends on those of its neighbours, so it predicts all of them or none.
        if self.member.has_crf() {
            wanted.fill(is_needed);
        }
        self.predicted.extend(&wanted);
        if !is_needed {
            return;
        }
        let Member { tokenizer, size, label_on, .. } = &*self.member;
        let pieces = self
            .held
            .range(words.start - self.first..words.end - self.first)
            .map(|pieces| &**pieces);
        let before = kept.start - words.start;
        let is_predicted =
            |index: usize| index >= before && wanted.get(index - before) == Some(&true);
        self.windows.push(frame(tokenizer, pieces, is_predicted, size.text_tokens(), *label_on));
    }
}

impl MemberStream for ModelStream {
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
        self.add(words)?;
        let decided = self.run_windows()?;
        Ok(self.with_unseen_words(&decided))
    }

    fn finish(mut self: Box<Self>, words: &[InputWord], ending: Ending) -> Result<Prediction> {
        self.windows = self.close(words, ending)?;
        let decided = self.run_windows()?;
        Ok(self.conclude(decided, ending))
    }
}
