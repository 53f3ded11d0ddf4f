//! What one member says about a run of words.

use crate::{
    corpus::{Document, Words},
    spec::Subtasks,
    text::{Case, Mark, MarkSet},
};

/// A label for every word and, if the member has them, probabilities.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Prediction {
    pub labels: Vec<Mark>,
    /// `[words, labels]`, row by row. None for a folder of another system's TSV files.
    pub probabilities: Option<Vec<f32>>,
    /// Each word's capitals. Empty without a casing head.
    pub cases: Vec<Case>,
    /// Whether each word ends a sentence. Empty where that follows from the labels.
    pub ends: Vec<bool>,
    /// Whether it knows only sentence ends, and so casts no vote on the marks.
    pub abstains: bool,
}

impl Prediction {
    /// Marks alone, as a TSV file has them.
    pub(crate) fn of_labels(labels: Vec<Mark>) -> Self {
        Self { labels, ..Self::default() }
    }

    /// What another system's file says.
    pub(crate) fn of_document(document: Document, subtasks: Subtasks, marks: &MarkSet) -> Self {
        Self { ends: document.ends, ..Self::of_labels(document.marks) }.on(subtasks, marks)
    }

    /// Its rows for these `words`.
    pub(crate) fn into_document(self, words: Words, marks: &MarkSet) -> Document {
        let mut document = Document::predicted(words, self.labels, marks);
        if !self.ends.is_empty() {
            document.ends = self.ends;
        }
        document
    }

    /// The part of it that answers `subtasks`.
    pub(crate) fn on(mut self, subtasks: Subtasks, marks: &MarkSet) -> Self {
        if subtasks == Subtasks::Marks {
            self.ends.clear();
        } else if self.ends.is_empty() {
            self.ends = self.labels.iter().map(|&label| marks.ends_sentence(label)).collect();
        }
        if subtasks == Subtasks::Ends {
            self.abstains = true;
            self.labels.fill(Mark::NONE);
            let certain = |&end: &bool| {
                let label = if end { marks.stop() } else { Mark::NONE };
                marks.iter().map(move |other| f32::from(other == label))
            };
            self.probabilities.get_or_insert_with(|| self.ends.iter().flat_map(certain).collect());
        }
        self
    }

    /// Adds the same member's prediction for the words that follow.
    pub(crate) fn append(&mut self, next: Self) {
        self.labels.extend(next.labels);
        self.cases.extend(next.cases);
        self.ends.extend(next.ends);
        self.abstains = next.abstains;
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
        let ends = self.ends.drain(..words.min(self.ends.len())).collect();
        let labels = self.labels.drain(..words).collect();
        Self { labels, probabilities, cases, ends, abstains: self.abstains }
    }
}

impl AsRef<Prediction> for Prediction {
    fn as_ref(&self) -> &Self {
        self
    }
}
