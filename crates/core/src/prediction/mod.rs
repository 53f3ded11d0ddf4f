//! What one member, or the vote, says about a run of words.
//!
//! A model answers several questions about each word, each with a [`Head`] of its own. Every
//! head's answers have the same form, so the code that joins, stores and votes on predictions
//! treats them alike.

mod stored;

use std::ops::{Index, IndexMut};

pub use stored::{PROBABILITY_TABLES, StoredPrediction};

use serde::{Deserialize, Serialize};
use virgule_text::{Case, Label, MarkSet};

/// What a member votes on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subtasks {
    /// The member predicts marks, and its sentence ends follow from them.
    #[default]
    Marks,
    /// The member predicts marks and sentence ends, each with a head of its own.
    Both,
    Ends,
}

/// One question about each word. In every head, [`Label::NONE`] leaves the word as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// The mark after the word, as an index into the ensemble's [`MarkSet`].
    Mark,
    /// The mark whose opening form comes before the word, as `¿` does for `?`.
    MarkBefore,
    /// The word's capitals, as an index into [`Case::ALL`].
    Case,
    /// Whether a sentence ends after the word. Without this head, that follows from the mark.
    SentenceEnd,
}

impl Head {
    pub const ALL: [Self; 4] = [Self::Mark, Self::MarkBefore, Self::Case, Self::SentenceEnd];

    /// How many labels it chooses from, in an ensemble of these `marks`.
    pub fn label_count(self, marks: &MarkSet) -> usize {
        match self {
            Self::Mark | Self::MarkBefore => marks.len(),
            Self::Case => Case::ALL.len(),
            Self::SentenceEnd => 2,
        }
    }
}

/// One head's answers. `P` is the number type of the probabilities.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct HeadPrediction<P = f32> {
    /// The label of each word. It is empty if the member does not have this head.
    pub labels: Vec<Label>,
    /// The probabilities as a row-major `[words, labels]` matrix. Predictions that are read from
    /// another system's TSV files have none.
    pub probabilities: Option<Vec<P>>,
    /// Whether the labels are only placeholders, which must not count in a vote.
    pub abstains: bool,
}

/// Every head's answers for the same words. [`Head::Mark`] always has a label for each word.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prediction<P = f32>([HeadPrediction<P>; Head::ALL.len()]);

impl<P> HeadPrediction<P> {
    pub fn of_labels(labels: Vec<Label>) -> Self {
        Self { labels, probabilities: None, abstains: false }
    }

    /// Whether this head's labels count in a vote.
    pub fn votes(&self) -> bool {
        !self.abstains && !self.labels.is_empty()
    }

    /// One word's probability of each of the `labels`. Empty if there are no probabilities.
    pub fn probabilities_of(&self, word: usize, labels: usize) -> &[P] {
        self.probabilities.as_ref().map_or(&[], |all| &all[word * labels..][..labels])
    }

    fn append(&mut self, next: Self) {
        match (&mut self.probabilities, next.probabilities) {
            (Some(all), Some(more)) => all.extend(more),
            (None, more) if self.labels.is_empty() => self.probabilities = more,
            (_, None) if next.labels.is_empty() => {}
            _ => self.probabilities = None,
        }
        self.labels.extend(next.labels);
        self.abstains |= next.abstains;
    }

    fn take_first(&mut self, words: usize) -> Self {
        let all = self.labels.len().max(1);
        let words = words.min(self.labels.len());
        let take = |cells: &mut Vec<P>| cells.drain(..cells.len() / all * words).collect();
        Self {
            probabilities: self.probabilities.as_mut().map(take),
            labels: self.labels.drain(..words).collect(),
            abstains: self.abstains,
        }
    }
}

impl<P: Default> Prediction<P> {
    /// A prediction that has only mark labels, as one from a TSV file does.
    pub fn of_marks(labels: Vec<Label>) -> Self {
        Self::default().with(Head::Mark, HeadPrediction::of_labels(labels))
    }
}

impl<P> Prediction<P> {
    pub fn from_heads(head: impl FnMut(Head) -> HeadPrediction<P>) -> Self {
        Self(Head::ALL.map(head))
    }

    pub fn with(mut self, head: Head, prediction: HeadPrediction<P>) -> Self {
        self[head] = prediction;
        self
    }

    pub fn marks(&self) -> &HeadPrediction<P> {
        &self[Head::Mark]
    }

    pub fn words(&self) -> usize {
        self.marks().labels.len()
    }

    /// Adds the same member's prediction for the words that follow.
    pub fn append(&mut self, next: Self) {
        for (head, next) in self.0.iter_mut().zip(next.0) {
            head.append(next);
        }
    }

    /// Makes room for `words` in all, so that appending to a long text wastes no memory.
    pub fn reserve(&mut self, words: usize) {
        for head in self.0.iter_mut().filter(|head| !head.labels.is_empty()) {
            let held = head.labels.len();
            let more = words.saturating_sub(held);
            head.labels.reserve_exact(more);
            if let Some(all) = &mut head.probabilities {
                all.reserve_exact(all.len() / held * more);
            }
        }
    }

    /// Removes and returns the prediction for the first `words`.
    pub fn take_first(&mut self, words: usize) -> Self {
        Self(self.0.each_mut().map(|head| head.take_first(words)))
    }
}

impl Prediction {
    /// Keeps only the heads that `subtasks` asks for. A member that predicts only sentence ends
    /// abstains on marks.
    pub fn for_subtasks(mut self, subtasks: Subtasks, marks: &MarkSet) -> Self {
        if subtasks == Subtasks::Marks {
            self[Head::SentenceEnd] = HeadPrediction::default();
        } else if self[Head::SentenceEnd].labels.is_empty() {
            let ends = self.marks().labels.iter().map(|&mark| marks.ends_sentence(mark).into());
            self[Head::SentenceEnd] = HeadPrediction::of_labels(ends.collect());
        }
        if subtasks == Subtasks::Ends {
            let [mark_head, .., ends] = &mut self.0;
            let certain = |&end: &Label| {
                let label = if end == Label::NONE { end } else { marks.stop() };
                marks.iter().map(move |other| f32::from(other == label))
            };
            mark_head
                .probabilities
                .get_or_insert_with(|| ends.labels.iter().flat_map(certain).collect());
            mark_head.labels.fill(Label::NONE);
            mark_head.abstains = true;
        }
        self
    }
}

impl<P> Index<Head> for Prediction<P> {
    type Output = HeadPrediction<P>;

    fn index(&self, head: Head) -> &Self::Output {
        &self.0[head as usize]
    }
}

impl<P> IndexMut<Head> for Prediction<P> {
    fn index_mut(&mut self, head: Head) -> &mut Self::Output {
        &mut self.0[head as usize]
    }
}

impl<P> AsRef<Self> for Prediction<P> {
    fn as_ref(&self) -> &Self {
        self
    }
}
