//! The vote on capitals.

use super::Prediction;
use crate::text::Case;

/// Each word's class by a weighted majority of the members that have a casing head. A tie goes to
/// the rarer class, as it does among marks. Empty if no member has one.
pub(super) fn vote_on_cases(members: &[&Prediction], weights: &[f64]) -> Vec<Case> {
    let words = members.iter().map(|member| member.cases.len()).max().unwrap_or(0);
    let decide = |word: usize| {
        let mut scores = [0.; Case::ALL.len()];
        for (member, weight) in members.iter().zip(weights) {
            member.cases.get(word).into_iter().for_each(|&case| scores[case as usize] += weight);
        }
        // Of equals this gives the last, and the classes are listed commonest first.
        let best = Case::ALL
            .into_iter()
            .max_by(|&a, &b| scores[a as usize].total_cmp(&scores[b as usize]));
        best.unwrap_or(Case::Lower)
    };
    (0..words).map(decide).collect()
}

#[cfg(test)]
mod tests {
    use super::{Case::*, *};

    #[test]
    fn members_without_a_head_abstain_and_ties_go_to_the_rarer_class() {
        let members = [vec![Lower, Lower], vec![Lower, Upper], vec![Capital, Capital], vec![]]
            .map(|cases| Prediction { cases, ..Prediction::default() });
        assert_eq!(vote_on_cases(&members.each_ref(), &[1., 1., 1., 9.]), [Lower, Upper]);
        assert_eq!(vote_on_cases(&members.each_ref(), &[1., 1., 3., 9.]), [Capital, Capital]);
        assert_eq!(vote_on_cases(&[&members[3]], &[1.]), []);
    }
}
