//! XLNet's relative attention: a score adds up a content, a distance and a segment term.

use std::ops::Range;

use virgule_core::error::Result;

use crate::{
    encoder::{ForwardPass, Rotary, RotaryScaling, WeightRole, WeightSource},
    ops::{Compute, Linear, Matrix, RelativePositions, Weight},
};

pub(super) struct RelativeKeys {
    /// Projects a distance's sinusoid to its key.
    distance_key: Linear,
    /// Two keys: one for sub-tokens in the same segment, and one for those in different segments.
    segment_keys: Weight,
    /// The bias that is added to the query for each of the three terms.
    biases: [Weight; 3],
}

impl RelativeKeys {
    pub(super) fn new(source: &mut WeightSource, prefix: &str) -> Result<Self> {
        let hidden = source.architecture.hidden;
        let distance_key = source.linear(&format!("{prefix}distance_key"), [hidden; 2], false)?;
        let mut rows = |name, rows| {
            source.weight(&format!("{prefix}{name}"), [rows, hidden], WeightRole::Encoder)
        };
        Ok(Self {
            distance_key,
            segment_keys: rows("segment_keys", 2)?,
            biases: [rows("content_bias", 1)?, rows("distance_bias", 1)?, rows("segment_bias", 1)?],
        })
    }

    /// Returns the query for the content term, and the inputs of the distance and segment terms.
    pub(super) fn forward(
        &self,
        pass: &ForwardPass,
        query: Matrix,
        sinusoids: &Matrix,
    ) -> (Matrix, RelativePositions) {
        let [content, distance, segment] =
            self.biases.each_ref().map(|bias| query.clone() + bias.matrix(pass.compute));
        let relative = RelativePositions::Keys {
            distance: Box::new([distance, pass.linear(sinusoids, &self.distance_key)]),
            segment: Box::new([segment, self.segment_keys.matrix(pass.compute)]),
        };
        (content, relative)
    }
}

/// `[distances, width]`: sines in the first half of a row, cosines in the second.
pub(super) fn sinusoids(
    compute: &Compute,
    distances: Range<isize>,
    clamp: Option<usize>,
    width: usize,
) -> Matrix {
    let most = clamp.map_or(f32::INFINITY, |most| most as f32);
    let rates = sinusoid_frequencies(width);
    let row = |distance: isize| {
        let angles = rates.iter().map(move |rate| (distance as f32).clamp(-most, most) * rate);
        angles.clone().map(f32::sin).chain(angles.map(f32::cos))
    };
    let shape = [distances.len(), width];
    compute.matrix(distances.flat_map(row).collect(), shape)
}

pub fn sinusoid_frequencies(width: usize) -> Vec<f32> {
    Rotary { theta: 10_000., scaling: RotaryScaling::None }.frequencies(width)
}
