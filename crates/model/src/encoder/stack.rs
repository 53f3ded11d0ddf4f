//! The encoder stack: the embeddings, followed by the layers.

use virgule_core::error::Result;
use virgule_kernels::BatchLayout;

use super::{
    Architecture, ForwardPass, WeightSource,
    attention::{DistanceBuckets, PositionEncodings, RowSelection},
    embeddings::Embeddings,
    layer::Layer,
    recurrent::Recurrent,
};
use crate::ops::{self, LayerNorm, Matrix};

pub struct Encoder {
    architecture: Architecture,
    embeddings: Embeddings,
    recurrent: Vec<Recurrent>,
    buckets: Option<DistanceBuckets>,
    /// Holds a single layer if all layers share their weights.
    layers: Vec<Layer>,
    final_norm: Option<LayerNorm>,
}

impl Encoder {
    pub fn new(source: &mut WeightSource) -> Result<Self> {
        let shape = source.architecture;
        let distinct = if shape.shared_layers { 1 } else { shape.spans.len() };
        Ok(Self {
            architecture: shape.clone(),
            embeddings: Embeddings::new(source)?,
            recurrent: (0..shape.recurrent_layers)
                .map(|index| Recurrent::new(source, index))
                .collect::<Result<_>>()?,
            buckets: shape
                .distance_buckets
                .map(|count| DistanceBuckets::new(source, count))
                .transpose()?,
            layers: (0..distinct).map(|index| Layer::new(source, index)).collect::<Result<_>>()?,
            final_norm: shape
                .norm_first
                .then(|| source.norm("final_norm", shape.hidden))
                .transpose()?,
        })
    }

    /// Returns the last hidden states of the `wanted` rows, which must be in ascending order. The
    /// last layer computes only those rows.
    pub fn forward(
        &self,
        pass: &mut ForwardPass,
        tokens: &[usize],
        layout: &BatchLayout,
        wanted: &[usize],
    ) -> Matrix {
        let encodings =
            PositionEncodings::new(pass.compute, &self.architecture, self.buckets.as_ref(), layout);
        let wanted = RowSelection { rows: wanted, layout: layout.select(wanted) };
        let depth = self.architecture.spans.len();
        let mut x = self.embeddings.forward(pass, tokens, layout);
        for layer in &self.recurrent {
            x = layer.forward(pass, &x, layout);
        }
        if depth == 0 {
            return ops::rows(pass.compute, &x, wanted.rows);
        }
        for (index, layer) in self.layers.iter().cycle().take(depth).enumerate() {
            x = layer.forward(pass, &x, &encodings, (index + 1 == depth).then_some(&wanted));
        }
        match &self.final_norm {
            Some(norm) => ops::add_norm(pass.compute, &x, None, norm),
            None => x,
        }
    }
}
