//! The non-linearity after a linear layer, in burn's operations.

use std::f32::consts::FRAC_1_SQRT_2;

use burn_tensor::activation::relu;
use virgule_kernels::Activation;

use super::Matrix;

pub(super) fn activate(x: Matrix, activation: Activation) -> Matrix {
    match activation {
        Activation::None => x,
        // On the GPU backends, burn's own GELU has the gradient of the tanh form.
        Activation::Gelu => x.clone() * 0.5 * ((x * FRAC_1_SQRT_2).erf() + 1.),
        Activation::GeluTanh => {
            let [a, b] = Activation::TANH_TERMS;
            let inner = x.clone() * (x.clone() * x.clone() * b + a);
            x * 0.5 * (inner.tanh() + 1.)
        }
        Activation::Relu => relu(x),
    }
}
