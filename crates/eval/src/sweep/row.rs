//! A row of a sweep's table.

use std::collections::BTreeMap;

use serde::{Serialize, ser::SerializeMap};
use virgule_core::{error::Result, vote::VoteSpec};
use virgule_spec::Metric;

use super::{
    scorer::Scorer,
    variant::{Candidate, VoteVariant},
};
use crate::metrics::{Difference, Estimate, Mean, NamedList, Resampling};

/// The family-wise significance level: the chance of any false positive in a whole table.
const LEVEL: f64 = 0.05;

#[derive(Debug, Serialize)]
pub struct SweepRow {
    pub members: Vec<String>,
    pub weights: Vec<f64>,
    #[serde(flatten)]
    pub vote: VoteSpec,
    /// The overrides of its point in the grid.
    pub grid: Vec<String>,
    /// How the row differs from the baseline, in words.
    pub changes: Vec<String>,
    /// Whether anything in it was fitted or searched for.
    pub fitted: bool,
    /// Whether any of its members was trained again for its point, or is another checkpoint.
    pub retrained: bool,
    /// The most words of text that any of its members was trained on.
    pub training_words: Option<u64>,
    #[serde(flatten)]
    pub measured: RowScores,
    /// The p-value, adjusted for the comparisons of all the rows.
    pub adjusted_p_value: f64,
    /// Whether the verdict is `Better` or `Worse`.
    pub real: bool,
    pub verdict: Verdict,
    pub words_per_second: Option<f64>,
}

/// Whether a row's difference from the baseline is real.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Better,
    Worse,
    No,
    /// There are too few units of text for p to mean anything.
    TooLittleText,
    /// p is small, but training the baseline again could have made as large a difference.
    OneSeed,
}

#[derive(Debug)]
pub struct RowScores {
    /// One estimate for each metric, in the order of [`Metric::ALL`].
    pub(super) figures: [Estimate; Metric::ALL.len()],
    /// The value of each metric with each seed.
    pub(super) by_seed: [Vec<f64>; Metric::ALL.len()],
    /// The F1 of each mark that the gold has.
    pub marks: NamedList<Mean>,
    /// The difference from the baseline, in the sweep's metric.
    pub difference: Difference,
}

impl SweepRow {
    /// `candidate`, `whole` and `scorer` are the first seed's.
    pub(super) fn new(
        candidate: &Candidate,
        whole: &VoteVariant,
        scorer: &Scorer,
        measured: RowScores,
        adjusted_p_value: f64,
        resampling: &Resampling,
    ) -> Self {
        let points = scorer.points;
        let variant = &candidate.variant;
        let mut changes = variant.changes(whole, points);
        changes.extend(candidate.tag.map(Into::into));
        let retrained = variant.is_retrained(points);
        let difference = measured.difference.estimate;
        let verdict = if !resampling.is_trusted() {
            Verdict::TooLittleText
        } else if adjusted_p_value > LEVEL {
            Verdict::No
        } else if retrained && difference.sd.is_none() {
            Verdict::OneSeed
        } else if difference.value > 0. {
            Verdict::Better
        } else {
            Verdict::Worse
        };
        Self {
            members: variant.names(points).map(Into::into).collect(),
            weights: variant.weights.clone(),
            vote: variant.vote.clone(),
            grid: points[variant.point].changes.clone(),
            changes,
            fitted: !candidate.by_fold.is_empty(),
            retrained,
            training_words: variant
                .facts(points)
                .filter_map(|facts| Some(facts.training_counts.as_ref()?.iter().sum()))
                .max(),
            measured,
            adjusted_p_value,
            real: matches!(verdict, Verdict::Better | Verdict::Worse),
            verdict,
            words_per_second: scorer.words_per_second(variant),
        }
    }

    /// The value that its point of the grid gives to `key`, as TOML.
    pub fn grid_value(&self, key: &str) -> Option<&str> {
        self.grid.iter().find_map(|change| change.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn name(&self) -> String {
        if self.changes.is_empty() { "baseline".into() } else { self.changes.join("; ") }
    }
}

impl RowScores {
    pub fn of(&self, metric: Metric) -> Estimate {
        self.figures[metric as usize]
    }

    pub fn of_each_seed(&self, metric: Metric) -> &[f64] {
        &self.by_seed[metric as usize]
    }
}

impl Serialize for RowScores {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let mut intervals = BTreeMap::new();
        let mut sd = BTreeMap::new();
        let keys = ["macro_f1", "sentence_end_f1", "micro_f1_marks", "iwslt_f1"];
        for (key, figure) in keys.iter().zip(self.figures) {
            map.serialize_entry(key, &figure.value)?;
            intervals.extend(figure.interval().map(|interval| (key, interval)));
            sd.extend(figure.sd.map(|spread| (key, spread)));
        }
        map.serialize_entry("intervals", &intervals)?;
        if !sd.is_empty() {
            map.serialize_entry("sd", &sd)?;
            map.serialize_entry("values", &BTreeMap::from_iter(keys.iter().zip(&self.by_seed)))?;
        }
        map.serialize_entry("marks", &self.marks)?;
        map.serialize_entry("difference", &self.difference)?;
        map.end()
    }
}
