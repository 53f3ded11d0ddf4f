//! Cross-entropy, which finds its gradient in the same pass.

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

/// Returns the sum of `-target · log softmax(logits)` over rows of `labels` values, and replaces
/// each logit with its gradient.
pub fn cross_entropy_in_place(logits: &mut [f32], targets: &[f32], labels: usize) -> f32 {
    let mut loss = 0.;
    for (row, targets) in logits.chunks_exact_mut(labels).zip(targets.chunks_exact(labels)) {
        let mass: f32 = targets.iter().sum();
        for (value, target) in LogSoftmax::new_mut(row).dispatch().iter_mut().zip(targets) {
            loss -= f64::from(target * *value);
            *value = value.exp() * mass - target;
        }
    }
    loss as f32
}
