//! The variation between trainings that differ only in their seed.
//!
//! A few seeds say little about their own spread, so a plain bootstrap over them is far too narrow:
//! with three seeds it would call equal systems different about one time in five. Each resample here
//! weighs the seeds' deviations by random numbers that give their mean Student's t distribution.

use std::sync::OnceLock;

use rand::{prelude::*, rngs::ChaCha8Rng};
use rand_distr::{ChiSquared, StandardNormal, StudentT};
use virgule_spec::MAX_SEEDS;

/// Draws how far a mean over seeds may lie from the mean over all possible seeds.
pub(super) struct SeedResampler {
    resamples: usize,
    seed: u64,
    /// For each number of seeds, their `[resamples, seeds]` weights. All systems share them, so
    /// that systems which rise and fall together with the seed stay correlated.
    weights: [OnceLock<Vec<f64>>; MAX_SEEDS + 1],
}

impl SeedResampler {
    pub(super) fn new(resamples: usize, seed: u64) -> Self {
        Self { resamples, seed, weights: std::array::from_fn(|_| OnceLock::new()) }
    }

    /// The error of the mean of `values`, one for each seed, in each resample.
    pub(super) fn errors(&self, values: &[f64]) -> Vec<f64> {
        let seeds = values.len();
        let centre = mean(values);
        if seeds < 2 {
            return vec![0.; self.resamples];
        }
        let weights = self.weights[seeds].get_or_init(|| {
            let mut rng = self.rng();
            let chi_squared = ChiSquared::new(seeds as f64 - 1.).expect("there are two seeds");
            let mut weights = Vec::with_capacity(self.resamples * seeds);
            for _ in 0..self.resamples {
                let scale = (seeds as f64 * rng.sample(chi_squared)).sqrt();
                weights.extend((0..seeds).map(|_| rng.sample::<f64, _>(StandardNormal) / scale));
            }
            weights
        });
        let error = |row: &[f64]| row.iter().zip(values).map(|(w, v)| w * (v - centre)).sum();
        weights.chunks(seeds).map(error).collect()
    }

    /// The error of the difference between two means whose seeds have nothing to do with each
    /// other, in each resample. This is Welch's approximation.
    pub(super) fn errors_of_difference(&self, a: &[f64], b: &[f64]) -> Vec<f64> {
        let part = |values: &[f64]| {
            let seeds = values.len() as f64;
            Some((standard_deviation(values)?.powi(2) / seeds, seeds - 1.))
        };
        let parts: Vec<_> = [a, b].into_iter().filter_map(part).collect();
        let variance: f64 = parts.iter().map(|(variance, _)| variance).sum();
        if variance == 0. {
            return vec![0.; self.resamples];
        }
        let welch = 1. / parts.iter().map(|(part, df)| (part / variance).powi(2) / df).sum::<f64>();
        // Welch's degrees of freedom are too many if the side with few seeds happens to vary little.
        let freedom = parts.iter().fold(welch, |freedom, (_, df)| freedom.min(2. * df));
        let mut rng = self.rng();
        let t = StudentT::new(freedom).expect("it is at least 1");
        (0..self.resamples).map(|_| variance.sqrt() * rng.sample(t)).collect()
    }

    fn rng(&self) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        // The first stream resamples the text.
        rng.set_stream(1);
        rng
    }
}

/// The mean of one or more values. That of equal values is exactly their value.
pub fn mean(values: &[f64]) -> f64 {
    values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64
}

/// The sample standard deviation, or `None` for a single value.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}
