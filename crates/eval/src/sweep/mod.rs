//! Ablations: variants of a run's vote, scored from its stored predictions with no model.

mod ballots;
mod evaluator;
mod fit;
mod folds;
mod frontier;
mod inputs;
mod outcome;
mod overview;
mod plan;
mod row;
mod scorer;
mod select;
#[cfg(test)]
mod tests;
mod variant;
mod winner;

pub use fit::fit_offsets;
pub use inputs::{GridPoint, LabelledSplit, MemberFacts, Speed};
pub use outcome::{SetRows, Sweep};
pub use overview::Overview;
pub use row::{SweepRow, Verdict};
pub use winner::{check_winner_file, write_winner};
