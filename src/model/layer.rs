//! One transformer layer: attention, then a feed-forward block.

use super::{
    Pass, Supply,
    attention::{Geometry, Selection, SelfAttention},
    bottleneck::Bottleneck,
};
use crate::{
    error::Result,
    ops::{self, Activation, Linear, Matrix, Norm},
};

pub(super) struct Layer {
    attention: SelfAttention,
    /// A first layer that normalises first has none, as the embeddings have just done so.
    attention_norm: Option<Norm>,
    up: Linear,
    gate: Option<Linear>,
    down: Linear,
    feed_norm: Norm,
    attention_adapter: Option<Bottleneck>,
    feed_adapter: Option<Bottleneck>,
    activation: Activation,
    norm_first: bool,
}

impl Layer {
    pub(super) fn new(supply: &mut Supply, index: usize) -> Result<Self> {
        let shape = supply.architecture;
        let name = |part| format!("layer.{index}.{part}");
        let (hidden, inner, bias) = (shape.hidden, shape.intermediate, shape.feed_forward_bias);
        let normalises = index > 0 || !shape.norm_first;
        Ok(Self {
            attention: SelfAttention::new(supply, index)?,
            attention_norm: normalises
                .then(|| supply.norm(&name("attention_norm"), hidden))
                .transpose()?,
            up: supply.linear(&name("up"), [inner, hidden], bias)?,
            gate: shape
                .gated
                .then(|| supply.linear(&name("gate"), [inner, hidden], bias))
                .transpose()?,
            down: supply.linear(&name("down"), [hidden, inner], bias)?,
            feed_norm: supply.norm(&name("feed_norm"), hidden)?,
            attention_adapter: Bottleneck::new(supply, &name("attention_adapter"))?,
            feed_adapter: Bottleneck::new(supply, &name("feed_adapter"))?,
            activation: shape.activation,
            norm_first: shape.norm_first,
        })
    }

    /// `[tokens, hidden]` to the same or, given `only`, to those rows.
    pub(super) fn forward(
        &self,
        pass: &mut Pass,
        x: &Matrix,
        geometry: &Geometry,
        only: Option<&Selection>,
    ) -> Matrix {
        let norm = self.attention_norm.as_ref();
        let attended = self.attention.forward(pass, &self.enter(pass, x, norm), geometry, only);
        let attended = Bottleneck::apply(self.attention_adapter.as_ref(), pass, attended);
        let x = Selection::of(only, pass, x);
        let x = self.leave(pass, attended, x, norm);

        let input = self.enter(pass, &x, Some(&self.feed_norm));
        let inner = ops::linear(pass.on, &input, &self.up, self.activation);
        let inner = self.gate.iter().fold(inner, |inner, gate| inner * pass.linear(&input, gate));
        let fed =
            Bottleneck::apply(self.feed_adapter.as_ref(), pass, pass.linear(&inner, &self.down));
        self.leave(pass, fed, x, Some(&self.feed_norm))
    }

    /// A block's input.
    fn enter(&self, pass: &Pass, x: &Matrix, norm: Option<&Norm>) -> Matrix {
        match norm {
            Some(norm) if self.norm_first => ops::add_norm(pass.on, x, None, norm),
            _ => x.clone(),
        }
    }

    /// A block's output, joined with what went in.
    fn leave(
        &self,
        pass: &mut Pass,
        output: Matrix,
        residual: Matrix,
        norm: Option<&Norm>,
    ) -> Matrix {
        let output = pass.dropout(output);
        match norm {
            Some(norm) if !self.norm_first => {
                ops::add_norm(pass.on, &output, Some(&residual), norm)
            }
            _ => output + residual,
        }
    }
}
