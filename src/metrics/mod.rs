//! Scores, as the shared task's organisers compute them.

mod counts;
mod files;
mod named;
mod score;
mod scores;

pub(crate) use counts::Counts;
pub(crate) use files::{FileScores, score_files};
pub(crate) use score::{Ratios, Score};
pub(crate) use scores::{Scores, SetScores};
