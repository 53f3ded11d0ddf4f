//! Scores for parts of a set: its documents, and its sentences of each length.

use std::ops::Range;

use serde::Serialize;
use virgule_corpus::Document;
use virgule_text::Label;

use super::ErrorAnalyser;
use crate::{
    alignment::{Projection, WordLabels},
    metrics::{Classes, Mean, Ratio, Statistic, sum},
};

/// The lengths, in words, by which the gold's sentences are grouped.
pub(super) const SENTENCE_LENGTHS: [Range<usize>; 5] =
    [1..6, 6..11, 11..21, 21..41, 41..usize::MAX];

/// Macro F1 is not among the scores, because each group would average it over other labels.
#[derive(Debug, Serialize)]
pub struct GroupScore {
    pub name: String,
    pub sentences: u64,
    pub words: u64,
    /// Micro F1 over the marks, or the F1 of the one mark that was asked for. It is `None` if there
    /// is no such mark in the gold or in a prediction.
    pub f1: Option<Mean>,
    pub sentence_end_f1: Option<Mean>,
}

#[derive(Clone)]
pub(super) struct GroupCounts {
    sentences: u64,
    words: u64,
    /// The gold's tally, and then each seed's.
    tallies: Vec<Vec<f64>>,
}

impl GroupCounts {
    pub(super) fn seeds(&self) -> usize {
        self.tallies.len() - 1
    }
}

pub(super) fn length_name(lengths: &Range<usize>) -> String {
    match lengths.end {
        usize::MAX => format!("{} or more", lengths.start),
        end => format!("{} to {}", lengths.start, end - 1),
    }
}

impl ErrorAnalyser<'_> {
    pub(super) fn count_by_sentence_length(
        &self,
        gold: &Document,
        seeds: &[Projection],
    ) -> Vec<GroupCounts> {
        let classes = Classes::new(self.marks);
        let tallies = vec![vec![0.; classes.width()]; seeds.len() + 1];
        let mut groups =
            vec![GroupCounts { sentences: 0, words: 0, tallies }; SENTENCE_LENGTHS.len()];
        let mut group_of = Vec::with_capacity(gold.len());
        for sentence in gold.ends.split_inclusive(|&end| end) {
            let group = SENTENCE_LENGTHS.partition_point(|lengths| lengths.end <= sentence.len());
            group_of.resize(group_of.len() + sentence.len(), group);
            groups[group].sentences += 1;
            groups[group].words += sentence.len() as u64;
        }
        let labels =
            |text: &Document, word: usize| -> WordLabels { (text.marks[word], text.ends[word]) };
        let systems = [gold].into_iter().chain(seeds.iter().map(|seed| &seed.predicted));
        for (index, system) in systems.enumerate() {
            for (word, &group) in group_of.iter().enumerate() {
                let tally = &mut groups[group].tallies[index];
                classes.add(tally, labels(gold, word), labels(system, word), 1.);
            }
        }
        for (index, seed) in (1..).zip(seeds) {
            for &(word, inserted) in &seed.inserted_marks {
                let tally = &mut groups[group_of[word]].tallies[index];
                classes.add(tally, (Label::NONE, false), inserted, 1.);
            }
        }
        groups
    }

    /// Scores `parts` together, unless they have no words.
    pub(super) fn score<'c>(
        &self,
        name: String,
        parts: impl Iterator<Item = &'c GroupCounts> + Clone,
    ) -> Option<GroupScore> {
        let first = &parts.clone().find(|part| part.words > 0)?.tallies;
        let total =
            |index: usize| sum(parts.clone().map(|part| &part.tallies[index][..]), first[0].len());
        let gold = total(0);
        let seeds = (1..first.len()).map(total).collect::<Vec<_>>();
        let mean = |statistic: Statistic| {
            let values: Vec<_> = seeds.iter().map(|tally| statistic.of(tally, &gold)).collect();
            let occurs =
                seeds.iter().any(|tally| statistic.pooled(tally, &gold) != Default::default());
            occurs.then(|| Mean::of(&values))
        };
        let of_marks = match self.mark {
            Some(mark) => Statistic::Label(mark, Ratio::F1),
            None => Statistic::Micro(Ratio::F1),
        };
        Some(GroupScore {
            name,
            sentences: parts.clone().map(|part| part.sentences).sum(),
            words: parts.clone().map(|part| part.words).sum(),
            f1: mean(of_marks),
            sentence_end_f1: mean(Statistic::SentenceEnd(Ratio::F1)),
        })
    }
}
