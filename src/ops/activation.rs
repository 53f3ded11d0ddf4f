//! The non-linearity after a linear layer.

use std::f32::consts::FRAC_1_SQRT_2;

use burn::tensor::activation;
use serde::Deserialize;

use super::Matrix;

/// Named as in transformers' configs.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Activation {
    #[serde(rename = "linear")]
    None,
    Gelu,
    #[serde(rename = "gelu_new", alias = "gelu_pytorch_tanh", alias = "gelu_fast")]
    GeluTanh,
    Relu,
}

impl Activation {
    /// The tanh form of GELU is `x/2 · (1 + tanh(a·x + b·x³))`.
    pub(super) const TANH_TERMS: [f32; 2] = [0.797_884_6, 0.797_884_6 * 0.044_715];

    pub(super) fn plain(self, x: Matrix) -> Matrix {
        match self {
            Self::None => x,
            // On the GPU backends, burn's own GELU has the gradient of the tanh form.
            Self::Gelu => x.clone() * 0.5 * ((x * FRAC_1_SQRT_2).erf() + 1.),
            Self::GeluTanh => {
                let [a, b] = Self::TANH_TERMS;
                let inner = x.clone() * (x.clone() * x.clone() * b + a);
                x * 0.5 * (inner.tanh() + 1.)
            }
            Self::Relu => activation::relu(x),
        }
    }
}
