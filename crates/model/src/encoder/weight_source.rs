//! How layers get their weights. Building a model asks for each by name, so the same code loads a
//! checkpoint, starts a training, and lists what a family's file must hold.

use virgule_core::error::Result;
use virgule_spec::Recipe;

use super::Architecture;
use crate::ops::{Adapter, LayerNorm, Linear, Weight};

#[derive(Debug, Clone)]
pub struct WeightSlot {
    pub name: String,
    pub shape: [usize; 2],
    pub role: WeightRole,
}

/// What a weight is for, which decides whether it is trained and how it is initialised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WeightRole {
    WordTable,
    Encoder,
    AdapterDown,
    AdapterUp,
    Head,
}

/// The kind and size of the adapters that are added to an encoder.
#[derive(Debug, Clone, Copy)]
pub enum AdapterShape {
    /// A low-rank adapter (LoRA) on every linear layer of the encoder.
    LowRank { rank: usize, scale: f32 },
    /// A bottleneck adapter of this width after each block.
    Bottleneck(usize),
}

impl AdapterShape {
    pub fn of(recipe: &Recipe) -> Option<Self> {
        let low_rank = |rank| Self::LowRank { rank, scale: recipe.adapter_scale };
        recipe.bottleneck.map(Self::Bottleneck).or(recipe.adapter_rank.map(low_rank))
    }
}

/// Provides a model's weights while it is being built, by calling `find` for each one.
pub struct WeightSource<'a> {
    pub architecture: &'a Architecture,
    pub adapters: Option<AdapterShape>,
    pub find: &'a mut dyn FnMut(WeightSlot) -> Result<Weight>,
}

impl WeightSource<'_> {
    pub(super) fn weight(
        &mut self,
        name: &str,
        shape: [usize; 2],
        role: WeightRole,
    ) -> Result<Weight> {
        (self.find)(WeightSlot { name: name.into(), shape, role })
    }

    /// `shape` is `[outputs, inputs]`.
    pub(super) fn linear(&mut self, name: &str, shape: [usize; 2], bias: bool) -> Result<Linear> {
        let mut layer = self.layer(WeightRole::Encoder, name, shape, bias)?;
        if let Some(AdapterShape::LowRank { rank, scale }) = self.adapters {
            let [outputs, inputs] = shape;
            let mut factor =
                |side, shape, role| self.weight(&format!("{name}.adapter_{side}"), shape, role);
            let down = factor("down", [rank, inputs], WeightRole::AdapterDown)?;
            let up = factor("up", [outputs, rank], WeightRole::AdapterUp)?;
            layer.adapter = Some(Adapter { down, up, scale });
        }
        Ok(layer)
    }

    /// A linear layer of the head, which has a bias and no adapter.
    pub(super) fn head(&mut self, name: &str, shape: [usize; 2]) -> Result<Linear> {
        self.layer(WeightRole::Head, name, shape, true)
    }

    pub(super) fn layer(
        &mut self,
        role: WeightRole,
        name: &str,
        shape: [usize; 2],
        bias: bool,
    ) -> Result<Linear> {
        Ok(Linear {
            weight: self.weight(&format!("{name}.weight"), shape, role)?,
            bias: bias
                .then(|| self.weight(&format!("{name}.bias"), [1, shape[0]], role))
                .transpose()?,
            adapter: None,
        })
    }

    pub(super) fn norm(&mut self, name: &str, width: usize) -> Result<LayerNorm> {
        let Architecture { norm_bias, epsilon, .. } = *self.architecture;
        let mut vector =
            |kind| self.weight(&format!("{name}.{kind}"), [1, width], WeightRole::Encoder);
        Ok(LayerNorm {
            weight: vector("weight")?,
            bias: norm_bias.then(|| vector("bias")).transpose()?,
            epsilon,
        })
    }
}
