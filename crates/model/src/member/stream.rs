//! Runs a member over one text. The predictions are the same however the words are chunked.

use std::{collections::VecDeque, sync::Arc};

use virgule_core::{
    error::Result,
    monitor::Monitor,
    prediction::{HeadPrediction, Prediction},
    spec::HeadKind,
    stream::{Ending, InputWord, MemberStream},
    text::Label,
};

use super::{
    Member,
    windows::{WindowSpan, Windower, frame},
};
use crate::{checkpoint::SubTokenIds, encoder::Window};

/// How many of a text's first words are appended after its last word, as right context for a head
/// of this kind.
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
            opening: Vec::new(),
        }
    }

    /// Tokenizes `words`, and cuts the windows that they fill. A transformer reads only their text.
    fn add(&mut self, words: &[InputWord]) -> Result<()> {
        for word in words {
            let pieces = self.member.tokenizer.pieces(&word.text)?;
            self.waiting.push_back(!pieces.is_empty());
            if !pieces.is_empty() {
                if self.opening.len() < closing_context(self.member.head) {
                    self.opening.push(pieces.clone());
                }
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

    /// Appends the text's first words as context, cuts the last windows, and returns the number of
    /// words appended. A member distinguishes `?` from `.` well only when another sentence follows,
    /// as one always did in training. The text's own opening serves as that sentence, which works
    /// in any language.
    fn end(&mut self) -> usize {
        let opening = std::mem::take(&mut self.opening);
        let added = opening.len();
        opening.into_iter().for_each(|pieces| self.hold(pieces));
        self.cut(self.windower.last());
        added
    }

    /// Returns the windows that the member would run if `words` were a whole text.
    pub fn into_windows(mut self, words: &[InputWord]) -> Result<Vec<Window>> {
        self.add(words)?;
        self.end();
        Ok(self.windows)
    }

    /// Reads the last words, and returns all the windows that have yet to be run.
    pub(super) fn close(&mut self, words: &[InputWord], ending: Ending) -> Result<Vec<Window>> {
        self.add(words)?;
        if ending == Ending::MidText {
            self.cut(self.windower.last());
        } else {
            // The appended words are only context, so the last layer and the head can skip them.
            for _ in 0..self.end() {
                let last = self.windows.last_mut().expect("every word is in a window");
                last.label_positions.pop();
                self.windows.pop_if(|last| last.label_positions.is_empty());
            }
        }
        Ok(std::mem::take(&mut self.windows))
    }

    /// Turns the prediction for the windows that `close` returned into one for the last words.
    pub(super) fn conclude(mut self, mut decided: Prediction, ending: Ending) -> Prediction {
        if ending == Ending::EndOfText {
            self.member.force_sentence_end(&mut decided);
        }
        self.with_unseen_words(&decided)
    }

    fn run_windows(&mut self) -> Result<Prediction> {
        self.member.run(&std::mem::take(&mut self.windows), &self.monitor)
    }

    /// Reinserts the waiting words that have no sub-token among the `decided` ones. The model
    /// cannot see such a word, so it gets no label from any head and does not affect the other
    /// words.
    fn with_unseen_words(&mut self, decided: &Prediction) -> Prediction {
        let (mut rows, mut next_row) = (Vec::new(), 0..decided.words());
        while let Some(is_seen) =
            self.waiting.pop_front_if(|is_seen| !*is_seen || !next_row.is_empty())
        {
            rows.push(if is_seen { next_row.next() } else { None });
        }
        let Member { marks, subtasks, .. } = &*self.member;
        let prediction = Prediction::from_heads(|head| {
            if !self.member.has_head(head) {
                return HeadPrediction::default();
            }
            let (own, count) = (&decided[head], head.label_count(marks));
            let unseen: Vec<_> =
                (0..count).map(|label| f32::from(label == Label::NONE.index())).collect();
            let probabilities = |row: &Option<usize>| {
                row.map_or(&unseen[..], |row| own.probabilities_of(row, count))
            };
            HeadPrediction {
                labels: rows
                    .iter()
                    .map(|row| row.map_or(Label::NONE, |row| own.labels[row]))
                    .collect(),
                probabilities: Some(rows.iter().flat_map(probabilities).copied().collect()),
                abstains: false,
            }
        });
        prediction.for_subtasks(*subtasks, marks)
    }

    fn cut(&mut self, cut: Option<WindowSpan>) {
        let Some(WindowSpan { words, kept }) = cut else { return };
        let Member { tokenizer, size, label_on, .. } = &*self.member;
        let pieces = self
            .held
            .range(words.start - self.first..words.end - self.first)
            .map(|pieces| &**pieces);
        self.windows.push(frame(
            tokenizer,
            pieces,
            kept.start - words.start..kept.end - words.start,
            size.text_tokens(),
            *label_on,
        ));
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
