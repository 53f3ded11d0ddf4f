//! The AdamW optimiser, with PyTorch's defaults. It makes one pass over memory, in place.

use rayon::prelude::*;

use crate::{
    matrix::TASK_VALUES,
    vector::{sum_of, vectorised},
};

/// One step of AdamW.
#[derive(Clone, Copy, PartialEq)]
pub struct AdamW {
    /// The number of this step, counted from 1.
    pub step: u64,
    pub learning_rate: f64,
    pub weight_decay: f64,
    /// The gradient is multiplied by this first, which clips it.
    pub gradient_scale: f32,
}

impl AdamW {
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    pub const EPSILON: f32 = 1e-8;

    /// Returns the share of a weight that decay leaves, the learning rate with the first moment's
    /// bias corrected, and the bias correction for the root of the second moment.
    pub fn factors(self) -> [f32; 3] {
        let [first, second] = Self::BETAS.map(|beta| 1. - f64::from(beta).powf(self.step as f64));
        [
            1. - self.learning_rate * self.weight_decay,
            self.learning_rate / first,
            second.sqrt().recip(),
        ]
        .map(|x| x as f32)
    }

    /// Updates a parameter's `values`, and the running means of its gradient and of its square.
    pub fn apply(
        self,
        values: &mut [f32],
        gradients: &[f32],
        means: &mut [f32],
        squares: &mut [f32],
    ) {
        let [kept, rate, correction] = self.factors();
        let [beta1, beta2] = Self::BETAS;
        let [values, means, squares] =
            [values, means, squares].map(|x| x.par_chunks_mut(TASK_VALUES));
        let tasks = (values, means, squares, gradients.par_chunks(TASK_VALUES)).into_par_iter();
        tasks.for_each(|(values, means, squares, gradients)| {
            vectorised(
                #[inline(always)]
                || {
                    for ((value, gradient), (mean, square)) in
                        values.iter_mut().zip(gradients).zip(means.iter_mut().zip(squares))
                    {
                        let gradient = gradient * self.gradient_scale;
                        *mean = flushed(*mean * beta1 + gradient * (1. - beta1));
                        *square = flushed(*square * beta2 + gradient * gradient * (1. - beta2));
                        *value = *value * kept
                            - *mean * rate / (square.sqrt() * correction + Self::EPSILON);
                    }
                },
            );
        });
    }
}

/// Flushes a tiny value to zero. The moments of a rare word's embedding would otherwise decay into
/// subnormal numbers, which are slow on many CPUs.
#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0. } else { value }
}

pub fn sum_of_squares(values: &[f32]) -> f64 {
    let sum = |chunk: &[f32]| {
        f64::from(vectorised(
            #[inline(always)]
            || sum_of(chunk, chunk, |x, _| x * x),
        ))
    };
    let sums: Vec<_> = values.par_chunks(TASK_VALUES).map(sum).collect();
    sums.iter().sum()
}
