//! Dropout, with the same mask on every device.

use burn_tensor::{Int, Tensor};
use virgule_kernels::{Dropout, DropoutMask};

use super::{Compute, Matrix, autodiff::GraphNode, host::HostMatrix};

pub fn dropout(compute: &Compute, x: Matrix, dropout: Option<Dropout>) -> Matrix {
    let Some(dropout) = dropout else { return x };
    let [rows, columns] = x.dims();
    let mask = DropoutMask::new(dropout, rows, columns);
    if compute.is_tuned() {
        let (x, node) = GraphNode::single(&x);
        let drop = move |mut x: HostMatrix| {
            mask.apply_to_matrix(x.values_mut());
            x
        };
        return node.finish(drop(x), move |dy| [Some(drop(dy))]);
    }
    let all: Vec<_> = (0..rows.max(columns)).collect();
    x * dropout_factors(compute, &mask, &all[..rows], [rows, 1], &all[..columns], [1, columns])
}

/// The mask's factor for each cell, from row and column numbers whose shapes broadcast together.
pub(super) fn dropout_factors<const D: usize>(
    compute: &Compute,
    mask: &DropoutMask,
    rows: &[usize],
    row_shape: [usize; D],
    columns: &[usize],
    column_shape: [usize; D],
) -> Tensor<D> {
    let [a, b] = [0, 1]
        .map(|i| compute.integers(rows.iter().map(|&row| mask.rows[row][i] as usize), row_shape));
    let keys =
        compute.integers(columns.iter().map(|&column| mask.columns[column] as usize), column_shape);
    let drawn: Tensor<D, Int> = (a * keys + b).remainder_scalar(DropoutMask::PRIME as i32);
    drawn.greater_equal_elem(mask.threshold as i32).float() * mask.scale
}
