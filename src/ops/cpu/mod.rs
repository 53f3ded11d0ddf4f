//! The tuned CPU operations. Products and special functions come from rten's kernels, which pick
//! their vector instructions at run time.
//!
//! Threads divide rows, or chunks of a fixed size whose results are summed in order, so no value
//! depends on the number of threads.

mod activation;
mod adamw;
mod attention;
mod autodiff;
mod dense;
mod factor;
mod int8;
mod linear;
mod loss;
mod merge;
mod norm;
mod peak;
mod product;
mod rowwise;
mod softmax;
mod tiles;
mod vector;

pub(super) use adamw::{adamw, sum_of_squares};
pub(super) use attention::attention;
pub(super) use factor::Packings;
pub(super) use linear::linear;
pub(super) use loss::cross_entropy;
pub(super) use merge::add_low_rank;
pub(super) use norm::add_norm;
pub(crate) use peak::matmul_speeds;
pub(super) use rowwise::{dropout, rotate, rows};
