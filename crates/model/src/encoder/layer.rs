//! One transformer layer: attention, then a feed-forward block.

use virgule_core::error::Result;
use virgule_kernels::Activation;

use super::{
    ForwardPass, WeightSource,
    attention::{PositionEncodings, RowSelection, SelfAttention},
    bottleneck::Bottleneck,
};
use crate::ops::{self, LayerNorm, Linear, Matrix};

pub(super) struct Layer {
    attention: SelfAttention,
    /// `None` in the first layer of a pre-norm encoder, whose embeddings are already normalised.
    attention_norm: Option<LayerNorm>,
    up: Linear,
    gate: Option<Linear>,
    down: Linear,
    feed_norm: LayerNorm,
    attention_adapter: Option<Bottleneck>,
    feed_adapter: Option<Bottleneck>,
    activation: Activation,
    norm_first: bool,
}

impl Layer {
    pub(super) fn new(source: &mut WeightSource, index: usize) -> Result<Self> {
        let shape = source.architecture;
        let name = |part| format!("layer.{index}.{part}");
        let hidden = shape.hidden;
        let inner = shape.intermediate;
        let bias = shape.feed_forward_bias;
        let normalises = index > 0 || !shape.norm_first;
        Ok(Self {
            attention: SelfAttention::new(source, index)?,
            attention_norm: normalises
                .then(|| source.norm(&name("attention_norm"), hidden))
                .transpose()?,
            up: source.linear(&name("up"), [inner, hidden], bias)?,
            gate: shape
                .gated
                .then(|| source.linear(&name("gate"), [inner, hidden], bias))
                .transpose()?,
            down: source.linear(&name("down"), [hidden, inner], bias)?,
            feed_norm: source.norm(&name("feed_norm"), hidden)?,
            attention_adapter: Bottleneck::new(source, &name("attention_adapter"))?,
            feed_adapter: Bottleneck::new(source, &name("feed_adapter"))?,
            activation: shape.activation,
            norm_first: shape.norm_first,
        })
    }

    /// Maps `[tokens, hidden]` to the same shape. If `only` is given, returns only those rows.
    pub(super) fn forward(
        &self,
        pass: &mut ForwardPass,
        x: &Matrix,
        encodings: &PositionEncodings,
        only: Option<&RowSelection>,
    ) -> Matrix {
        let norm = self.attention_norm.as_ref();
        let attended =
            self.attention.forward(pass, &self.block_input(pass, x, norm), encodings, only);
        let attended = Bottleneck::apply(self.attention_adapter.as_ref(), pass, attended);
        let x = RowSelection::of(only, pass, x);
        let x = self.add_residual(pass, attended, x, norm);

        let input = self.block_input(pass, &x, Some(&self.feed_norm));
        let mut inner = ops::linear(pass.compute, &input, &self.up, self.activation);
        if let Some(gate) = &self.gate {
            inner = inner * pass.linear(&input, gate);
        }
        let fed =
            Bottleneck::apply(self.feed_adapter.as_ref(), pass, pass.linear(&inner, &self.down));
        self.add_residual(pass, fed, x, Some(&self.feed_norm))
    }

    /// Returns a block's input, which is normalised in a pre-norm encoder.
    fn block_input(&self, pass: &ForwardPass, x: &Matrix, norm: Option<&LayerNorm>) -> Matrix {
        match norm {
            Some(norm) if self.norm_first => ops::add_norm(pass.compute, x, None, norm),
            _ => x.clone(),
        }
    }

    /// Applies dropout to a block's output and adds the residual. A post-norm encoder then
    /// normalises the sum.
    fn add_residual(
        &self,
        pass: &mut ForwardPass,
        output: Matrix,
        residual: Matrix,
        norm: Option<&LayerNorm>,
    ) -> Matrix {
        let output = pass.dropout(output);
        match norm {
            Some(norm) if !self.norm_first => {
                ops::add_norm(pass.compute, &output, Some(&residual), norm)
            }
            _ => output + residual,
        }
    }
}
