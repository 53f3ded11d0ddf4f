//! A cascade leaves its dear members out of the vote on each word that the cheap ones are sure of.
//!
//! Whether they are sure depends only on what they predict for that word. So a vote on stored
//! predictions, in which every member has predicted every word, equals one for which the dear
//! members have skipped those words.

use virgule_text::MarkSet;

use super::settings::CascadeSpec;
use crate::prediction::{Head, StoredPrediction};

#[derive(Debug, Clone)]
pub(super) struct Cascade {
    below: f64,
    /// Each member's weight on a sure word. It is 0 for a dear member and for a timing member.
    pub weights: Vec<f64>,
}

impl Cascade {
    pub(super) fn new(spec: &CascadeSpec, names: &[String], weights: &[f64]) -> Self {
        let weight = |(name, &weight)| if spec.members.contains(name) { 0. } else { weight };
        Self { below: spec.below, weights: names.iter().zip(weights).map(weight).collect() }
    }

    /// Whether the cheap members agree on every head of `word`, each with enough probability. The
    /// other members' predictions are not read.
    pub(super) fn is_sure(
        &self,
        members: &[&StoredPrediction],
        word: usize,
        marks: &MarkSet,
    ) -> bool {
        let cheap = members.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.);
        Head::ALL.into_iter().all(|head| {
            let mut voters = cheap.clone().map(|(member, _)| &member[head]).filter(|m| m.votes());
            let Some(first) = voters.clone().next() else { return head != Head::Mark };
            let label = first.labels[word];
            voters.all(|voter| {
                let row = voter.probabilities_of(word, head.label_count(marks));
                let is_likely = match row.get(label.index()) {
                    Some(probability) => probability.to_f64() >= self.below,
                    // Sentence ends that follow from the marks have no probabilities.
                    None => head != Head::Mark,
                };
                voter.labels[word] == label && is_likely
            })
        })
    }
}
