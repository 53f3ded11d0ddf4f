//! Picking rows out of a matrix.

use virgule_kernels::{gather_rows, scatter_rows};

use super::{
    Compute, Device, Matrix, Weight,
    autodiff::{GraphNode, KernelMatrix, Node},
    host::HostMatrix,
};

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
    match compute.device {
        Device::Cpu => select_with_gradient::<HostMatrix>(compute, x, indices),
        #[cfg(feature = "cubecl")]
        Device::Cuda(_) | Device::Wgpu => {
            select_with_gradient::<super::cubecl::CubeMatrix>(compute, x, indices)
        }
        _ => select(compute, x.clone(), indices),
    }
}

fn select(compute: &Compute, x: Matrix, indices: &[usize]) -> Matrix {
    x.select(0, compute.integers(indices.iter().copied(), [indices.len()]))
}

/// burn's gradient of `select` loops over all rows in each of a GPU's threads, and that of `gather`
/// adds in no fixed order. This one does neither.
fn select_with_gradient<M: KernelMatrix>(
    compute: &Compute,
    x: &Matrix,
    indices: &[usize],
) -> Matrix {
    let rows = x.dims()[0];
    let (x, node) = Node::<M, 1>::single(x);
    let picked = select(compute, x.untracked(), indices);
    let compute = compute.clone();
    let indices = indices.to_vec();
    node.finish(M::of(picked), move |dy| {
        [Some(M::of(sum_by_row(&compute, dy.untracked(), &indices, rows)))]
    })
}

/// How many rows [`sum_by_row`] adds up at a time.
const TERMS: usize = 4;

/// Like [`scatter_rows`], but made of gathers. Each round appends the sums of a few terms to `x`,
/// until every row of the result has one term left.
fn sum_by_row(compute: &Compute, x: Matrix, indices: &[usize], rows: usize) -> Matrix {
    let [zero_row, width] = x.dims();
    let mut x = Matrix::cat(vec![x, compute.matrix(vec![0.; width], [1, width])], 0);
    let mut terms_by_row = vec![Vec::new(); rows];
    for (term, &row) in indices.iter().enumerate() {
        terms_by_row[row].push(term);
    }
    loop {
        let first_sum = x.dims()[0];
        let mut added = Vec::new();
        for terms in terms_by_row.iter_mut().filter(|terms| terms.len() > 1) {
            let start = added.len() / TERMS;
            added.append(terms);
            added.resize(added.len().next_multiple_of(TERMS), zero_row);
            terms.extend(first_sum + start..first_sum + added.len() / TERMS);
        }
        if added.is_empty() {
            break;
        }
        let sums = added.len() / TERMS;
        let terms = select(compute, x.clone(), &added).reshape([sums, TERMS, width]);
        x = Matrix::cat(vec![x, terms.sum_dim(1).reshape([sums, width])], 0);
    }
    let last_terms: Vec<_> =
        terms_by_row.iter().map(|terms| terms.first().copied().unwrap_or(zero_row)).collect();
    select(compute, x, &last_terms)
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
