//! The training loss.

use burn_tensor::activation::log_softmax;
use virgule_kernels::{Dense, cross_entropy_in_place};

use super::{Compute, Matrix, autodiff::GraphNode};

/// The sum of `-target · log softmax(logits)`, as one value. `targets` has the shape of `logits`,
/// and holds any class weights and the division by their total.
pub fn cross_entropy(compute: &Compute, logits: &Matrix, targets: Vec<f32>) -> Matrix {
    if compute.is_tuned() {
        let (mut gradient, node) = GraphNode::single(logits);
        let loss = cross_entropy_in_place(gradient.values_mut(), &targets, logits.dims()[1]);
        return node.finish(Dense::new(vec![loss], [1, 1]).into(), move |d_loss| {
            let scale = d_loss.borrowed().values[0];
            for value in gradient.values_mut().iter_mut() {
                *value *= scale;
            }
            [Some(gradient)]
        });
    }
    let terms = log_softmax(logits.clone(), 1) * compute.matrix(targets, logits.dims());
    terms.sum().neg().reshape([1, 1])
}
