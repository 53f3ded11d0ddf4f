//! The embedding layer, which turns sub-token ids into the first layer's input.

use virgule_core::error::Result;
use virgule_kernels::BatchLayout;

use super::{ForwardPass, Positions, WeightRole, WeightSource};
use crate::ops::{self, LayerNorm, Linear, Matrix, Weight};

pub(super) struct Embeddings {
    words: Weight,
    /// An embedding table for the neighbouring sub-token at each offset.
    neighbours: Vec<(isize, Weight)>,
    /// The second factor of a factorised word embedding table.
    widen: Option<Linear>,
    /// The position embedding table, and the row that a window's first sub-token uses.
    positions: Option<(Weight, usize)>,
    types: Option<Weight>,
    norm: Option<LayerNorm>,
    projection: Option<Linear>,
}

impl Embeddings {
    pub(super) fn new(source: &mut WeightSource) -> Result<Self> {
        let shape = source.architecture;
        let width = shape.embedding_size;
        let words = [shape.vocabulary, shape.word_rank.unwrap_or(width)];
        let mut table = |name, rows| source.weight(name, [rows, width], WeightRole::Encoder);
        let positions = match shape.positions {
            Positions::Learned { rows, first } => {
                Some((table("embeddings.positions.weight", rows)?, first))
            }
            _ => None,
        };
        let projects = width != shape.hidden || shape.always_project;
        let reach = shape.neighbours as isize;
        Ok(Self {
            positions,
            types: (shape.token_types > 0)
                .then(|| table("embeddings.types.weight", shape.token_types))
                .transpose()?,
            words: source.weight("embeddings.words.weight", words, WeightRole::WordTable)?,
            neighbours: (-reach..=reach)
                .filter(|&distance| distance != 0)
                .map(|distance| {
                    let name = format!("embeddings.words{distance:+}.weight");
                    Ok((distance, source.weight(&name, words, WeightRole::WordTable)?))
                })
                .collect::<Result<_>>()?,
            widen: shape
                .word_rank
                .map(|rank| source.linear("embeddings.widen", [width, rank], true))
                .transpose()?,
            norm: shape
                .embedding_norm
                .then(|| source.norm("embeddings.norm", width))
                .transpose()?,
            projection: projects
                .then(|| source.linear("embeddings.projection", [shape.hidden, width], true))
                .transpose()?,
        })
    }

    pub(super) fn forward(
        &self,
        pass: &mut ForwardPass,
        tokens: &[usize],
        layout: &BatchLayout,
    ) -> Matrix {
        let mut x = ops::lookup(pass.compute, &self.words, tokens);
        for (distance, table) in &self.neighbours {
            // A neighbour beyond the window's edge is replaced by the special token at that edge.
            let shifted = layout.windows().flat_map(|rows| {
                let first = rows.start;
                let last = rows.end - 1;
                rows.map(move |row| tokens[row.saturating_add_signed(*distance).clamp(first, last)])
            });
            x = x + ops::lookup(pass.compute, table, &shifted.collect::<Vec<_>>());
        }
        if let Some(widen) = &self.widen {
            x = pass.linear(&x, widen);
        }
        if let Some(types) = &self.types {
            x = x + ops::lookup(pass.compute, types, &vec![0; tokens.len()]);
        }
        if let Some((table, first)) = &self.positions {
            let rows: Vec<_> = layout.positions.iter().map(|position| first + position).collect();
            x = x + ops::lookup(pass.compute, table, &rows);
        }
        if let Some(norm) = &self.norm {
            x = ops::add_norm(pass.compute, &x, None, norm);
        }
        let x = pass.dropout(x);
        match &self.projection {
            Some(projection) => pass.linear(&x, projection),
            None => x,
        }
    }
}
