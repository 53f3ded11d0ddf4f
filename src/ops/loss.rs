//! The training loss.

use burn::tensor::activation::log_softmax;

use super::{Compute, Matrix, cpu};

/// The sum of `-target · log softmax(logits)`, as one value. `targets` has the shape of `logits`,
/// and holds any class weights and the division by their total.
pub(crate) fn cross_entropy(on: &Compute, logits: &Matrix, targets: Vec<f32>) -> Matrix {
    if on.tuned {
        return cpu::cross_entropy(logits, targets);
    }
    let terms = log_softmax(logits.clone(), 1) * on.matrix(targets, logits.dims());
    terms.sum().neg().reshape([1, 1])
}
