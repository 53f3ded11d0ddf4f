//! Restores punctuation with a voting ensemble of transformers.

mod checkpoint;
mod disk;
mod error;
mod progress;
mod spec;
mod text;
mod vote;

pub use error::{Error, ErrorKind, Result};
pub use progress::show_progress;
