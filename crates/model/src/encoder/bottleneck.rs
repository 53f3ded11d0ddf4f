//! An adapter after a block of a frozen encoder (Houlsby and others, 2019).

use virgule_core::error::Result;
use virgule_kernels::Activation;

use super::{AdapterShape, ForwardPass, WeightRole, WeightSource};
use crate::ops::{self, Linear, Matrix};

pub(super) struct Bottleneck {
    down: Linear,
    /// This layer is initialised to zero, so that a new adapter does not change the encoder's
    /// output.
    up: Linear,
}

impl Bottleneck {
    pub(super) fn new(source: &mut WeightSource, name: &str) -> Result<Option<Self>> {
        let Some(AdapterShape::Bottleneck(width)) = source.adapters else { return Ok(None) };
        let hidden = source.architecture.hidden;
        let mut layer =
            |role, side, shape| source.layer(role, &format!("{name}.{side}"), shape, true);
        let down = layer(WeightRole::AdapterDown, "down", [width, hidden])?;
        let up = layer(WeightRole::AdapterUp, "up", [hidden, width])?;
        Ok(Some(Self { down, up }))
    }

    /// Applies the adapter to `x`, or returns `x` unchanged if there is no adapter.
    pub(super) fn apply(adapter: Option<&Self>, pass: &ForwardPass, x: Matrix) -> Matrix {
        let Some(Self { down, up }) = adapter else { return x };
        pass.linear(&ops::linear(pass.compute, &x, down, Activation::Gelu), up) + x
    }
}
