//! The position encodings of a batch, which are computed once and shared by all layers.

use virgule_kernels::{AttentionSpan, BatchLayout, RotaryTable};

use super::{DistanceBuckets, relative::sinusoids};
use crate::{
    encoder::{Architecture, ForwardPass, Positions, Rotary},
    ops::{self, Compute, Matrix},
};

pub(in crate::encoder) struct PositionEncodings<'a> {
    pub(super) layout: &'a BatchLayout,
    /// The rotary tables for full-attention layers and for local layers, in that order.
    rotations: Option<[RotaryTable; 2]>,
    /// A row for each distance: MPNet's biases, or XLNet's sinusoids.
    pub(super) by_distance: Option<Matrix>,
}

impl<'a> PositionEncodings<'a> {
    pub(in crate::encoder) fn new(
        compute: &Compute,
        shape: &Architecture,
        buckets: Option<&DistanceBuckets>,
        layout: &'a BatchLayout,
    ) -> Self {
        let longest = layout.longest();
        let distances = 1 - longest as isize..longest as isize;
        let mut encodings = Self { layout, rotations: None, by_distance: None };
        match shape.positions {
            Positions::Learned { .. } => {
                encodings.by_distance = buckets.map(|buckets| buckets.biases(compute, distances))
            }
            Positions::Rotary { full, local, .. } => {
                let rotation = |rotary: Rotary| rotary.table(shape.hidden / shape.heads, longest);
                encodings.rotations = Some([full, local].map(rotation));
            }
            Positions::Relative { clamp } => {
                encodings.by_distance = Some(sinusoids(compute, distances, clamp, shape.hidden))
            }
            Positions::None => {}
        }
        encodings
    }

    pub(super) fn rotation(&self, span: AttentionSpan) -> Option<&RotaryTable> {
        self.rotations
            .as_ref()
            .map(|[full, local]| if span == AttentionSpan::Full { full } else { local })
    }
}

/// The rows that a layer has to compute, when that is not all of them.
pub(in crate::encoder) struct RowSelection<'a> {
    pub rows: &'a [usize],
    pub layout: BatchLayout,
}

impl RowSelection<'_> {
    pub(in crate::encoder) fn of(only: Option<&Self>, pass: &ForwardPass, x: &Matrix) -> Matrix {
        only.map_or_else(|| x.clone(), |only| ops::rows(pass.compute, x, only.rows))
    }
}
