//! Scores as the shared task's organisers compute them, their intervals, and paired tests.

mod compare;
mod counts;
mod files;
mod leaderboard;
mod named;
mod paired;
mod resample;
mod score;
mod scores;
mod statistic;
#[cfg(test)]
mod tests;
mod units;

pub use compare::{Comparison, compare_files};
pub use counts::Counts;
pub use files::{FileScores, score_files};
pub use leaderboard::{Leaderboard, LeaderboardEntry};
pub use named::NamedList;
pub use paired::{Difference, PairedTest, adjust};
pub use resample::{Estimate, Resampled, Resampler, Resampling, sum};
pub use score::Score;
pub use scores::{Scores, SetScores};
pub use statistic::{Classes, Ratio, Statistic, WordLabels};
pub use units::ResamplingUnits;
