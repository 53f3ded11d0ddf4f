//! All that punctuating needs of an ensemble, so that it can be tested with a scripted one.

use std::sync::Arc;

use crate::{
    error::Result,
    text::{Case, Mark, MarkSet},
};

/// What the members say about one word.
#[derive(Debug, Clone)]
pub(super) struct Verdict {
    pub mark: Mark,
    /// Whether a sentence ends here. None where that follows from the mark.
    pub ends: Option<bool>,
    /// None if no member has a casing head.
    pub case: Option<Case>,
    /// Each member's mark.
    pub votes: Vec<Mark>,
    /// Each mark's probability, averaged over the members.
    pub probabilities: Vec<f32>,
}

pub(super) trait Voters: Send + Sync {
    fn marks(&self) -> &MarkSet;

    fn names(&self) -> Vec<String>;

    /// The languages of the training text. Empty if they are not known.
    fn languages(&self) -> Vec<String>;

    fn reading(self: Arc<Self>) -> Box<dyn Reading>;
}

/// One text being read. Verdicts come in order, and do not depend on how the words are pushed.
pub(super) trait Reading: Send {
    /// Gives the verdicts that later words can no longer change.
    fn push(&mut self, words: &[String]) -> Result<Vec<Verdict>>;

    /// Reads the last words, and gives all remaining verdicts. Unless the text `ends`, the
    /// last word is not taken for the end of a sentence.
    fn finish(self: Box<Self>, words: &[String], ends: bool) -> Result<Vec<Verdict>>;
}
