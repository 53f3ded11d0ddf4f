//! The shared task's files: documents, their TSV form, the trees that hold them, and their making.

mod archive;
mod cased;
mod corpora;
mod document;
mod export;
mod fetch;
mod pairs;
mod prepare;
mod rows;
mod stats;
mod stops;
mod tree;
mod tsv;

pub use corpora::{Corpora, Corpus};
pub use document::{Document, Words};
pub use export::export;
pub use fetch::{Download, Resource};
pub use pairs::{Pairing, SetPair};
pub use prepare::{InputFormat, Preparation, Prepared, Splitting};
pub use stats::{SetStats, SplitOverlap, Stats};
pub use tree::CorpusTree;
