//! The optimiser's step, and the norm by which gradients are clipped.

use virgule_kernels::{AdamW, sum_of_squares};

use super::{Compute, Matrix, Parameter, autodiff::KernelMatrix, host::HostMatrix, values};

/// The running means of a parameter's gradient and of its square.
pub type Moments = [Matrix; 2];

/// The most values that are joined into one update on a device.
const JOINED_VALUES: usize = 1 << 24;

/// What one parameter needs for its step.
pub struct Update<'a> {
    pub step: AdamW,
    pub parameter: &'a Parameter,
    pub gradient: Matrix,
    /// `None` before the first step.
    pub moments: &'a mut Option<Moments>,
}

/// Updates each parameter and its moments. Adapters are hundreds of small matrices, and a device
/// takes longer to start an operation on one than to run it, so there they are updated as one.
pub fn adamw(compute: &Compute, mut updates: Vec<Update>) {
    if compute.is_tuned() {
        for mut update in updates {
            let moments = update.take_moments();
            *update.moments =
                Some(step_one(compute, update.step, update.parameter, update.gradient, moments));
        }
        return;
    }
    updates.sort_by(|a, b| a.step.weight_decay.total_cmp(&b.step.weight_decay));
    for mut rest in updates.chunk_by_mut(|a, b| a.step == b.step) {
        while !rest.is_empty() {
            let count = joinable(rest.iter().map(|update| &update.gradient));
            step_joined(compute, rest.split_off_mut(..count).unwrap_or_default());
        }
    }
}

impl Update<'_> {
    fn take_moments(&mut self) -> Moments {
        self.moments.take().unwrap_or_else(|| [0, 1].map(|_| self.gradient.zeros_like()))
    }
}

/// How many of the first `matrices` to join, which is at least one.
fn joinable<'a>(matrices: impl Iterator<Item = &'a Matrix>) -> usize {
    let mut total = 0;
    let fitting = matrices.take_while(|matrix| {
        total += matrix.shape().num_elements();
        total <= JOINED_VALUES
    });
    fitting.count().max(1)
}

/// The values of `matrices` in one row.
fn join(matrices: impl Iterator<Item = Matrix>) -> Matrix {
    Matrix::cat(matrices.map(|matrix| matrix.reshape([1, -1])).collect(), 1)
}

fn step_joined(compute: &Compute, updates: &mut [Update]) {
    let (means, squares): (Vec<_>, Vec<_>) =
        updates.iter_mut().map(|update| <(_, _)>::from(update.take_moments())).unzip();
    let joined =
        Parameter::new(join(updates.iter().map(|update| update.parameter.matrix().inner())));
    let gradient = join(updates.iter().map(|update| update.gradient.clone()));
    let moments = [means, squares].map(|moment| join(moment.into_iter()));
    let moments = step_one(compute, updates[0].step, &joined, gradient, moments);
    let values = joined.matrix().inner();
    let mut start = 0;
    for update in updates {
        let [rows, columns] = update.gradient.dims();
        let part =
            |all: &Matrix| all.clone().narrow(1, start, rows * columns).reshape([rows, columns]);
        update.parameter.update(|_| (part(&values), ()));
        *update.moments = Some(moments.each_ref().map(part));
        start += rows * columns;
    }
}

/// Updates `parameter` in place, and returns its new moments.
fn step_one(
    compute: &Compute,
    step: AdamW,
    parameter: &Parameter,
    gradient: Matrix,
    moments: Moments,
) -> Moments {
    parameter.update(|value| {
        if compute.is_tuned() {
            let mut value = HostMatrix::of(value);
            let mut moments = moments.map(HostMatrix::of);
            let gradient = HostMatrix::of(gradient);
            let [means, squares] = moments.each_mut().map(HostMatrix::values_mut);
            step.apply(value.values_mut(), gradient.borrowed().values, means, squares);
            return (value.into_matrix(), moments.map(HostMatrix::into_matrix));
        }
        let [mean, square] = moments;
        let [beta1, beta2] = AdamW::BETAS;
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
        let gradients = gradients.collect::<Vec<_>>();
        let mut sums = Vec::new();
        let mut rest = &gradients[..];
        while let Some(part) = rest.split_off(..joinable(rest.iter().copied())) {
            let joined = join(part.iter().copied().cloned());
            sums.push((joined.clone() * joined).sum().reshape([1, 1]));
        }
        values(Matrix::cat(sums, 0)).into_iter().map(f64::from).sum()
    };
    squares.sqrt()
}
