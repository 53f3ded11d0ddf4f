//! The int8 product. Weights are scaled by output channel and activations by row, so a window's
//! result does not depend on what else is in its batch.
//!
//! A transformer has a few channels far larger than the rest, which would leave the others only a
//! few bits. So both operands first go through the same Hadamard transform, which spreads each
//! channel over 16 channels and leaves their product unchanged.

use std::{array::from_fn, cell::LazyCell};

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, PackedAMatrix, PackedBMatrix};
use rten_tensor::{NdTensorView, prelude::*};

use super::{
    Direction, TileProduct,
    gemm::View,
    tiles::{TILE_ROWS, Tile},
};
use crate::{
    F32MatMul, MatMul, MatrixRef, WeightRef,
    vector::{ROUNDER, largest_of, vectorised},
};

thread_local! {
    static KERNEL: LazyCell<GemmExecutor<u8, i8, i32>> = LazyCell::new(GemmExecutor::new);
}

const LANES: usize = 8;

/// Narrower layers, which are the heads, cost too little to be worth quantizing.
const FEWEST_OUTPUTS: usize = 256;

/// Multiplies by large frozen weights in int8, and by all others in f32.
#[derive(Debug)]
pub struct Int8MatMul;

impl Int8MatMul {
    /// Without VNNI, weights are quantized to 7 bits instead of 8. The kernel then adds pairs of
    /// products in 16 bits, which 8-bit weights could overflow.
    pub fn has_8_bit_weights() -> bool {
        !KERNEL.with(|kernel| kernel.may_saturate())
    }
}

impl MatMul for Int8MatMul {
    fn prepare<'a>(
        &self,
        left: MatrixRef<'a>,
        weight: WeightRef<'a>,
        direction: Direction,
    ) -> TileProduct<'a> {
        match weight {
            WeightRef::Frozen(weight) if weight.shape()[0] >= FEWEST_OUTPUTS => {
                let left = QuantizedRows::new(left);
                Box::new(move |tile, out| {
                    left.times(weight.quantized_panel(tile, direction), tile, out)
                })
            }
            _ => F32MatMul.prepare(left, weight, direction),
        }
    }
}

/// A quantized panel of a weight matrix. Each channel's values are stored as `step · byte`.
pub(super) struct QuantizedPanel {
    packed: PackedBMatrix<i8>,
    steps: Vec<f32>,
    /// The sum of each channel's quantized weights.
    sums: Vec<f32>,
}

impl QuantizedPanel {
    /// `weight` is `[outputs, inputs]`.
    pub(super) fn new(weight: View) -> Self {
        let top = if Int8MatMul::has_8_bit_weights() { 127. } else { 63. };
        let (mut steps, mut sums, mut bytes) = (Vec::new(), Vec::new(), vec![0i8; weight.len()]);
        let (mut transformed, growth) =
            (vec![0.; weight.size(1)], (1 << passes(weight.size(1))) as f32);
        let channels = weight.data().expect("a weight is contiguous").chunks_exact(weight.size(1));
        vectorised(
            #[inline(always)]
            || {
                for (channel, bytes) in channels.zip(bytes.chunks_exact_mut(weight.size(1))) {
                    let channel = hadamard(channel, &mut transformed);
                    let step = (largest_of(channel, f32::abs) / top).max(f32::MIN_POSITIVE);
                    for (byte, value) in bytes.iter_mut().zip(channel) {
                        *byte = low_byte(value / step) as i8;
                    }
                    let step = step / growth;
                    steps.push(step);
                    sums.push(step * bytes.iter().map(|&byte| i32::from(byte)).sum::<i32>() as f32);
                }
            },
        );
        let bytes = NdTensorView::from_data(weight.shape(), &bytes[..]);
        Self { packed: KERNEL.with(|kernel| kernel.prepack_b(bytes.transposed())), steps, sums }
    }
}

/// A layer's input or its output's gradient, quantized row by row as `low + step · byte`.
pub(super) struct QuantizedRows(Vec<QuantizedBlock>);

/// The rows of one tile.
struct QuantizedBlock {
    packed: PackedAMatrix<u8>,
    /// `(low, step)` for each row.
    ranges: Vec<(f32, f32)>,
}

impl QuantizedRows {
    pub(super) fn new(x: MatrixRef) -> Self {
        let block = |rows: &[f32]| {
            let (mut bytes, mut ranges) = (vec![0; rows.len()], Vec::with_capacity(TILE_ROWS));
            let mut transformed = vec![0.; x.columns];
            vectorised(
                #[inline(always)]
                || {
                    for (row, bytes) in
                        rows.chunks_exact(x.columns).zip(bytes.chunks_exact_mut(x.columns))
                    {
                        let row = hadamard(row, &mut transformed);
                        let below = largest_of(row, |x| -x).max(0.);
                        let above = largest_of(row, |x| x).max(0.);
                        let step = ((below + above) / 254.).max(f32::MIN_POSITIVE);
                        let per_step = step.recip();
                        // Zero must be exactly representable, or the many small values would all
                        // have the same rounding error.
                        let low = -(below * per_step).ceil() * step;
                        for (byte, value) in bytes.iter_mut().zip(row) {
                            *byte = low_byte((value - low) * per_step);
                        }
                        ranges.push((low, step));
                    }
                },
            );
            let bytes = NdTensorView::from_data([ranges.len(), x.columns], &bytes[..]);
            QuantizedBlock { packed: KERNEL.with(|kernel| kernel.prepack_a(bytes)), ranges }
        };
        Self(x.values.par_chunks(TILE_ROWS * x.columns).map(block).collect())
    }

    /// Computes a tile of `self · weightᵀ`, replacing the contents of `out`.
    pub(super) fn times(&self, weight: &QuantizedPanel, tile: &Tile, out: &mut Vec<f32>) {
        let QuantizedBlock { packed, ranges } = &self.0[tile.rows.start / TILE_ROWS];
        out.resize(tile.rows.len() * tile.columns.len(), 0.);
        let (left, right) = (GemmInputA::Packed(packed), GemmInputB::Packed(&weight.packed));
        KERNEL
            .with(|kernel| {
                kernel.gemm(bytemuck::cast_slice_mut(out), left, right, Default::default())
            })
            .expect("the shapes agree");
        vectorised(
            #[inline(always)]
            || {
                for (row, (low, step)) in out.chunks_exact_mut(tile.columns.len()).zip(ranges) {
                    for (cell, (weight_step, sum)) in
                        row.iter_mut().zip(weight.steps.iter().zip(&weight.sums))
                    {
                        *cell = cell.to_bits() as i32 as f32 * step * weight_step + low * sum;
                    }
                }
            },
        );
    }
}

/// The number of passes in the Hadamard transform of a row. Each pass halves the row's blocks,
/// which must remain whole SIMD vectors.
fn passes(width: usize) -> u32 {
    width.trailing_zeros().saturating_sub(LANES.ilog2()).min(4)
}

/// Applies the Hadamard transform across a row's blocks. It is not normalised, so each pass doubles
/// the dot product of two rows.
#[inline(always)]
fn hadamard<'a>(row: &[f32], transformed: &'a mut [f32]) -> &'a [f32] {
    transformed.copy_from_slice(row);
    let (vectors, _) = transformed.as_chunks_mut::<LANES>();
    for pass in 0..passes(row.len()) {
        let half = vectors.len() >> (pass + 1);
        for block in vectors.chunks_exact_mut(2 * half) {
            let (first, second) = block.split_at_mut(half);
            for (first, second) in first.iter_mut().zip(second) {
                let (a, b) = (*first, *second);
                (*first, *second) = (from_fn(|i| a[i] + b[i]), from_fn(|i| a[i] - b[i]));
            }
        }
    }
    transformed
}

/// The low byte of the nearest integer.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    (value + ROUNDER).to_bits() as u8
}
