//! The tuned cross-entropy, which finds its gradient on the way.

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use super::{autodiff::Inputs, dense::Dense};
use crate::ops::Matrix;

pub(in crate::ops) fn cross_entropy(logits: &Matrix, targets: Vec<f32>) -> Matrix {
    let (mut gradient, inputs) = Inputs::single(logits);
    let (labels, mut loss) = (gradient.columns, 0.);
    for (row, targets) in
        gradient.values_mut().chunks_exact_mut(labels).zip(targets.chunks_exact(labels))
    {
        let mass: f32 = targets.iter().sum();
        for (value, target) in LogSoftmax::new_mut(row).dispatch().iter_mut().zip(targets) {
            loss -= f64::from(target * *value);
            *value = value.exp() * mass - target;
        }
    }
    inputs.finish(Dense::new(vec![loss as f32], [1, 1]), move |d_loss| {
        gradient.values_mut().iter_mut().for_each(|value| *value *= d_loss.values()[0]);
        [Some(gradient)]
    })
}
