//! Carries the marks of a recogniser's words, the hypothesis, over to the reference's words.
//!
//! Everything else in this crate compares labels row for row. A [`Projection`] gives a hypothesis
//! that form, so the same scorer, tests and lists of mistakes serve it.

mod bit_parallel;
mod levenshtein;
mod numbers;
mod projection;
#[cfg(test)]
mod tests;
mod words;

pub use projection::{Projection, WordLabels, WordOutcome};
