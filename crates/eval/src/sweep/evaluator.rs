//! Measures a sweep's rows against its baseline on one split, over all the seeds.

use std::collections::BTreeMap;

use rayon::prelude::*;
use virgule_core::error::Result;
use virgule_spec::{Metric, SweepSpec};
use virgule_text::Label;

use super::{
    folds::Folds,
    frontier::is_timed,
    inputs::LabelledSplit,
    outcome::SetRows,
    row::{RowScores, SweepRow},
    scorer::Scorer,
    variant::{Candidate, VoteVariant},
};
use crate::metrics::{
    Mean, PairedTest, Ratio, Resampled, Resampler, SeedPairing, Statistic, adjust, mean, sum,
};

/// The most rows that are tallied and resampled together.
const BATCH: usize = 32;

pub(super) struct RowEvaluator<'a> {
    metric: Metric,
    /// One for each seed.
    scorers: &'a [Scorer<'a>],
    /// Each seed's candidates. A row is made of the candidates that have one index.
    candidates: &'a [Vec<Candidate>],
    /// This is set only for the split that was fitted on.
    folds: Option<&'a Folds>,
    resampler: Resampler,
    baseline: Vec<Resampled>,
    /// The marks that the gold has.
    marks: Vec<Label>,
}

impl<'a> RowEvaluator<'a> {
    pub(super) fn new(
        spec: &SweepSpec,
        scorers: &'a [Scorer],
        candidates: &'a [Vec<Candidate>],
        folds: Option<&'a Folds>,
    ) -> Result<Self> {
        let Scorer { units, gold_tallies, classes, marks, .. } = &scorers[0];
        let resampler = Resampler::new(units, gold_tallies, spec.resamples, spec.seed);
        let baseline = scorers
            .iter()
            .zip(candidates)
            .map(|(scorer, rows)| Ok(resampler.resample(&scorer.tallies(&[&rows[0].variant])?[0])));
        let baseline = baseline.collect::<Result<_>>()?;
        let gold = sum(gold_tallies.chunks(classes.width()), classes.width());
        let occurs = |&mark: &Label| Statistic::Label(mark, Ratio::F1).of(&gold, &gold) > 0.;
        let marks = marks.iter().skip(1).filter(occurs).collect();
        Ok(Self { metric: spec.metric, scorers, candidates, folds, resampler, baseline, marks })
    }

    /// Returns the rows and, if there are folds, each row's score with each fold left out.
    pub(super) fn rows(&self, split: &LabelledSplit) -> Result<(SetRows, Vec<Vec<f64>>)> {
        // Rows share work if they have the same members in every seed.
        let mut groups: BTreeMap<Vec<_>, Vec<usize>> = BTreeMap::new();
        for index in 0..self.candidates[0].len() {
            let variants = self.candidates.iter().map(|rows| &rows[index].variant);
            groups
                .entry(variants.map(|variant| (variant.point, &variant.members)).collect())
                .or_default()
                .push(index);
        }
        let batches: Vec<_> = groups.values().flat_map(|group| group.chunks(BATCH)).collect();
        let measured =
            batches.into_par_iter().with_max_len(1).map(|batch| self.measure_rows(batch));
        let mut measured: Vec<_> =
            measured.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        measured.sort_by_key(|&(index, ..)| index);

        let points = self.scorers[0].points;
        let resampling = self.resampler.resampling.clone();
        let tests: Vec<_> = measured.iter().map(|(_, (_, test), _)| test).collect();
        let adjusted = adjust(&tests, |row| self.candidates[0][row].variant.is_retrained(points));
        let wholes: Vec<_> =
            (0..points.len()).map(|p| VoteVariant::whole(p, points)).collect::<Result<_>>()?;
        let mut rows = Vec::new();
        let mut seen_scores = Vec::new();
        for ((index, (measured, _), seen), p) in measured.into_iter().zip(adjusted) {
            let candidate = &self.candidates[0][index];
            let whole = &wholes[candidate.variant.point];
            rows.push(SweepRow::new(candidate, whole, &self.scorers[0], measured, p, &resampling));
            seen_scores.push(seen);
        }
        let set = split.name.clone();
        let words = self.scorers[0].gold.len();
        let overlap = split.overlap;
        Ok((
            SetRows {
                set,
                unseen: split.unseen,
                words,
                overlap,
                shares_source: split.shares_source,
                flagged: self.scorers.iter().flat_map(Scorer::flagged).collect(),
                resampling,
                timed: is_timed(points),
                rows,
            },
            seen_scores,
        ))
    }

    /// Measures the system that decides each fold by the row that `choice` gives for it.
    pub(super) fn measure_choice(
        &self,
        folds: &Folds,
        choice: impl Fn(usize) -> usize,
    ) -> Result<RowScores> {
        let seed = |(scorer, candidates): (&Scorer, &Vec<Candidate>)| {
            let variant = |fold: usize| {
                let winner = &candidates[choice(fold)];
                winner.by_fold.get(fold).map_or(&winner.variant, |(variant, _)| variant)
            };
            let variants: Vec<_> = (0..folds.count).map(variant).collect();
            Ok(self.resampler.resample(&scorer.tallies_by_unit(&variants, |unit| folds.of(unit))?))
        };
        let system = self.scorers.iter().zip(self.candidates).map(seed);
        Ok(self.measure(&system.collect::<Result<Vec<_>>>()?).0)
    }

    /// Returns each row's index, its measures, and its mean score with each fold left out.
    fn measure_rows(&self, batch: &[usize]) -> Result<Vec<MeasuredRow>> {
        let mut rows: Vec<(Vec<Resampled>, Vec<Vec<f64>>)> =
            batch.iter().map(|_| Default::default()).collect();
        for (scorer, all) in self.scorers.iter().zip(self.candidates) {
            let candidates = batch.iter().map(|&index| &all[index]);
            let tallies = self.tallies(scorer, candidates.clone())?;
            let systems = self.resampler.resample_all(&tallies);
            let of_seed = systems.into_iter().zip(candidates.zip(&tallies));
            for ((seeds, seen), (system, (candidate, tallies))) in rows.iter_mut().zip(of_seed) {
                seeds.push(system);
                seen.push(self.seen_scores(candidate, tallies));
            }
        }
        let row = |(&index, (seeds, seen)): (&usize, (Vec<_>, Vec<Vec<f64>>))| {
            let of_fold =
                |fold: usize| mean(&seen.iter().map(|scores| scores[fold]).collect::<Vec<_>>());
            (index, self.measure(&seeds), (0..seen[0].len()).map(of_fold).collect())
        };
        Ok(batch.iter().zip(rows).map(row).collect())
    }

    fn tallies<'c>(
        &self,
        scorer: &Scorer,
        batch: impl Iterator<Item = &'c Candidate> + Clone,
    ) -> Result<Vec<Vec<f64>>> {
        let folds_for =
            |candidate: &Candidate| if candidate.by_fold.is_empty() { None } else { self.folds };
        let plain = batch.clone().filter(|c| folds_for(c).is_none()).map(|c| &c.variant);
        let mut plain = scorer.tallies(&plain.collect::<Vec<_>>())?.into_iter();
        let tally = |candidate: &Candidate| match folds_for(candidate) {
            Some(folds) => {
                let fits: Vec<_> = candidate.by_fold.iter().map(|(variant, _)| variant).collect();
                scorer.tallies_by_unit(&fits, |unit| folds.of(unit))
            }
            None => Ok(plain.next().expect("there is one for each such row")),
        };
        batch.map(tally).collect()
    }

    fn measure(&self, system: &[Resampled]) -> (RowScores, PairedTest) {
        let resampler = &self.resampler;
        let test = resampler.test(&self.baseline, system, SeedPairing::Paired, self.metric.into());
        let figures = Metric::ALL.map(|metric| resampler.estimate(system, metric.into()));
        let f1 = |&mark: &Label| {
            let values = resampler.values(system, Statistic::Label(mark, Ratio::F1));
            (self.scorers[0].marks.symbol(mark), Mean::of(&values))
        };
        let marks = self.marks.iter().map(f1).collect();
        let by_seed = Metric::ALL.map(|metric| resampler.values(system, metric.into()));
        (RowScores { figures, by_seed, marks, difference: test.difference }, test)
    }

    /// Returns a row's score with each fold left out. A fitted row uses the scores stored with its
    /// fits, because its tallies for the other folds come from fits that saw the held-out fold.
    fn seen_scores(&self, candidate: &Candidate, tallies: &[f64]) -> Vec<f64> {
        match self.folds {
            Some(folds) if candidate.by_fold.is_empty() => {
                folds.scores(tallies, &self.scorers[0].gold_tallies, self.metric.into())
            }
            _ => candidate.by_fold.iter().map(|&(_, score)| score).collect(),
        }
    }
}

type MeasuredRow = (usize, (RowScores, PairedTest), Vec<f64>);
