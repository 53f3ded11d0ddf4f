//! Rotary position embeddings, from a table that is looked up on the device.

use tch::Tensor;
use virgule_kernels::RotaryTable;

use super::{TorchNode, result, upload, upload_indices};
use crate::ops::Matrix;

pub(in crate::ops) fn rotate(x: &Matrix, positions: &[usize], rotation: &RotaryTable) -> Matrix {
    let (x, node) = TorchNode::single(x);
    let half = rotation.head_size as i64 / 2;
    let last = positions.iter().max().map_or(0, |&at| at);
    let mut table = Vec::new();
    for position in 0..=last {
        let (cos, sin) = rotation.at(position).split_at(half as usize);
        table.extend(cos.iter().chain(sin).copied().chain(sin.iter().map(|sin| -sin)));
    }
    let positions = upload_indices(positions.iter().copied(), &x.tensor);
    let angles = upload(&table, &x.tensor).view([-1, 1, 3, half]).index_select(0, &positions);
    // The backward pass turns the other way, so it swaps the sine and its negative.
    let turn = move |x: &Tensor, sines: [i64; 2]| {
        let size = x.size();
        let x = x.reshape([size[0], size[1] / (2 * half), 2, half]);
        let y = &x * angles.narrow(2, 0, 1);
        for (side, sine) in (0..).zip(sines) {
            let _ = y.select(2, side).addcmul_(&x.select(2, 1 - side), &angles.select(2, sine));
        }
        result(y.reshape(size))
    };
    node.finish(turn(&x.tensor, [2, 1]), move |dy| [Some(turn(&dy.tensor, [1, 2]))])
}
