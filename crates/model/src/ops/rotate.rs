//! Rotary position embeddings.

use burn_tensor::Tensor;
use virgule_kernels::RotaryTable;

use super::{Compute, Matrix, autodiff::GraphNode, host::HostMatrix};

/// Rotates every head of each row according to that row's position. Value `i` of a head's first
/// half is paired with value `i` of its second half.
pub fn rotate(compute: &Compute, x: Matrix, positions: &[usize], rotation: &RotaryTable) -> Matrix {
    if compute.is_tuned() {
        let (values, node) = GraphNode::single(&x);
        // Values that nothing else holds are rotated in place.
        drop(x);
        let positions = positions.to_vec();
        let rotation = rotation.clone();
        let rotate = move |mut x: HostMatrix, direction| {
            let columns = x.borrowed().columns;
            rotation.rotate(x.values_mut(), columns, &positions, direction);
            x
        };
        return node.finish(rotate(values, 1.), move |dy| [Some(rotate(dy, -1.))]);
    }
    #[cfg(feature = "tch")]
    if compute.is_libtorch() {
        return super::libtorch::rotate(&x, positions, rotation);
    }
    let [rows, width] = x.dims();
    let size = rotation.head_size;
    let halves = |x: Tensor<3>| [x.clone().narrow(2, 0, size / 2), x.narrow(2, size / 2, size / 2)];
    let angles = positions.iter().flat_map(|&position| rotation.at(position)).copied().collect();
    let [cos, sin] = halves(compute.matrix(angles, [rows, size]).reshape([rows, 1, size]));
    let [a, b] = halves(x.reshape([rows, width / size, size]));
    let turned = vec![a.clone() * cos.clone() - b.clone() * sin.clone(), b * cos + a * sin];
    Tensor::cat(turned, 2).reshape([rows, width])
}
