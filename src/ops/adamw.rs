//! The optimiser's arithmetic, with PyTorch's defaults.

use super::{Compute, Matrix, Parameter, cpu, values};

/// One step of AdamW.
#[derive(Clone, Copy)]
pub(crate) struct AdamW {
    /// Counted from 1.
    pub step: u64,
    pub learning_rate: f64,
    pub weight_decay: f64,
    /// Multiplies the gradient first, to clip it.
    pub gradient_scale: f32,
}

/// The running means of a parameter's gradient and of its square.
pub(crate) type Moments = [Matrix; 2];

impl AdamW {
    pub(super) const BETAS: [f32; 2] = [0.9, 0.999];
    pub(super) const EPSILON: f32 = 1e-8;

    pub(crate) fn apply(
        self,
        on: &Compute,
        parameter: &Parameter,
        gradient: Matrix,
        moments: Moments,
    ) -> Moments {
        parameter.update(|value| {
            if on.tuned {
                return cpu::adamw(self, value, gradient, moments);
            }
            let ([mean, square], [beta1, beta2]) = (moments, Self::BETAS);
            let [kept, rate, correction] = self.factors();
            let gradient = gradient * self.gradient_scale;
            let mean = mean * beta1 + gradient.clone() * (1. - beta1);
            let square = square * beta2 + gradient.clone() * gradient * (1. - beta2);
            let change = mean.clone() * rate / (square.clone().sqrt() * correction + Self::EPSILON);
            (value * kept - change, [mean, square])
        })
    }

    /// What decay leaves of a weight, the rate with the mean's bias corrected, and the correction
    /// of the square's root.
    pub(super) fn factors(self) -> [f32; 3] {
        let [first, second] = Self::BETAS.map(|beta| 1. - f64::from(beta).powf(self.step as f64));
        [
            1. - self.learning_rate * self.weight_decay,
            self.learning_rate / first,
            second.sqrt().recip(),
        ]
        .map(|x| x as f32)
    }
}

/// The length of all the gradients as one vector.
pub(crate) fn global_norm<'a>(on: &Compute, gradients: impl Iterator<Item = &'a Matrix>) -> f64 {
    let squares: f64 = if on.tuned {
        gradients.map(cpu::sum_of_squares).sum()
    } else {
        let sums = gradients.map(|g| (g.clone() * g.clone()).sum().reshape([1, 1])).collect();
        values(Matrix::cat(sums, 0)).into_iter().map(f64::from).sum()
    };
    squares.sqrt()
}
