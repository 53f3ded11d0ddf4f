//! Per-word predictions, and the vote that makes one of many. No model is known here.

mod case;
mod files;
mod prediction;
mod rule;
mod stored;
#[cfg(test)]
mod tests;
mod ties;

pub(crate) use files::{subtasks_of, vote_on_files};
pub(crate) use prediction::Prediction;
pub(crate) use rule::Vote;
pub(crate) use stored::{READINGS, Stored};
