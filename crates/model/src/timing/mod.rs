//! The timing member, which reads pauses, the lengths of words and changes of speaker.
//!
//! It is a log-linear model of a few hundred weights, over the bins of [`features`].

mod checkpoint;
mod features;
mod stream;
#[cfg(test)]
mod tests;

pub use features::{BINS, Features, TimedWord, features};
use serde::{Deserialize, Serialize};
pub use stream::TimingStream;
use virgule_text::MarkSet;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimingMember {
    labels: MarkSet,
    /// How often each label occurs among the timed words of the training text.
    counts: Vec<u64>,
    /// `[bins, labels]`: what each bin adds to the log of each label's likelihood.
    pub weights: Vec<Vec<f64>>,
}

impl TimingMember {
    /// A member that knows only how often each label occurs.
    pub fn new(labels: MarkSet, counts: Vec<u64>) -> Self {
        Self { weights: vec![vec![0.; labels.len()]; BINS], labels, counts }
    }

    /// The likelihood of `features` under each label, scaled to add up to 1.
    pub fn likelihoods(&self, features: &Features) -> Vec<f64> {
        let score = |label: usize| features.iter().map(|&bin| self.weights[bin][label]).sum();
        let scores: Vec<f64> = (0..self.labels.len()).map(score).collect();
        let most = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        normalised(scores.iter().map(|score| (score - most).exp()))
    }

    /// The probability of each label, for someone who knows only the `features`.
    pub fn probabilities(&self, features: &Features) -> Vec<f64> {
        let likelihoods = self.likelihoods(features);
        normalised(likelihoods.iter().zip(&self.counts).map(|(p, &count)| p * count as f64))
    }
}

fn normalised(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let total = values.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    values.map(|value| value / total).collect()
}
