//! A weight as the right side of a product, one panel of channels at a time.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rten_gemm::PackedBMatrix;
use rten_tensor::prelude::*;

use super::{
    dense::Dense,
    int8::Quantised,
    product::{Right, View, pack},
    tiles::{TILE_COLUMNS, Tile},
};
use crate::ops::Frozen;

/// The forms of a frozen matrix that products read fastest, each panel made when it is needed.
/// Making one must not use rayon, whose thread could steal a task that waits for that very panel.
pub(in crate::ops) struct Packings {
    by_output: Vec<Panel>,
    by_input: Vec<Panel>,
}

#[derive(Default)]
struct Panel {
    used: AtomicBool,
    f32: OnceLock<PackedBMatrix<f32>>,
    int8: OnceLock<Quantised>,
}

impl Packings {
    pub(in crate::ops) fn new(shape: [usize; 2]) -> Self {
        let [outputs, inputs] = shape.map(|channels| 0..channels.div_ceil(TILE_COLUMNS));
        Self {
            by_output: outputs.map(|_| Panel::default()).collect(),
            by_input: inputs.map(|_| Panel::default()).collect(),
        }
    }
}

/// `[outputs, inputs]`
pub(super) enum Factor {
    Frozen(Frozen),
    Trained(Dense),
}

impl Factor {
    pub(super) fn shape(&self) -> [usize; 2] {
        match self {
            Self::Frozen(frozen) => frozen.shape(),
            Self::Trained(dense) => dense.shape(),
        }
    }

    /// Says that it will be used again and again, so that its panels are kept from the first time.
    pub(super) fn keep_panels(&self) {
        if let Self::Frozen(frozen) = self {
            frozen
                .packings()
                .by_output
                .iter()
                .for_each(|panel| panel.used.store(true, Ordering::Relaxed));
        }
    }

    /// Gives `multiply` the right side for a tile of `x · selfᵀ`.
    pub(super) fn forward(&self, tile: &Tile, multiply: impl FnOnce(Right)) {
        let outputs = tile.columns.clone();
        let frozen = match self {
            Self::Frozen(frozen) => frozen,
            Self::Trained(dense) => {
                return multiply(Right::Unpacked(dense.rows(outputs).transposed()));
            }
        };
        let panel = &frozen.packings().by_output[outputs.start / TILE_COLUMNS];
        // A short text needs each panel once, and is done sooner if none is kept. The result is
        // the same, except that one unpacked row would take the kernel's path for vectors.
        if !panel.used.swap(true, Ordering::Relaxed) && tile.rows.len() > 1 {
            return frozen.read(outputs, |panel| multiply(Right::Unpacked(panel.transposed())));
        }
        multiply(Right::Packed(
            panel.f32.get_or_init(|| frozen.read(outputs, |panel| pack(panel.transposed()))),
        ));
    }

    /// The right side for a tile of `gradient · self`.
    pub(super) fn backward(&self, tile: &Tile) -> Right<'_> {
        let inputs = tile.columns.clone();
        match self {
            Self::Trained(dense) => Right::Unpacked(dense.view().slice((.., inputs))),
            Self::Frozen(frozen) => {
                let panel = &frozen.packings().by_input[inputs.start / TILE_COLUMNS];
                Right::Packed(panel.f32.get_or_init(|| frozen.read_columns(inputs, pack)))
            }
        }
    }
}

impl Frozen {
    pub(super) fn int8_forward(&self, tile: &Tile) -> &Quantised {
        let panel = &self.packings().by_output[tile.columns.start / TILE_COLUMNS];
        panel.int8.get_or_init(|| self.read(tile.columns.clone(), Quantised::new))
    }

    pub(super) fn int8_backward(&self, tile: &Tile) -> &Quantised {
        let panel = &self.packings().by_input[tile.columns.start / TILE_COLUMNS];
        let turned = |columns: View| Quantised::new(columns.transposed().to_tensor().view());
        panel.int8.get_or_init(|| self.read_columns(tile.columns.clone(), turned))
    }

    fn read_columns<T>(&self, columns: Range<usize>, reader: impl FnOnce(View) -> T) -> T {
        let [rows, width] = self.shape();
        let part = |row| self.cells(row * width + columns.start..row * width + columns.end);
        let cells = (0..rows).map(part).collect::<Vec<_>>().concat();
        self.release(0..rows);
        reader(View::from_data([rows, columns.len()], &cells[..]))
    }

    /// Reads some rows, and does not keep their part of the file in memory.
    fn read<T>(&self, rows: Range<usize>, reader: impl FnOnce(View) -> T) -> T {
        let result =
            reader(View::from_data([rows.len(), self.shape()[1]], &*self.rows(rows.clone())));
        self.release(rows);
        result
    }
}
