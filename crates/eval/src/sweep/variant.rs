//! One way to vote: some of a point's members, their weights and a rule.

use serde::Serialize;
use virgule_core::{
    error::Result,
    location::ModelLocation,
    vote::{Rule, TieBreak, Vote, VoteSpec},
};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec};

use super::inputs::{GridPoint, MemberFacts};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct VoteVariant {
    pub point: usize,
    /// The members' indices in the point's ensemble, in order.
    pub members: Vec<usize>,
    pub weights: Vec<f64>,
    pub vote: VoteSpec,
}

/// A row before it is scored.
#[derive(Clone)]
pub(super) struct Candidate {
    /// The vote. Any fitted parameters in it are fitted to the whole split.
    pub variant: VoteVariant,
    /// For a fitted row, the fit without each fold and its score on the other folds alone.
    pub by_fold: Vec<(VoteVariant, f64)>,
    /// A word for what was fitted, where the rule's name does not say it.
    pub tag: Option<&'static str>,
}

impl Candidate {
    /// `fits` are those without each fold in turn, and then the fit to the whole split.
    pub(super) fn fitted(
        fits: impl Iterator<Item = (VoteVariant, f64)>,
        tag: Option<&'static str>,
    ) -> Self {
        let mut by_fold: Vec<_> = fits.collect();
        let (variant, _) = by_fold.pop().expect("the last is fitted to the whole");
        Self { variant, by_fold, tag }
    }
}

impl VoteVariant {
    /// A point's ensemble as its spec has it.
    pub(super) fn whole(point: usize, points: &[GridPoint]) -> Result<Self> {
        let ensemble = &points[point].ensemble;
        let mut variant = Self {
            point,
            members: (0..ensemble.members.len()).collect(),
            weights: ensemble.members.iter().map(|member| member.weight).collect(),
            vote: ensemble.vote.clone(),
        };
        variant.vote.label_weights.retain(|_, weight| *weight != 1.);
        // A trained ensemble lists its tie order explicitly, so look for the named rule that gives
        // it.
        for named in [TieBreak::LeastCommon, TieBreak::MostCommon] {
            let same = variant.with(|vote| vote.tie_break = named);
            if same.to_vote(points)?.tie_break() == variant.vote.tie_break {
                variant = same;
            }
        }
        Ok(variant)
    }

    pub(super) fn with(&self, change: impl FnOnce(&mut VoteSpec)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.vote);
        changed
    }

    /// The same vote under another rule, with nothing fitted.
    pub(super) fn with_rule(&self, rule: Rule) -> Self {
        self.with(|vote| {
            vote.rule = rule;
            vote.offsets.clear();
            vote.stacking.clear();
            if rule == Rule::Stacking {
                vote.cascade = None;
            }
        })
    }

    /// The same vote among some of the whole ensemble's members.
    pub(super) fn among(&self, members: &[usize]) -> Self {
        // Stacking weights hold only for the members that they were fitted to, and a member alone
        // is that member with no offsets.
        let is_part = members.len() < self.members.len();
        let rest = match self.vote.rule {
            Rule::Stacking if is_part => self.with_rule(Rule::LogAverage),
            rule if is_part && members.len() == 1 => self.with_rule(rule),
            _ => self.clone(),
        };
        let weights = members.iter().map(|&member| self.weights[member]).collect();
        Self { members: members.into(), weights, ..rest }
    }

    pub(super) fn names<'a>(&self, points: &'a [GridPoint]) -> impl Iterator<Item = &'a str> {
        let all = &points[self.point].ensemble.members;
        self.members.iter().map(|&member| all[member].name.as_str())
    }

    pub(super) fn to_vote(&self, points: &[GridPoint]) -> Result<Vote> {
        let point = &points[self.point];
        let members = self.names(points).zip(self.weights.iter().copied());
        let vote = Vote::new(&self.vote, &point.ensemble.marks, members, point.counts.as_deref())?;
        Ok(vote.with_timing(self.are_timing(points)))
    }

    /// Whether each of its members is a timing member.
    pub(super) fn are_timing(&self, points: &[GridPoint]) -> impl Iterator<Item = bool> {
        let all = &points[self.point].ensemble.members;
        self.members.iter().map(|&member| all[member].is_timing())
    }

    /// The spec that votes this way, with the trained checkpoints.
    pub(super) fn to_ensemble(&self, points: &[GridPoint]) -> Result<EnsembleSpec> {
        let mut ensemble = points[self.point].ensemble.clone();
        let weigh = |(&member, &weight): (&usize, _)| MemberSpec {
            weight,
            ..ensemble.members[member].clone()
        };
        ensemble.members = self.members.iter().zip(&self.weights).map(weigh).collect();
        ensemble.vote =
            VoteSpec { tie_break: self.to_vote(points)?.tie_break(), ..self.vote.clone() };
        // A subset may have lost all the dear members of a cascade, or all the cheap ones.
        if let Some(cascade) = &mut ensemble.vote.cascade {
            let readers = || ensemble.members.iter().filter(|member| !member.is_timing());
            cascade.members.retain(|name| readers().any(|member| member.name == *name));
            if !(1..readers().count()).contains(&cascade.members.len()) {
                ensemble.vote.cascade = None;
            }
        }
        Ok(ensemble)
    }

    pub(super) fn facts<'a>(
        &self,
        points: &'a [GridPoint],
    ) -> impl Iterator<Item = &'a MemberFacts> {
        self.members.iter().map(|&member| &points[self.point].members[member])
    }

    /// Whether any of its members was trained again for its point of the grid, or is a checkpoint
    /// that the baseline does not have.
    pub(super) fn is_retrained(&self, points: &[GridPoint]) -> bool {
        let is_new =
            |facts: &MemberFacts| points[0].members.iter().all(|m| m.training != facts.training);
        let is_swapped = |spec: &MemberSpec| {
            let location = checkpoint(spec);
            let baseline = &points[0].ensemble.members;
            location.is_some() && baseline.iter().all(|member| checkpoint(member) != location)
        };
        let specs = self.members.iter().map(|&member| &points[self.point].ensemble.members[member]);
        self.facts(points).zip(specs).any(|(facts, spec)| match facts.training {
            Some(_) => is_new(facts),
            None => is_swapped(spec),
        })
    }

    /// Describes in words how this variant differs from `whole`, its point's ensemble.
    pub(super) fn changes(&self, whole: &Self, points: &[GridPoint]) -> Vec<String> {
        let names: Vec<_> = whole.names(points).collect();
        let absent: Vec<_> = whole.members.iter().filter(|m| !self.members.contains(m)).collect();
        let mut changes = points[self.point].changes.clone();
        match (&self.members[..], &absent[..]) {
            (_, []) => {}
            (&[member], _) => changes.push(format!("{} alone", names[member])),
            (_, &[&member]) => changes.push(format!("without {}", names[member])),
            _ => {
                changes.push(format!("only {}", self.names(points).collect::<Vec<_>>().join(", ")))
            }
        }
        for (&member, &weight) in self.members.iter().zip(&self.weights) {
            if weight != whole.weights[member] {
                changes.push(format!("{} weighs {weight}", names[member]));
            }
        }
        let ours = &self.vote;
        let theirs = &whole.among(&self.members).vote;
        if ours.rule != theirs.rule || ours.stacking != theirs.stacking {
            changes.push(ours.rule.to_string());
        }
        if ours.rule == theirs.rule && ours.offsets.is_empty() && !theirs.offsets.is_empty() {
            changes.push("no offsets".into());
        }
        let marks = &points[self.point].ensemble.marks;
        for symbol in marks.iter().map(|mark| marks.symbol(mark)) {
            let weight = |vote: &VoteSpec| vote.label_weights.get(symbol).copied().unwrap_or(1.);
            if weight(ours) != weight(theirs) {
                changes.push(format!("{symbol:?} counts {}", weight(ours)));
            }
        }
        if ours.tie_break != theirs.tie_break {
            changes.push(format!("ties to {}", ours.tie_break));
        }
        changes
    }
}

/// Where a member's checkpoint is, however its spec spells the path.
fn checkpoint(member: &MemberSpec) -> Option<ModelLocation> {
    match &member.origin {
        MemberOrigin::Checkpoint(folder @ ModelLocation::Folder { .. }, _) => {
            Some(folder.pinned(None))
        }
        MemberOrigin::Checkpoint(location, _) => Some(location.clone()),
        _ => None,
    }
}
