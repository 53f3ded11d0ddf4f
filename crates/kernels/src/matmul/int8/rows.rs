//! The left side of an int8 product: a layer's input, or its output's gradient.

use rayon::prelude::*;

use super::{QuantizedPanel, hadamard::hadamard, low_byte, portable};
use crate::{
    MatrixRef,
    matmul::{
        packed::{GROUP, Int8Kernel, Norms, Operands, depth, norms_of_rows},
        tiles::{TILE_ROWS, Tile},
    },
    matrix::TASK_ROWS,
    vector::{largest_of, vectorised},
};

/// A matrix that is quantized row by row, as `low + step · byte`.
pub(super) struct QuantizedRows {
    kernel: Option<Int8Kernel>,
    words: Vec<u32>,
    norms: Vec<u16>,
    /// `(low, step)` for each row.
    ranges: Vec<(f32, f32)>,
    /// One for each tile's rows.
    repacked: Vec<portable::RepackedLeft>,
}

impl QuantizedRows {
    pub(super) fn new(x: MatrixRef, kernel: Option<Int8Kernel>) -> Self {
        let depth = depth(x.columns);
        let mut words = vec![0; x.rows * depth];
        let mut norms = vec![0; words.len() / GROUP];
        let needs_norms = kernel.is_some_and(|kernel| !kernel.takes_8_bit_weights());
        let mut ranges = vec![(0., 0.); x.rows];
        let tasks = (
            x.values.par_chunks(TASK_ROWS * x.columns),
            words.par_chunks_mut(TASK_ROWS * depth),
            norms.par_chunks_mut(TASK_ROWS * depth / GROUP),
            ranges.par_chunks_mut(TASK_ROWS),
        );
        tasks.into_par_iter().for_each(|(rows, words, norms, ranges)| {
            let mut transformed = vec![0.; x.columns];
            vectorised(
                #[inline(always)]
                || {
                    let rows = rows.chunks_exact(x.columns).zip(words.chunks_exact_mut(depth));
                    for ((row, words), range) in rows.zip(ranges) {
                        let row = hadamard(row, &mut transformed);
                        *range = quantize(row, bytemuck::cast_slice_mut(words));
                    }
                    if needs_norms {
                        norms_of_rows(words, norms);
                    }
                },
            );
        });
        let repacked = vec![Default::default(); x.rows.div_ceil(TILE_ROWS)];
        Self { kernel, words, norms, ranges, repacked }
    }

    /// Computes a tile of `self · weightᵀ`, replacing the contents of `out`.
    pub(super) fn times(&self, weight: &QuantizedPanel, tile: &Tile, out: &mut Vec<f32>) {
        let shape = weight.shape;
        let parts = weight.parts();
        let left = &self.words[tile.rows.start * shape.depth..tile.rows.end * shape.depth];
        let operands = Operands { left, right: parts.weights, shape };
        out.resize(tile.rows.len() * shape.columns, 0.);
        let out = &mut out[..];
        let ranges = &self.ranges[tile.rows.clone()];
        let scale = inlined(
            #[inline(always)]
            move |row: usize, column: usize, sums: &[u32]| {
                let (low, step) = ranges[row];
                let count = sums.len();
                let cells = &mut out[row * shape.columns + column..][..count];
                let steps = &parts.steps[column..][..count];
                let totals = &parts.sums[column..][..count];
                dequantize(cells, sums, low, step, steps, totals);
            },
        );
        match self.kernel {
            Some(kernel) => {
                let left = &self.norms[tile.rows.start * shape.depth / GROUP..];
                kernel.multiply(operands, Norms { left, right: parts.norms }, scale);
            }
            None => {
                let repacked = &self.repacked[tile.rows.start / TILE_ROWS];
                portable::multiply(operands, repacked, &weight.repacked, scale);
            }
        }
    }
}

/// A closure can only be marked as inlined where it is an argument.
fn inlined<F>(closure: F) -> F {
    closure
}

/// Returns `(low, step)`.
#[inline(always)]
fn quantize(row: &[f32], bytes: &mut [u8]) -> (f32, f32) {
    let below = largest_of(row, |x| -x).max(0.);
    let above = largest_of(row, |x| x).max(0.);
    let step = ((below + above) / 254.).max(f32::MIN_POSITIVE);
    let per_step = step.recip();
    // Zero must be exactly representable, or the many small values would all have the same rounding
    // error.
    let low = -(below * per_step).ceil() * step;
    for (byte, value) in bytes.iter_mut().zip(row) {
        *byte = low_byte((value - low) * per_step);
    }
    (low, step)
}

#[inline(always)]
fn dequantize(cells: &mut [f32], sums: &[u32], low: f32, step: f32, steps: &[f32], totals: &[f32]) {
    let value = |at: usize| sums[at] as i32 as f32 * step * steps[at] + low * totals[at];
    // Reading a vector's worth before writing it lets the compiler use vector instructions.
    let (vectors, rest) = cells.as_chunks_mut::<8>();
    for (index, cells) in vectors.iter_mut().enumerate() {
        *cells = std::array::from_fn(|lane| value(8 * index + lane));
    }
    for (at, cell) in (8 * vectors.len()..).zip(rest) {
        *cell = value(at);
    }
}
