//! The Hadamard transform across the blocks of a row, of which there are up to 16.

use std::array::from_fn;

const LANES: usize = 8;

type Lanes = [f32; LANES];

/// The number of passes in the transform of a row. Each pass halves the row's blocks, which must
/// remain whole SIMD vectors. The transform is not normalised, so each pass doubles the dot product
/// of two rows.
pub(super) fn passes(width: usize) -> u32 {
    width.trailing_zeros().saturating_sub(LANES.ilog2()).min(4)
}

#[inline(always)]
pub(super) fn hadamard<'a>(row: &[f32], transformed: &'a mut [f32]) -> &'a [f32] {
    match passes(row.len()) {
        0 => transformed.copy_from_slice(row),
        1 => across::<2>(row, transformed),
        2 => across::<4>(row, transformed),
        3 => across::<8>(row, transformed),
        _ => across::<16>(row, transformed),
    }
    transformed
}

/// Takes one vector of each block at a time through all the passes, so that it stays in registers.
#[inline(always)]
fn across<const BLOCKS: usize>(row: &[f32], transformed: &mut [f32]) {
    let row = row.as_chunks::<LANES>().0;
    let transformed = transformed.as_chunks_mut::<LANES>().0;
    let length = row.len() / BLOCKS;
    for at in 0..length {
        let mut vectors = [[0.; LANES]; BLOCKS];
        for (block, vector) in vectors.iter_mut().enumerate() {
            *vector = row[block * length + at];
        }
        pass::<BLOCKS, 8>(&mut vectors);
        pass::<BLOCKS, 4>(&mut vectors);
        pass::<BLOCKS, 2>(&mut vectors);
        pass::<BLOCKS, 1>(&mut vectors);
        for (block, vector) in vectors.iter().enumerate() {
            transformed[block * length + at] = *vector;
        }
    }
}

/// Replaces each two vectors that are `APART` with their sum and their difference.
#[inline(always)]
fn pass<const BLOCKS: usize, const APART: usize>(vectors: &mut [Lanes; BLOCKS]) {
    for first in 0..BLOCKS {
        if first & APART == 0 && first + APART < BLOCKS {
            let a = vectors[first];
            let b = vectors[first + APART];
            vectors[first] = from_fn(|lane| a[lane] + b[lane]);
            vectors[first + APART] = from_fn(|lane| a[lane] - b[lane]);
        }
    }
}
