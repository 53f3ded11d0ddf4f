//! Merges a low-rank adapter into its weight. This happens while a panel is packed, where rayon
//! must not be used. The matrix product's kernel uses rayon, so this is a plain loop instead.

use crate::vector::vectorised;

/// `rows += scale · up · down`, where `up` has `rank` columns and `down` as many rows.
pub(crate) fn add_low_rank(rows: &mut [f32], up: &[f32], down: &[f32], rank: usize, scale: f32) {
    let width = down.len() / rank;
    vectorised(
        #[inline(always)]
        || {
            for (row, up) in rows.chunks_exact_mut(width).zip(up.chunks_exact(rank)) {
                for (up, down) in up.iter().zip(down.chunks_exact(width)) {
                    let factor = scale * up;
                    for (cell, down) in row.iter_mut().zip(down) {
                        *cell += factor * down;
                    }
                }
            }
        },
    );
}
