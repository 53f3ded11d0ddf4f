//! Greedy selection of members, for when there are too many subsets to try.

use std::collections::HashMap;

use rayon::prelude::*;
use virgule_core::error::Result;

use super::{folds::Folds, plan::Candidate, scorer::Scorer, variant::VoteVariant};
use crate::metrics::Statistic;

/// A candidate of each size short of `whole`, each adding the member that helps most.
/// The search is repeated without each fold, since choosing is a kind of fitting.
pub(super) fn greedy(
    whole: &VoteVariant,
    scorer: &Scorer,
    folds: &Folds,
    figure: Statistic,
) -> Result<Vec<Candidate>> {
    let grown = |group: &[usize]| -> Vec<Vec<usize>> {
        let with = |&member: &usize| {
            let mut group = [group, &[member]].concat();
            group.sort_unstable();
            group
        };
        whole.members.iter().filter(|member| !group.contains(member)).map(with).collect()
    };
    let score = |group: Vec<usize>| {
        let tallies = scorer.tallies(&[&whole.among(&group)])?.remove(0);
        Ok((group, folds.scores(&tallies, &scorer.gold_tallies, figure)))
    };
    let mut ensembles = vec![Vec::new(); folds.held_out().len()];
    let mut candidates = Vec::new();
    for _ in 1..whole.members.len() {
        let mut tried: Vec<_> = ensembles.iter().flat_map(|group| grown(group)).collect();
        tried.sort();
        tried.dedup();
        let scores: HashMap<_, _> = tried.into_par_iter().map(score).collect::<Result<_>>()?;
        for (fold, group) in ensembles.iter_mut().enumerate() {
            let by_score =
                |a: &Vec<usize>, b: &Vec<usize>| scores[b][fold].total_cmp(&scores[a][fold]);
            *group = grown(group).into_iter().min_by(by_score).expect("a member is left");
        }
        let fits = ensembles
            .iter()
            .enumerate()
            .map(|(fold, group)| (whole.among(group), scores[group][fold]));
        candidates.push(Candidate::fitted(fits, Some("greedy")));
    }
    Ok(candidates)
}
