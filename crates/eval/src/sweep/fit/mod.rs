//! The numbers that a sweep fits: stacking weights, and an offset for each label.

mod offsets;
mod sample;
mod stacking;

use rayon::prelude::*;
use virgule_core::{error::Result, vote::Rule};

pub use self::offsets::fit_offsets;
pub(super) use self::sample::Sample;
use self::sample::SampledWord;
use super::{
    folds::Folds,
    scorer::Scorer,
    variant::{Candidate, VoteVariant},
};
use crate::metrics::Statistic;

/// Fits `variant` once without each fold, and once to the whole split. Returns the fitted variant
/// and, if `with_offsets`, the same with fitted offsets. A rule that needs no fit is returned only
/// with offsets.
pub(super) fn fit(
    variant: &VoteVariant,
    with_offsets: bool,
    sample: &Sample,
    scorer: &Scorer,
    folds: &Folds,
    statistic: Statistic,
) -> Result<Vec<Candidate>> {
    let fit_to = |words: &[SampledWord]| -> Result<Vec<VoteVariant>> {
        let mut fits = Vec::new();
        if variant.vote.rule == Rule::Stacking {
            fits.push(stacking::fit(variant, words, scorer));
        }
        if with_offsets {
            let plain = fits.last().unwrap_or(variant);
            fits.push(offsets::Search::new(plain, words, scorer, statistic)?.run(plain));
        }
        Ok(fits)
    };
    // A fit scores too well on the words that it was fitted to. So to rank it among the other rows,
    // it is fitted again on each half of those words and scored on the other half.
    let fit_without = |held_out: Option<usize>| {
        let words = sample.without(held_out);
        let (early, late) = words.split_at(words.len() / 2);
        let halves = fit_to(late)?.into_iter().zip(fit_to(early)?);
        let scores = halves.map(|(a, b)| score([(&a, early), (&b, late)], scorer, statistic));
        fit_to(&words)?.into_iter().zip(scores).map(|(fit, score)| Ok((fit, score?))).collect()
    };
    let fits: Vec<Vec<_>> =
        folds.held_out().into_par_iter().map(fit_without).collect::<Result<_>>()?;
    let candidate = |index: usize| {
        let tag = (with_offsets && index + 1 == fits[0].len()).then_some("offsets");
        Candidate::fitted(fits.iter().map(|fit| fit[index].clone()), tag)
    };
    Ok((0..fits[0].len()).map(candidate).collect())
}

/// Computes the statistic when each part of a sample is decided by its own variant.
fn score(
    parts: [(&VoteVariant, &[SampledWord]); 2],
    scorer: &Scorer,
    statistic: Statistic,
) -> Result<f64> {
    let classes = &scorer.classes;
    let mut tally = vec![0.; classes.width()];
    let mut gold = tally.clone();
    for (variant, words) in parts {
        let vote = scorer.vote(variant)?;
        let members = scorer.members(variant);
        let outcomes = vote.outcomes(&members, words.iter().map(|word| word.index));
        for (word, voted) in words.iter().zip(outcomes) {
            let label = scorer.gold[word.index];
            classes.add(&mut gold, label, label, word.weight);
            classes.add(&mut tally, label, voted, word.weight);
        }
    }
    Ok(statistic.of(&tally, &gold))
}

/// Rounds a fitted number as it will be written into a spec, so that the written value is the one
/// scored.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
