//! Reads, writes and prepares corpora in the shared task's format, a tree of TSV documents.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod archive;
mod bundle;
mod cased;
mod corpora;
mod dialogue;
mod document;
mod export;
mod fetch;
mod overlap;
mod pairs;
mod prepare;
mod rows;
mod stats;
mod stops;
mod times;
mod transcripts;
mod tree;
mod tsv;

pub use corpora::{Corpora, Corpus};
pub use document::{Document, Words};
pub use export::export;
pub use fetch::{Download, Resource};
pub use overlap::{overlap_warning, overlaps};
pub use pairs::{Pairing, SetPair};
pub use prepare::{InputFormat, Preparation, Prepared, Splitting};
pub use stats::{SetStats, SplitOverlap, Stats};
pub use tree::CorpusTree;
pub use tree::VOTED_FOLDER;
