//! What one member says about a run of words.

use crate::text::{Case, Mark};

/// A label for every word and, if the member has them, probabilities.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Prediction {
    pub labels: Vec<Mark>,
    /// `[words, labels]`, row by row. None for a folder of another system's TSV files.
    pub probabilities: Option<Vec<f32>>,
    /// Each word's capitals. Empty without a casing head.
    pub cases: Vec<Case>,
}

impl Prediction {
    /// Marks alone, as a TSV file has them.
    pub(crate) fn of_labels(labels: Vec<Mark>) -> Self {
        Self { labels, ..Self::default() }
    }

    /// Adds the same member's prediction for the words that follow.
    pub(crate) fn append(&mut self, next: Self) {
        self.labels.extend(next.labels);
        self.cases.extend(next.cases);
        if let Some(probabilities) = next.probabilities {
            self.probabilities.get_or_insert_default().extend(probabilities);
        }
    }

    /// Takes out the prediction for the first `words`.
    pub(crate) fn take_first(&mut self, words: usize) -> Self {
        let all = self.labels.len().max(1);
        let probabilities = self
            .probabilities
            .as_mut()
            .map(|cells| cells.drain(..cells.len() / all * words).collect());
        let cases = self.cases.drain(..words.min(self.cases.len())).collect();
        Self { labels: self.labels.drain(..words).collect(), probabilities, cases }
    }
}

impl AsRef<Prediction> for Prediction {
    fn as_ref(&self) -> &Self {
        self
    }
}
