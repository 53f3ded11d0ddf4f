//! The best row for each cost.

use virgule_spec::Metric;

use super::{inputs::GridPoint, outcome::SetRows};

/// A shorter time says more about the machine's other work than about the member.
const FEWEST_SECONDS: f64 = 1.;

/// Two measurements of one speed can differ by up to about this factor.
const TIMING_NOISE: f64 = 1.25;

/// Whether every member was timed for long enough to rank rows by their speed.
pub(super) fn is_timed(points: &[GridPoint]) -> bool {
    let mut members = points.iter().flat_map(|point| &point.members);
    members.all(|member| member.speed.is_some_and(|speed| speed.seconds >= FEWEST_SECONDS))
}

impl SetRows {
    /// Returns the Pareto frontier of score against cost, cheapest row first. A row gains nothing by
    /// a lead in speed that could be noise. Where speeds are not known, a row's cost is its number
    /// of members.
    pub fn frontier(&self, metric: Metric) -> Vec<usize> {
        let cost = |index: usize| match self.rows[index].words_per_second {
            Some(speed) if self.timed => speed.recip(),
            _ => self.rows[index].members.len() as f64,
        };
        let margin = if self.timed { TIMING_NOISE } else { 1. };
        let score = |index: usize| self.rows[index].measured.of(metric).value;
        let mut rows: Vec<_> = (0..self.rows.len()).collect();
        rows.sort_by(|&a, &b| score(b).total_cmp(&score(a)).then(cost(a).total_cmp(&cost(b))));
        rows.dedup_by(|worse, kept| cost(*worse) * margin >= cost(*kept));
        rows.reverse();
        rows
    }
}
