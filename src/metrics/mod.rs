//! Scores as the shared task's organisers compute them, their intervals, and paired tests.

mod compare;
mod counts;
mod figure;
mod files;
mod leaderboard;
mod named;
mod paired;
mod resample;
mod score;
mod scores;
#[cfg(test)]
mod tests;
mod units;

pub(crate) use compare::{Comparison, compare_files};
pub(crate) use counts::Counts;
pub(crate) use figure::{Classes, Figure, Label, Ratio};
pub(crate) use files::{FileScores, score_files};
pub(crate) use leaderboard::{Entry, Leaderboard};
pub(crate) use named::Named;
pub(crate) use paired::{Difference, PairedTest, adjust};
pub(crate) use resample::{Estimate, Resampled, Resampler, Resampling, sum};
pub(crate) use score::Score;
pub(crate) use scores::{Scores, SetScores};
pub(crate) use units::Units;
