//! A linear layer with its bias, its adapter and its activation.

use virgule_kernels::{Activation, AdapterRef, FrozenMatrix, LinearKernel, MatMul, WeightRef};

use super::{Compute, Matrix, Weight, activation::activate, autodiff::GraphNode, host::HostMatrix};

#[derive(Clone)]
pub struct Linear {
    /// `[outputs, inputs]`, as PyTorch has it.
    pub weight: Weight,
    pub bias: Option<Weight>,
    pub adapter: Option<Adapter>,
}

/// A low-rank update `scale · up · down`. It is kept separate from the weight, so that members can
/// share the weight.
#[derive(Clone)]
pub struct Adapter {
    /// `[rank, inputs]`
    pub down: Weight,
    /// `[outputs, rank]`
    pub up: Weight,
    pub scale: f32,
}

pub fn linear(compute: &Compute, x: &Matrix, layer: &Linear, activation: Activation) -> Matrix {
    if let Some(matmul) = compute.cpu_matmul() {
        return tuned(compute, matmul, x, layer, activation);
    }
    #[cfg(feature = "tch")]
    if compute.is_libtorch() {
        return super::libtorch::linear(compute, x, layer, activation);
    }
    let times = |x: Matrix, weight: &Weight| compute.matmul(x, weight.matrix(compute).transpose());
    let mut y = times(x.clone(), &layer.weight);
    if let Some(Adapter { down, up, scale }) = &layer.adapter {
        y = y + times(times(x.clone(), down) * *scale, up);
    }
    if let Some(bias) = &layer.bias {
        y = y + bias.matrix(compute);
    }
    activate(y, activation)
}

fn tuned(
    compute: &Compute,
    matmul: &'static dyn MatMul,
    x: &Matrix,
    layer: &Linear,
    activation: Activation,
) -> Matrix {
    let adapter = layer.adapter.as_ref();
    let weights = [Some(&layer.weight), adapter.map(|a| &a.down), adapter.map(|a| &a.up)];
    let [weight, down, up] = weights.map(|weight| {
        weight.filter(|w| matches!(w, Weight::Trained(_))).map(|w| w.matrix(compute))
    });
    let bias = layer.bias.as_ref().map(|bias| bias.matrix(compute));
    let ([x, bias, trained @ ..], node) =
        GraphNode::split([Some(x), bias.as_ref(), weight.as_ref(), down.as_ref(), up.as_ref()]);
    let x = x.expect("x is given");
    let bias = bias.as_ref().map(|bias| bias.borrowed().values);
    let frozen = weights.map(|weight| match weight? {
        Weight::Frozen(frozen) => Some(frozen.clone()),
        Weight::Trained(_) => None,
    });
    let layer =
        HostLinear { matmul, frozen, trained, scale: adapter.map_or(1., |adapter| adapter.scale) };
    let wanted @ [for_x, for_bias, for_weight, ..] = node.wanted();
    if !wanted.contains(&true) {
        return HostMatrix::from(layer.kernel().forward(x.borrowed(), bias, activation))
            .into_matrix();
    }
    let (y, mut saved) = layer.kernel().forward_for_training(x.borrowed(), bias, activation);
    node.finish(y.into(), move |mut dy| {
        saved.through_activation(|| dy.values_mut());
        let gradients = layer.kernel().backward(
            x.borrowed(),
            &saved,
            dy.borrowed(),
            for_x,
            for_bias,
            for_weight,
        );
        gradients.map(|d| d.map(Into::into))
    })
}

/// Keeps a layer's values alive until its backward pass. Both arrays list the weight, and then the
/// adapter's `down` and `up`. Each of the three is in one array at most.
struct HostLinear {
    matmul: &'static dyn MatMul,
    frozen: [Option<FrozenMatrix>; 3],
    trained: [Option<HostMatrix>; 3],
    scale: f32,
}

impl HostLinear {
    fn kernel(&self) -> LinearKernel<'_> {
        let [weight, down, up] = [0, 1, 2].map(|index| {
            let trained = HostMatrix::borrowed_if_any(&self.trained[index]).map(WeightRef::Trained);
            trained.or(self.frozen[index].as_ref().map(WeightRef::Frozen))
        });
        LinearKernel {
            matmul: self.matmul,
            weight: weight.expect("a layer has a weight"),
            adapter: down.zip(up).map(|(down, up)| AdapterRef { down, up, scale: self.scale }),
        }
    }
}
