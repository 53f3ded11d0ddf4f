//! Runs a sweep: every row's figures, its test against the baseline, and the winner.

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_spec::{EnsembleSpec, Metric, SweepSpec};

use super::{
    evaluator::RowEvaluator,
    folds::Folds,
    inputs::{GridPoint, LabelledSplit},
    plan::plan,
    row::{RowScores, SweepRow},
    scorer::Scorer,
    variant::Candidate,
};
use crate::metrics::{FlaggedMember, Resampling};

/// The results of a sweep on each labelled split.
#[derive(Debug, Serialize)]
pub struct Sweep {
    version: u32,
    pub metric: Metric,
    /// The seeds that every figure is a mean over.
    pub seeds: Vec<u64>,
    /// The keys that the grid changes.
    pub grid_keys: Vec<String>,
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
    /// The other labelled splits. Their rows are the baseline and, unless it won, the winner. To
    /// see more rows there would be to choose on them.
    pub held_out: Vec<SetRows>,
    /// The winner, with the first seed's checkpoints.
    #[serde(skip)]
    pub best_ensemble: EnsembleSpec,
}

/// A sweep's rows, scored on one split.
#[derive(Debug, Serialize)]
pub struct SetRows {
    pub set: String,
    /// Whether it is of sources that the experiment never trains on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unseen: bool,
    pub words: usize,
    /// The share of its words that the training text has too, if that is large.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlap: Option<f64>,
    /// Whether any of it is the end of a file whose start was trained on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shares_source: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flagged: Vec<FlaggedMember>,
    pub resampling: Resampling,
    /// Whether the rows' speeds were measured well enough to rank them by.
    pub timed: bool,
    /// The first is the baseline: the run's own ensemble.
    pub rows: Vec<SweepRow>,
}

impl SetRows {
    /// The winner's row, if this is a held-out split.
    pub fn winner(&self) -> &SweepRow {
        self.rows.last().expect("there is a baseline")
    }

    /// Whether any member of `row` is flagged, with any seed.
    pub fn is_flagged(&self, row: &SweepRow) -> bool {
        self.flagged.iter().any(|flag| flag.grid == row.grid && row.members.contains(&flag.member))
    }
}

impl Sweep {
    pub const VERSION: u32 = 2;

    /// Fits and chooses on `dev`. Each of `others` is loaded only when its turn comes.
    pub fn run(
        spec: &SweepSpec,
        points: &[GridPoint],
        dev: LabelledSplit,
        others: impl Iterator<Item = Result<LabelledSplit>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let scorers = Scorer::by_seed(points, &dev);
        let folds = Folds::by_source(&scorers[0].units, &dev.source_words, spec.folds)
            .unwrap_or_else(|| Folds::new(&scorers[0].units, spec.folds));
        let by_seed = plan_each_seed(spec, &scorers, &folds, monitor)?;
        let evaluator = RowEvaluator::new(spec, &scorers, &by_seed, Some(&folds))?;
        let (fitted_on, seen_scores) = evaluator.rows(&dev)?;

        // Among equal rows, the one with the fewest members wins, and then the first.
        let candidates = &by_seed[0];
        let best_by = |score: &dyn Fn(usize) -> f64| {
            let size = |row: usize| candidates[row].variant.members.len();
            let rank =
                |&a: &usize, &b: &usize| score(b).total_cmp(&score(a)).then(size(a).cmp(&size(b)));
            (0..candidates.len()).min_by(rank).expect("there is a baseline")
        };
        let best = best_by(&|row| fitted_on.rows[row].measured.of(spec.metric).value);
        let choose = |fold: usize| best_by(&|row| seen_scores[row][fold]);
        let chosen_by_folds = (folds.count > 1).then(|| evaluator.measure_choice(&folds, choose));
        let seeds = scorers.iter().map(|scorer| scorer.points[0].seed).collect();

        // One split is in memory at a time.
        drop(dev);
        let tested = if best == 0 { vec![0] } else { vec![0, best] };
        let tested: Vec<Vec<_>> = by_seed
            .iter()
            .map(|rows| tested.iter().map(|&row| rows[row].clone()).collect())
            .collect();
        let held_out = others.map(|split| {
            let split = split?;
            let scorers = Scorer::by_seed(points, &split);
            Ok(RowEvaluator::new(spec, &scorers, &tested, None)?.rows(&split)?.0)
        });
        Ok(Self {
            version: Self::VERSION,
            metric: spec.metric,
            seeds,
            grid_keys: spec.grid_keys(),
            fitted_on,
            folds: (folds.count > 1).then(|| folds.to_string()),
            best,
            chosen_by_folds: chosen_by_folds.transpose()?,
            held_out: held_out.collect::<Result<_>>()?,
            best_ensemble: candidates[best].variant.to_ensemble(points)?,
        })
    }
}

/// Each seed has the same rows, and fits them to its own members.
fn plan_each_seed(
    spec: &SweepSpec,
    scorers: &[Scorer],
    folds: &Folds,
    monitor: &Monitor,
) -> Result<Vec<Vec<Candidate>>> {
    let mut by_seed = vec![plan(spec, &scorers[0], folds, monitor)?];
    for scorer in &scorers[1..] {
        // The notes would be those of the first seed again.
        let rows = plan(spec, scorer, folds, &Monitor::default())?;
        if rows.len() != by_seed[0].len() {
            refuse!(
                "the seeds differ in their order of ties, so their rows do not match; list the \
                 labels in vote.tie_break"
            );
        }
        by_seed.push(rows);
    }
    Ok(by_seed)
}
