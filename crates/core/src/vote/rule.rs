//! The voting rules: how the members' labels or probabilities become one label for each word.

use std::{collections::BTreeMap, ops::Range};

use virgule_text::{Label, MarkSet};

use super::{
    cascade::Cascade,
    likelihood::log_likelihood_ratios,
    plurality::{mean_probabilities, plurality},
    settings::{Rule, TieBreak, VoteSpec},
    ties::TieBreaker,
};
use crate::{
    error::Result,
    prediction::{Head, HeadPrediction, PROBABILITY_TABLES, Prediction, StoredPrediction},
    refuse,
};

/// Scores this close are tied, so that weights of 0.1 and 0.2 equal one of 0.3.
const TIE_TOLERANCE: f64 = 1e-12;

/// A validated voting rule for a fixed list of members.
#[derive(Debug, Clone)]
pub struct Vote {
    rule: Rule,
    ties: TieBreaker,
    labels: MarkSet,
    names: Vec<String>,
    member_weights: Vec<f64>,
    /// `[members, labels]`: the weight of a member's vote for a label, or of its probability of it.
    weights: Vec<Vec<f64>>,
    offsets: Vec<f64>,
    /// Each timing member's index, and its weight for each label. Its weights above are all 0, so
    /// that the others vote exactly as they would without it.
    timing: Vec<(usize, Vec<f64>)>,
    cascade: Option<Cascade>,
}

impl Vote {
    /// `members` gives each one's name and weight. `counts` says how often each label occurs in
    /// training; without them, ties follow the paper's English order.
    pub fn new<'a>(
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
            ties: TieBreaker::new(&spec.tie_break, labels, counts)?,
            labels: labels.clone(),
            cascade: spec.cascade.as_ref().map(|spec| Cascade::new(spec, &names, &member_weights)),
            names,
            member_weights,
            weights,
            offsets: by_label(&spec.offsets, 0.),
            timing: Vec::new(),
        })
    }

    /// Says for each member whether it is a timing member, whose prediction holds likelihoods.
    pub fn with_timing(mut self, is_timing: impl IntoIterator<Item = bool>) -> Self {
        let is_mean = matches!(self.rule, Rule::Average | Rule::LogAverage);
        for (member, _) in is_timing.into_iter().enumerate().filter(|(_, is_timing)| *is_timing) {
            let mut weights =
                std::mem::replace(&mut self.weights[member], vec![0.; self.labels.len()]);
            let weight = std::mem::take(&mut self.member_weights[member]);
            if is_mean {
                weights.fill(weight);
            }
            self.timing.push((member, weights));
            if let Some(cascade) = &mut self.cascade {
                cascade.weights[member] = 0.;
            }
        }
        let total: f64 = self.member_weights.iter().sum();
        if is_mean && total > 0. {
            let members = self.weights.iter_mut().zip(&self.member_weights);
            members.for_each(|(weights, weight)| weights.fill(weight / total));
        }
        self
    }

    /// The tie-break with any order by training counts written out, for a trained ensemble's spec.
    pub fn tie_break(&self) -> TieBreak {
        self.ties.spec(&self.labels)
    }

    pub fn member_names(&self) -> &[String] {
        &self.names
    }

    /// Whether a cascade asks this member only about the words that the others are unsure of.
    pub fn is_dear(&self, member: usize) -> bool {
        let cascade = self.cascade.as_ref();
        cascade.is_some_and(|cascade| cascade.weights[member] < self.member_weights[member])
    }

    /// Whether `word` is decided without the dear members, whose predictions are not read.
    pub fn is_sure(&self, members: &[&StoredPrediction], word: usize) -> bool {
        self.cascade.as_ref().is_some_and(|cascade| cascade.is_sure(members, word, &self.labels))
    }

    /// [`Self::is_sure`] for each of `words`.
    pub(crate) fn sure_words(&self, members: &[Prediction], words: Range<usize>) -> Vec<bool> {
        if self.cascade.is_none() || words.is_empty() {
            return vec![false; words.len()];
        }
        let stored: Vec<_> = members.iter().map(StoredPrediction::from).collect();
        let stored: Vec<_> = stored.iter().collect();
        words.map(|word| self.is_sure(&stored, word)).collect()
    }

    /// Each member's weight on `word`.
    fn weights_on(&self, members: &[&StoredPrediction], word: usize) -> &[f64] {
        match &self.cascade {
            Some(cascade) if self.is_sure(members, word) => &cascade.weights,
            _ => &self.member_weights,
        }
    }

    pub fn needs_probabilities(&self) -> bool {
        self.rule != Rule::Majority || self.ties == TieBreaker::HighestProbability
    }

    /// Whether the members' labels alone determine the winner.
    pub fn reads_only_labels(&self) -> bool {
        !self.needs_probabilities() && self.timing.is_empty() && self.cascade.is_none()
    }

    /// Refuses the first member without probabilities, if the rule needs them.
    pub fn check_members(&self, have_probabilities: impl IntoIterator<Item = bool>) -> Result<()> {
        let without = self.names.iter().zip(have_probabilities).find(|(_, has)| !has);
        match without {
            Some((name, _)) if self.needs_probabilities() => refuse!(
                "member `{name}` has labels but no probabilities, which this vote needs; \
                 use rule = \"majority\" with a tie_break other than \"highest-probability\""
            ),
            _ => Ok(()),
        }
    }

    /// Votes on every head. The members' predictions are for the same words, and in the members'
    /// order. The result has probabilities wherever the members have them.
    pub fn decide(&self, members: &[impl AsRef<Prediction>]) -> Result<Prediction> {
        let members: Vec<&Prediction> = members.iter().map(AsRef::as_ref).collect();
        let words = members.first().map_or(0, |member| member.words());
        assert_eq!(members.len(), self.names.len(), "every member votes");
        assert!(members.iter().all(|member| member.words() == words), "on every word");
        self.check_members(members.iter().map(|member| member.marks().probabilities.is_some()))?;

        let stored: Vec<_> = members.iter().copied().map(StoredPrediction::from).collect();
        let stored: Vec<_> = stored.iter().collect();
        let (mut marks, ends): (Vec<_>, Vec<_>) = self.outcomes(&stored, 0..words).unzip();
        let weights: Vec<_> = (0..words).map(|word| self.weights_on(&stored, word)).collect();
        Ok(Prediction::from_heads(|head| {
            let heads: Vec<_> = members.iter().map(|member| &member[head]).collect();
            let count = head.label_count(&self.labels);
            let labels = match head {
                Head::Mark => std::mem::take(&mut marks),
                _ if !heads.iter().any(|member| member.votes()) => {
                    return HeadPrediction::default();
                }
                Head::SentenceEnd => ends.iter().map(|&end| end.into()).collect(),
                _ => plurality(&heads, &weights, count),
            };
            let probabilities = match head {
                Head::Mark => self.mark_probabilities(&stored),
                _ => mean_probabilities(&heads, &weights, count),
            };
            HeadPrediction { labels, probabilities, abstains: false }
        }))
    }

    /// Like [`Self::winners`], with whether each word ends a sentence.
    pub fn outcomes(
        &self,
        members: &[&StoredPrediction],
        words: impl Iterator<Item = usize> + Clone,
    ) -> impl Iterator<Item = (Label, bool)> {
        let any_knows_ends = members.iter().any(|member| member[Head::SentenceEnd].votes());
        self.winners(members, words.clone()).zip(words).map(move |(mark, word)| {
            let voted = any_knows_ends.then(|| self.vote_on_end(members, word, mark)).flatten();
            (mark, voted.unwrap_or(self.labels.ends_sentence(mark)))
        })
    }

    /// Decides by weighted majority whether `word` ends a sentence. A member with no sentence-end
    /// labels votes according to its mark, and the members that have such labels break a tie.
    /// Returns `None` if they are tied too. Where a timing member speaks, the `voted` mark stands
    /// for the members' own, because only that one takes the times into account.
    fn vote_on_end(
        &self,
        members: &[&StoredPrediction],
        word: usize,
        voted: Label,
    ) -> Option<bool> {
        let is_timed = self.timing.iter().any(|&(member, _)| {
            log_likelihood_ratios(members[member], word, self.labels.len()).is_some()
        });
        let mut lead = 0.;
        let mut labelled_lead = 0.;
        let mut total = 0.;
        for (member, &weight) in members.iter().zip(self.weights_on(members, word)) {
            let end = member[Head::SentenceEnd].labels.get(word).map(|&end| end != Label::NONE);
            let mark = if is_timed { voted } else { member.marks().labels[word] };
            let ends = end.unwrap_or(self.labels.ends_sentence(mark));
            let signed = if ends { weight } else { -weight };
            lead += signed;
            if end.is_some() {
                labelled_lead += signed;
            }
            total += weight;
        }
        [lead, labelled_lead]
            .into_iter()
            .find(|lead: &f64| lead.abs() > TIE_TOLERANCE * total)
            .map(|lead| lead > 0.)
    }

    /// `[words, labels]`: the distribution that the rule decides by, or `None` if a member has no
    /// probabilities. A majority only counts labels, so it gives its members' weighted mean.
    fn mark_probabilities(&self, members: &[&StoredPrediction]) -> Option<Vec<f32>> {
        if members.iter().any(|member| member.marks().probabilities.is_none()) {
            return None;
        }
        // Members that know only sentence ends abstain on marks, unless there are no others.
        let all_abstain = voters(members, &self.member_weights).next().is_none();
        let mean = (all_abstain || self.rule == Rule::Majority).then(|| Self {
            rule: Rule::Average,
            weights: self.member_weights.iter().map(|&w| vec![w; self.labels.len()]).collect(),
            timing: Vec::new(),
            ..self.clone()
        });
        let vote = mean.as_ref().unwrap_or(self);
        let mut scores = vec![0.; self.labels.len()];
        let mut probabilities = Vec::new();
        for word in 0..members[0].words() {
            vote.score_among(members, |marks| all_abstain || !marks.abstains, word, &mut scores);
            let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            scores.iter_mut().for_each(|score| *score = (*score - best).exp());
            let total: f64 = scores.iter().sum();
            probabilities.extend(scores.iter().map(|odds| (odds / total) as f32));
        }
        Some(probabilities)
    }

    /// The voted label of each of `words`, for members that have passed [`Self::check_members`].
    pub fn winners(
        &self,
        members: &[&StoredPrediction],
        words: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Label> {
        let mut scores = vec![0.; self.labels.len()];
        let sure = self.unanimity_threshold().map(|least| half::f16::from_f64(least).to_bits());
        let voters: Vec<_> =
            voters(members, &self.member_weights).map(|(member, _)| member).collect();
        words.map(move |word| {
            let Some(first) = voters.first() else { return Label::NONE };
            // On most words all members are sure of one label, and then nothing need be added up.
            let label = first.marks().labels[word];
            let is_sure = |least: u16, member: &StoredPrediction| {
                let bits =
                    || member.marks().probabilities_of(word, scores.len())[label.index()].to_bits();
                member.marks().labels[word] == label && (least == 0 || bits() >= least)
            };
            let abstains = |&(member, _): &(usize, _)| {
                log_likelihood_ratios(members[member], word, scores.len()).is_none()
            };
            if sure.is_some_and(|least| voters.iter().all(|member| is_sure(least, member)))
                && self.timing.iter().all(abstains)
            {
                return label;
            }
            self.score(members, word, &mut scores);
            self.best(members, word, &scores)
        })
    }

    /// The probability above which a label that every member chose is certain to win, because its
    /// odds then outweigh any offset. Stacking has no such threshold.
    fn unanimity_threshold(&self) -> Option<f64> {
        /// This is far more than rounding to f16 can change a probability by.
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

    /// Scores each label for one word: by its weighted votes under the majority rule, and by a log
    /// probability under the other rules.
    pub fn score(&self, members: &[&StoredPrediction], word: usize, scores: &mut [f64]) {
        self.score_among(members, |marks| !marks.abstains, word, scores);
    }

    /// Like [`Self::score`], counting the members for which `counts` holds.
    fn score_among(
        &self,
        members: &[&StoredPrediction],
        counts: impl Fn(&HeadPrediction<half::f16>) -> bool,
        word: usize,
        scores: &mut [f64],
    ) {
        scores.fill(0.);
        let member_weights = self.weights_on(members, word);
        let voters = members.iter().zip(&self.weights).zip(member_weights);
        let voters = voters.filter(|((member, _), weight)| **weight > 0. && counts(member.marks()));
        let voters = voters.map(|(voter, _)| voter);
        if self.rule == Rule::Majority {
            for (member, weights) in voters {
                let label = member.marks().labels[word].index();
                scores[label] += weights[label];
            }
            return self.add_timing(members, word, scores);
        }
        let averaged = self.rule == Rule::Average;
        let table = if averaged { &PROBABILITY_TABLES.plain } else { &PROBABILITY_TABLES.log };
        for (member, weights) in voters.clone() {
            let probabilities = member.marks().probabilities_of(word, scores.len());
            for (score, (weight, p)) in scores.iter_mut().zip(weights.iter().zip(probabilities)) {
                *score += weight * table[usize::from(p.to_bits())];
            }
        }
        let some_may_be_absent =
            || self.cascade.is_some() || members.iter().any(|member| member.marks().abstains);
        if self.rule == Rule::LogAverage && some_may_be_absent() {
            let share: f64 = voters.map(|(_, weights)| weights[0]).sum();
            scores.iter_mut().for_each(|score| *score /= share.max(f64::MIN_POSITIVE));
        }
        for (score, offset) in scores.iter_mut().zip(&self.offsets) {
            *score = offset + if averaged { score.ln() } else { *score };
        }
        self.add_timing(members, word, scores);
    }

    /// Adds what each timing member says about `word`, unless it abstains. That is one more vote
    /// under the majority rule, and its weighted log likelihood ratios under the other rules.
    fn add_timing(&self, members: &[&StoredPrediction], word: usize, scores: &mut [f64]) {
        for (index, weights) in &self.timing {
            let member = members[*index];
            let Some(ratios) = log_likelihood_ratios(member, word, scores.len()) else { continue };
            if self.rule == Rule::Majority {
                let label = member.marks().labels[word].index();
                scores[label] += weights[label];
                continue;
            }
            for ((score, weight), ratio) in scores.iter_mut().zip(weights).zip(ratios) {
                *score += weight * ratio;
            }
        }
    }

    fn best(&self, members: &[&StoredPrediction], word: usize, scores: &[f64]) -> Label {
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let is_best = |label: &Label| scores[label.index()] >= best - TIE_TOLERANCE * best.abs();
        let mut tied = self.labels.iter().filter(is_best);
        let first = tied.next().unwrap_or_default();
        if tied.next().is_none() {
            return first;
        }
        let voters = voters(members, self.weights_on(members, word));
        let winner = match &self.ties {
            TieBreaker::Order(order) => order.iter().copied().find(is_best),
            TieBreaker::FirstMember => {
                voters.map(|(member, _)| member.marks().labels[word]).find(is_best)
            }
            TieBreaker::HighestProbability => {
                let mass = |label: &Label| -> f64 {
                    let of = |m: &StoredPrediction| {
                        m.marks().probabilities_of(word, scores.len())[label.index()]
                    };
                    voters.clone().map(|(m, w)| w * of(m).to_f64()).sum()
                };
                self.labels.iter().filter(is_best).max_by(|a, b| mass(a).total_cmp(&mass(b)))
            }
        };
        winner.unwrap_or(first)
    }
}

/// The members that have weight and vote on the marks, with their weights.
fn voters<'a>(
    members: &[&'a StoredPrediction],
    weights: &[f64],
) -> impl Iterator<Item = (&'a StoredPrediction, f64)> + Clone {
    let all = members.iter().copied().zip(weights.iter().copied());
    all.filter(|(member, weight)| *weight > 0. && !member.marks().abstains)
}
