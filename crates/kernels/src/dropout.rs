//! Dropout whose mask is a function of a seed, and is the same on every device.
//!
//! Cell `(r, c)` is kept if `(a[r] · k[c] + b[r]) mod p` is past a threshold, for random `a`, `b`
//! and `k`. So the host draws only a few numbers for each row and column, a device needs only
//! 32-bit integers, and the backward pass works the mask out again instead of storing it.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::matrix::for_each_row;

#[derive(Debug, Clone, Copy)]
pub struct Dropout {
    pub rate: f32,
    pub seed: u64,
}

/// The mask of one dropout over a matrix of a given size.
pub struct DropoutMask {
    /// `a` and `b` for each row.
    pub rows: Vec<[u32; 2]>,
    /// `k` for each column.
    pub columns: Vec<u32>,
    pub threshold: u32,
    /// What a kept value is multiplied by.
    pub scale: f32,
}

impl DropoutMask {
    /// The modulus `p`.
    pub const PRIME: usize = 32_749;

    pub fn new(dropout: Dropout, rows: usize, columns: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(dropout.seed);
        let mut draw = || random.random_range(1..Self::PRIME as u32);
        Self {
            rows: (0..rows).map(|_| [draw(), draw()]).collect(),
            columns: (0..columns).map(|_| draw()).collect(),
            threshold: (dropout.rate * Self::PRIME as f32) as u32,
            scale: 1. / (1. - dropout.rate),
        }
    }

    /// Applies dropout to one row. `keys` holds the entry of [`Self::columns`] for each value.
    #[inline(always)]
    pub(crate) fn apply(&self, row: usize, keys: &[u32], values: &mut [f32]) {
        let [a, b] = self.rows[row];
        for (value, key) in values.iter_mut().zip(keys) {
            let kept = (a * key + b) % Self::PRIME as u32 >= self.threshold;
            *value *= if kept { self.scale } else { 0. };
        }
    }

    /// Applies dropout to a whole matrix of the size that the mask was made for.
    pub fn apply_to_matrix(&self, values: &mut [f32]) {
        for_each_row(
            values,
            self.columns.len(),
            #[inline(always)]
            |index, row| self.apply(index, &self.columns, row),
        );
    }
}
