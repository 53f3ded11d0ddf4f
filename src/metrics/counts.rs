//! Confusion counts: all that a score needs, and they add up over documents.

use std::ops::AddAssign;

use crate::{
    corpus::Document,
    text::{Mark, MarkSet},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Counts {
    labels: usize,
    /// `[gold, predicted]`, row by row.
    marks: Vec<u64>,
    /// `[gold][predicted]`.
    ends: [[u64; 2]; 2],
}

impl Counts {
    pub(crate) fn new(marks: &MarkSet) -> Self {
        Self { labels: marks.len(), marks: vec![0; marks.len().pow(2)], ends: [[0; 2]; 2] }
    }

    /// Counts a prediction for the words of `gold`.
    pub(crate) fn add(&mut self, gold: &Document, predicted: &Document) {
        assert_eq!(gold.len(), predicted.len(), "predictions are checked before they are scored");
        for word in 0..gold.len() {
            let label = |document: &Document| (document.marks[word], document.ends[word]);
            self.add_words(label(gold), label(predicted), 1);
        }
    }

    /// Counts `words` that have the same gold and predicted mark and sentence end.
    pub(crate) fn add_words(&mut self, gold: (Mark, bool), predicted: (Mark, bool), words: u64) {
        self.marks[gold.0.index() * self.labels + predicted.0.index()] += words;
        self.ends[usize::from(gold.1)][usize::from(predicted.1)] += words;
    }

    pub(crate) fn words(&self) -> u64 {
        self.marks.iter().sum()
    }

    pub(super) fn get(&self, gold: Mark, predicted: Mark) -> u64 {
        self.marks[gold.index() * self.labels + predicted.index()]
    }

    pub(super) fn ends(&self) -> [[u64; 2]; 2] {
        self.ends
    }

    /// Whether the gold had any mark or sentence end.
    pub(super) fn is_labelled(&self) -> bool {
        self.ends[1] != [0, 0] || self.marks[self.labels..].iter().any(|&count| count > 0)
    }
}

impl AddAssign<&Self> for Counts {
    fn add_assign(&mut self, other: &Self) {
        let ours = self.marks.iter_mut().chain(self.ends.as_flattened_mut());
        ours.zip(other.marks.iter().chain(other.ends.as_flattened())).for_each(|(a, b)| *a += b);
    }
}
