//! Rotary positions.

use std::sync::Arc;

use burn::Tensor;

use super::{Compute, Matrix, cpu};

/// The angles by which each position turns a head.
#[derive(Clone)]
pub(crate) struct Rotation {
    pub(super) head_size: usize,
    /// `[positions, head_size]`: the cosines in the first half of a row, the sines in the second.
    table: Arc<[f32]>,
}

impl Rotation {
    pub(crate) fn new(theta: f32, head_size: usize, positions: usize) -> Self {
        let rates: Vec<_> = (0..head_size / 2)
            .map(|i| theta.powf((2 * i) as f32 / head_size as f32).recip())
            .collect();
        let row = |position| {
            let angles = rates.iter().map(move |rate| position as f32 * rate);
            angles.clone().map(f32::cos).chain(angles.map(f32::sin))
        };
        Self { head_size, table: (0..positions).flat_map(row).collect() }
    }

    pub(super) fn at(&self, position: usize) -> &[f32] {
        &self.table[position * self.head_size..][..self.head_size]
    }
}

/// Turns every head of each row by that row's position. Value `i` of a head's first half pairs
/// with value `i` of its second.
pub(crate) fn rotate(on: &Compute, x: &Matrix, positions: &[usize], rotation: &Rotation) -> Matrix {
    if on.tuned {
        return cpu::rotate(x, positions, rotation);
    }
    let ([rows, width], size) = (x.dims(), rotation.head_size);
    let halves = |x: Tensor<3>| [x.clone().narrow(2, 0, size / 2), x.narrow(2, size / 2, size / 2)];
    let angles = positions.iter().flat_map(|&position| rotation.at(position)).copied().collect();
    let [cos, sin] = halves(on.matrix(angles, [rows, size]).reshape([rows, 1, size]));
    let [a, b] = halves(x.clone().reshape([rows, width / size, size]));
    let turned = vec![a.clone() * cos.clone() - b.clone() * sin.clone(), b * cos + a * sin];
    Tensor::cat(turned, 2).reshape([rows, width])
}
