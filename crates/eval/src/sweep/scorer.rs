//! Scores any variant of the vote on one split, with the members of one seed.

use std::sync::Arc;

use rayon::prelude::*;
use virgule_core::{
    error::Result,
    prediction::{Head, StoredPrediction},
    vote::Vote,
};
use virgule_corpus::Document;
use virgule_spec::TOKENS_A_WORD;
use virgule_text::{Label, MarkSet};

use super::{
    ballots::Ballots,
    inputs::{GridPoint, LabelledSplit},
    variant::VoteVariant,
};
use crate::{
    alignment::WordLabels,
    metrics::{Classes, Confusion, FlaggedMember, ResamplingUnits},
};

/// The window's length that is assumed where a run records none, since a sweep opens no model.
const USUAL_LENGTH: usize = 128;

pub(super) struct Scorer<'a> {
    pub points: &'a [GridPoint],
    pub marks: &'a MarkSet,
    pub classes: Classes,
    pub units: ResamplingUnits,
    /// Every word's label, through all the documents.
    pub gold: Vec<WordLabels>,
    /// The gold's own tally for each unit.
    pub gold_tallies: Vec<f64>,
    predictions: &'a [Vec<Arc<StoredPrediction>>],
    /// The ballots of each grid point.
    ballots: Vec<Ballots>,
}

impl<'a> Scorer<'a> {
    /// Returns a scorer for each seed.
    pub(super) fn by_seed(points: &'a [GridPoint], split: &'a LabelledSplit) -> Vec<Self> {
        let each = points.iter().take_while(|point| point.seed == points[0].seed).count();
        let seeds = points.chunks(each).zip(split.predictions.chunks(each));
        seeds.map(|(points, predictions)| Self::new(points, predictions, split)).collect()
    }

    fn new(
        points: &'a [GridPoint],
        predictions: &'a [Vec<Arc<StoredPrediction>>],
        split: &'a LabelledSplit,
    ) -> Self {
        let marks = &split.marks;
        let units = ResamplingUnits::new(&split.gold.iter().map(Document::len).collect::<Vec<_>>());
        let labels = |gold: &'a Document| gold.marks.iter().copied().zip(gold.ends.iter().copied());
        let gold: Vec<_> = split.gold.iter().flat_map(labels).collect();
        let classes = Classes::new(marks);
        let mut gold_tallies = vec![0.; units.len() * classes.width()];
        gold_tallies.par_chunks_mut(classes.width()).zip(&units.ranges).for_each(
            |(tally, words)| {
                for &label in &gold[words.clone()] {
                    classes.add(tally, label, label, 1.);
                }
            },
        );
        let ballots = predictions.iter().map(|members| {
            let members: Vec<_> = members.iter().map(AsRef::as_ref).collect();
            Ballots::new(&members, &gold, &units, marks.len())
        });
        let ballots = ballots.collect();
        Self { points, marks, classes, units, gold, gold_tallies, predictions, ballots }
    }

    pub(super) fn members(&self, variant: &VoteVariant) -> Vec<&'a StoredPrediction> {
        let all = &self.predictions[variant.point];
        variant.members.iter().map(|&member| all[member].as_ref()).collect()
    }

    /// The members whose training went wrong, at each point of the grid.
    pub(super) fn flagged(&self) -> Vec<FlaggedMember> {
        let mut flagged = Vec::new();
        for (point, predictions) in self.points.iter().zip(self.predictions) {
            let members = point.ensemble.members.par_iter().zip(&point.members).zip(predictions);
            let readers = members.filter(|((spec, _), _)| !spec.is_timing());
            flagged.par_extend(readers.filter_map(|((spec, facts), prediction)| {
                let confusion = self.confusion(prediction);
                Some(FlaggedMember {
                    problem: confusion.problem(facts.training_counts.as_deref(), self.marks)?,
                    member: spec.name.clone(),
                    seed: point.seed,
                    grid: point.changes.clone(),
                })
            }));
        }
        flagged
    }

    fn confusion(&self, member: &StoredPrediction) -> Confusion {
        let ends = &member[Head::SentenceEnd].labels;
        let predicted = member.marks().labels.iter().enumerate().map(|(word, &mark)| {
            (mark, ends.get(word).map_or(self.marks.ends_sentence(mark), |&end| end != Label::NONE))
        });
        Confusion::of(self.gold.iter().copied().zip(predicted), self.marks.len())
    }

    /// Returns the variant's vote, or an error that names a member which cannot take part in it.
    pub(super) fn vote(&self, variant: &VoteVariant) -> Result<Vote> {
        let vote = variant.to_vote(self.points)?;
        vote.check_members(
            self.members(variant).iter().map(|m| m.marks().probabilities.is_some()),
        )?;
        Ok(vote)
    }

    /// The members predict one after another, so their times add up. A cascade's dear member takes
    /// time only for the windows that have an unsure word. Where its windows start is not stored, so
    /// they are taken to be equally many words apart.
    pub(super) fn words_per_second(&self, variant: &VoteVariant) -> Option<f64> {
        let vote = self.vote(variant).ok()?;
        let members = self.members(variant);
        let mut seconds_a_word = 0.;
        for (index, facts) in variant.facts(self.points).enumerate() {
            let window = self.points[variant.point].ensemble.members[variant.members[index]].window;
            let mut share = 1.;
            if vote.is_dear(index) {
                let size = window.size(facts.trained_length.unwrap_or(USUAL_LENGTH)).ok()?;
                let stride = ((size.text_tokens() - size.overlap) as f64 / TOKENS_A_WORD).ceil();
                let is_unsure = |word| !vote.is_sure(&members, word);
                let unsure: Vec<_> = (0..self.gold.len()).map(is_unsure).collect();
                let windows = unsure.chunks(stride as usize);
                let read = windows.clone().filter(|words| words.contains(&true));
                share = read.count() as f64 / windows.len() as f64;
            }
            let speed = facts.speed?;
            seconds_a_word += share * speed.seconds / speed.words as f64;
        }
        Some(seconds_a_word.recip())
    }

    /// Returns each variant's tally for each unit. The variants must have the same members, so that
    /// they can share the work.
    pub(super) fn tallies(&self, variants: &[&VoteVariant]) -> Result<Vec<Vec<f64>>> {
        let Some(first) = variants.first() else { return Ok(Vec::new()) };
        let votes: Vec<_> = variants.iter().map(|s| self.vote(s)).collect::<Result<_>>()?;
        let members = self.members(first);
        let any_knows_ends = members.iter().any(|member| member[Head::SentenceEnd].votes());
        let reads_more_than_labels = |vote: &Vote| any_knows_ends || !vote.reads_only_labels();
        let by_ballot: Vec<_> =
            votes.iter().filter(|v| !reads_more_than_labels(v)).cloned().collect();
        let mut by_ballot = match &by_ballot[..] {
            [] => Vec::new().into_iter(),
            votes => {
                self.ballots[first.point].tallies(&first.members, votes, self.marks).into_iter()
            }
        };
        let tally = |vote: &Vote| {
            if reads_more_than_labels(vote) {
                self.word_by_word(|_| (vote, &members))
            } else {
                by_ballot.next().expect("there is one for each such vote")
            }
        };
        Ok(votes.iter().map(tally).collect())
    }

    /// Returns the tallies when each unit is decided by the variant that `choice` picks for it.
    pub(super) fn tallies_by_unit(
        &self,
        variants: &[&VoteVariant],
        choice: impl Fn(usize) -> usize + Sync,
    ) -> Result<Vec<f64>> {
        let votes: Vec<_> = variants.iter().map(|s| self.vote(s)).collect::<Result<_>>()?;
        if !votes.iter().all(Vote::reads_only_labels) {
            let members: Vec<_> = variants.iter().map(|variant| self.members(variant)).collect();
            return Ok(self.word_by_word(|unit| (&votes[choice(unit)], &members[choice(unit)])));
        }
        let each = variants.iter().map(|variant| Ok(self.tallies(&[variant])?.remove(0)));
        let each = each.collect::<Result<Vec<_>>>()?;
        let width = self.classes.width();
        let chosen = |unit| &each[choice(unit)][unit * width..][..width];
        Ok((0..self.units.len()).flat_map(chosen).copied().collect())
    }

    fn word_by_word<'v>(
        &self,
        voters: impl Fn(usize) -> (&'v Vote, &'v Vec<&'v StoredPrediction>) + Sync,
    ) -> Vec<f64> {
        let mut tallies = vec![0.; self.gold_tallies.len()];
        tallies.par_chunks_mut(self.classes.width()).enumerate().for_each(|(unit, tally)| {
            let (vote, members) = voters(unit);
            let words = &self.units.ranges[unit];
            for (voted, &gold) in
                vote.outcomes(members, words.clone()).zip(&self.gold[words.clone()])
            {
                self.classes.add(tally, gold, voted, 1.);
            }
        });
        tallies
    }
}
