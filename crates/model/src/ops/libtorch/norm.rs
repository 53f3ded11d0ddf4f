//! Layer normalisation in one pass.

use super::{TorchNode, gradients, leaf, result};
use crate::ops::Matrix;

/// `inputs` are x, the weight and the bias.
pub(in crate::ops) fn layer_norm(inputs: [Option<&Matrix>; 3], epsilon: f32) -> Matrix {
    let (inputs, node) = TorchNode::split(inputs);
    let wanted = node.wanted();
    let leaves = [0, 1, 2].map(|i| inputs[i].as_ref().map(|input| leaf(&input.tensor, wanted[i])));
    let [weight, bias] = [1, 2].map(|i| leaves[i].as_ref().map(|leaf| leaf.view(-1)));
    let x = leaves[0].as_ref().expect("a norm has an input");
    let y = x.layer_norm([x.size()[1]], weight, bias, epsilon.into(), false);
    node.finish(result(y.detach()), move |dy| {
        let found = gradients(&y, &dy.tensor, leaves.each_ref().map(Option::as_ref));
        drop(inputs);
        found.map(|gradient| gradient.map(result))
    })
}
