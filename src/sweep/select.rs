//! Greedy selection of members, for when there are too many subsets to try.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{folds::Folds, plan::Candidate, scorer::Scorer, setting::Setting};
use crate::{error::Result, metrics::Figure};

/// A candidate of each size short of `whole`, each adding the member that helps most.
/// The search is repeated without each fold, since choosing is a kind of fitting.
pub(super) fn greedy(
    whole: &Setting,
    scorer: &Scorer,
    folds: &Folds,
    figure: Figure,
) -> Result<Vec<Candidate>> {
    let grown = |team: &[usize]| -> Vec<Vec<usize>> {
        let with = |&member: &usize| {
            let mut team = [team, &[member]].concat();
            team.sort_unstable();
            team
        };
        whole.members.iter().filter(|member| !team.contains(member)).map(with).collect()
    };
    let score = |team: Vec<usize>| {
        let tallies = scorer.tallies(&[&whole.among(&team)])?.remove(0);
        Ok((team, folds.scores(&tallies, &scorer.gold_tallies, figure)))
    };
    let mut teams = vec![Vec::new(); folds.held_out().len()];
    let mut candidates = Vec::new();
    for _ in 1..whole.members.len() {
        let mut tried: Vec<_> = teams.iter().flat_map(|team| grown(team)).collect();
        tried.sort();
        tried.dedup();
        let scores: HashMap<_, _> = tried.into_par_iter().map(score).collect::<Result<_>>()?;
        for (fold, team) in teams.iter_mut().enumerate() {
            let by_score =
                |a: &Vec<usize>, b: &Vec<usize>| scores[b][fold].total_cmp(&scores[a][fold]);
            *team = grown(team).into_iter().min_by(by_score).expect("a member is left");
        }
        let fits =
            teams.iter().enumerate().map(|(fold, team)| (whole.among(team), scores[team][fold]));
        candidates.push(Candidate::fitted(fits, Some("greedy")));
    }
    Ok(candidates)
}
