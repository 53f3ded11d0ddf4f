//! Self-attention, and what each kind of encoder adds to it.

mod buckets;
mod geometry;
mod global;
mod relative;

pub(super) use buckets::Buckets;
pub(super) use geometry::{Geometry, Selection};

use self::{global::GlobalToken, relative::RelativeKeys};
use super::{Pass, Positions, Supply};
use crate::{
    error::Result,
    ops::{self, Attention, Linear, Matrix, Relative, Span},
};

pub(super) struct SelfAttention {
    /// For the queries, the keys and the values.
    projections: [Linear; 3],
    output: Linear,
    heads: usize,
    span: Span,
    global: Option<GlobalToken>,
    relative: Option<RelativeKeys>,
}

impl SelfAttention {
    pub(super) fn new(supply: &mut Supply, layer: usize) -> Result<Self> {
        let shape = supply.architecture;
        let (span, prefix) = (shape.spans[layer], format!("layer.{layer}."));
        let global = matches!(span, Span::Local { global: true, .. });
        let relative = matches!(shape.positions, Positions::Relative { .. });
        Ok(Self {
            projections: projections(supply, &prefix)?,
            output: supply.linear(
                &format!("{prefix}output"),
                [shape.hidden; 2],
                shape.attention_bias,
            )?,
            heads: shape.heads,
            span,
            global: global.then(|| GlobalToken::new(supply, &prefix)).transpose()?,
            relative: relative.then(|| RelativeKeys::new(supply, &prefix)).transpose()?,
        })
    }

    /// Every row of `x` is a key. The queries are all rows too, or `only` some.
    pub(super) fn forward(
        &self,
        pass: &mut Pass,
        x: &Matrix,
        geometry: &Geometry,
        only: Option<&Selection>,
    ) -> Matrix {
        let (keys, queries) = (geometry.layout, only.map_or(geometry.layout, |only| &only.layout));
        let asking = Selection::of(only, pass, x);
        let [mut query, mut key, value] = project(pass, &self.projections, &asking, x);
        if let Some(rotation) = geometry.rotation(self.span) {
            query = ops::rotate(pass.on, &query, &queries.positions, rotation);
            key = ops::rotate(pass.on, &key, &keys.positions, rotation);
        }
        let (query, relative) = match (&self.relative, &geometry.by_distance) {
            (Some(relative), Some(sinusoids)) => relative.forward(pass, query, sinusoids),
            (None, Some(bias)) => (query, Relative::Bias(Box::new(bias.clone()))),
            _ => (query, Relative::None),
        };
        let plan = Attention {
            heads: self.heads,
            queries,
            keys,
            span: self.span,
            relative,
            dropout: pass.next_dropout(),
        };
        let mut mixed = ops::attention(pass.on, [&query, &key, &value], &plan);
        if let Some(global) = &self.global {
            mixed = global.forward(pass, mixed, [&asking, x], &plan);
        }
        pass.linear(&mixed, &self.output)
    }
}

fn projections(supply: &mut Supply, prefix: &str) -> Result<[Linear; 3]> {
    let shape = supply.architecture;
    let mut linear =
        |name| supply.linear(&format!("{prefix}{name}"), [shape.hidden; 2], shape.attention_bias);
    Ok([linear("query")?, linear("key")?, linear("value")?])
}

fn project(
    pass: &Pass,
    [query, key, value]: &[Linear; 3],
    asking: &Matrix,
    x: &Matrix,
) -> [Matrix; 3] {
    [pass.linear(asking, query), pass.linear(x, key), pass.linear(x, value)]
}
