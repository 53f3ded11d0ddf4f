//! The tuned linear layer.

use rayon::prelude::*;

use super::{
    autodiff::Inputs,
    dense::{Dense, TASK_ROWS},
    product::{Right, View, add_product, product},
};
use crate::ops::{Activation, Compute, Frozen, Linear, Matrix, Precision, Weight};

/// Narrower layers, which are the heads, cost too little to be worth rounding.
const FEWEST_INT8_OUTPUTS: usize = 256;

pub(in crate::ops) fn linear(
    on: &Compute,
    x: &Matrix,
    layer: &Linear,
    activation: Activation,
) -> Matrix {
    let adapter = layer.adapter.as_ref();
    let weights = [Some(&layer.weight), adapter.map(|a| &a.down), adapter.map(|a| &a.up)];
    let [weight, down, up] = weights
        .map(|weight| weight.filter(|w| matches!(w, Weight::Trained(_))).map(|w| w.matrix(on)));
    let bias = layer.bias.as_ref().map(|bias| bias.matrix(on));
    let ([x, bias, weight, down, up], inputs) =
        Inputs::split([Some(x), bias.as_ref(), weight.as_ref(), down.as_ref(), up.as_ref()]);
    let x = x.expect("x is given");
    let weight = Factor::new(&layer.weight, weight);
    let bias = bias.as_ref().map(Dense::values);
    let adapter = adapter.map(|adapter| {
        let (down, up) = (Factor::new(&adapter.down, down), Factor::new(&adapter.up, up));
        Adapted {
            low: product(x.view(), down.forward(), adapter.scale, None),
            down,
            up,
            scale: adapter.scale,
        }
    });

    if let Factor::Frozen(weight) = &weight
        && on.precision == Precision::Int8
        && weight.shape()[0] >= FEWEST_INT8_OUTPUTS
    {
        let finish = |first: usize, rows: &mut [f32]| {
            if let Some(adapter) = &adapter {
                adapter.add_to(rows, first..first + rows.len() / weight.shape()[0]);
            }
            activation.apply(rows);
        };
        return weight.int8().times(&x, bias, finish).into_matrix();
    }

    let mut y = product(x.view(), weight.forward(), 1., bias);
    if let Some(adapter) = &adapter {
        adapter.add_to(y.values_mut(), 0..x.rows);
    }
    let slopes = activate(&mut y, activation, inputs.any_wanted());

    let [for_x, for_bias, for_weight, ..] = inputs.wanted();
    inputs.finish(y, move |mut dy| {
        if let Some(slopes) = slopes {
            dy.for_each_row(
                #[inline(always)]
                |index, row| {
                    for (value, slope) in row.iter_mut().zip(slopes.row(index)) {
                        *value *= slope;
                    }
                },
            );
        }
        let mut dx = for_x.then(|| product(dy.view(), weight.backward(), 1., None));
        let (d_down, d_up) = adapter.map(|adapter| adapter.backward(&x, &dy, dx.as_mut())).unzip();
        [dx, for_bias.then(|| dy.total()), for_weight.then(|| outer(&dy, &x)), d_down, d_up]
    })
}

/// Applies the activation and, if asked, gives its slopes for the backward pass.
fn activate(y: &mut Dense, activation: Activation, with_slopes: bool) -> Option<Dense> {
    if activation == Activation::None {
        return None;
    }
    let (task, shape) = (TASK_ROWS * y.columns, y.shape());
    if !with_slopes {
        y.values_mut().par_chunks_mut(task).for_each(|rows| activation.apply(rows));
        return None;
    }
    let mut slopes = vec![0.; shape[0] * shape[1]];
    y.values_mut().par_chunks_mut(task).zip(slopes.par_chunks_mut(task)).for_each(
        |(rows, slopes)| {
            slopes.copy_from_slice(rows);
            activation.slopes(slopes);
            activation.apply(rows);
        },
    );
    Some(Dense::new(slopes, shape))
}

/// `aᵀ · b`: a weight's gradient.
fn outer(a: &Dense, b: &Dense) -> Dense {
    product(a.view().transposed(), Right::Unpacked(b.view()), 1., None)
}

/// A weight as the right side of a product.
enum Factor {
    Frozen(Frozen),
    Trained(Dense),
}

impl Factor {
    fn new(weight: &Weight, trained: Option<Dense>) -> Self {
        match weight {
            Weight::Frozen(frozen) => Self::Frozen(frozen.clone()),
            Weight::Trained(_) => Self::Trained(trained.expect("a trained weight is an input")),
        }
    }

    fn forward(&self) -> Right<'_> {
        match self {
            Self::Frozen(frozen) => frozen.forward(),
            Self::Trained(dense) => Right::Unpacked(dense.view().transposed()),
        }
    }

    fn backward(&self) -> Right<'_> {
        match self {
            Self::Frozen(frozen) => frozen.backward(),
            Self::Trained(dense) => Right::Unpacked(dense.view()),
        }
    }
}

/// An adapter half way through: `low` is `scale · x · downᵀ`.
struct Adapted {
    down: Factor,
    up: Factor,
    scale: f32,
    low: Dense,
}

impl Adapted {
    fn add_to(&self, y: &mut [f32], rows: std::ops::Range<usize>) {
        let low: View = self.low.view().slice(rows);
        add_product(y, low, self.up.forward(), 1.);
    }

    /// Adds the adapter's share to `dx`, and gives the gradients of `down` and `up`.
    fn backward(&self, x: &Dense, dy: &Dense, dx: Option<&mut Dense>) -> (Dense, Dense) {
        let d_low = product(dy.view(), self.up.backward(), self.scale, None);
        if let Some(dx) = dx {
            add_product(dx.values_mut(), d_low.view(), self.down.backward(), 1.);
        }
        let d_up = outer(&self.low, dy).into_tensor().transpose(0, 1);
        (outer(&d_low, x), d_up.into())
    }
}
