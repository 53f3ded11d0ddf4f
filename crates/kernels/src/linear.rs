//! A linear layer, fused with its low-rank adapter, its bias and its activation.

use rayon::prelude::*;

use crate::{
    Activation, Dense, F32MatMul, FrozenMatrix, MatMul, MatrixRef, WeightRef,
    matmul::{
        Direction,
        gemm::{add_product, product_into},
        tiles::by_tiles,
    },
    matrix::{TASK_ROWS, for_each_row},
    vector::{add_to, vectorised},
};

/// A linear layer's weight and optional adapter, with the matrix product to use for them.
pub struct LinearKernel<'a> {
    pub matmul: &'a dyn MatMul,
    pub weight: WeightRef<'a>,
    pub adapter: Option<AdapterRef<'a>>,
}

/// A low-rank adapter, which adds `scale · up · down` to the weight.
#[derive(Clone, Copy)]
pub struct AdapterRef<'a> {
    pub down: WeightRef<'a>,
    pub up: WeightRef<'a>,
    pub scale: f32,
}

/// What a forward pass keeps for the backward pass.
pub struct SavedForBackward {
    /// The adapter's intermediate result, `scale · x · downᵀ`.
    low_rank: Option<Dense>,
    /// The activation's derivative at each output.
    derivatives: Option<Dense>,
}

impl LinearKernel<'_> {
    pub fn forward(&self, x: MatrixRef, bias: Option<&[f32]>, activation: Activation) -> Dense {
        self.output(x, self.low_rank(x).as_ref(), bias, activation)
    }

    pub fn forward_for_training(
        &self,
        x: MatrixRef,
        bias: Option<&[f32]>,
        activation: Activation,
    ) -> (Dense, SavedForBackward) {
        self.weight.keep_panels();
        let low_rank = self.low_rank(x);
        let mut y = self.output(x, low_rank.as_ref(), bias, Activation::None);
        let derivatives = (activation != Activation::None).then(|| activate(&mut y, activation));
        (y, SavedForBackward { low_rank, derivatives })
    }

    /// The gradients of x, the bias and the weight, where they are wanted, and then those of the
    /// adapter's `down` and `up`. `dy` has been through [`SavedForBackward::through_activation`].
    pub fn backward(
        &self,
        x: MatrixRef,
        saved: &SavedForBackward,
        dy: MatrixRef,
        for_x: bool,
        for_bias: bool,
        for_weight: bool,
    ) -> [Option<Dense>; 5] {
        let adapter = self.adapter.zip(saved.low_rank.as_ref()).map(|(adapter, low)| {
            let d_low = by_tiles([low.rows, low.columns], |tile, out| {
                product_into(
                    out,
                    dy.rows(tile.rows.clone()),
                    adapter.up.backward(tile),
                    adapter.scale,
                );
            });
            (adapter, low.borrowed(), d_low)
        });
        let dx = for_x.then(|| {
            let product = self.matmul.prepare(dy, self.weight, Direction::Backward);
            by_tiles(x.shape(), |tile, out| {
                product(tile, out);
                if let Some((adapter, _, d_low)) = &adapter {
                    let d_low = d_low.borrowed().rows(tile.rows.clone());
                    add_product(out, d_low, adapter.down.backward(tile), 1.);
                }
            })
        });
        let (d_down, d_up) = adapter
            .map(|(_, low, d_low)| {
                let d_up = outer(&F32MatMul, low, dy).borrowed().transposed();
                (outer(&F32MatMul, d_low.borrowed(), x), d_up)
            })
            .unzip();
        let d_weight = for_weight.then(|| outer(self.matmul, dy, x));
        [dx, for_bias.then(|| dy.sum_of_rows()), d_weight, d_down, d_up]
    }

    fn low_rank(&self, x: MatrixRef) -> Option<Dense> {
        let AdapterRef { down, scale, .. } = self.adapter?;
        Some(by_tiles([x.rows, down.shape()[0]], |tile, out| {
            down.forward(tile, |down| product_into(out, x.rows(tile.rows.clone()), down, scale));
        }))
    }

    fn output(
        &self,
        x: MatrixRef,
        low_rank: Option<&Dense>,
        bias: Option<&[f32]>,
        activation: Activation,
    ) -> Dense {
        let product = self.matmul.prepare(x, self.weight, Direction::Forward);
        by_tiles([x.rows, self.weight.shape()[0]], |tile, out| {
            product(tile, out);
            if let Some((adapter, low)) = self.adapter.zip(low_rank) {
                let low = low.borrowed().rows(tile.rows.clone());
                adapter.up.forward(tile, |up| add_product(out, low, up, 1.));
            }
            if let Some(bias) = bias.map(|bias| &bias[tile.columns.clone()]) {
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
}

impl SavedForBackward {
    /// Turns the gradient of the layer's output into the gradient before its activation. `dy` is
    /// called only if there is an activation, since the caller may have to copy it.
    pub fn through_activation<'a>(&mut self, dy: impl FnOnce() -> &'a mut [f32]) {
        if let Some(derivatives) = self.derivatives.take() {
            multiply(dy(), derivatives.borrowed());
        }
    }
}

impl FrozenMatrix {
    /// `self · weightᵀ + bias`, for making one weight out of others.
    pub fn times(&self, weight: &Self, bias: Option<Self>) -> Vec<f32> {
        let layer =
            LinearKernel { matmul: &F32MatMul, weight: WeightRef::Frozen(weight), adapter: None };
        let x = self.values();
        let bias = bias.as_ref().map(Self::values);
        layer.forward(MatrixRef::new(&x, self.shape()), bias.as_deref(), Activation::None).values
    }
}

fn multiply(values: &mut [f32], factors: MatrixRef) {
    for_each_row(
        values,
        factors.columns,
        #[inline(always)]
        |index, row| {
            for (value, factor) in row.iter_mut().zip(factors.row(index)) {
                *value *= factor;
            }
        },
    );
}

/// `aᵀ · b`, which is how a weight's gradient is formed.
fn outer(matmul: &dyn MatMul, a: MatrixRef, b: MatrixRef) -> Dense {
    let transposed = a.transposed();
    let product = matmul.prepare(transposed.borrowed(), WeightRef::Trained(b), Direction::Backward);
    by_tiles([a.columns, b.columns], product)
}

/// Applies the activation, and returns its derivatives for the backward pass.
fn activate(y: &mut Dense, activation: Activation) -> Dense {
    let task = TASK_ROWS * y.columns;
    let mut derivatives = Dense::zeros([y.rows, y.columns]);
    let tasks = y.values.par_chunks_mut(task).zip(derivatives.values.par_chunks_mut(task));
    tasks.for_each(|(rows, derivatives)| {
        derivatives.copy_from_slice(rows);
        activation.derivatives(derivatives);
        activation.apply(rows);
    });
    derivatives
}
