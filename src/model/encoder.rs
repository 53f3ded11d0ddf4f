//! Embeddings, then the layers.

use super::{
    Architecture, Pass, Supply,
    attention::{Buckets, Geometry, Selection},
    embeddings::Embeddings,
    layer::Layer,
    recurrent::Recurrent,
};
use crate::{
    error::Result,
    ops::{self, Layout, Matrix, Norm},
};

pub(crate) struct Encoder {
    architecture: Architecture,
    embeddings: Embeddings,
    recurrent: Vec<Recurrent>,
    buckets: Option<Buckets>,
    /// Just one if they share their weights.
    layers: Vec<Layer>,
    final_norm: Option<Norm>,
}

impl Encoder {
    pub(crate) fn new(supply: &mut Supply) -> Result<Self> {
        let shape = supply.architecture;
        let distinct = if shape.shared_layers { 1 } else { shape.spans.len() };
        Ok(Self {
            architecture: shape.clone(),
            embeddings: Embeddings::new(supply)?,
            recurrent: (0..shape.recurrent_layers)
                .map(|index| Recurrent::new(supply, index))
                .collect::<Result<_>>()?,
            buckets: shape.distance_buckets.map(|count| Buckets::new(supply, count)).transpose()?,
            layers: (0..distinct).map(|index| Layer::new(supply, index)).collect::<Result<_>>()?,
            final_norm: shape
                .norm_first
                .then(|| supply.norm("final_norm", shape.hidden))
                .transpose()?,
        })
    }

    /// The last hidden states of the `wanted` rows, which rise. The last layer computes no others.
    pub(crate) fn forward(
        &self,
        pass: &mut Pass,
        tokens: &[usize],
        layout: &Layout,
        wanted: &[usize],
    ) -> Matrix {
        let geometry = Geometry::new(pass.on, &self.architecture, self.buckets.as_ref(), layout);
        let wanted = Selection { rows: wanted, layout: layout.select(wanted) };
        let depth = self.architecture.spans.len();
        let mut x = self.embeddings.forward(pass, tokens, layout);
        for layer in &self.recurrent {
            x = layer.forward(pass, &x, layout);
        }
        if depth == 0 {
            return ops::rows(pass.on, &x, wanted.rows);
        }
        for (index, layer) in self.layers.iter().cycle().take(depth).enumerate() {
            x = layer.forward(pass, &x, &geometry, (index + 1 == depth).then_some(&wanted));
        }
        self.final_norm.iter().fold(x, |x, norm| ops::add_norm(pass.on, &x, None, norm))
    }
}
