//! A stratified sample of words to fit on. Fitting a few dozen parameters does not need millions of
//! words.

use rayon::prelude::*;
use virgule_core::prediction::StoredPrediction;
use virgule_text::Label;

use crate::sweep::{folds::Folds, scorer::Scorer};

/// The most words sampled from one stratum. A stratum is defined by the gold label and by whether
/// all members are confident of it.
const MAX_PER_STRATUM: usize = 6000;
const CONFIDENT: f32 = 0.95;

/// Holds every rare or doubtful word of a small text, and evenly spaced words from the large
/// strata.
pub(in crate::sweep) struct Sample(Vec<SampledWord>);

#[derive(Clone, Copy)]
pub(super) struct SampledWord {
    pub index: usize,
    /// How many words it stands for.
    pub weight: f64,
    fold: usize,
}

impl Sample {
    /// All `members` must have probabilities.
    pub(in crate::sweep) fn new(
        members: &[&StoredPrediction],
        scorer: &Scorer,
        folds: &Folds,
    ) -> Self {
        let labels = scorer.marks.len();
        let sure = half::f16::from_f32(CONFIDENT);
        let stratum = |(word, (gold, _)): (usize, &(Label, bool))| {
            let is_sure = |member: &&StoredPrediction| {
                member.marks().probabilities_of(word, labels)[gold.index()] > sure
            };
            2 * u16::from(gold.0) + u16::from(members.iter().all(is_sure))
        };
        let strata: Vec<_> = scorer.gold.par_iter().enumerate().map(stratum).collect();
        let mut counts = vec![0usize; 2 * labels];
        for &stratum in &strata {
            counts[usize::from(stratum)] += 1;
        }
        let strides: Vec<_> = counts.iter().map(|count| count.div_ceil(MAX_PER_STRATUM)).collect();

        let mut words = Vec::new();
        let mut to_skip = vec![0; 2 * labels];
        for (unit, range) in scorer.units.ranges.iter().enumerate() {
            for index in range.clone() {
                let stratum = usize::from(strata[index]);
                if to_skip[stratum] == 0 {
                    to_skip[stratum] = strides[stratum];
                    words.push(SampledWord {
                        index,
                        weight: strides[stratum] as f64,
                        fold: folds.of(unit),
                    });
                }
                to_skip[stratum] -= 1;
            }
        }
        Self(words)
    }

    pub(super) fn without(&self, fold: Option<usize>) -> Vec<SampledWord> {
        self.0.iter().copied().filter(|word| Some(word.fold) != fold).collect()
    }
}
