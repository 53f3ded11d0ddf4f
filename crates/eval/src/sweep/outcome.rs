//! Runs a sweep: every row's figures, its test against the baseline, and the winner.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use virgule_core::{
    error::Result,
    monitor::Monitor,
    spec::{EnsembleSpec, Metric, SweepSpec},
};

use super::{
    folds::Folds,
    inputs::{GridPoint, LabelledSplit},
    plan::{Candidate, plan},
    row::{RowScores, SweepRow},
    scorer::Scorer,
    variant::VoteVariant,
};
use crate::metrics::{Resampled, Resampler, Resampling, adjust};

const VERSION: u32 = 1;

/// The most rows that are tallied and resampled together.
const BATCH: usize = 32;

/// The results of a sweep on each labelled split.
#[derive(Debug, Serialize)]
pub struct Sweep {
    version: u32,
    pub metric: Metric,
    /// The split that rows are fitted and chosen on.
    #[serde(flatten)]
    pub fitted_on: SetRows,
    /// How that split is divided, so that a fitted row is scored on words that it did not see.
    pub folds: Option<String>,
    /// The index of the row with the highest score. Selection biases that score upwards.
    pub best: usize,
    /// The cross-validated score of the selection: each fold is scored by the row that is best on
    /// the other folds.
    pub chosen_by_folds: Option<RowScores>,
    /// The same rows on the other labelled splits, which nothing was fitted or chosen on.
    pub held_out: Vec<SetRows>,
    #[serde(skip)]
    pub best_ensemble: EnsembleSpec,
}

/// A sweep's rows, scored on one split.
#[derive(Debug, Serialize)]
pub struct SetRows {
    pub set: String,
    pub words: usize,
    pub resampling: Resampling,
    /// The first is the baseline: the run's own ensemble.
    pub rows: Vec<SweepRow>,
}

impl Sweep {
    /// Fits and chooses on `dev`. Each of `others` is loaded only when its turn comes.
    pub fn run(
        spec: &SweepSpec,
        points: &[GridPoint],
        dev: LabelledSplit,
        others: impl Iterator<Item = Result<LabelledSplit>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let scorer = Scorer::new(points, &dev);
        let folds = Folds::new(&scorer.units, spec.folds);
        let candidates = plan(spec, &scorer, &folds, monitor)?;
        let evaluator = RowEvaluator::new(spec, &scorer, Some(&folds), &candidates[0].variant)?;
        let (fitted_on, seen_scores) = evaluator.rows(&dev.name, &candidates)?;

        // Among equal rows, the one with the fewest members wins, and then the first.
        let best_by = |score: &dyn Fn(usize) -> f64| {
            let size = |row: usize| candidates[row].variant.members.len();
            let rank =
                |&a: &usize, &b: &usize| score(b).total_cmp(&score(a)).then(size(a).cmp(&size(b)));
            (0..candidates.len()).min_by(rank).expect("there is a baseline")
        };
        let best = best_by(&|row| fitted_on.rows[row].measured.of(spec.metric).value);
        let mut chosen_by_folds = None;
        if folds.count > 1 {
            let choose = |fold: usize| {
                let winner = &candidates[best_by(&|row| seen_scores[row][fold])];
                winner.by_fold.get(fold).map_or(&winner.variant, |(variant, _)| variant)
            };
            let choices: Vec<_> = (0..folds.count).map(choose).collect();
            let system = evaluator
                .resampler
                .resample(&scorer.tallies_by_unit(&choices, |unit| folds.of(unit))?);
            chosen_by_folds = Some(evaluator.measure(&system).0);
        }

        // One split is in memory at a time.
        drop(dev);
        let held_out = others.map(|labelled_split| {
            let labelled_split = labelled_split?;
            let scorer = Scorer::new(points, &labelled_split);
            let evaluator = RowEvaluator::new(spec, &scorer, None, &candidates[0].variant)?;
            Ok(evaluator.rows(&labelled_split.name, &candidates)?.0)
        });
        Ok(Self {
            version: VERSION,
            metric: spec.metric,
            fitted_on,
            folds: (folds.count > 1).then(|| folds.to_string()),
            best,
            chosen_by_folds,
            held_out: held_out.collect::<Result<_>>()?,
            best_ensemble: candidates[best].variant.to_ensemble(points)?,
        })
    }
}

impl SetRows {
    /// False if a member is a folder of another system's files.
    pub fn is_timed(&self) -> bool {
        self.rows.iter().all(|row| row.words_per_second.is_some())
    }

    /// Returns the Pareto frontier of score against cost, cheapest row first. Where speeds are not
    /// known, a row's cost is its number of members.
    pub fn frontier(&self, metric: Metric) -> Vec<usize> {
        let timed = self.is_timed();
        let cost = |index: usize| match &self.rows[index] {
            SweepRow { words_per_second: Some(speed), .. } if timed => speed.recip(),
            row => row.members.len() as f64,
        };
        let score = |index: usize| self.rows[index].measured.of(metric).value;
        let mut rows: Vec<_> = (0..self.rows.len()).collect();
        rows.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)).then(score(b).total_cmp(&score(a))));
        rows.dedup_by(|dearer, kept| score(*dearer) <= score(*kept));
        rows
    }
}

/// Measures rows against the baseline on one split.
struct RowEvaluator<'a> {
    metric: Metric,
    scorer: &'a Scorer<'a>,
    /// This is set only for the split that was fitted on.
    folds: Option<&'a Folds>,
    resampler: Resampler,
    baseline: Resampled,
}

impl<'a> RowEvaluator<'a> {
    fn new(
        spec: &SweepSpec,
        scorer: &'a Scorer,
        folds: Option<&'a Folds>,
        baseline: &VoteVariant,
    ) -> Result<Self> {
        let resampler =
            Resampler::new(&scorer.units, &scorer.gold_tallies, spec.resamples, spec.seed);
        let baseline = resampler.resample(&scorer.tallies(&[baseline])?[0]);
        Ok(Self { metric: spec.metric, scorer, folds, resampler, baseline })
    }

    /// Returns the rows and, if there are folds, each row's score with each fold left out.
    fn rows(&self, set: &str, candidates: &[Candidate]) -> Result<(SetRows, Vec<Vec<f64>>)> {
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, Candidate { variant, .. }) in candidates.iter().enumerate() {
            groups.entry((variant.point, &variant.members)).or_default().push(index);
        }
        let measure = |batch: &[usize]| {
            let tallies = self.tallies(batch.iter().map(|&index| &candidates[index]))?;
            let systems = self.resampler.resample_all(&tallies);
            let row = |((&index, tallies), system): ((&usize, &Vec<f64>), _)| {
                (index, self.measure(system), self.seen_scores(&candidates[index], tallies))
            };
            Ok(batch.iter().zip(&tallies).zip(&systems).map(row).collect::<Vec<_>>())
        };
        let batches: Vec<_> = groups.values().flat_map(|group| group.chunks(BATCH)).collect();
        let measured =
            batches.into_par_iter().with_max_len(1).map(measure).collect::<Result<Vec<_>>>()?;
        let mut measured: Vec<_> = measured.into_iter().flatten().collect();
        measured.sort_by_key(|&(index, ..)| index);

        let adjusted = adjust(&measured.iter().map(|(_, (_, test), _)| test).collect::<Vec<_>>());
        let points = self.scorer.points;
        let wholes: Vec<_> =
            (0..points.len()).map(|p| VoteVariant::whole(p, points)).collect::<Result<_>>()?;
        let (mut rows, mut seen_scores) = (Vec::new(), Vec::new());
        for ((index, (measured, _), seen), p) in measured.into_iter().zip(adjusted) {
            let candidate = &candidates[index];
            rows.push(SweepRow::new(
                candidate,
                &wholes[candidate.variant.point],
                points,
                measured,
                p,
            ));
            seen_scores.push(seen);
        }
        let (words, resampling) = (self.scorer.gold.len(), self.resampler.resampling.clone());
        Ok((SetRows { set: set.into(), words, resampling, rows }, seen_scores))
    }

    fn tallies<'c>(
        &self,
        batch: impl Iterator<Item = &'c Candidate> + Clone,
    ) -> Result<Vec<Vec<f64>>> {
        let folds_for =
            |candidate: &Candidate| self.folds.filter(|_| !candidate.by_fold.is_empty());
        let plain = batch.clone().filter(|c| folds_for(c).is_none()).map(|c| &c.variant);
        let mut plain = self.scorer.tallies(&plain.collect::<Vec<_>>())?.into_iter();
        let tally = |candidate: &Candidate| match folds_for(candidate) {
            Some(folds) => {
                let fits: Vec<_> = candidate.by_fold.iter().map(|(variant, _)| variant).collect();
                self.scorer.tallies_by_unit(&fits, |unit| folds.of(unit))
            }
            None => Ok(plain.next().expect("there is one for each such row")),
        };
        batch.map(tally).collect()
    }

    fn measure(&self, system: &Resampled) -> (RowScores, crate::metrics::PairedTest) {
        let test = self.resampler.test(&self.baseline, system, self.metric.into());
        let figures = Metric::ALL.map(|metric| self.resampler.estimate(system, metric.into()));
        (RowScores { figures, difference: test.difference }, test)
    }

    /// Returns a row's score with each fold left out. A fitted row uses the scores stored with its
    /// fits, because its tallies for the other folds come from fits that saw the held-out fold.
    fn seen_scores(&self, candidate: &Candidate, tallies: &[f64]) -> Vec<f64> {
        match self.folds {
            Some(folds) if candidate.by_fold.is_empty() => {
                folds.scores(tallies, &self.scorer.gold_tallies, self.metric.into())
            }
            _ => candidate.by_fold.iter().map(|&(_, score)| score).collect(),
        }
    }
}
