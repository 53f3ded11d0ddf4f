//! Everything that judges predictions: alignment, scores, significance tests, mistakes and sweeps.
//!
//! It works on words, labels and probabilities alone, and never loads a model. That is why a sweep
//! can try thousands of voting rules on a run's stored predictions in seconds.
//!
//! ```
//! use virgule_text::MarkSet;
//! use virgule_corpus::Document;
//! use virgule_eval::metrics::Counts;
//!
//! let marks = MarkSet::default();
//! let gold = Document::parse("hello\t0\t,\nthere\t1\t.\n", "gold", &marks)?;
//! let predicted = Document::parse("hello\t0\t0\nthere\t1\t.\n", "predicted", &marks)?;
//! let mut counts = Counts::new(&marks);
//! counts.add(&gold, &predicted);
//! assert_eq!(counts.score(&marks).unwrap().sentence_end.f1, 1.);
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

pub mod alignment;
pub mod errors;
pub mod metrics;
mod prediction_files;
pub mod sweep;
mod vote_files;

pub use prediction_files::PredictionFiles;
pub use vote_files::vote_on_files;
