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

pub(crate) use corpora::{Corpora, Corpus};
pub(crate) use document::{Document, Words};
pub(crate) use export::export;
pub(crate) use fetch::{Download, Resource};
pub(crate) use pairs::{Pairing, SetPair};
pub(crate) use prepare::{Kind, Preparation, Prepared, Splitting};
pub(crate) use stats::{SetStats, Shared, Stats};
pub(crate) use tree::Tree;
