//! The numbers that a sweep fits: stacking weights, and an offset for each label.

mod offsets;
mod sample;
mod stacking;

use rayon::prelude::*;

pub(super) use self::sample::Sample;
use super::{folds::Folds, plan::Candidate, scorer::Scorer, setting::Setting};
use crate::{error::Result, metrics::Figure, spec::Rule};

/// Fits `setting` without each fold, and to the whole split. Gives it as it then is and, if
/// `with_offsets`, with fitted offsets; a rule that needs no fit is given only with them.
pub(super) fn fit(
    setting: &Setting,
    with_offsets: bool,
    sample: &Sample,
    scorer: &Scorer,
    folds: &Folds,
    figure: Figure,
) -> Result<Vec<Candidate>> {
    let fit_without = |held_out: Option<usize>| {
        let words = sample.without(held_out);
        let mut fits = Vec::new();
        let mut setting = setting.clone();
        let stacked = setting.vote.rule == Rule::Stacking;
        if stacked {
            setting = stacking::fit(&setting, &words, scorer);
        }
        let search = offsets::Search::new(&setting, &words, scorer, figure)?;
        if stacked {
            fits.push((setting.clone(), search.score()));
        }
        if with_offsets {
            fits.push(search.run(&setting));
        }
        Ok(fits)
    };
    let fits: Vec<_> = folds.held_out().into_par_iter().map(fit_without).collect::<Result<_>>()?;
    let candidate = |index: usize| {
        let tag = (with_offsets && index + 1 == fits[0].len()).then_some("offsets");
        Candidate::fitted(fits.iter().map(|fit| fit[index].clone()), tag)
    };
    Ok((0..fits[0].len()).map(candidate).collect())
}

/// A fitted number as it is written into a spec, and therefore as it is scored.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
