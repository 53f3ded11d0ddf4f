//! The right side of an int8 product: a panel of a weight, in memory or in a mapped file.

use std::ops::Range;

use rten_tensor::prelude::*;

use super::{
    Int8MatMul,
    hadamard::{hadamard, passes},
    low_byte, portable,
};
use crate::{
    MappedFile,
    matmul::{
        gemm::View,
        packed::{Line, Shape, norms_of_lines},
    },
    vector::{largest_of, vectorised},
};

/// A quantized panel of a weight matrix. Each channel's values are stored as `step · byte`.
///
/// Its bytes are the fields of [`Parts`] one after another, each in whole lines. They go into cache
/// files, so a change to them or to the rounding needs a new [`Int8MatMul::LAYOUT_VERSION`].
pub(in crate::matmul) struct QuantizedPanel {
    pub(super) shape: Shape,
    storage: Storage,
    pub(super) repacked: portable::RepackedRight,
}

enum Storage {
    Memory(Vec<Line>),
    File(MappedFile, Range<usize>),
}

#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub steps: &'a [f32],
    /// The sum of each channel's quantized weights.
    pub sums: &'a [f32],
    pub norms: &'a [u16],
    pub weights: &'a [Line],
}

impl Int8MatMul {
    /// The version of the bytes that [`FrozenMatrix::quantized`](crate::FrozenMatrix::quantized)
    /// gives.
    pub const LAYOUT_VERSION: u32 = 2;
}

impl QuantizedPanel {
    /// `weight` is `[outputs, inputs]`.
    pub(in crate::matmul) fn new(weight: View) -> Self {
        Self::rounded_up_to(if Int8MatMul::has_8_bit_weights() { 127. } else { 63. }, weight)
    }

    /// `top` is the size of each channel's largest byte.
    pub(super) fn rounded_up_to(top: f32, weight: View) -> Self {
        let [outputs, inputs] = weight.shape();
        let values = weight.data();
        let shape = Shape::new(outputs, inputs);
        let growth = (1 << passes(inputs)) as f32;
        let lengths = part_lengths(shape);
        let mut lines = vec![Line::default(); lengths.iter().sum()];
        let mut rest = &mut lines[..];
        let [steps, sums, norms, weights] =
            lengths.map(|length| rest.split_off_mut(..length).expect("the lengths add up"));
        let [steps, sums]: [&mut [f32]; 2] = [steps, sums].map(bytemuck::cast_slice_mut);
        let mut transformed = vec![0.; inputs];
        let mut words = vec![0; shape.depth];
        let channels = values.expect("a weight is contiguous").chunks_exact(inputs);
        vectorised(
            #[inline(always)]
            || {
                for (index, channel) in channels.enumerate() {
                    let channel = hadamard(channel, &mut transformed);
                    let step = (largest_of(channel, f32::abs) / top).max(f32::MIN_POSITIVE);
                    let bytes: &mut [i8] = bytemuck::cast_slice_mut(&mut words);
                    for (byte, value) in bytes.iter_mut().zip(channel) {
                        *byte = low_byte(value / step) as i8;
                    }
                    let total: i32 = bytes.iter().map(|&byte| i32::from(byte)).sum();
                    steps[index] = step / growth;
                    sums[index] = step / growth * total as f32;
                    shape.set_column(weights, index, &words);
                }
                norms_of_lines(weights, bytemuck::cast_slice_mut(norms));
            },
        );
        Self { shape, storage: Storage::Memory(lines), repacked: Default::default() }
    }

    /// The panel whose [`Self::bytes`] lie at `offset` in `file`.
    pub(in crate::matmul) fn in_file(file: MappedFile, offset: usize, shape: [usize; 2]) -> Self {
        let storage = Storage::File(file, offset..offset + Self::size(shape));
        let shape = Shape::new(shape[0], shape[1]);
        Self { shape, storage, repacked: Default::default() }
    }

    /// The number of bytes in a panel of `[outputs, inputs]`.
    pub(in crate::matmul) fn size([outputs, inputs]: [usize; 2]) -> usize {
        let lines: usize = part_lengths(Shape::new(outputs, inputs)).iter().sum();
        lines * size_of::<Line>()
    }

    pub(in crate::matmul) fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Memory(lines) => bytemuck::cast_slice(lines),
            Storage::File(file, range) => &file.bytes()[range.clone()],
        }
    }

    pub(super) fn parts(&self) -> Parts<'_> {
        let mut rest: &[Line] = bytemuck::cast_slice(self.bytes());
        let [steps, sums, norms, weights] = part_lengths(self.shape)
            .map(|length| rest.split_off(..length).expect("the lengths add up"));
        let [steps, sums] = [steps, sums].map(bytemuck::cast_slice);
        Parts { steps, sums, norms: bytemuck::cast_slice(norms), weights }
    }
}

/// The number of lines in each of the [`Parts`].
fn part_lengths(shape: Shape) -> [usize; 4] {
    let norms = (shape.groups() * size_of::<u16>()).div_ceil(size_of::<Line>());
    [shape.strips(), shape.strips(), norms, shape.lines()]
}
