//! Self-attention, and what each kind of encoder adds to it.

mod buckets;
mod encodings;
mod global;
mod relative;

pub(super) use buckets::DistanceBuckets;
pub(crate) use buckets::distance_bucket;
pub(super) use encodings::{PositionEncodings, RowSelection};
pub(crate) use relative::sinusoid_frequencies;
use virgule_core::error::Result;
use virgule_kernels::AttentionSpan;

use self::{global::GlobalToken, relative::RelativeKeys};
use super::{ForwardPass, Positions, WeightSource};
use crate::ops::{self, AttentionPlan, Linear, Matrix, RelativePositions};

pub(super) struct SelfAttention {
    /// The query, key and value projections.
    projections: [Linear; 3],
    output: Linear,
    heads: usize,
    span: AttentionSpan,
    global: Option<GlobalToken>,
    relative: Option<RelativeKeys>,
}

impl SelfAttention {
    pub(super) fn new(source: &mut WeightSource, layer: usize) -> Result<Self> {
        let shape = source.architecture;
        let span = shape.spans[layer];
        let prefix = format!("layer.{layer}.");
        let global = matches!(span, AttentionSpan::Local { global: true, .. });
        let relative = matches!(shape.positions, Positions::Relative { .. });
        Ok(Self {
            projections: projections(source, &prefix)?,
            output: source.linear(
                &format!("{prefix}output"),
                [shape.hidden; 2],
                shape.attention_bias,
            )?,
            heads: shape.heads,
            span,
            global: global.then(|| GlobalToken::new(source, &prefix)).transpose()?,
            relative: relative.then(|| RelativeKeys::new(source, &prefix)).transpose()?,
        })
    }

    /// Every row of `x` is a key. Every row is also a query, unless `only` selects some of them.
    pub(super) fn forward(
        &self,
        pass: &mut ForwardPass,
        x: &Matrix,
        encodings: &PositionEncodings,
        only: Option<&RowSelection>,
    ) -> Matrix {
        let keys = encodings.layout;
        let queries = only.map_or(encodings.layout, |only| &only.layout);
        let query_input = RowSelection::of(only, pass, x);
        let [mut query, mut key, value] = project(pass, &self.projections, &query_input, x);
        if let Some(rotation) = encodings.rotation(self.span) {
            query = ops::rotate(pass.compute, query, &queries.positions, rotation);
            key = ops::rotate(pass.compute, key, &keys.positions, rotation);
        }
        let (query, relative) = match (&self.relative, &encodings.by_distance) {
            (Some(relative), Some(sinusoids)) => relative.forward(pass, query, sinusoids),
            (None, Some(bias)) => (query, RelativePositions::Bias(Box::new(bias.clone()))),
            _ => (query, RelativePositions::None),
        };
        let plan = AttentionPlan {
            heads: self.heads,
            queries,
            keys,
            span: self.span,
            relative,
            dropout: pass.next_dropout(),
        };
        let mut mixed = ops::attention(pass.compute, [&query, &key, &value], &plan);
        if let Some(global) = &self.global {
            mixed = global.forward(pass, mixed, &query_input, x, &plan);
        }
        pass.linear(&mixed, &self.output)
    }
}

fn projections(source: &mut WeightSource, prefix: &str) -> Result<[Linear; 3]> {
    let shape = source.architecture;
    let mut linear =
        |name| source.linear(&format!("{prefix}{name}"), [shape.hidden; 2], shape.attention_bias);
    Ok([linear("query")?, linear("key")?, linear("value")?])
}

fn project(
    pass: &ForwardPass,
    [query, key, value]: &[Linear; 3],
    query_input: &Matrix,
    x: &Matrix,
) -> [Matrix; 3] {
    [pass.linear(query_input, query), pass.linear(x, key), pass.linear(x, value)]
}
