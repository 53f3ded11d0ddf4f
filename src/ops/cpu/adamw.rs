//! The tuned optimiser: one pass over memory, in place.

use rayon::prelude::*;

use super::{
    dense::{Dense, TASK_VALUES},
    vector::{sum_of, vectorised},
};
use crate::ops::{AdamW, Matrix, Moments};

pub(in crate::ops) fn adamw(
    step: AdamW,
    value: Matrix,
    gradient: Matrix,
    moments: Moments,
) -> (Matrix, Moments) {
    let (mut value, gradient, [mut mean, mut square]) =
        (Dense::of(value), Dense::of(gradient), moments.map(Dense::of));
    let ([kept, rate, correction], [beta1, beta2]) = (step.factors(), AdamW::BETAS);
    let [values, means, squares] =
        [&mut value, &mut mean, &mut square].map(|x| x.values_mut().par_chunks_mut(TASK_VALUES));
    let tasks = (values, means, squares, gradient.values().par_chunks(TASK_VALUES)).into_par_iter();
    tasks.for_each(|(values, means, squares, gradients)| {
        vectorised(
            #[inline(always)]
            || {
                for ((value, gradient), (mean, square)) in
                    values.iter_mut().zip(gradients).zip(means.iter_mut().zip(squares))
                {
                    let gradient = gradient * step.gradient_scale;
                    *mean = flushed(*mean * beta1 + gradient * (1. - beta1));
                    *square = flushed(*square * beta2 + gradient * gradient * (1. - beta2));
                    *value = *value * kept
                        - *mean * rate / (square.sqrt() * correction + AdamW::EPSILON);
                }
            },
        );
    });
    (value.into_matrix(), [mean, square].map(Dense::into_matrix))
}

/// The moments of a rare word decay into subnormal numbers, which are slow on many CPUs.
#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0. } else { value }
}

pub(in crate::ops) fn sum_of_squares(matrix: &Matrix) -> f64 {
    let sum = |chunk: &[f32]| {
        f64::from(vectorised(
            #[inline(always)]
            || sum_of(chunk, chunk, |x, _| x * x),
        ))
    };
    let sums: Vec<_> =
        Dense::of(matrix.clone()).values().par_chunks(TASK_VALUES).map(sum).collect();
    sums.iter().sum()
}
