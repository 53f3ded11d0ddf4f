//! The product of a layer's input with its weight, at a precision that the caller picks.

mod frozen;
pub(crate) mod gemm;
mod int8;
mod merge;
pub(crate) mod packed;
mod panels;
pub(crate) mod tiles;

use std::fmt::Debug;

pub use frozen::{FloatFormat, FrozenMatrix, MappedFile};
pub use int8::Int8MatMul;
pub use panels::WeightRef;

use self::{gemm::product_into, tiles::Tile};
use crate::MatrixRef;

/// Narrower layers, which are the heads, cost too little to be worth a lower precision.
const FEWEST_OUTPUTS: usize = 256;

/// Which product of a linear layer to compute.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// `input · weightᵀ`
    Forward,
    /// `gradient · weight`
    Backward,
}

/// Computes one tile of a product, replacing the contents of a buffer.
pub type TileProduct<'a> = Box<dyn Fn(&Tile, &mut Vec<f32>) + Sync + 'a>;

/// A way to multiply by a weight. The code above this trait never asks which one it has.
pub trait MatMul: Debug + Send + Sync {
    /// Does any work that all tiles share, such as quantizing `left`.
    fn prepare<'a>(
        &self,
        left: MatrixRef<'a>,
        weight: WeightRef<'a>,
        direction: Direction,
    ) -> TileProduct<'a>;
}

/// Multiplies in full precision.
#[derive(Debug)]
pub struct F32MatMul;

impl MatMul for F32MatMul {
    fn prepare<'a>(
        &self,
        left: MatrixRef<'a>,
        weight: WeightRef<'a>,
        direction: Direction,
    ) -> TileProduct<'a> {
        Box::new(move |tile, out| {
            let left = left.rows(tile.rows.clone());
            match direction {
                Direction::Forward => {
                    weight.forward(tile, |right| product_into(out, left, right, 1.))
                }
                Direction::Backward => product_into(out, left, weight.backward(tile), 1.),
            }
        })
    }
}
