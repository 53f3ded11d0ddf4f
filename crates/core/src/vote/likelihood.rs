//! How a timing member's prediction enters the vote.
//!
//! Such a member gives the likelihood of a word's times under each label, scaled to add up to 1.
//! Times and text are nearly independent once the label is known, so by Bayes' rule the likelihoods
//! multiply the probabilities that the other members agree on. Equal likelihoods say nothing, and
//! that is how the member abstains on a word.

use half::f16;

use crate::prediction::{PROBABILITY_TABLES, StoredPrediction};

/// The log of each label's likelihood at `word`, relative to their mean. It is `None` where the
/// member abstains.
pub fn log_likelihood_ratios(
    member: &StoredPrediction,
    word: usize,
    labels: usize,
) -> Option<impl Iterator<Item = f64>> {
    let row = member.marks().probabilities_of(word, labels);
    let log_ratio = move |likelihood: &f16| {
        PROBABILITY_TABLES.log[usize::from(likelihood.to_bits())] + (labels as f64).ln()
    };
    row.iter().any(|likelihood| *likelihood != row[0]).then(|| row.iter().map(log_ratio))
}
