//! Scores as the shared task's organisers compute them, their intervals, and paired tests.

mod compare;
mod counts;
mod files;
mod flags;
mod leaderboard;
mod named;
mod paired;
mod recognition;
mod resample;
mod score;
mod scores;
mod seeds;
mod statistic;
mod system;
#[cfg(test)]
mod tests;
mod units;

pub use compare::{Comparison, SetComparison, compare_files};
pub use counts::Counts;
pub use files::{Averaging, FileScores, add_each, score_files};
pub(crate) use files::{read_labelled, unlabelled_gold};
pub use flags::{Confusion, FlaggedMember};
pub use leaderboard::{Leaderboard, LeaderboardEntry};
pub use named::NamedList;
pub use paired::{Difference, PairedTest, SeedPairing, adjust};
pub use recognition::{Edits, Recognition, count_capital};
pub use resample::{Estimate, Mean, Resampled, Resampler, Resampling, sum};
pub use score::Score;
pub use scores::{SEEDS_FOLDER, Scores, SetScores, seed_folder};
pub use seeds::mean;
pub use statistic::{ClassCounts, Classes, Ratio, Statistic};
pub use system::{System, seeds_at};
pub use units::ResamplingUnits;
