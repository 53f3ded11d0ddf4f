//! MPNet's bias for each bucket of distances.

use std::ops::Range;

use crate::{
    error::Result,
    model::{Part, Supply},
    ops::{self, Compute, Matrix, Weight},
};

pub(in crate::model) struct Buckets(Weight);

impl Buckets {
    pub(in crate::model) fn new(supply: &mut Supply, count: usize) -> Result<Self> {
        supply
            .weight("distance_bias.weight", [count, supply.architecture.heads], Part::Encoder)
            .map(Self)
    }

    /// `[distances, heads]`
    pub(super) fn biases(&self, on: &Compute, distances: Range<isize>) -> Matrix {
        ops::lookup(on, &self.0, &distances.map(bucket).collect::<Vec<_>>())
    }
}

/// Sixteen buckets to each side: one for each distance below 8, then two for each doubling.
fn bucket(distance: isize) -> usize {
    let far = distance.unsigned_abs();
    let on_side = if far < 8 { far } else { ((far * far).ilog2() as usize + 2).min(15) };
    on_side + if distance < 0 { 16 } else { 0 }
}
