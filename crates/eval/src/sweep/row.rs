//! A row of a sweep's table.

use std::collections::BTreeMap;

use serde::{Serialize, ser::SerializeMap};
use virgule_core::{
    error::Result,
    spec::{Metric, VoteSpec},
};

use super::{inputs::GridPoint, plan::Candidate, variant::VoteVariant};
use crate::metrics::{Difference, Estimate};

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
    #[serde(flatten)]
    pub measured: RowScores,
    /// The p-value, adjusted for the comparisons of all the rows.
    pub adjusted_p_value: f64,
    pub real: bool,
    pub words_per_second: Option<f64>,
}

#[derive(Debug)]
pub struct RowScores {
    /// One estimate for each metric, in the order of [`Metric::ALL`].
    pub(super) figures: [Estimate; 3],
    /// The difference from the baseline, in the sweep's metric.
    pub difference: Difference,
}

impl SweepRow {
    pub(super) fn new(
        candidate: &Candidate,
        whole: &VoteVariant,
        points: &[GridPoint],
        measured: RowScores,
        adjusted_p_value: f64,
    ) -> Self {
        let variant = &candidate.variant;
        let mut changes = variant.changes(whole, points);
        changes.extend(candidate.tag.map(Into::into));
        Self {
            members: variant.names(points).map(Into::into).collect(),
            weights: variant.weights.clone(),
            vote: variant.vote.clone(),
            grid: points[variant.point].changes.clone(),
            changes,
            fitted: !candidate.by_fold.is_empty(),
            measured,
            adjusted_p_value,
            real: adjusted_p_value <= LEVEL,
            words_per_second: variant.words_per_second(points),
        }
    }

    pub fn name(&self) -> String {
        if self.changes.is_empty() { "baseline".into() } else { self.changes.join("; ") }
    }
}

impl RowScores {
    pub fn of(&self, metric: Metric) -> Estimate {
        self.figures[metric as usize]
    }
}

impl Serialize for RowScores {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let mut intervals = BTreeMap::new();
        for (key, figure) in
            ["macro_f1", "sentence_end_f1", "micro_f1_marks"].iter().zip(self.figures)
        {
            map.serialize_entry(key, &figure.value)?;
            intervals.insert(key, [figure.low, figure.high]);
        }
        map.serialize_entry("intervals", &intervals)?;
        map.serialize_entry("difference", &self.difference)?;
        map.end()
    }
}
