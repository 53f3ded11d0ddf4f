//! An adapter after a block of a frozen encoder (Houlsby and others, 2019).

use super::{AdapterShape, Part, Pass, Supply};
use crate::{
    error::Result,
    ops::{self, Activation, Linear, Matrix},
};

pub(super) struct Bottleneck {
    down: Linear,
    /// It starts at zero, so that the encoder starts as it was.
    up: Linear,
}

impl Bottleneck {
    pub(super) fn new(supply: &mut Supply, name: &str) -> Result<Option<Self>> {
        let Some(AdapterShape::Bottleneck(width)) = supply.adapters else { return Ok(None) };
        let hidden = supply.architecture.hidden;
        Ok(Some(Self {
            down: supply.linear_of(
                Part::AdapterDown,
                &format!("{name}.down"),
                [width, hidden],
                true,
            )?,
            up: supply.linear_of(Part::AdapterUp, &format!("{name}.up"), [hidden, width], true)?,
        }))
    }

    /// `x`, adapted if there is an adapter.
    pub(super) fn apply(adapter: Option<&Self>, pass: &Pass, x: Matrix) -> Matrix {
        let Some(Self { down, up }) = adapter else { return x };
        pass.linear(&ops::linear(pass.on, &x, down, Activation::Gelu), up) + x
    }
}
