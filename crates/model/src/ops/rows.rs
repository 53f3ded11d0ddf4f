//! Picking rows out of a matrix.

use virgule_kernels::{gather_rows, scatter_rows};

use super::{Compute, Matrix, Weight, autodiff::GraphNode};

/// The rows of `x` at `indices`, which may repeat.
pub fn rows(compute: &Compute, x: &Matrix, indices: &[usize]) -> Matrix {
    if compute.is_tuned() {
        let (x, node) = GraphNode::single(x);
        let indices = indices.to_vec();
        let rows = x.borrowed().rows;
        return node.finish(gather_rows(x.borrowed(), &indices).into(), move |dy| {
            [Some(scatter_rows(dy.borrowed(), &indices, rows).into())]
        });
    }
    x.clone().select(0, compute.integers(indices.iter().copied(), [indices.len()]))
}

/// From this many rows in one batch, a GPU gets a copy of the whole embedding table.
const LARGE_BATCH: usize = 2048;

/// Like [`rows`] for an embedding table. A frozen table stays in its file, off the device, unless
/// sending each batch's rows would take longer than the layers do.
pub fn lookup(compute: &Compute, table: &Weight, indices: &[usize]) -> Matrix {
    let table = match table {
        Weight::Frozen(table) if indices.len() < LARGE_BATCH || !compute.is_gpu() => table,
        _ => return rows(compute, &table.matrix(compute), indices),
    };
    let width = table.shape()[1];
    let mut picked = Vec::with_capacity(indices.len() * width);
    for &index in indices {
        picked.extend_from_slice(&table.rows(index..index + 1));
    }
    compute.matrix(picked, [indices.len(), width])
}
