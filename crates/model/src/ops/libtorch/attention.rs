//! Attention that never stores its scores. Each window is padded to the longest one.

use tch::Tensor;
use virgule_kernels::{AttentionSpan, BatchLayout};

use super::{TorchNode, gradients, leaf, product_kind, result, upload_indices};
use crate::ops::{AttentionPlan, Compute, Matrix, RelativePositions};

/// Beyond this many keys, local attention is quicker in the plain path's tiles than under a mask.
const MOST_MASKED_KEYS: usize = 512;

/// libtorch has no relative positions, and its dropout would not be that of the other devices.
pub(in crate::ops) fn can_fuse(plan: &AttentionPlan) -> bool {
    matches!(plan.relative, RelativePositions::None)
        && plan.dropout.is_none()
        && (plan.span == AttentionSpan::Full || plan.keys.longest() <= MOST_MASKED_KEYS)
}

pub(in crate::ops) fn attention(
    compute: &Compute,
    inputs: [&Matrix; 3],
    plan: &AttentionPlan,
) -> Matrix {
    let (inputs, node) = TorchNode::split(inputs.map(Some));
    let inputs = inputs.map(|input| input.expect("all three are given").tensor);
    let kind = product_kind(compute);
    let wanted = node.wanted();
    let beside = &inputs[0];
    let [queries, keys] =
        [plan.queries, plan.keys].map(|layout| Padding::new(layout, plan.heads, beside));
    let leaves = [0, 1, 2].map(|i| {
        leaf(&if i == 0 { &queries } else { &keys }.pad(&inputs[i].to_kind(kind)), wanted[i])
    });

    let key_at = upload_indices(0..plan.keys.longest(), beside).view([1, 1, 1, -1]);
    let lengths = upload_indices(plan.keys.windows().map(|rows| rows.len()), beside);
    let mut visible = key_at.lt_tensor(&lengths.view([-1, 1, 1, 1]));
    if let AttentionSpan::Local { radius, global } = plan.span {
        // A padded query is at position 0, so that it too sees a key.
        let query_at = upload_indices(plan.queries.positions.iter().copied(), beside);
        let distance = queries.pad_with_zeros(&query_at.view([-1, 1])).unsqueeze(1) - &key_at;
        let near = distance.abs().le(radius as i64);
        visible = visible.logical_and(&if global { near.logical_or(&key_at.eq(0)) } else { near });
    }
    let [query, key, value] = &leaves;
    let y = Tensor::scaled_dot_product_attention(
        query,
        key,
        value,
        Some(visible),
        0.,
        false,
        None,
        false,
    );
    node.finish(result(queries.unpad(&y.detach())), move |dy| {
        let dy = queries.pad(&dy.tensor.to_kind(kind));
        let [query, key, value] = gradients(&y, &dy, leaves.each_ref().map(Some));
        let unpad =
            |padding: &Padding, gradient: Option<Tensor>| Some(result(padding.unpad(&gradient?)));
        [unpad(&queries, query), unpad(&keys, key), unpad(&keys, value)]
    })
}

/// Converts between `[rows, width]` and `[windows, heads, longest, head size]`.
struct Padding {
    /// Each row's place among the padded rows.
    places: Tensor,
    windows: i64,
    longest: i64,
    heads: i64,
}

impl Padding {
    fn new(layout: &BatchLayout, heads: usize, beside: &Tensor) -> Self {
        let longest = layout.longest();
        let places =
            (0..).zip(layout.windows()).flat_map(|(i, rows)| i * longest..i * longest + rows.len());
        Self {
            places: upload_indices(places, beside).to_kind(tch::Kind::Int64),
            windows: layout.windows().count() as i64,
            longest: longest as i64,
            heads: heads as i64,
        }
    }

    /// Returns `[windows, longest, width]`.
    fn pad_with_zeros(&self, x: &Tensor) -> Tensor {
        let width = x.size()[1];
        let mut padded =
            Tensor::zeros([self.windows * self.longest, width], (x.kind(), x.device()));
        padded.index_copy_(0, &self.places, x).view([self.windows, self.longest, width])
    }

    fn pad(&self, x: &Tensor) -> Tensor {
        let shape = [self.windows, self.longest, self.heads, x.size()[1] / self.heads];
        self.pad_with_zeros(x).view(shape).transpose(1, 2)
    }

    fn unpad(&self, x: &Tensor) -> Tensor {
        let shape = [self.windows * self.longest, self.heads * x.size()[3]];
        x.transpose(1, 2).reshape(shape).index_select(0, &self.places)
    }
}
