//! Greedy selection of members, for when there are too many subsets to try.

use std::collections::HashMap;

use rayon::prelude::*;
use virgule_core::error::Result;

use super::{
    folds::Folds,
    scorer::Scorer,
    variant::{Candidate, VoteVariant},
};
use crate::metrics::Statistic;

/// Returns a candidate of each size below that of `whole`, each adding the member that helps most.
/// The search is repeated without each fold, since selection is a kind of fitting.
pub(super) fn greedy(
    whole: &VoteVariant,
    scorer: &Scorer,
    folds: &Folds,
    statistic: Statistic,
) -> Result<Vec<Candidate>> {
    let grown = |subset: &[usize]| -> Vec<Vec<usize>> {
        let with = |&member: &usize| {
            let mut subset = [subset, &[member]].concat();
            subset.sort_unstable();
            subset
        };
        whole.members.iter().filter(|member| !subset.contains(member)).map(with).collect()
    };
    let score = |subset: Vec<usize>| {
        let tallies = scorer.tallies(&[&whole.among(&subset)])?.remove(0);
        Ok((subset, folds.scores(&tallies, &scorer.gold_tallies, statistic)))
    };
    let mut subsets = vec![Vec::new(); folds.held_out().len()];
    let mut candidates = Vec::new();
    for _ in 1..whole.members.len() {
        let mut tried: Vec<_> = subsets.iter().flat_map(|subset| grown(subset)).collect();
        tried.sort();
        tried.dedup();
        let scores: HashMap<_, _> = tried.into_par_iter().map(score).collect::<Result<_>>()?;
        for (fold, subset) in subsets.iter_mut().enumerate() {
            let by_score =
                |a: &Vec<usize>, b: &Vec<usize>| scores[b][fold].total_cmp(&scores[a][fold]);
            *subset = grown(subset).into_iter().min_by(by_score).expect("a member is left");
        }
        let fits = subsets
            .iter()
            .enumerate()
            .map(|(fold, subset)| (whole.among(subset), scores[subset][fold]));
        candidates.push(Candidate::fitted(fits, Some("greedy")));
    }
    Ok(candidates)
}
