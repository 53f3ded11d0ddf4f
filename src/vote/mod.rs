//! Per-word predictions, and the vote that makes one of many. No model is known here.

mod prediction;

pub(crate) use prediction::Prediction;
