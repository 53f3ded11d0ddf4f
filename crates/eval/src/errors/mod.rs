//! Where a system goes wrong: its surest mistakes, the words on which its members disagree, and its
//! scores by document and by sentence length.
//!
//! Documents are analysed one at a time and keep only their best examples, so a set of any size
//! fits in memory.

mod examples;
mod files;
mod groups;

use serde::Serialize;
use virgule_core::{error::Result, prediction::HeadPrediction};
use virgule_text::{Label, MarkSet};

pub(crate) use self::examples::shown_file;
use self::groups::{GroupCounts, SENTENCE_LENGTHS};
pub use self::{examples::Example, files::errors_in_files, groups::GroupScore};
use virgule_corpus::Document;

use crate::{alignment::Projection, metrics::NamedList};

const VERSION: u32 = 1;

/// Which mistakes to show.
#[derive(Debug, Clone)]
pub struct ErrorFilter {
    /// Only the words that have this mark in the gold or in a prediction.
    pub mark: Option<String>,
    /// Judge this member, and not the vote.
    pub member: Option<String>,
    /// Only this set, or the sets of this split.
    pub split: Option<String>,
    /// The most mistakes to list for each set, and the most disagreements.
    pub limit: usize,
    /// The number of words to show on each side.
    pub context: usize,
}

#[derive(Debug, Serialize)]
pub struct Errors {
    version: u32,
    pub member: Option<String>,
    pub mark: Option<String>,
    pub sets: NamedList<SetErrors>,
}

#[derive(Debug, Serialize)]
pub struct SetErrors {
    pub words: u64,
    /// The number of seeds. The examples are the first seed's, and the scores are means over all.
    pub seeds: usize,
    pub mistake_count: u64,
    /// The surest first or, if the system gives no probabilities, in the order of the text.
    pub mistakes: Vec<Example>,
    pub disagreement_count: u64,
    /// The most evenly divided first.
    pub disagreements: Vec<Example>,
    /// The worst first.
    pub documents: Vec<GroupScore>,
    pub sentence_lengths: Vec<GroupScore>,
}

/// What is known of one document's prediction besides its labels. It is the first seed's.
#[derive(Default)]
pub struct Votes<'a> {
    /// The judged system's probabilities.
    pub judged: Option<&'a HeadPrediction>,
    pub ensemble: Option<&'a HeadPrediction>,
    /// The members that vote on marks, by name.
    pub members: Vec<(&'a str, &'a HeadPrediction)>,
}

/// Analyses the documents of one set.
pub struct ErrorAnalyser<'a> {
    filter: &'a ErrorFilter,
    marks: &'a MarkSet,
    mark: Option<Label>,
}

/// One document's part of a [`SetErrors`].
pub struct DocumentErrors {
    file: String,
    /// How many there are, and the first of them.
    mistakes: (u64, Vec<Example>),
    disagreements: (u64, Vec<Example>),
    by_sentence_length: Vec<GroupCounts>,
}

impl Default for ErrorFilter {
    fn default() -> Self {
        Self { mark: None, member: None, split: None, limit: 20, context: 6 }
    }
}

impl ErrorFilter {
    pub fn admits_set(&self, set: &str) -> bool {
        self.split.as_ref().is_none_or(|split| set == split || set.ends_with(&format!("/{split}")))
    }
}

impl Errors {
    pub fn new(filter: &ErrorFilter, sets: Vec<(String, SetErrors)>) -> Self {
        let ErrorFilter { member, mark, .. } = filter.clone();
        Self { version: VERSION, member, mark, sets: NamedList(sets) }
    }
}

impl<'a> ErrorAnalyser<'a> {
    pub fn new(filter: &'a ErrorFilter, marks: &'a MarkSet) -> Result<Self> {
        let mark = filter.mark.as_deref().map(|symbol| marks.parse_mark(symbol)).transpose()?;
        Ok(Self { filter, marks, mark })
    }

    /// `seeds` holds the judged system's prediction for each of its seeds.
    pub fn document(&self, gold: &Document, seeds: &[Projection], votes: &Votes) -> DocumentErrors {
        DocumentErrors {
            file: examples::shown_file(gold),
            mistakes: self.mistakes(gold, seeds, votes),
            disagreements: self.disagreements(gold, seeds, votes),
            by_sentence_length: self.count_by_sentence_length(gold, seeds),
        }
    }

    /// Joins the documents of a set, of which there is at least one.
    pub fn set(&self, documents: Vec<DocumentErrors>) -> SetErrors {
        let of_length = |(index, name): (usize, String)| {
            self.score(name, documents.iter().map(|document| &document.by_sentence_length[index]))
        };
        let names = SENTENCE_LENGTHS.iter().map(groups::length_name);
        let sentence_lengths: Vec<_> = names.enumerate().filter_map(of_length).collect();
        let whole = |document: &DocumentErrors| {
            self.score(document.file.clone(), document.by_sentence_length.iter())
        };
        let mut scores: Vec<_> = documents.iter().filter_map(whole).collect();
        let rank = |group: &GroupScore| group.f1.map_or(f64::MAX, |f1| f1.value);
        scores.sort_by(|a, b| rank(a).total_cmp(&rank(b)));

        let seeds = documents[0].by_sentence_length[0].seeds();
        let (mistakes, disagreements): (Vec<_>, Vec<_>) = documents
            .into_iter()
            .map(|document| (document.mistakes, document.disagreements))
            .unzip();
        let (mistake_count, mistakes) = examples::join(mistakes, self.filter.limit);
        let (disagreement_count, disagreements) = examples::join(disagreements, self.filter.limit);
        SetErrors {
            words: scores.iter().map(|group| group.words).sum(),
            seeds,
            mistake_count,
            mistakes,
            disagreement_count,
            disagreements,
            documents: scores,
            sentence_lengths,
        }
    }
}
