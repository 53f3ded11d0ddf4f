//! Layer normalisation, with the residual sum before it.

use super::{Compute, Matrix, Weight, cpu};

#[derive(Clone)]
pub(crate) struct Norm {
    pub weight: Weight,
    pub bias: Option<Weight>,
    pub epsilon: f32,
}

/// Normalises each row of `x + residual`.
pub(crate) fn add_norm(on: &Compute, x: &Matrix, residual: Option<&Matrix>, norm: &Norm) -> Matrix {
    let (weight, bias) = (norm.weight.matrix(on), norm.bias.as_ref().map(|bias| bias.matrix(on)));
    if on.tuned {
        return cpu::add_norm([Some(x), residual, Some(&weight), bias.as_ref()], norm.epsilon);
    }
    let x = residual.into_iter().fold(x.clone(), |x, residual| x + residual.clone());
    let centred = x.clone() - x.mean_dim(1);
    let variance = (centred.clone() * centred.clone()).mean_dim(1);
    let scaled = centred / (variance + norm.epsilon).sqrt() * weight;
    bias.into_iter().fold(scaled, |y, bias| y + bias)
}
