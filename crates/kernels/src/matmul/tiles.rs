//! A layer's output, made a tile at a time: each is finished while it is still in the cache.

use std::ops::Range;

use rayon::prelude::*;

use crate::Dense;

/// A multiple of the rows that the f32 and int8 kernels take at once.
pub(crate) const TILE_ROWS: usize = 528;

/// The number of a weight's channels in one panel, chosen so that a panel stays in the L2 cache.
pub(crate) const TILE_COLUMNS: usize = 128;

/// A rectangular block of a product's output.
pub struct Tile {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// Builds a matrix from tiles, in parallel. `fill` replaces the contents of a buffer with one
/// tile's values, in row-major order.
pub(crate) fn by_tiles(
    [rows, columns]: [usize; 2],
    fill: impl Fn(&Tile, &mut Vec<f32>) + Sync,
) -> Dense {
    let mut out = Vec::with_capacity(rows * columns);
    let blocks = out.spare_capacity_mut()[..rows * columns].chunks_mut(TILE_ROWS * columns);
    let mut tiles = Vec::new();
    for (top, block) in (0..).step_by(TILE_ROWS).zip(blocks) {
        let first = tiles.len();
        let rows = top..top + block.len() / columns;
        for left in (0..columns).step_by(TILE_COLUMNS) {
            let tile = Tile { rows: rows.clone(), columns: left..columns.min(left + TILE_COLUMNS) };
            tiles.push((tile, Vec::with_capacity(rows.len())));
        }
        for row in block.chunks_mut(columns) {
            for ((_, places), place) in tiles[first..].iter_mut().zip(row.chunks_mut(TILE_COLUMNS))
            {
                places.push(place);
            }
        }
    }
    tiles.into_par_iter().for_each_init(Vec::new, |buffer, (tile, places)| {
        fill(&tile, buffer);
        assert_eq!(buffer.len(), tile.rows.len() * tile.columns.len());
        for (place, values) in places.into_iter().zip(buffer.chunks_exact(tile.columns.len())) {
            place.write_copy_of_slice(values);
        }
    });
    // SAFETY: the tiles cover the matrix, and each was written whole.
    unsafe { out.set_len(rows * columns) };
    Dense::new(out, [rows, columns])
}
