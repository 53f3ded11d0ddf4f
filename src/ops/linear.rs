//! A linear layer with its bias, its adapter and its activation.

use super::{Activation, Compute, Frozen, Matrix, Weight, cpu};

#[derive(Clone)]
pub(crate) struct Linear {
    /// `[outputs, inputs]`, as PyTorch has it.
    pub weight: Weight,
    pub bias: Option<Weight>,
    pub adapter: Option<Adapter>,
}

/// A low-rank change `scale · up · down`. It stays apart, so members can share the weight.
#[derive(Clone)]
pub(crate) struct Adapter {
    /// `[rank, inputs]`
    pub down: Weight,
    /// `[outputs, rank]`
    pub up: Weight,
    pub scale: f32,
}

pub(crate) fn linear(on: &Compute, x: &Matrix, layer: &Linear, activation: Activation) -> Matrix {
    if on.tuned {
        return cpu::linear(on, x, layer, activation);
    }
    let times = |x: Matrix, weight: &Weight| on.matmul(x, weight.matrix(on).transpose());
    let mut y = times(x.clone(), &layer.weight);
    if let Some(Adapter { down, up, scale }) = &layer.adapter {
        y = y + times(times(x.clone(), down) * *scale, up);
    }
    if let Some(bias) = &layer.bias {
        y = y + bias.matrix(on);
    }
    activation.plain(y)
}

impl Frozen {
    /// `self · weightᵀ + bias` on the host, for making one weight out of others.
    pub(crate) fn times(&self, weight: &Self, bias: Option<Self>) -> Vec<f32> {
        let on = Compute::cpu();
        let layer = Linear {
            weight: Weight::Frozen(weight.clone()),
            bias: bias.map(Weight::Frozen),
            adapter: None,
        };
        super::values(linear(
            &on,
            &on.matrix(self.values().into(), self.shape()),
            &layer,
            Activation::None,
        ))
    }
}
