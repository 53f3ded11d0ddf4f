//! Layer normalisation, with the residual sum before it.

use virgule_kernels::NormKernel;

use super::{Compute, Matrix, Weight, autodiff::GraphNode, host::HostMatrix};

#[derive(Clone)]
pub struct LayerNorm {
    pub weight: Weight,
    pub bias: Option<Weight>,
    pub epsilon: f32,
}

/// Normalises each row of `x + residual`.
pub fn add_norm(
    compute: &Compute,
    x: &Matrix,
    residual: Option<&Matrix>,
    norm: &LayerNorm,
) -> Matrix {
    let weight = norm.weight.matrix(compute);
    let bias = norm.bias.as_ref().map(|bias| bias.matrix(compute));
    if compute.is_tuned() {
        return tuned([Some(x), residual, Some(&weight), bias.as_ref()], norm.epsilon);
    }
    let mut x = x.clone();
    if let Some(residual) = residual {
        x = x + residual.clone();
    }
    #[cfg(feature = "tch")]
    if compute.is_libtorch() {
        return super::libtorch::layer_norm([Some(&x), Some(&weight), bias.as_ref()], norm.epsilon);
    }
    let centred = x.clone() - x.mean_dim(1);
    let variance = (centred.clone() * centred.clone()).mean_dim(1);
    let scaled = centred / (variance + norm.epsilon).sqrt() * weight;
    match bias {
        Some(bias) => scaled + bias,
        None => scaled,
    }
}

/// `inputs` are x, the residual, the weight and the bias.
fn tuned(inputs: [Option<&Matrix>; 4], epsilon: f32) -> Matrix {
    fn kernel(matrices: &[Option<HostMatrix>; 4], epsilon: f32) -> NormKernel<'_> {
        let [x, residual, weight, bias] = matrices.each_ref().map(HostMatrix::borrowed_if_any);
        let (x, weight) = x.zip(weight).expect("a norm has an input and a weight");
        NormKernel {
            x,
            residual,
            weight: weight.values,
            bias: bias.map(|bias| bias.values),
            epsilon,
        }
    }
    let (matrices, node) = GraphNode::split(inputs);
    let [_, _, for_weight, for_bias] = node.wanted();
    node.finish(kernel(&matrices, epsilon).forward().into(), move |dy| {
        let gradients = kernel(&matrices, epsilon).backward(dy.borrowed(), for_weight, for_bias);
        let [dx, d_weight, d_bias] = gradients.map(|d| d.map(HostMatrix::from));
        [dx.clone(), dx, d_weight, d_bias]
    })
}
