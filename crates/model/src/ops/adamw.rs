//! The optimiser's step, and the norm by which gradients are clipped.

use virgule_kernels::{AdamW, sum_of_squares};

use super::{Compute, Matrix, Parameter, host::HostMatrix, values};

/// The running means of a parameter's gradient and of its square.
pub type Moments = [Matrix; 2];

/// Updates `parameter` in place, and returns its new moments.
pub fn adamw(
    compute: &Compute,
    step: AdamW,
    parameter: &Parameter,
    gradient: Matrix,
    moments: Moments,
) -> Moments {
    parameter.update(|value| {
        if compute.is_tuned() {
            let (mut value, mut moments) = (HostMatrix::of(value), moments.map(HostMatrix::of));
            let gradient = HostMatrix::of(gradient);
            let in_place = moments.each_mut().map(HostMatrix::values_mut);
            step.apply(value.values_mut(), gradient.borrowed().values, in_place);
            return (value.into_matrix(), moments.map(HostMatrix::into_matrix));
        }
        let ([mean, square], [beta1, beta2]) = (moments, AdamW::BETAS);
        let [kept, rate, correction] = step.factors();
        let gradient = gradient * step.gradient_scale;
        let mean = mean * beta1 + gradient.clone() * (1. - beta1);
        let square = square * beta2 + gradient.clone() * gradient * (1. - beta2);
        let change = mean.clone() * rate / (square.clone().sqrt() * correction + AdamW::EPSILON);
        (value * kept - change, [mean, square])
    })
}

/// The L2 norm of all the gradients taken as one vector.
pub fn global_norm<'a>(compute: &Compute, gradients: impl Iterator<Item = &'a Matrix>) -> f64 {
    let squares: f64 = if compute.is_tuned() {
        gradients.map(|g| sum_of_squares(HostMatrix::of(g.clone()).borrowed().values)).sum()
    } else {
        let sums = gradients.map(|g| (g.clone() * g.clone()).sum().reshape([1, 1])).collect();
        values(Matrix::cat(sums, 0)).into_iter().map(f64::from).sum()
    };
    squares.sqrt()
}
