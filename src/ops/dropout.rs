//! Dropout as a function of a seed, alike on every device.
//!
//! Cell `(r, c)` is kept if `(a[r] · k[c] + b[r]) mod p` is past a threshold, for random `a`, `b`
//! and `k`. So the host draws only a few numbers for each row and column, a device needs only
//! 32-bit integers, and the backward pass works the mask out again instead of storing it.

use burn::{Tensor, tensor::Int};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{Compute, Matrix, cpu};

const PRIME: usize = 32_749;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Dropout {
    pub rate: f32,
    pub seed: u64,
}

/// The mask of one dropout over a matrix of a given size.
pub(super) struct Mask {
    rows: Vec<[u32; 2]>,
    pub columns: Vec<u32>,
    threshold: u32,
    scale: f32,
}

impl Mask {
    pub(super) fn new(dropout: Dropout, rows: usize, columns: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(dropout.seed);
        let mut draw = || random.random_range(1..PRIME as u32);
        Self {
            rows: (0..rows).map(|_| [draw(), draw()]).collect(),
            columns: (0..columns).map(|_| draw()).collect(),
            threshold: (dropout.rate * PRIME as f32) as u32,
            scale: 1. / (1. - dropout.rate),
        }
    }

    /// Drops from one row, whose cells have these keys out of [`Self::columns`].
    #[inline(always)]
    pub(super) fn apply(&self, row: usize, keys: &[u32], values: &mut [f32]) {
        let [a, b] = self.rows[row];
        for (value, key) in values.iter_mut().zip(keys) {
            let kept = (a * key + b) % PRIME as u32 >= self.threshold;
            *value *= if kept { self.scale } else { 0. };
        }
    }

    /// The factor for each cell, from row and column numbers whose shapes broadcast together.
    pub(super) fn factors<const D: usize>(
        &self,
        on: &Compute,
        (rows, row_shape): (&[usize], [usize; D]),
        (columns, column_shape): (&[usize], [usize; D]),
    ) -> Tensor<D> {
        let [a, b] = [0, 1]
            .map(|i| on.integers(rows.iter().map(|&row| self.rows[row][i] as usize), row_shape));
        let keys =
            on.integers(columns.iter().map(|&column| self.columns[column] as usize), column_shape);
        let drawn: Tensor<D, Int> = (a * keys + b).remainder_scalar(PRIME as i32);
        drawn.greater_equal_elem(self.threshold as i32).float() * self.scale
    }
}

pub(crate) fn dropout(on: &Compute, x: Matrix, dropout: Option<Dropout>) -> Matrix {
    let Some(dropout) = dropout else { return x };
    let [rows, columns] = x.dims();
    let mask = Mask::new(dropout, rows, columns);
    if on.tuned {
        return cpu::dropout(&x, mask);
    }
    let all: Vec<_> = (0..rows.max(columns)).collect();
    x * mask.factors(on, (&all[..rows], [rows, 1]), (&all[..columns], [1, columns]))
}
