//! Ablations: variants of a run's vote, scored from its stored predictions with no model.

mod ballots;

mod evidence;
mod finished;
mod fit;
mod folds;
mod grid;
mod outcome;
mod overview;
mod plan;
mod row;
mod scorer;
mod select;
mod setting;
#[cfg(test)]
mod tests;

pub(crate) use finished::Finished;
pub(crate) use outcome::{SetRows, Sweep};
pub(crate) use overview::Overview;
pub(crate) use row::Row;
