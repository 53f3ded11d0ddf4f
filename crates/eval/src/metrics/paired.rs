//! Is a difference between two systems more than noise?
//!
//! If they were equally good, it would not matter which of them had labelled a unit. So their
//! units are swapped at random, and p is how often that makes a difference at least as large.

use serde::Serialize;

use super::{
    resample::{Estimate, Resampled, Resampler},
    statistic::Statistic,
};

/// Differences this close count as equal, to allow for rounding.
const TOLERANCE: f64 = 1e-12;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The two-sided p-value, not adjusted for multiple comparisons.
    pub p_value: f64,
}

/// The result of a paired permutation test between two systems.
pub struct PairedTest {
    pub difference: Difference,
    /// The size of the difference, in standard deviations under random swaps.
    observed: f32,
    /// The same for each permutation.
    permuted: Vec<f32>,
}

impl Resampler {
    /// Tests `system` minus `baseline`.
    pub fn test(
        &self,
        baseline: &Resampled,
        system: &Resampled,
        statistic: Statistic,
    ) -> PairedTest {
        let gap = |a: &[f64], b: &[f64]| {
            statistic.of(b, &self.gold.total) - statistic.of(a, &self.gold.total)
        };
        let observed = gap(&baseline.total, &system.total);
        let (mut a, mut b) = (vec![0.; self.width], vec![0.; self.width]);
        let swaps = baseline.swapped.chunks(self.width).zip(system.swapped.chunks(self.width));
        let permute = |(from_a, from_b): (&[f64], &[f64])| {
            for i in 0..self.width {
                a[i] = baseline.total[i] - from_a[i] + from_b[i];
                b[i] = system.total[i] - from_b[i] + from_a[i];
            }
            gap(&a, &b).abs()
        };
        let permuted: Vec<_> = swaps.map(permute).collect();

        let mut draws = self.draws(system, statistic);
        draws.iter_mut().zip(self.draws(baseline, statistic)).for_each(|(b, a)| *b -= a);
        let bar = observed.abs() - TOLERANCE;
        let spread = (permuted.iter().map(|d| d * d).sum::<f64>() / permuted.len() as f64).sqrt();
        let standardise = |difference: f64| (difference / spread.max(TOLERANCE)) as f32;
        PairedTest {
            difference: Difference {
                estimate: Estimate::new(observed, draws),
                p_value: p_value(permuted.iter().map(|&difference| difference >= bar)),
            },
            observed: standardise(bar),
            permuted: permuted.into_iter().map(standardise).collect(),
        }
    }
}

/// Adjusts the p-values of `tests`, which share one resampler, to control the family-wise error
/// rate.
///
/// This is Westfall and Young's step-down method: each difference must beat the largest that a
/// permutation makes in any test that is not yet passed. Unlike Bonferroni's or Holm's method, it
/// adds little penalty for rows that are nearly the same, as most rows of a sweep are.
pub fn adjust(tests: &[&PairedTest]) -> Vec<f64> {
    let mut smallest_first: Vec<_> = (0..tests.len()).collect();
    smallest_first.sort_by(|&a, &b| tests[a].observed.total_cmp(&tests[b].observed));
    let mut largest = vec![0f32; tests.first().map_or(0, |test| test.permuted.len())];
    let mut adjusted = vec![1.; tests.len()];
    for &index in &smallest_first {
        let test = tests[index];
        largest.iter_mut().zip(&test.permuted).for_each(|(most, &own)| *most = most.max(own));
        adjusted[index] = p_value(largest.iter().map(|&most| most >= test.observed));
    }
    let mut floor = 0.;
    for &index in smallest_first.iter().rev() {
        floor = adjusted[index].max(floor);
        adjusted[index] = floor;
    }
    adjusted
}

/// The observed data counts as one more permutation, so p is never 0.
fn p_value(as_large: impl ExactSizeIterator<Item = bool>) -> f64 {
    let permutations = as_large.len() + 1;
    (as_large.filter(|&is| is).count() + 1) as f64 / permutations as f64
}
