//! A weight as the right side of a product, cut into panels of [`TILE_COLUMNS`] channels.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rayon::prelude::*;
use rten_gemm::PackedBMatrix;
use rten_tensor::prelude::*;

use super::{
    Direction, FEWEST_OUTPUTS,
    gemm::{Right, View, pack},
    int8::QuantizedPanel,
    tiles::{TILE_COLUMNS, Tile},
};
use crate::{FrozenMatrix, MappedFile, MatrixRef};

/// A frozen matrix in the forms that products read fastest, for each [`Direction`]. Nothing is
/// allocated until a product needs it, since many matrices, such as the word embeddings, are never
/// multiplied.
///
/// Packing a panel must not use rayon, whose thread could steal a task that waits for that panel.
#[derive(Default)]
pub(crate) struct Panels([OnceLock<Box<[Panel]>>; 2]);

#[derive(Default)]
struct Panel {
    used: AtomicBool,
    f32: OnceLock<PackedBMatrix<f32>>,
    int8: OnceLock<QuantizedPanel>,
}

/// A layer's weight, `[outputs, inputs]`. Only a frozen one is packed ahead of its products.
#[derive(Clone, Copy)]
pub enum WeightRef<'a> {
    Frozen(&'a FrozenMatrix),
    Trained(MatrixRef<'a>),
}

impl<'a> WeightRef<'a> {
    pub(crate) fn shape(self) -> [usize; 2] {
        match self {
            Self::Frozen(frozen) => frozen.shape(),
            Self::Trained(matrix) => matrix.shape(),
        }
    }

    /// Marks the weight as one that will be used many times, so that its packed panels are kept
    /// from their first use.
    pub(crate) fn keep_panels(self) {
        if let Self::Frozen(frozen) = self {
            let panels = frozen.panels_for(Direction::Forward);
            panels.iter().for_each(|panel| panel.used.store(true, Ordering::Relaxed));
        }
    }

    /// Calls `multiply` with the right side for a tile of `x · selfᵀ`.
    pub(crate) fn forward(self, tile: &Tile, multiply: impl FnOnce(Right)) {
        let outputs = tile.columns.clone();
        let frozen = match self {
            Self::Frozen(frozen) => frozen,
            Self::Trained(matrix) => {
                return multiply(Right::Unpacked(matrix.rows(outputs).transposed()));
            }
        };
        let panel = frozen.panel(tile, Direction::Forward);
        // A short text needs each panel once, and is done sooner if none is kept. The result is
        // the same, except that one unpacked row would take the kernel's path for vectors.
        if !panel.used.swap(true, Ordering::Relaxed) && tile.rows.len() > 1 {
            return frozen
                .read_rows(outputs, |panel| multiply(Right::Unpacked(panel.transposed())));
        }
        let packed = || frozen.read_rows(outputs, |panel| pack(panel.transposed()));
        multiply(Right::Packed(panel.f32.get_or_init(packed)));
    }

    /// The right side for a tile of `gradient · self`.
    pub(crate) fn backward(self, tile: &Tile) -> Right<'a> {
        let inputs = tile.columns.clone();
        match self {
            Self::Trained(matrix) => Right::Unpacked(matrix.view().slice((.., inputs))),
            Self::Frozen(frozen) => {
                let panel = frozen.panel(tile, Direction::Backward);
                Right::Packed(panel.f32.get_or_init(|| frozen.read_columns(inputs, pack)))
            }
        }
    }
}

impl FrozenMatrix {
    /// The number of bytes that [`Self::quantized`] gives, or `None` if this is a weight that int8
    /// leaves in f32.
    pub fn quantized_size(&self) -> Option<usize> {
        let size = |tile: Tile| QuantizedPanel::size([tile.columns.len(), self.shape()[1]]);
        (self.shape()[0] >= FEWEST_OUTPUTS).then(|| self.forward_tiles().map(size).sum())
    }

    /// Whether the matrix has its int8 form already.
    pub fn is_quantized(&self) -> bool {
        self.panels_for(Direction::Forward).iter().all(|panel| panel.int8.get().is_some())
    }

    /// Quantizes and packs the matrix for forward products, and returns the bytes of that form.
    pub fn quantized(&self) -> Vec<&[u8]> {
        let tiles: Vec<_> = self.forward_tiles().collect();
        tiles
            .par_iter()
            .map(|tile| self.quantized_panel(tile, Direction::Forward).bytes())
            .collect()
    }

    /// Makes int8 products read the bytes of [`Self::quantized`] in place, from `offset` in `file`.
    /// The offset must be a multiple of 64, as every size is.
    pub fn map_quantized(&self, file: &MappedFile, mut offset: usize) {
        for tile in self.forward_tiles() {
            let shape = [tile.columns.len(), self.shape()[1]];
            let panel = &self.panel(&tile, Direction::Forward).int8;
            panel.get_or_init(|| QuantizedPanel::in_file(file.clone(), offset, shape));
            offset += QuantizedPanel::size(shape);
        }
    }

    /// A tile for each panel of a forward product.
    fn forward_tiles(&self) -> impl Iterator<Item = Tile> {
        let outputs = self.shape()[0];
        let tile = move |left| Tile { rows: 0..0, columns: left..outputs.min(left + TILE_COLUMNS) };
        (0..outputs).step_by(TILE_COLUMNS).map(tile)
    }

    pub(super) fn quantized_panel(&self, tile: &Tile, direction: Direction) -> &QuantizedPanel {
        let channels = tile.columns.clone();
        self.panel(tile, direction).int8.get_or_init(|| match direction {
            Direction::Forward => self.read_rows(channels, QuantizedPanel::new),
            Direction::Backward => self.read_columns(channels, |columns| {
                QuantizedPanel::new(columns.transposed().to_tensor().view())
            }),
        })
    }

    fn panel(&self, tile: &Tile, direction: Direction) -> &Panel {
        &self.panels_for(direction)[tile.columns.start / TILE_COLUMNS]
    }

    fn panels_for(&self, direction: Direction) -> &[Panel] {
        let count = self.shape()[direction as usize].div_ceil(TILE_COLUMNS);
        self.panels().0[direction as usize]
            .get_or_init(|| (0..count).map(|_| Panel::default()).collect())
    }

    fn read_columns<T>(&self, columns: Range<usize>, reader: impl FnOnce(View) -> T) -> T {
        let [rows, width] = self.shape();
        let part = |row| self.cells(row * width + columns.start..row * width + columns.end);
        let cells = (0..rows).map(part).collect::<Vec<_>>().concat();
        self.release(0..rows);
        reader(View::from_data([rows, columns.len()], &cells[..]))
    }

    /// Reads some rows, and then lets their part of the file leave memory.
    fn read_rows<T>(&self, rows: Range<usize>, reader: impl FnOnce(View) -> T) -> T {
        let result =
            reader(View::from_data([rows.len(), self.shape()[1]], &*self.rows(rows.clone())));
        self.release(rows);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panels_are_allocated_only_for_the_products_that_run() {
        let allocated = |matrix: &FrozenMatrix| {
            matrix.panels().0.each_ref().map(|panels| panels.get().map_or(0, |all| all.len()))
        };
        // A file's tensor is first opened as one long row.
        let tensor = FrozenMatrix::new(vec![1.; 300 * 1000], [1, 300 * 1000]);
        let weight = tensor.part(0, [300, 1000]);
        assert_eq!([allocated(&tensor), allocated(&weight)], [[0, 0]; 2]);
        FrozenMatrix::new(vec![1.; 1000], [1, 1000]).times(&weight, None);
        assert_eq!([allocated(&tensor), allocated(&weight)], [[0, 0], [3, 0]]);
    }
}
