//! Picking rows out of a matrix.

use super::{Compute, Matrix, Weight, cpu};

/// The rows of `x` at `indices`, which may repeat.
pub(crate) fn rows(on: &Compute, x: &Matrix, indices: &[usize]) -> Matrix {
    if on.tuned {
        return cpu::rows(x, indices);
    }
    x.clone().select(0, on.integers(indices.iter().copied(), [indices.len()]))
}

/// Like [`rows`] for an embedding table. A frozen table stays in its file, off the device.
pub(crate) fn lookup(on: &Compute, table: &Weight, indices: &[usize]) -> Matrix {
    let Weight::Frozen(table) = table else { return rows(on, &table.matrix(on), indices) };
    let width = table.shape()[1];
    let mut picked = Vec::with_capacity(indices.len() * width);
    for &index in indices {
        picked.extend_from_slice(&table.rows(index..index + 1));
    }
    on.matrix(picked, [indices.len(), width])
}
