//! Decides which rows a sweep has.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use virgule_core::{
    error::Result,
    monitor::Monitor,
    refuse,
    vote::{Rule, TieBreak},
};
use virgule_spec::{Subsets, SweepSpec};

use super::{
    fit::{Sample, fit},
    folds::Folds,
    scorer::Scorer,
    select::greedy,
    variant::{Candidate, VoteVariant},
};

/// Up to this many members, every subset is tried by default.
const ALL_SUBSETS: usize = 10;
/// A rule that reads probabilities takes a pass over every word, so it is tried on the subsets
/// of at most this many members, and otherwise on the whole ensemble.
const SUBSETS_BY_WORD: usize = 5;
/// The limit on rows times resamples, which bounds time and memory.
const MAX_WORK: usize = 100_000_000;

/// The rows, with the baseline first.
pub(super) fn plan(
    spec: &SweepSpec,
    scorer: &Scorer,
    folds: &Folds,
    monitor: &Monitor,
) -> Result<Vec<Candidate>> {
    let whole = VoteVariant::whole(0, scorer.points)?;
    let many = whole.members.len() > ALL_SUBSETS;
    let subsets = spec.subsets.unwrap_or(if many { Subsets::Greedy } else { Subsets::All });
    let plan = SweepPlanner::new(spec, whole, subsets, scorer, monitor)?;

    let mut seen = HashSet::new();
    let mut variants = plan.fixed(scorer)?;
    // A timing member only updates what the members that read the text predict.
    variants.retain(|variant| !variant.are_timing(scorer.points).all(|is_timing| is_timing));
    variants.retain(|variant| seen.insert(format!("{variant:?}")));
    let mut rows: Vec<_> = variants
        .into_iter()
        .map(|variant| Candidate { variant, by_fold: Vec::new(), tag: None })
        .collect();

    let to_fit = plan.to_fit();
    if folds.count < 2 {
        if !to_fit.is_empty() || subsets == Subsets::Greedy {
            monitor.note("The split is too short to hold any of it out, so nothing is fitted.");
        }
        return Ok(rows);
    }
    if subsets == Subsets::Greedy {
        rows.extend(greedy(&plan.whole, scorer, folds, spec.metric.into())?);
    }
    if !to_fit.is_empty() {
        // A timing member is never sure of a word, so it cannot tell which words are doubtful.
        let soft = plan.whole.among(&plan.soft);
        let members = scorer.members(&soft).into_iter().zip(soft.are_timing(scorer.points));
        let members: Vec<_> =
            members.filter(|(_, is_timing)| !is_timing).map(|(member, _)| member).collect();
        let sample = Sample::new(&members, scorer, folds);
        let fit = |variant| fit(variant, spec.offsets, &sample, scorer, folds, spec.metric.into());
        rows.extend(to_fit.par_iter().map(fit).collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(rows)
}

/// A spec with its defaults filled in for one ensemble.
struct SweepPlanner<'a> {
    spec: &'a SweepSpec,
    whole: VoteVariant,
    /// The members that have probabilities.
    soft: Vec<usize>,
    subsets: Vec<Vec<usize>>,
    rules: Vec<Rule>,
    ties: Vec<TieBreak>,
}

impl<'a> SweepPlanner<'a> {
    fn new(
        spec: &'a SweepSpec,
        whole: VoteVariant,
        subsets: Subsets,
        scorer: &Scorer,
        monitor: &Monitor,
    ) -> Result<Self> {
        use Rule::*;
        use TieBreak::*;
        // An explicitly requested rule or tie break must be possible. Defaults are tried only where
        // they are possible.
        for &rule in spec.rules.iter().flatten() {
            scorer.vote(&whole.with_rule(if rule == Stacking { LogAverage } else { rule }))?;
        }
        for ties in spec.tie_breaks.iter().flatten() {
            scorer.vote(&whole.with(|vote| vote.tie_break = ties.clone()))?;
        }
        let members = scorer.members(&whole);
        let (soft, hard): (Vec<_>, Vec<_>) = whole
            .members
            .iter()
            .partition(|&&member| members[member].marks().probabilities.is_some());
        let rules = spec.rules.clone().unwrap_or(vec![Majority, Average, LogAverage, Stacking]);
        if !hard.is_empty() && rules.iter().any(|&rule| rule != Majority) {
            let names = whole.among(&hard).names(scorer.points).collect::<Vec<_>>().join(", ");
            monitor.note(format!(
                "No probabilities from {names}: only the majority rule includes them."
            ));
        }
        if spec.tie_breaks.is_some() && !rules.contains(&Majority) {
            monitor.note("sweep.tie_breaks is not used, as sweep.rules leaves out the majority.");
        }
        if spec.member_weights.iter().flatten().count() > 0 && whole.vote.rule == Stacking {
            monitor.note("sweep.member_weights is not used, as stacking has weights of its own.");
        }
        let defaults = vec![LeastCommon, MostCommon, FirstMember, HighestProbability];
        let mut ties = spec.tie_breaks.clone().unwrap_or(defaults);
        if !ties.contains(&whole.vote.tie_break) {
            ties.insert(0, whole.vote.tie_break.clone());
        }

        let count = whole.members.len();
        let product =
            |table: &BTreeMap<_, Vec<f64>>| table.values().map(|v| v.len() as f64).product::<f64>();
        let subset_count =
            if subsets == Subsets::All { 2f64.powi(count as i32) } else { 2. * count as f64 };
        let rows = subset_count * ties.len() as f64 * product(&spec.label_weights)
            + spec.member_weights.as_ref().map_or(0., product);
        let most = MAX_WORK / spec.resamples.max(1000);
        if rows > most as f64 {
            refuse!(
                "this sweep has about {rows:.0} rows, and {most} is the most; list fewer weights, \
                 or set sweep.subsets = \"greedy\""
            );
        }
        let subsets = subsets_of(&whole.members, subsets);
        Ok(Self { spec, whole, soft, subsets, rules, ties })
    }

    /// Returns the variants in which nothing is fitted.
    fn fixed(&self, scorer: &Scorer) -> Result<Vec<VoteVariant>> {
        let small = self.whole.members.len() <= SUBSETS_BY_WORD;
        let own_subsets = if small || scorer.vote(&self.whole)?.reads_only_labels() {
            self.subsets.clone()
        } else {
            subsets_of(&self.whole.members, Subsets::LeaveOneOut)
        };
        let mut variants: Vec<_> =
            own_subsets.iter().map(|subset| self.whole.among(subset)).collect();
        let label_weights = combinations(&self.spec.label_weights);
        for subset in self.subsets.iter().chain([&self.soft]).filter(|subset| !subset.is_empty()) {
            let by_word = self.is_soft(subset) && (small || *subset == self.soft);
            let among = self.whole.among(subset);
            for &rule in &self.rules {
                if matches!(rule, Rule::Average | Rule::LogAverage) && by_word && subset.len() > 1 {
                    variants.push(among.with_rule(rule));
                }
            }
            if !self.rules.contains(&Rule::Majority) {
                continue;
            }
            for ties in &self.ties {
                if *ties == TieBreak::HighestProbability && !(by_word && subset.len() > 1) {
                    continue;
                }
                variants.extend(label_weights.iter().map(|weights| {
                    among.with_rule(Rule::Majority).with(|vote| {
                        vote.tie_break = ties.clone();
                        vote.label_weights.extend(weights.clone());
                        vote.label_weights.retain(|_, weight| *weight != 1.);
                    })
                }));
            }
        }
        variants.extend(self.reweighted(scorer));
        for point in 1..scorer.points.len() {
            let whole = VoteVariant::whole(point, scorer.points)?;
            let alone: Vec<_> =
                whole.members.iter().map(|&member| whole.among(&[member])).collect();
            variants.push(whole);
            // A member that the point leaves as it was has its row already.
            let unchanged = |variant: &VoteVariant| {
                let before = scorer.members(&self.whole.among(&variant.members));
                std::ptr::eq(before[0], scorer.members(variant)[0])
            };
            variants.extend(alone.into_iter().filter(|variant| !unchanged(variant)));
        }
        Ok(variants)
    }

    fn reweighted(&self, scorer: &Scorer) -> Vec<VoteVariant> {
        let members = || self.whole.names(scorer.points).zip(self.whole.weights.iter().copied());
        let tables = match &self.spec.member_weights {
            _ if self.whole.members.len() == 1 || self.whole.vote.rule == Rule::Stacking => vec![],
            Some(listed) => combinations(listed),
            None => members().map(|(name, weight)| [(name.into(), 2. * weight)].into()).collect(),
        };
        let variant = |table: BTreeMap<String, f64>| VoteVariant {
            weights: members()
                .map(|(name, weight)| table.get(name).copied().unwrap_or(weight))
                .collect(),
            ..self.whole.clone()
        };
        tables.into_iter().map(variant).collect()
    }

    /// Returns the variants to fit: the members with probabilities under each rule that reads them
    /// and, in a small ensemble, each of those members alone.
    fn to_fit(&self) -> Vec<VoteVariant> {
        let rules = self.rules.iter().copied().filter(|&rule| rule != Rule::Majority);
        let mut variants = Vec::new();
        if self.soft.len() > 1 {
            let fitted = rules.clone().filter(|&rule| self.spec.offsets || rule == Rule::Stacking);
            variants.extend(fitted.map(|rule| self.whole.among(&self.soft).with_rule(rule)));
        }
        if self.spec.offsets && self.whole.members.len() <= SUBSETS_BY_WORD && rules.count() > 0 {
            let alone = self.soft.iter().map(|&member| self.whole.among(&[member]));
            variants.extend(alone.map(|variant| variant.with_rule(Rule::LogAverage)));
        }
        variants
    }

    fn is_soft(&self, subset: &[usize]) -> bool {
        subset.iter().all(|member| self.soft.contains(member))
    }
}

/// Lists the whole ensemble, then each member alone, then each leave-one-out subset, then any
/// others.
fn subsets_of(all: &[usize], which: Subsets) -> Vec<Vec<usize>> {
    let those = |keep: &dyn Fn(usize) -> bool| all.iter().copied().filter(|&m| keep(m)).collect();
    let mut subsets: Vec<Vec<usize>> = vec![all.into()];
    subsets.extend(all.iter().map(|&member| vec![member]));
    if all.len() > 2 {
        subsets.extend(all.iter().map(|&absent| those(&|member| member != absent)));
    }
    if which == Subsets::All {
        let sizes = 2..all.len().saturating_sub(1);
        let masks =
            (1u64..1 << all.len()).filter(|mask| sizes.contains(&(mask.count_ones() as usize)));
        subsets.extend(masks.map(|mask| those(&|member| mask >> member & 1 == 1)));
    }
    subsets
}

/// Every way to take one number from each list.
fn combinations(lists: &BTreeMap<String, Vec<f64>>) -> Vec<BTreeMap<String, f64>> {
    lists.iter().fold(vec![BTreeMap::new()], |tables, (key, values)| {
        let with = |table: &BTreeMap<_, _>, &value| {
            table.clone().into_iter().chain([(key.clone(), value)]).collect()
        };
        tables.iter().flat_map(|table| values.iter().map(move |value| with(table, value))).collect()
    })
}
