//! MPNet's relative position bias, which is learned for each bucket of distances.

use std::ops::Range;

use virgule_core::error::Result;

use crate::{
    encoder::{WeightRole, WeightSource},
    ops::{self, Compute, Matrix, Weight},
};

pub(in crate::encoder) struct DistanceBuckets(Weight);

impl DistanceBuckets {
    pub(in crate::encoder) fn new(source: &mut WeightSource, count: usize) -> Result<Self> {
        let shape = [count, source.architecture.heads];
        source.weight("distance_bias.weight", shape, WeightRole::Encoder).map(Self)
    }

    /// Returns the biases as a `[distances, heads]` matrix.
    pub(super) fn biases(&self, compute: &Compute, distances: Range<isize>) -> Matrix {
        ops::lookup(compute, &self.0, &distances.map(distance_bucket).collect::<Vec<_>>())
    }
}

/// Each direction has sixteen buckets: one for each distance below 8, then two for each doubling.
pub fn distance_bucket(distance: isize) -> usize {
    let far = distance.unsigned_abs();
    let on_side = if far < 8 { far } else { ((far * far).ilog2() as usize + 2).min(15) };
    on_side + if distance < 0 { 16 } else { 0 }
}
