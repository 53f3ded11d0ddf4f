//! The vote. Labels are only indices here, so any head's predictions can be voted on.

use std::collections::BTreeMap;

use half::f16;

use super::{case::vote_on_cases, prediction::Prediction, ties::Ties};
use crate::{
    error::{Result, refuse},
    spec::{Rule, TieBreak, VoteSpec},
    text::{Mark, MarkSet},
};

/// Scores this close are tied, so that weights of 0.1 and 0.2 equal one of 0.3.
const TIE_TOLERANCE: f64 = 1e-12;

/// A checked rule for a fixed list of members.
#[derive(Debug, Clone)]
pub(crate) struct Vote {
    rule: Rule,
    ties: Ties,
    labels: MarkSet,
    names: Vec<String>,
    member_weights: Vec<f64>,
    /// `[members, labels]`: what a member's vote for a label, or its probability of it, counts.
    weights: Vec<Vec<f64>>,
    offsets: Vec<f64>,
}

impl Vote {
    /// `members` gives each one's name and weight. `counts` says how often each label occurs in
    /// training; without them, ties follow the paper's English order.
    pub(crate) fn new<'a>(
        spec: &VoteSpec,
        labels: &MarkSet,
        members: impl IntoIterator<Item = (&'a str, f64)>,
        counts: Option<&[u64]>,
    ) -> Result<Self> {
        let (names, member_weights): (Vec<String>, Vec<f64>) =
            members.into_iter().map(|(name, weight)| (name.to_owned(), weight)).unzip();
        let by_label = |table: &BTreeMap<String, f64>, default: f64| -> Vec<f64> {
            labels.iter().map(|l| table.get(labels.symbol(l)).copied().unwrap_or(default)).collect()
        };
        if let Some(stray) = spec.stacking.keys().find(|name| !names.contains(name)) {
            refuse!("vote.stacking has weights for `{stray}`, which is no member; fit it again");
        }
        let total: f64 = member_weights.iter().sum();
        let mut weights = Vec::new();
        for (name, weight) in names.iter().zip(&member_weights) {
            weights.push(match (spec.rule, spec.stacking.get(name)) {
                (Rule::Majority, _) => {
                    by_label(&spec.label_weights, 1.).iter().map(|w| w * weight).collect()
                }
                (Rule::Average | Rule::LogAverage, _) => vec![weight / total; labels.len()],
                (Rule::Stacking, Some(fitted)) => by_label(fitted, 0.),
                (Rule::Stacking, None) => {
                    refuse!("vote.stacking has no weights for member `{name}`; fit it again")
                }
            });
        }
        Ok(Self {
            rule: spec.rule,
            ties: Ties::new(&spec.tie_break, labels, counts)?,
            labels: labels.clone(),
            names,
            member_weights,
            weights,
            offsets: by_label(&spec.offsets, 0.),
        })
    }

    /// The tie-break with any order by training counts written out, for a trained ensemble's spec.
    pub(crate) fn tie_break(&self) -> TieBreak {
        self.ties.spec(&self.labels)
    }

    pub(crate) fn needs_probabilities(&self) -> bool {
        self.rule != Rule::Majority || self.ties == Ties::HighestProbability
    }

    /// Refuses the first member without probabilities, if the rule needs them.
    pub(crate) fn check_members(
        &self,
        have_probabilities: impl IntoIterator<Item = bool>,
    ) -> Result<()> {
        let without = self.names.iter().zip(have_probabilities).find(|(_, has)| !has);
        match without {
            Some((name, _)) if self.needs_probabilities() => refuse!(
                "member `{name}` has labels but no probabilities, which this vote needs; \
                 use rule = \"majority\" with a tie_break other than \"highest-probability\""
            ),
            _ => Ok(()),
        }
    }

    /// The voted labels for the members' predictions, which are of the same words and in the
    /// members' order.
    pub(crate) fn decide(&self, members: &[impl AsRef<Prediction>]) -> Result<Prediction> {
        let members: Vec<_> = members.iter().map(AsRef::as_ref).collect();
        let words = members.first().map_or(0, |member| member.labels.len());
        assert_eq!(members.len(), self.names.len(), "every member votes");
        assert!(members.iter().all(|member| member.labels.len() == words), "on every word");
        self.check_members(members.iter().map(|member| member.probabilities.is_some()))?;

        let mut scores = vec![0.; self.labels.len()];
        let decide = |word: usize| {
            let probability = |member: usize, label: usize| {
                let all = members[member].probabilities.as_deref().unwrap_or_default();
                rounded(all[word * self.labels.len() + label])
            };
            self.winner(|member| members[member].labels[word], probability, &mut scores)
        };
        let cases = vote_on_cases(&members, &self.member_weights);
        Ok(Prediction { labels: (0..words).map(decide).collect(), probabilities: None, cases })
    }

    /// Decides one word, from each member's `choice` and its `probability` of each label.
    /// `scores` is room for one number a label.
    pub(crate) fn winner(
        &self,
        choice: impl Fn(usize) -> Mark,
        probability: impl Fn(usize, usize) -> f64,
        scores: &mut [f64],
    ) -> Mark {
        let members = 0..self.names.len();
        if self.rule == Rule::Majority {
            scores.fill(0.);
            for member in members.clone() {
                let label = choice(member).index();
                scores[label] += self.weights[member][label];
            }
        } else {
            for (label, score) in scores.iter_mut().enumerate() {
                let terms =
                    members.clone().map(|m| (self.weights[m][label], probability(m, label)));
                *score = self.offsets[label]
                    + match self.rule {
                        Rule::Average => terms.map(|(weight, p)| weight * p).sum::<f64>().ln(),
                        _ => terms.map(|(weight, p)| weight * p.ln()).sum(),
                    };
            }
        }

        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let is_best = |label: &Mark| scores[label.index()] >= best - TIE_TOLERANCE * best.abs();
        let mut tied = self.labels.iter().filter(is_best);
        let first = tied.next().unwrap_or_default();
        if tied.next().is_none() {
            return first;
        }
        let winner = match &self.ties {
            Ties::Order(order) => order.iter().copied().find(is_best),
            Ties::FirstMember => members.map(choice).find(is_best),
            Ties::HighestProbability => {
                let mass = |label: &Mark| -> f64 {
                    let weigh = |m| self.member_weights[m] * probability(m, label.index());
                    members.clone().map(weigh).sum()
                };
                self.labels.iter().filter(is_best).max_by(|a, b| mass(a).total_cmp(&mass(b)))
            }
        };
        winner.unwrap_or(first)
    }
}

/// A probability as a run stores it, and never 0. Every vote reads probabilities this way, so that
/// a sweep over stored ones decides exactly as `predict` does.
pub(crate) fn rounded(probability: f32) -> f64 {
    f16::from_f32(probability).max(f16::MIN_POSITIVE_SUBNORMAL).to_f64()
}
