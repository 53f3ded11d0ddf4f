//! Restores punctuation with a voting ensemble of transformers.

mod bench;
mod checkpoint;
#[cfg(feature = "cli")]
mod cli;
mod corpus;
mod disk;
mod ensemble;
mod error;
mod experiment;
mod metrics;
mod model;
mod ops;
mod progress;
#[cfg(feature = "report")]
mod report;
mod spec;
mod sweep;
mod text;
mod train;
mod vote;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use error::{Error, ErrorKind, Result};
pub use ops::{Device, Precision};
pub use progress::show_progress;
