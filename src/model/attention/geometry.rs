//! What all layers need to know about a batch's positions, worked out once.

use super::{Buckets, relative::sinusoids};
use crate::{
    model::{Architecture, Pass, Positions},
    ops::{self, Compute, Layout, Matrix, Rotation, Span},
};

pub(in crate::model) struct Geometry<'a> {
    pub(super) layout: &'a Layout,
    /// For full layers, and for local ones.
    rotations: Option<[Rotation; 2]>,
    /// A row for each distance: MPNet's biases, or XLNet's sinusoids.
    pub(super) by_distance: Option<Matrix>,
}

impl<'a> Geometry<'a> {
    pub(in crate::model) fn new(
        on: &Compute,
        shape: &Architecture,
        buckets: Option<&Buckets>,
        layout: &'a Layout,
    ) -> Self {
        let longest = layout.longest();
        let distances = 1 - longest as isize..longest as isize;
        let mut geometry = Self { layout, rotations: None, by_distance: None };
        match shape.positions {
            Positions::Learned { .. } => {
                geometry.by_distance = buckets.map(|buckets| buckets.biases(on, distances))
            }
            Positions::Rotary { full, local, .. } => {
                let rotation = |theta| Rotation::new(theta, shape.hidden / shape.heads, longest);
                geometry.rotations = Some([full, local].map(rotation));
            }
            Positions::Relative { clamp } => {
                geometry.by_distance = Some(sinusoids(on, distances, clamp, shape.hidden))
            }
            Positions::None => {}
        }
        geometry
    }

    pub(super) fn rotation(&self, span: Span) -> Option<&Rotation> {
        self.rotations.as_ref().map(|[full, local]| if span == Span::Full { full } else { local })
    }
}

/// The rows that a layer has to compute, when that is not all of them.
pub(in crate::model) struct Selection<'a> {
    pub rows: &'a [usize],
    pub layout: Layout,
}

impl Selection<'_> {
    pub(in crate::model) fn of(only: Option<&Self>, pass: &Pass, x: &Matrix) -> Matrix {
        only.map_or_else(|| x.clone(), |only| ops::rows(pass.on, x, only.rows))
    }
}
