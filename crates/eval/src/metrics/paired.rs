//! Is a difference between two systems more than noise?
//!
//! If they were equally good, it would not matter which of them had labelled a unit. So their
//! units are swapped at random, and p is how often that makes a difference at least as large.
//! Where they were trained with several seeds, each permutation also resamples those.

use rayon::prelude::*;
use serde::Serialize;

use super::{
    resample::{Estimate, Resampled, Resampler, add, central_range, mean_draws},
    seeds::{mean, standard_deviation},
    statistic::Statistic,
};

/// Differences this close count as equal, to allow for rounding.
const TOLERANCE: f64 = 1e-12;

/// The size of a standard normal number is above this in 2.5% of draws.
const NORMAL_QUANTILE: f64 = 2.2414;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The two-sided p-value, not adjusted for multiple comparisons.
    pub p_value: f64,
}

/// How the seeds of two systems relate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SeedPairing {
    /// Both have the same seeds in the same order, as the rows of a sweep do.
    Paired,
    Independent,
}

/// The result of a paired permutation test between two systems.
pub struct PairedTest {
    pub difference: Difference,
    /// The size of the difference, less the tolerance.
    observed: f32,
    /// The difference after each permutation of the text.
    permuted: Vec<f32>,
    /// What resampling the seeds adds to each. It is empty if the seeds do not vary.
    seed_errors: Vec<f32>,
}

impl Resampler {
    /// Tests `system` minus `baseline`. Each holds a system's tallies for each of its seeds.
    pub fn test(
        &self,
        baseline: &[Resampled],
        system: &[Resampled],
        pairing: SeedPairing,
        statistic: Statistic,
    ) -> PairedTest {
        let a = self.values(baseline, statistic);
        let b = self.values(system, statistic);
        let observed = mean(&b) - mean(&a);
        let (seed_errors, sd) = match pairing {
            SeedPairing::Paired => {
                let gaps: Vec<_> = a.iter().zip(&b).map(|(a, b)| b - a).collect();
                (self.seeds.errors(&gaps), standard_deviation(&gaps))
            }
            SeedPairing::Independent => (self.seeds.errors_of_difference(&a, &b), None),
        };
        let figure = |tally: &[f64], gold: &[f64]| statistic.of(tally, gold);
        let mut draws = mean_draws(system, &self.gold, figure);
        for (b, a) in draws.iter_mut().zip(mean_draws(baseline, &self.gold, figure)) {
            *b -= a;
        }
        add(&mut draws, &seed_errors);

        let permuted = self.permuted_gaps(baseline, system, statistic);
        let bar = observed.abs() - TOLERANCE;
        let as_large =
            permuted.iter().zip(&seed_errors).map(|(gap, error)| (gap + error).abs() >= bar);
        let narrowed = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        let varies = seed_errors.iter().any(|&error| error != 0.);
        PairedTest {
            difference: Difference {
                estimate: self.with_interval(observed, sd, draws),
                p_value: p_value(as_large),
            },
            observed: bar as f32,
            permuted: narrowed(&permuted),
            seed_errors: if varies { narrowed(&seed_errors) } else { Vec::new() },
        }
    }

    /// The difference after each permutation, as its mean over pairs of seeds.
    fn permuted_gaps(
        &self,
        baseline: &[Resampled],
        system: &[Resampled],
        statistic: Statistic,
    ) -> Vec<f64> {
        let gold = &self.gold.total;
        let pairs = baseline.len().max(system.len());
        let mut a = vec![0.; gold.len()];
        let mut b = a.clone();
        let mut gaps = vec![0.; self.resampling.resamples];
        for (baseline, system) in baseline.iter().cycle().zip(system.iter().cycle()).take(pairs) {
            let swaps = baseline.swapped.chunks(gold.len()).zip(system.swapped.chunks(gold.len()));
            for (gap, (from_a, from_b)) in gaps.iter_mut().zip(swaps) {
                for i in 0..gold.len() {
                    a[i] = baseline.total[i] - from_a[i] + from_b[i];
                    b[i] = system.total[i] - from_b[i] + from_a[i];
                }
                *gap += (statistic.of(&b, gold) - statistic.of(&a, gold)) / pairs as f64;
            }
        }
        gaps
    }
}

impl PairedTest {
    /// The standard deviation between the seeds, over that between permutations of the text.
    fn seed_ratio(&self) -> Option<f64> {
        if self.seed_errors.is_empty() {
            return None;
        }
        let sd = self.difference.estimate.sd?;
        Some(sd / root_mean_square(self.permuted.iter().map(|&gap| gap.into())).max(TOLERANCE))
    }

    /// Returns the size of the difference, and its size after each permutation, relative to its
    /// usual size there. The seeds are taken to vary by at least `seed_ratio`.
    fn standardised(&self, seed_ratio: f64) -> (f32, Vec<f32>) {
        let scale = self.seed_ratio().map_or(1., |ratio| (seed_ratio / ratio).max(1.)) as f32;
        let mut sizes = self.permuted.clone();
        for (gap, error) in sizes.iter_mut().zip(&self.seed_errors) {
            *gap += scale * error;
        }
        for size in &mut sizes {
            *size = size.abs();
        }
        let all = sizes.iter().map(|&size| f64::from(size));
        let spread = if self.seed_errors.is_empty() {
            root_mean_square(all)
        } else {
            // The errors of two or three seeds have no finite variance, so a quantile stands in.
            central_range(all.collect()).1 / NORMAL_QUANTILE
        };
        let spread = spread.max(TOLERANCE) as f32;
        for size in &mut sizes {
            *size /= spread;
        }
        (self.observed / spread, sizes)
    }
}

/// Adjusts the p-values of `tests`, which share one resampler, to control the family-wise error
/// rate.
///
/// This is Westfall and Young's step-down method: each difference must beat the largest that a
/// permutation makes in any test that is not yet passed. Unlike Bonferroni's or Holm's method, it
/// adds little penalty for rows that are nearly the same, as most rows of a sweep are.
///
/// Among many tests, the few seeds of some will agree by chance. So each test's seeds are taken to
/// vary at least as much as is usual for its kind. `is_retrained` says for each test whether it
/// compares two trainings, whose seeds vary more than those of two votes among the same members.
pub fn adjust(tests: &[&PairedTest], is_retrained: impl Fn(usize) -> bool + Sync) -> Vec<f64> {
    let usual = [false, true].map(|kind| {
        let of_kind = (0..tests.len()).filter(|&index| is_retrained(index) == kind);
        root_mean_square(of_kind.filter_map(|index| tests[index].seed_ratio()))
    });
    let standardised =
        |index: usize| tests[index].standardised(usual[usize::from(is_retrained(index))]);
    let observed: Vec<_> =
        (0..tests.len()).into_par_iter().map(|index| standardised(index).0).collect();
    let mut smallest_first: Vec<_> = (0..tests.len()).collect();
    smallest_first.sort_by(|&a, &b| observed[a].total_cmp(&observed[b]));
    let mut largest = vec![0f32; tests.first().map_or(0, |test| test.permuted.len())];
    let mut adjusted = vec![1.; tests.len()];
    for &index in &smallest_first {
        for (most, size) in largest.iter_mut().zip(standardised(index).1) {
            *most = most.max(size);
        }
        let p = p_value(largest.iter().map(|&most| most >= observed[index]));
        adjusted[index] = p.max(tests[index].difference.p_value);
    }
    let mut floor = 0.;
    for &index in smallest_first.iter().rev() {
        floor = adjusted[index].max(floor);
        adjusted[index] = floor;
    }
    adjusted
}

fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let mut squares = 0.;
    let mut count = 0.;
    for value in values {
        squares += value * value;
        count += 1.;
    }
    (squares / f64::max(count, 1.)).sqrt()
}

/// The observed data counts as one more permutation, so p is never 0.
fn p_value(as_large: impl ExactSizeIterator<Item = bool>) -> f64 {
    let permutations = as_large.len() + 1;
    (as_large.filter(|&is| is).count() + 1) as f64 / permutations as f64
}
