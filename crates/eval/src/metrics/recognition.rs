//! The scores that only a recogniser's output has: word errors, slot errors and capitals.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use virgule_corpus::Document;
use virgule_text::{Case, Label, MarkSet};

use super::{
    resample::{Estimate, Resampler},
    score::Ratios,
    statistic::{ClassCounts, Ratio},
};
use crate::alignment::{Projection, WordLabels};

/// How a hypothesis differs from its reference.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recognition {
    /// The edits of words, over the number of the reference's words.
    pub word_error_rate: f64,
    pub word_errors: Edits,
    /// The edits of marks, over the number of the reference's marks.
    pub slot_error_rate: f64,
    pub slot_errors: Edits,
    /// This is `None` if either side has capitals in none of its files.
    pub capitals: Option<Ratios>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    pub substitutions: u64,
    pub deletions: u64,
    pub insertions: u64,
    /// The number of words or marks that the reference has.
    pub support: u64,
}

/// The counts of one block of the reference.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct RecognitionCounts([u32; RecognitionCounts::WIDTH]);

// Where a tally has the fields of `Edits` for words and for marks; the hits, predictions and support
// of capitals; and a 1 if the hypothesis's file has any capitals.
const WORDS: usize = 0;
const SLOTS: usize = 4;
const CAPITALS: usize = 8;
const CASED: usize = 11;

impl RecognitionCounts {
    pub(super) const WIDTH: usize = CASED + 1;

    pub(super) fn new(
        gold: &Document,
        projection: &Projection,
        words: Range<usize>,
        inserted: &[WordLabels],
        marks: &MarkSet,
    ) -> Self {
        let mut counts = Self::default();
        counts.add(CASED, [projection.has_capitals]);
        for word in words.clone() {
            let outcome = projection.outcomes[word];
            let edits =
                [outcome.is_substituted.into(), outcome.is_deleted.into(), outcome.insertions, 1];
            counts.add(WORDS, edits);
            if let Some((gold, predicted)) = outcome.cases {
                counts.add(CAPITALS, count_capital(gold, predicted));
            }
        }
        let slots = words.map(|word| [gold.marks[word], projection.predicted.marks[word]]);
        for slot in slots.chain(inserted.iter().map(|&(mark, _)| [Label::NONE, mark])) {
            let slot = slot.map(|mark| marks.as_labelled(mark));
            let [is_wanted, is_written] = slot.map(|mark| mark != Label::NONE);
            let is_other = is_wanted && is_written && slot[0] != slot[1];
            let edits = [is_other, is_wanted && !is_written, is_written && !is_wanted, is_wanted];
            counts.add(SLOTS, edits);
        }
        counts
    }

    fn add<const N: usize>(&mut self, start: usize, more: [impl Into<u32>; N]) {
        for (count, more) in self.0[start..].iter_mut().zip(more) {
            *count += more.into();
        }
    }

    pub(super) fn add_to(&self, tally: &mut [f64]) {
        for (sum, &count) in tally.iter_mut().zip(&self.0) {
            *sum += f64::from(count);
        }
    }
}

/// Whether a word with these gold and predicted capitals is a hit, has a predicted capital, and
/// has a gold capital.
pub fn count_capital(gold: Case, predicted: Case) -> [bool; 3] {
    [gold != Case::Lower && predicted == gold, predicted != Case::Lower, gold != Case::Lower]
}

impl Recognition {
    /// `tallies` holds a system's tallies for each seed. `record` is given each figure's path and
    /// estimate, and returns its value.
    pub(super) fn new(
        tallies: &[Vec<f64>],
        resampler: &Resampler,
        mut record: impl FnMut(String, Estimate) -> f64,
    ) -> Self {
        let system = resampler.resample_all(tallies);
        let count = |index: usize| {
            let sum: f64 = system.iter().map(|seed| seed.total[index]).sum();
            (sum / system.len() as f64).round() as u64
        };
        let edits = |at: usize| Edits {
            substitutions: count(at),
            deletions: count(at + 1),
            insertions: count(at + 2),
            support: count(at + 3),
        };
        let mut estimate = |path: &str, figure: &dyn Fn(&[f64]) -> f64| {
            let estimate = resampler.estimate_by(&system, &system[0], |tally, _| figure(tally));
            record(format!("recognition/{path}"), estimate)
        };
        let rate = |tally: &[f64]| tally[..3].iter().sum::<f64>() / tally[3].max(1.);
        let has_capitals = system.iter().any(|seed| seed.total[CASED] > 0.);
        Self {
            word_error_rate: estimate("word_error_rate", &|tally| rate(&tally[WORDS..])),
            word_errors: edits(WORDS),
            slot_error_rate: estimate("slot_error_rate", &|tally| rate(&tally[SLOTS..])),
            slot_errors: edits(SLOTS),
            capitals: (has_capitals && count(CAPITALS + 2) > 0).then(|| {
                let [precision, recall, f1] = Ratio::ALL.map(|ratio| {
                    let figure = |tally: &[f64]| {
                        let [hits, predicted, gold] = [0, 1, 2].map(|at| tally[CAPITALS + at]);
                        ratio.of(ClassCounts { hits, predicted, gold })
                    };
                    estimate(&format!("capitals/{}", ratio.key()), &figure)
                });
                Ratios { precision, recall, f1, support: count(CAPITALS + 2) }
            }),
        }
    }
}
