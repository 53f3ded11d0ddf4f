//! How layers get their weights. Building a model asks for each by name, so the same code loads a
//! checkpoint, starts a training, and lists what a family's file must hold.

use super::Architecture;
use crate::{
    error::Result,
    ops::{Adapter, Linear, Norm, Weight},
    spec::Recipe,
};

/// One weight that a model needs.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub name: String,
    pub shape: [usize; 2],
    pub part: Part,
}

/// What a weight is for, which decides whether it is trained and how it starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part {
    WordTable,
    Encoder,
    AdapterDown,
    AdapterUp,
    Head,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum AdapterShape {
    /// On every linear layer of the encoder.
    LowRank { rank: usize, scale: f32 },
    /// After each block, through a layer this wide.
    Bottleneck(usize),
}

impl AdapterShape {
    pub(crate) fn of(recipe: &Recipe) -> Option<Self> {
        let low_rank = |rank| Self::LowRank { rank, scale: recipe.adapter_scale };
        recipe.bottleneck.map(Self::Bottleneck).or(recipe.adapter_rank.map(low_rank))
    }
}

pub(crate) struct Supply<'a> {
    pub architecture: &'a Architecture,
    pub adapters: Option<AdapterShape>,
    pub find: &'a mut dyn FnMut(Slot) -> Result<Weight>,
}

impl Supply<'_> {
    pub(super) fn weight(&mut self, name: &str, shape: [usize; 2], part: Part) -> Result<Weight> {
        (self.find)(Slot { name: name.into(), shape, part })
    }

    /// `shape` is `[outputs, inputs]`.
    pub(super) fn linear(&mut self, name: &str, shape: [usize; 2], bias: bool) -> Result<Linear> {
        let mut layer = self.linear_of(Part::Encoder, name, shape, bias)?;
        if let Some(AdapterShape::LowRank { rank, scale }) = self.adapters {
            layer.adapter = Some(Adapter {
                down: self.weight(
                    &format!("{name}.adapter_down"),
                    [rank, shape[1]],
                    Part::AdapterDown,
                )?,
                up: self.weight(
                    &format!("{name}.adapter_up"),
                    [shape[0], rank],
                    Part::AdapterUp,
                )?,
                scale,
            });
        }
        Ok(layer)
    }

    pub(super) fn linear_of(
        &mut self,
        part: Part,
        name: &str,
        shape: [usize; 2],
        bias: bool,
    ) -> Result<Linear> {
        Ok(Linear {
            weight: self.weight(&format!("{name}.weight"), shape, part)?,
            bias: bias
                .then(|| self.weight(&format!("{name}.bias"), [1, shape[0]], part))
                .transpose()?,
            adapter: None,
        })
    }

    pub(super) fn norm(&mut self, name: &str, width: usize) -> Result<Norm> {
        let Architecture { norm_bias, epsilon, .. } = *self.architecture;
        let mut vector = |kind| self.weight(&format!("{name}.{kind}"), [1, width], Part::Encoder);
        Ok(Norm {
            weight: vector("weight")?,
            bias: norm_bias.then(|| vector("bias")).transpose()?,
            epsilon,
        })
    }
}
