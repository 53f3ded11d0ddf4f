//! The int8 product. Weights are scaled by output channel and activations by row, so a window's
//! result does not depend on what else is in its batch.

use std::cell::LazyCell;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::{NdTensorView, prelude::*};
use rten_vecmath::MinMax;

use super::{dense::Dense, product::View, vector::vectorised};

/// Rows multiplied at once: few enough that their results are still in the cache when scaled.
const TASK_ROWS: usize = 128;

thread_local!(static KERNEL: LazyCell<GemmExecutor<u8, i8, i32>> = LazyCell::new(GemmExecutor::new));

pub(super) struct Quantised {
    packed: PackedBMatrix<i8>,
    /// For each output channel, the size of one step, and the sum of its rounded weights.
    steps: Vec<f32>,
    sums: Vec<f32>,
}

impl Quantised {
    /// `weight` is `[outputs, inputs]`.
    pub(super) fn new(weight: View) -> Self {
        // Without VNNI the kernel adds pairs of products in 16 bits, where only 7-bit weights fit.
        let top = if KERNEL.with(|kernel| kernel.may_saturate()) { 63. } else { 127. };
        let (mut steps, mut sums, mut rounded) = (Vec::new(), Vec::new(), vec![0i8; weight.len()]);
        let channels = weight.data().expect("a weight is contiguous").chunks_exact(weight.size(1));
        for (channel, rounded) in channels.zip(rounded.chunks_exact_mut(weight.size(1))) {
            let (low, high) = MinMax::new(channel).dispatch();
            let step = (high.max(-low) / top).max(f32::MIN_POSITIVE);
            let sum = vectorised(
                #[inline(always)]
                || {
                    for (rounded, value) in rounded.iter_mut().zip(channel) {
                        *rounded = low_byte(value / step) as i8;
                    }
                    rounded.iter().map(|&value| i32::from(value)).sum::<i32>()
                },
            );
            steps.push(step);
            sums.push(step * sum as f32);
        }
        let rounded = NdTensorView::from_data(weight.shape(), &rounded[..]);
        Self { packed: KERNEL.with(|kernel| kernel.prepack_b(rounded.transposed())), steps, sums }
    }

    /// `x · weightᵀ + bias`. `finish` gets each run of finished rows, and the first one's number.
    pub(super) fn times(
        &self,
        x: &Dense,
        bias: Option<&[f32]>,
        finish: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Dense {
        let outputs = self.steps.len();
        let no_bias = vec![0.; outputs];
        let mut out = Vec::with_capacity(x.rows * outputs);
        let tasks =
            out.spare_capacity_mut()[..x.rows * outputs].par_chunks_mut(TASK_ROWS * outputs);
        tasks.zip(x.values().par_chunks(TASK_ROWS * x.columns)).enumerate().for_each(
            |(task, (out, rows))| {
                let (rounded, ranges) = round_rows(rows, x.columns);
                let rounded = NdTensorView::from_data([ranges.len(), x.columns], &rounded[..]);
                let sums = KERNEL.with(|kernel| {
                    let left = kernel.prepack_a(rounded);
                    kernel.gemm_uninit(
                        out,
                        GemmInputA::Packed(&left),
                        GemmInputB::Packed(&self.packed),
                        Default::default(),
                    )
                });
                let sums = sums.expect("the shapes agree");
                vectorised(
                    #[inline(always)]
                    || {
                        for (row, (low, step)) in sums.chunks_exact_mut(outputs).zip(ranges) {
                            let channels =
                                self.steps.iter().zip(&self.sums).zip(bias.unwrap_or(&no_bias));
                            for (cell, ((weight_step, sum), bias)) in row.iter_mut().zip(channels) {
                                *cell = (*cell as f32 * step * weight_step + low * sum + bias)
                                    .to_bits() as i32;
                            }
                        }
                    },
                );
                finish(task * TASK_ROWS, bytemuck::cast_slice_mut(sums));
            },
        );
        // SAFETY: each task's product has written all of its chunk.
        unsafe { out.set_len(x.rows * outputs) };
        Dense::new(bytemuck::cast_vec(out), [x.rows, outputs])
    }
}

/// Each row as `low + step · byte`: the bytes, and `(low, step)` for each row.
fn round_rows(rows: &[f32], columns: usize) -> (Vec<u8>, Vec<(f32, f32)>) {
    let mut bytes = vec![0; rows.len()];
    let round = |(row, bytes): (&[f32], &mut [u8])| {
        let (low, high) = MinMax::new(row).dispatch();
        let step = ((high - low) / 255.).max(f32::MIN_POSITIVE);
        let per_step = step.recip();
        vectorised(
            #[inline(always)]
            || {
                for (byte, value) in bytes.iter_mut().zip(row) {
                    *byte = low_byte((value - low) * per_step);
                }
            },
        );
        (low, step)
    };
    let ranges =
        rows.chunks_exact(columns).zip(bytes.chunks_exact_mut(columns)).map(round).collect();
    (bytes, ranges)
}

/// The low byte of the nearest integer. Adding 1.5 · 2²³ leaves that integer in the mantissa,
/// and unlike `as` it compiles to vector instructions.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.).to_bits() as u8
}
