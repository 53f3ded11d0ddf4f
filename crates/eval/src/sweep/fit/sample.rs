//! The words that a fit looks at. A few dozen numbers do not need millions of them.

use rayon::prelude::*;
use virgule_core::{prediction::StoredPrediction, text::Label};

use crate::sweep::{folds::Folds, scorer::Scorer};

/// The most words of one kind: the same gold label, and all members sure of it or not.
const MOST_OF_A_KIND: usize = 6000;
const SURE: f32 = 0.95;

/// Every rare or doubtful word of a small text, and evenly spaced ones of the common kinds.
pub(in crate::sweep) struct Sample(Vec<SampledWord>);

#[derive(Clone, Copy)]
pub(super) struct SampledWord {
    pub index: usize,
    /// How many words it stands for.
    pub weight: f64,
    fold: usize,
}

impl Sample {
    /// `members` have probabilities.
    pub(in crate::sweep) fn new(
        members: &[&StoredPrediction],
        scorer: &Scorer,
        folds: &Folds,
    ) -> Self {
        let (labels, sure) = (scorer.marks.len(), half::f16::from_f32(SURE));
        let kind = |(word, (gold, _)): (usize, &(Label, bool))| {
            let is_sure = |member: &&StoredPrediction| {
                member.marks().probabilities_of(word, labels)[gold.index()] > sure
            };
            2 * u16::from(gold.0) + u16::from(members.iter().all(is_sure))
        };
        let kinds: Vec<_> = scorer.gold.par_iter().enumerate().map(kind).collect();
        let mut counts = vec![0usize; 2 * labels];
        kinds.iter().for_each(|&kind| counts[usize::from(kind)] += 1);
        let strides: Vec<_> = counts.iter().map(|count| count.div_ceil(MOST_OF_A_KIND)).collect();

        let (mut words, mut to_skip) = (Vec::new(), vec![0; 2 * labels]);
        for (unit, range) in scorer.units.ranges.iter().enumerate() {
            for index in range.clone() {
                let kind = usize::from(kinds[index]);
                if to_skip[kind] == 0 {
                    to_skip[kind] = strides[kind];
                    words.push(SampledWord {
                        index,
                        weight: strides[kind] as f64,
                        fold: folds.of(unit),
                    });
                }
                to_skip[kind] -= 1;
            }
        }
        Self(words)
    }

    pub(super) fn without(&self, fold: Option<usize>) -> Vec<SampledWord> {
        self.0.iter().copied().filter(|word| Some(word.fold) != fold).collect()
    }
}
