//! Everything that determines a member's trained weights.

use virgule_core::{error::Result, prediction::Subtasks, refuse};
use virgule_spec::{ClassWeights, TrainingSpec};
use virgule_text::{Label, MarkSet, lexicon::Lexicon};

use super::{DevText, TrainingText, random::Randomness};

#[derive(Clone, Copy)]
pub struct TrainingPlan<'a> {
    pub name: &'a str,
    pub training_spec: &'a TrainingSpec,
    pub seed: u64,
    pub text: &'a TrainingText,
    /// The text that the member is evaluated on during training, if any.
    pub dev: Option<&'a DevText>,
    pub languages: &'a [String],
}

impl<'a> TrainingPlan<'a> {
    pub(super) fn randomness(self) -> Randomness<'a> {
        Randomness { seed: self.seed, member: self.name }
    }

    /// The labels of the member's main head.
    pub(super) fn labels(self) -> MarkSet {
        self.training_spec.recipe.labels(&self.text.labels)
    }

    /// How often each label of the main head occurs.
    pub(super) fn counts(self) -> Vec<u64> {
        if self.training_spec.recipe.subtasks != Subtasks::Ends {
            return self.text.counts.clone();
        }
        let ends = self.text.ends_sentence.iter().filter(|&&end| end).count();
        vec![(self.text.len() - ends) as u64, ends as u64]
    }

    /// How often each case occurs, if a casing head is trained.
    pub(super) fn case_counts(self) -> Option<&'a [u64]> {
        let has_head = self.text.has_capitals() && !self.training_spec.recipe.marks_only;
        has_head.then_some(&self.text.case_counts)
    }

    /// How often each mark comes before a word, if a head is trained for those.
    pub(super) fn mark_before_counts(self) -> Option<&'a [u64]> {
        let counts = &self.text.mark_before_counts;
        let knows_marks = self.training_spec.recipe.subtasks != Subtasks::Ends;
        (knows_marks && counts[1..].iter().any(|&count| count > 0)).then_some(counts)
    }

    /// The member's lexicon, which starts from the `earlier` one of the checkpoint that it continues.
    pub(super) fn lexicon(self, earlier: Lexicon) -> Result<Lexicon> {
        if !self.training_spec.recipe.lexicon {
            return Ok(earlier);
        } else if !self.text.has_capitals() {
            refuse!(
                "train.lexicon learns from cased text, and the corpus has none; set corpus.text, \
                 or take the key out"
            );
        }
        let by_language = self.languages.len() > 1 || earlier.is_by_language();
        Ok(self.text.spelling_counts(self.training_spec, by_language).learn(&earlier))
    }

    pub(super) fn class_weights(self) -> Vec<f32> {
        let labels = self.labels();
        let counts = self.counts();
        let weight = |label: Label| match &self.training_spec.class_weights {
            // Only a teacher can give weight to a label that the text lacks.
            ClassWeights::Inverse if counts[label.index()] == 0 => 1.,
            ClassWeights::Inverse => self.text.len() as f64 / counts[label.index()] as f64,
            ClassWeights::Listed(weights) => {
                weights.get(labels.symbol(label)).copied().unwrap_or(1.)
            }
        };
        labels.iter().map(|label| weight(label) as f32).collect()
    }
}
