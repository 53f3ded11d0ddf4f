//! The parts of Virgule that know nothing of tensors, files' formats or the network.
//!
//! Every other crate builds on the types here: errors, the monitor, the disk, the
//! per-word predictions that members make, and the vote that combines them. Because a prediction
//! holds only labels and probabilities, members with unlike tokenizers can vote together, and the
//! vote can be tested with no model at all.
//!
//! ```
//! use virgule_core::{prediction::Prediction, vote::{Vote, VoteSpec}};
//! use virgule_text::MarkSet;
//!
//! let marks = MarkSet::default();
//! let vote = Vote::new(&VoteSpec::default(), &marks, [("a", 1.), ("b", 1.), ("c", 1.)], None)?;
//! let members = [",", ".", ","].map(|mark| Prediction::of_marks(vec![marks.find(mark).unwrap()]));
//! assert_eq!(marks.symbol(vote.decide(&members)?.marks().labels[0]), ",");
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

pub mod batch;
pub mod built_in;
pub mod disk;
pub mod encoding;
pub mod error;
pub mod location;
pub mod message;
pub mod model_files;
pub mod monitor;
pub mod prediction;
pub mod stream;
pub mod vote;
