//! Reads, writes and prepares corpora in the shared task's format, a tree of TSV documents.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod archive;
mod bundle;
mod corpora;
mod document;
mod export;
mod fetch;
mod names;
mod overlap;
mod pairs;
mod prepare;
mod reader;
mod sources;
mod stats;
mod times;
mod tree;
mod tsv;

pub use corpora::{Corpora, Corpus};
pub use document::{Document, Words};
pub use export::export;
pub use fetch::{Download, Resource};
pub use overlap::{overlap_warning, overlaps};
pub use pairs::{Pairing, SetPair};
pub use prepare::{DatasetSplits, Preparation, Prepared, Splitting};
pub use reader::InputFormat;
pub use sources::shared_source_warning;
pub use stats::{SetStats, SplitOverlap, Stats};
pub use tree::{CorpusTree, VOTED_FOLDER};
pub use virgule_table::Fields;
