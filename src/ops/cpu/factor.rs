//! A weight as the right side of a product, one panel of channels at a time.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rten_gemm::PackedBMatrix;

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
    by_output: Vec<OutputPanel>,
    by_input: Vec<OnceLock<PackedBMatrix<f32>>>,
}

#[derive(Default)]
struct OutputPanel {
    used: AtomicBool,
    f32: OnceLock<PackedBMatrix<f32>>,
    int8: OnceLock<Quantised>,
}

impl Packings {
    pub(in crate::ops) fn new(shape: [usize; 2]) -> Self {
        let [outputs, inputs] = shape.map(|channels| 0..channels.div_ceil(TILE_COLUMNS));
        Self {
            by_output: outputs.map(|_| OutputPanel::default()).collect(),
            by_input: inputs.map(|_| OnceLock::new()).collect(),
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
            Self::Frozen(frozen) => Right::Packed(
                frozen.packings().by_input[inputs.start / TILE_COLUMNS].get_or_init(|| {
                    let [outputs, width] = frozen.shape();
                    let parts: Vec<_> = (0..outputs)
                        .map(|row| {
                            frozen.cells(row * width + inputs.start..row * width + inputs.end)
                        })
                        .collect();
                    let packed =
                        pack(View::from_data([outputs, inputs.len()], &parts.concat()[..]));
                    frozen.release(0..outputs);
                    packed
                }),
            ),
        }
    }
}

impl Frozen {
    pub(super) fn int8(&self, tile: &Tile) -> &Quantised {
        let panel = &self.packings().by_output[tile.columns.start / TILE_COLUMNS];
        panel.int8.get_or_init(|| self.read(tile.columns.clone(), Quantised::new))
    }

    /// Reads some rows, and does not keep their part of the file in memory.
    fn read<T>(&self, rows: Range<usize>, reader: impl FnOnce(View) -> T) -> T {
        let result =
            reader(View::from_data([rows.len(), self.shape()[1]], &*self.rows(rows.clone())));
        self.release(rows);
        result
    }
}
