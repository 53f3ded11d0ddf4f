//! Rotary position embeddings (Su and others, 2021).

use std::sync::Arc;

use crate::matrix::for_each_row;

/// The angles by which each position rotates an attention head's vector.
#[derive(Clone)]
pub struct RotaryTable {
    pub head_size: usize,
    /// `[positions, head_size]`: the cosines in the first half of a row, the sines in the second.
    table: Arc<[f32]>,
}

impl RotaryTable {
    /// `frequencies` has an angle for each pair of a head's values. A rotation also multiplies them
    /// by `gain`.
    pub fn new(frequencies: &[f32], gain: f32, positions: usize) -> Self {
        let row = |position| {
            let angles = frequencies.iter().map(move |frequency| position as f32 * frequency);
            angles.clone().map(f32::cos).chain(angles.map(f32::sin)).map(|value| value * gain)
        };
        Self { head_size: 2 * frequencies.len(), table: (0..positions).flat_map(row).collect() }
    }

    pub fn at(&self, position: usize) -> &[f32] {
        &self.table[position * self.head_size..][..self.head_size]
    }

    /// Rotates every head of each row by that row's position. A `direction` of -1 rotates back,
    /// which is also the backward pass.
    pub fn rotate(&self, values: &mut [f32], columns: usize, positions: &[usize], direction: f32) {
        for_each_row(
            values,
            columns,
            #[inline(always)]
            |index, row| {
                let (cos, sin) = self.at(positions[index]).split_at(self.head_size / 2);
                for head in row.chunks_exact_mut(self.head_size) {
                    let (a, b) = head.split_at_mut(cos.len());
                    for ((a, b), (cos, sin)) in a.iter_mut().zip(b).zip(cos.iter().zip(sin)) {
                        (*a, *b) =
                            (*a * cos - *b * sin * direction, *b * cos + *a * sin * direction);
                    }
                }
            },
        );
    }
}
