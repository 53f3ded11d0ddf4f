//! Restores punctuation with a voting ensemble of transformers.
//!
//! Start with [`Punctuator`]. Ensembles are trained, scored and swept by the `virgule` command.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "only the commands train, score and write files")
)]

mod bench;
mod built_in;
mod checkpoint;
#[cfg(feature = "cli")]
mod cli;
mod corpus;
mod disk;
mod ensemble;
mod error;
mod experiment;
#[cfg(test)]
mod fuzz;
mod interrupt;
mod metrics;
mod model;
mod ops;
mod progress;
mod punctuate;
#[cfg(feature = "report")]
mod report;
mod spec;
mod sweep;
mod text;
mod train;
mod transcript;
mod vote;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use error::{Error, ErrorKind, Result};
pub use ops::{Device, Precision};
pub use progress::show_progress;
pub use punctuate::{Layout, Options, Punctuated, Punctuator, Stream, Word};
pub use transcript::{Edit, Format};

/// Has `cargo test` compile the code in the library's manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
