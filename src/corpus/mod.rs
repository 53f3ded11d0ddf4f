//! The shared task's files: documents, their TSV form, and the trees that hold them.

mod cased;
mod corpora;
mod document;
mod export;
mod pairs;
mod tree;
mod tsv;

pub(crate) use corpora::{Corpora, Corpus};
pub(crate) use document::Document;
pub(crate) use export::export;
pub(crate) use pairs::{Pairing, SetPair};
pub(crate) use tree::Tree;
