//! Picking rows out of a matrix, and the backward pass of that.

use crate::{Dense, MatrixRef, vector::add_to};

/// The rows of `x` at `indices`, which may repeat.
pub fn gather_rows(x: MatrixRef, indices: &[usize]) -> Dense {
    let mut picked = Vec::with_capacity(indices.len() * x.columns);
    indices.iter().for_each(|&index| picked.extend_from_slice(x.row(index)));
    Dense::new(picked, [indices.len(), x.columns])
}

/// Adds each row of `x` to the row that `indices` names for it, in a zero matrix of `rows` rows.
pub fn scatter_rows(x: MatrixRef, indices: &[usize], rows: usize) -> Dense {
    let mut sums = Dense::zeros([rows, x.columns]);
    for (row, &index) in indices.iter().enumerate() {
        add_to(sums.row_mut(index), x.row(row));
    }
    sums
}
