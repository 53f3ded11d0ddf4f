//! The tuned linear layer.

use rayon::prelude::*;

use super::{
    autodiff::Inputs,
    dense::{Dense, TASK_ROWS},
    factor::Factor,
    int8::Rounded,
    product::{Right, add_product, product_into},
    tiles::by_tiles,
    vector::{add_to, vectorised},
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
    let adapter = adapter.map(|adapter| {
        let (down, up, scale) =
            (factor(&adapter.down, down), factor(&adapter.up, up), adapter.scale);
        let low = by_tiles([x.rows, down.shape()[0]], |tile, out| {
            down.forward(tile, |down| product_into(out, x.rows(tile.rows.clone()), down, scale));
        });
        Adapted { down, up, scale, low }
    });
    let weight = factor(&layer.weight, weight);
    let is_int8 = on.precision == Precision::Int8 && weight.shape()[0] >= FEWEST_INT8_OUTPUTS;
    let applied = Applied { x, weight, adapter, is_int8 };

    if !inputs.any_wanted() {
        return applied.forward(bias.as_ref(), activation).into_matrix();
    }
    applied.weight.keep_panels();
    let mut y = applied.forward(bias.as_ref(), Activation::None);
    let slopes = (activation != Activation::None).then(|| activate(&mut y, activation));
    let wanted = inputs.wanted();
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
        applied.backward(&dy, wanted)
    })
}

fn factor(weight: &Weight, trained: Option<Dense>) -> Factor {
    match weight {
        Weight::Frozen(frozen) => Factor::Frozen(frozen.clone()),
        Weight::Trained(_) => Factor::Trained(trained.expect("a trained weight is an input")),
    }
}

/// A layer with its input.
struct Applied {
    x: Dense,
    weight: Factor,
    adapter: Option<Adapted>,
    /// Whether the products with a frozen weight are rounded.
    is_int8: bool,
}

/// An adapter half way through: `low` is `scale · x · downᵀ`.
struct Adapted {
    down: Factor,
    up: Factor,
    scale: f32,
    low: Dense,
}

impl Applied {
    /// `left` and the weight, if their product is to be in int8.
    fn rounded(&self, left: &Dense) -> Option<(Rounded, &Frozen)> {
        match &self.weight {
            Factor::Frozen(frozen) if self.is_int8 => Some((Rounded::new(left), frozen)),
            _ => None,
        }
    }

    fn forward(&self, bias: Option<&Dense>, activation: Activation) -> Dense {
        let Self { x, weight, adapter, .. } = self;
        let (outputs, int8) = (weight.shape()[0], self.rounded(x));
        by_tiles([x.rows, outputs], |tile, out| {
            match &int8 {
                Some((x, weight)) => x.times(weight.int8_forward(tile), tile, out),
                None => weight.forward(tile, |weight| {
                    product_into(out, x.rows(tile.rows.clone()), weight, 1.)
                }),
            }
            if let Some(Adapted { up, low, .. }) = adapter {
                up.forward(tile, |up| add_product(out, low.rows(tile.rows.clone()), up, 1.));
            }
            if let Some(bias) = bias.map(|bias| &bias.values()[tile.columns.clone()]) {
                vectorised(
                    #[inline(always)]
                    || {
                        for row in out.chunks_exact_mut(bias.len()) {
                            add_to(row, bias);
                        }
                    },
                );
            }
            activation.apply(out);
        })
    }

    /// The gradients of x, the bias, the weight, and the adapter's `down` and `up`.
    fn backward(
        &self,
        dy: &Dense,
        [for_x, for_bias, for_weight, ..]: [bool; 5],
    ) -> [Option<Dense>; 5] {
        let Self { x, weight, adapter, .. } = self;
        let adapter = adapter.as_ref().map(|adapter| {
            let d_low = by_tiles(adapter.low.shape(), |tile, out| {
                product_into(
                    out,
                    dy.rows(tile.rows.clone()),
                    adapter.up.backward(tile),
                    adapter.scale,
                );
            });
            (adapter, d_low)
        });
        let dx = for_x.then(|| {
            let int8 = self.rounded(dy);
            by_tiles(x.shape(), |tile, out| {
                match &int8 {
                    Some((dy, weight)) => dy.times(weight.int8_backward(tile), tile, out),
                    None => {
                        product_into(out, dy.rows(tile.rows.clone()), weight.backward(tile), 1.)
                    }
                }
                if let Some((adapter, d_low)) = &adapter {
                    add_product(
                        out,
                        d_low.rows(tile.rows.clone()),
                        adapter.down.backward(tile),
                        1.,
                    );
                }
            })
        });
        let (d_down, d_up) = adapter
            .map(|(adapter, d_low)| (outer(&d_low, x), outer(&adapter.low, dy).transposed()))
            .unzip();
        [dx, for_bias.then(|| dy.total()), for_weight.then(|| outer(dy, x)), d_down, d_up]
    }
}

/// `aᵀ · b`: a weight's gradient.
fn outer(a: &Dense, b: &Dense) -> Dense {
    let turned = a.transposed();
    by_tiles([a.columns, b.columns], |tile, out| {
        let right = Right::Unpacked(b.view().slice((.., tile.columns.clone())));
        product_into(out, turned.rows(tile.rows.clone()), right, 1.);
    })
}

/// Applies the activation, and gives its slopes for the backward pass.
fn activate(y: &mut Dense, activation: Activation) -> Dense {
    let (task, mut slopes) = (TASK_ROWS * y.columns, Dense::zeros(y.shape()));
    y.values_mut().par_chunks_mut(task).zip(slopes.values_mut().par_chunks_mut(task)).for_each(
        |(rows, slopes)| {
            slopes.copy_from_slice(rows);
            activation.slopes(slopes);
            activation.apply(rows);
        },
    );
    slopes
}
