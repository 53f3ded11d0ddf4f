//! Single mistakes and disagreements, with the words around them.

use std::{env, ops::Range, path::Path};

use serde::Serialize;
use virgule_core::prediction::HeadPrediction;
use virgule_corpus::Document;
use virgule_text::Label;

use super::{ErrorAnalyser, Votes};
use crate::{alignment::Projection, metrics::NamedList};

#[derive(Debug, Serialize)]
pub struct Example {
    /// The gold's file, and the line of the word in it.
    pub file: String,
    pub line: usize,
    /// The words before it, with their gold marks.
    pub before: String,
    pub word: String,
    pub after: String,
    pub gold: String,
    pub predicted: String,
    /// The probability that the system gave to the label that it predicted.
    pub probability: Option<f64>,
    /// The number of seeds whose label here is not the gold's.
    pub wrong_seeds: usize,
    /// Each member's label.
    pub votes: NamedList<String>,
    /// Examples are listed from the highest rank down.
    #[serde(skip)]
    rank: f64,
}

/// Stands for a word that a recogniser inserted after the one before it.
const INSERTED: &str = "(inserted word)";

/// A word to show, and its rank. It may be one that was inserted, with the mark given.
type Found = (usize, Option<Label>, f64);

impl ErrorAnalyser<'_> {
    pub(super) fn mistakes(
        &self,
        gold: &Document,
        seeds: &[Projection],
        votes: &Votes,
    ) -> (u64, Vec<Example>) {
        let Projection { predicted, inserted_marks, .. } = &seeds[0];
        let is_shown = |gold: Label, predicted: Label| {
            self.marks.as_labelled(gold) != self.marks.as_labelled(predicted)
                && self.mark.is_none_or(|mark| mark == gold || mark == predicted)
        };
        let wrong = (0..gold.len()).filter(|&at| is_shown(gold.marks[at], predicted.marks[at]));
        let wrong = wrong.map(|at| (at, None, self.probability(votes.judged, at).unwrap_or(0.)));
        let inserted = inserted_marks.iter().filter(|(_, (mark, _))| is_shown(Label::NONE, *mark));
        let found = wrong.chain(inserted.map(|&(at, (mark, _))| (at, Some(mark), 0.)));
        self.first(found.collect(), gold, seeds, votes)
    }

    /// With a member to judge, these are the words on which that member is outvoted.
    pub(super) fn disagreements(
        &self,
        gold: &Document,
        seeds: &[Projection],
        votes: &Votes,
    ) -> (u64, Vec<Example>) {
        let Some(ensemble) = votes.ensemble else { return Default::default() };
        let found = |word: usize| {
            let voted = ensemble.labels[word];
            let judged = seeds[0].predicted.marks[word];
            let labels = || votes.members.iter().map(|(_, member)| member.labels[word]);
            let is_shown = labels().min() != labels().max()
                && (self.filter.member.is_none() || judged != voted)
                && self
                    .mark
                    .is_none_or(|mark| gold.marks[word] == mark || labels().any(|l| l == mark));
            is_shown.then(|| {
                let outvoted = labels().filter(|&label| label != voted).count() as f64;
                (word, None, outvoted - self.probability(Some(ensemble), word).unwrap_or(0.))
            })
        };
        self.first((0..gold.len()).filter_map(found).collect(), gold, seeds, votes)
    }

    fn probability(&self, head: Option<&HeadPrediction>, word: usize) -> Option<f64> {
        let all = head?.probabilities_of(word, self.marks.len());
        all.get(head?.labels[word].index()).map(|&probability| probability.into())
    }

    /// Returns how many were `found`, and the examples of the highest ranks.
    fn first(
        &self,
        mut found: Vec<Found>,
        gold: &Document,
        seeds: &[Projection],
        votes: &Votes,
    ) -> (u64, Vec<Example>) {
        found.sort_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
        let marks = self.marks;
        let context = self.filter.context;
        let file = shown_file(gold);
        let example = |&(word, inserted, rank): &Found| {
            let (truth, predicted, text, end) = match inserted {
                Some(mark) => (Label::NONE, mark, INSERTED, word + 1),
                None => (gold.marks[word], seeds[0].predicted.marks[word], &gold.words[word], word),
            };
            let is_wrong = |seed: &&Projection| match inserted {
                Some(_) => seed.inserted_marks.binary_search_by_key(&word, |mark| mark.0).is_ok(),
                None => marks.as_labelled(seed.predicted.marks[word]) != marks.as_labelled(truth),
            };
            let vote = |&(name, member): &(&str, &HeadPrediction)| {
                (name.to_owned(), marks.symbol(member.labels[word]).to_owned())
            };
            Example {
                file: file.clone(),
                line: gold.line(word),
                before: self.punctuated(gold, end.saturating_sub(context)..end),
                word: text.into(),
                after: self.punctuated(gold, word + 1..gold.len().min(word + 1 + context)),
                gold: marks.symbol(truth).into(),
                predicted: marks.symbol(predicted).into(),
                probability: self.probability(votes.judged, word),
                wrong_seeds: seeds.iter().filter(is_wrong).count(),
                votes: votes.members.iter().map(vote).collect(),
                rank,
            }
        };
        (found.len() as u64, found.iter().take(self.filter.limit).map(example).collect())
    }

    fn punctuated(&self, gold: &Document, words: Range<usize>) -> String {
        let written = |word: usize| match gold.marks[word] {
            Label::NONE => gold.words[word].to_owned(),
            mark => {
                let space = if self.marks.has_space_before(mark) { " " } else { "" };
                [&gold.words[word], space, self.marks.symbol(mark)].concat()
            }
        };
        words.map(written).collect::<Vec<_>>().join(" ")
    }
}

/// Joins the counts and the examples of several documents, and keeps the first `limit`.
pub(super) fn join(parts: Vec<(u64, Vec<Example>)>, limit: usize) -> (u64, Vec<Example>) {
    let count = parts.iter().map(|(count, _)| count).sum();
    let mut examples: Vec<_> = parts.into_iter().flat_map(|(_, examples)| examples).collect();
    examples.sort_by(|a, b| b.rank.total_cmp(&a.rank));
    examples.truncate(limit);
    (count, examples)
}

/// The document's file, from the current folder if it lies inside that.
pub(crate) fn shown_file(document: &Document) -> String {
    let file = Path::new(document.file());
    let here = env::current_dir().unwrap_or_default();
    file.strip_prefix(virgule_core::disk::resolve(&here)).unwrap_or(file).display().to_string()
}
