//! The vote. Labels are only indices here, so any head's predictions can be voted on.

use std::collections::BTreeMap;

use super::{
    case::vote_on_cases,
    prediction::Prediction,
    stored::{READINGS, Stored},
    ties::Ties,
};
use crate::{
    error::{Result, refuse},
    spec::{EnsembleSpec, Rule, TieBreak, VoteSpec},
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

    /// The vote of all of an ensemble's members.
    pub(crate) fn of(ensemble: &EnsembleSpec, counts: Option<&[u64]>) -> Result<Self> {
        let members = ensemble.members.iter().map(|member| (member.name.as_str(), member.weight));
        Self::new(&ensemble.vote, &ensemble.marks, members, counts)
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
        let members: Vec<&Prediction> = members.iter().map(AsRef::as_ref).collect();
        let cases = vote_on_cases(&members, &self.member_weights);
        let members: Vec<_> = members.into_iter().map(Stored::from).collect();
        let words = members.first().map_or(0, |member| member.labels.len());
        assert_eq!(members.len(), self.names.len(), "every member votes");
        assert!(members.iter().all(|member| member.labels.len() == words), "on every word");
        self.check_members(members.iter().map(|member| member.probabilities.is_some()))?;
        let members: Vec<_> = members.iter().collect();
        let (labels, mut ends): (_, Vec<_>) = self.outcomes(&members, 0..words).unzip();
        if members.iter().all(|member| member.ends.is_empty()) {
            ends.clear();
        }
        Ok(Prediction { cases, ends, ..Prediction::of_labels(labels) })
    }

    /// Like [`Self::winners`], with whether each word ends a sentence.
    pub(crate) fn outcomes(
        &self,
        members: &[&Stored],
        words: impl Iterator<Item = usize> + Clone,
    ) -> impl Iterator<Item = (Mark, bool)> {
        let any_knows_ends = members.iter().any(|member| !member.ends.is_empty());
        self.winners(members, words.clone()).zip(words).map(move |(mark, word)| {
            let voted = any_knows_ends.then(|| self.vote_on_end(members, word)).flatten();
            (mark, voted.unwrap_or(self.labels.ends_sentence(mark)))
        })
    }

    /// A weighted majority, in which a member with no sentence ends of its own votes by its mark,
    /// and the others break a tie. None if they cannot.
    fn vote_on_end(&self, members: &[&Stored], word: usize) -> Option<bool> {
        let [mut all, mut own, mut total] = [0.; 3];
        for (member, &weight) in members.iter().zip(&self.member_weights) {
            let end = member.ends.get(word).copied();
            let ends = end.unwrap_or(self.labels.ends_sentence(member.labels[word]));
            let signed = if ends { weight } else { -weight };
            all += signed;
            own += if end.is_some() { signed } else { 0. };
            total += weight;
        }
        [all, own].into_iter().find(|lead| lead.abs() > TIE_TOLERANCE * total).map(|lead| lead > 0.)
    }

    /// `[words, labels]`: how likely the vote holds each label. A majority has no probabilities of
    /// its own, and gives its members' weighted mean. All members have probabilities.
    pub(crate) fn probabilities(&self, members: &[Prediction]) -> Vec<f32> {
        let mut vote = self.clone();
        if self.rule == Rule::Majority {
            vote.rule = Rule::Average;
            vote.weights =
                self.member_weights.iter().map(|&w| vec![w; self.labels.len()]).collect();
        }
        let members: Vec<_> = members.iter().map(Stored::from).collect();
        let (members, mut scores): (Vec<_>, _) =
            (members.iter().collect(), vec![0.; self.labels.len()]);
        let mut probabilities = Vec::new();
        for word in 0..members[0].labels.len() {
            vote.score(&members, word, &mut scores);
            let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let total: f64 = scores.iter().map(|score| (score - best).exp()).sum();
            probabilities.extend(scores.iter().map(|score| ((score - best).exp() / total) as f32));
        }
        probabilities
    }

    /// The voted label of each of `words`, for members that have passed [`Self::check_members`].
    pub(crate) fn winners(
        &self,
        members: &[&Stored],
        words: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Mark> {
        let mut scores = vec![0.; self.labels.len()];
        let sure = self.sure_enough().map(|least| half::f16::from_f64(least).to_bits());
        let voters: Vec<_> = members.iter().filter(|member| !member.abstains).collect();
        words.map(move |word| {
            let Some(first) = voters.first() else { return Mark::NONE };
            // On most words all members are sure of one label, and then nothing need be added up.
            let label = first.labels[word];
            let is_sure = |least: u16, member: &Stored| {
                let bits = || member.probabilities_of(word, scores.len())[label.index()].to_bits();
                member.labels[word] == label && (least == 0 || bits() >= least)
            };
            if sure.is_some_and(|least| voters.iter().all(|member| is_sure(least, member))) {
                return label;
            }
            self.score(members, word, &mut scores);
            self.best(members, word, &scores)
        })
    }

    /// A label wins if every member chose it with this probability: its odds then outweigh any offset.
    fn sure_enough(&self) -> Option<f64> {
        /// Far more than rounding to f16 can move a probability.
        const MARGIN: f64 = 0.01;
        let extreme = |pick: fn(f64, f64) -> f64| self.offsets.iter().copied().fold(0., pick);
        match self.rule {
            Rule::Majority => Some(0.),
            Rule::Average | Rule::LogAverage => {
                Some(MARGIN + 1. / (1. + (extreme(f64::min) - extreme(f64::max)).exp()))
            }
            Rule::Stacking => None,
        }
    }

    /// Scores each label for one word: by its votes, or else by a log probability.
    pub(crate) fn score(&self, members: &[&Stored], word: usize, scores: &mut [f64]) {
        scores.fill(0.);
        let voters = members.iter().zip(&self.weights).filter(|(member, _)| !member.abstains);
        if self.rule == Rule::Majority {
            for (member, weights) in voters {
                let label = member.labels[word].index();
                scores[label] += weights[label];
            }
            return;
        }
        let averaged = self.rule == Rule::Average;
        let reading = if averaged { &READINGS.plain } else { &READINGS.log };
        for (member, weights) in voters.clone() {
            let probabilities = member.probabilities_of(word, scores.len());
            for (score, (weight, p)) in scores.iter_mut().zip(weights.iter().zip(probabilities)) {
                *score += weight * reading[usize::from(p.to_bits())];
            }
        }
        if self.rule == Rule::LogAverage && members.iter().any(|member| member.abstains) {
            let share: f64 = voters.map(|(_, weights)| weights[0]).sum();
            scores.iter_mut().for_each(|score| *score /= share.max(f64::MIN_POSITIVE));
        }
        for (score, offset) in scores.iter_mut().zip(&self.offsets) {
            *score = offset + if averaged { score.ln() } else { *score };
        }
    }

    fn best(&self, members: &[&Stored], word: usize, scores: &[f64]) -> Mark {
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let is_best = |label: &Mark| scores[label.index()] >= best - TIE_TOLERANCE * best.abs();
        let mut tied = self.labels.iter().filter(is_best);
        let first = tied.next().unwrap_or_default();
        if tied.next().is_none() {
            return first;
        }
        let voters =
            members.iter().zip(&self.member_weights).filter(|(member, _)| !member.abstains);
        let winner = match &self.ties {
            Ties::Order(order) => order.iter().copied().find(is_best),
            Ties::FirstMember => voters.map(|(member, _)| member.labels[word]).find(is_best),
            Ties::HighestProbability => {
                let mass = |label: &Mark| -> f64 {
                    let of = |m: &Stored| m.probabilities_of(word, scores.len())[label.index()];
                    voters.clone().map(|(m, w)| w * of(m).to_f64()).sum()
                };
                self.labels.iter().filter(is_best).max_by(|a, b| mass(a).total_cmp(&mass(b)))
            }
        };
        winner.unwrap_or(first)
    }
}
