//! The bf16 product. Both sides are rounded to bf16, and their products are summed in f32.

use rayon::prelude::*;
use rten_tensor::prelude::*;

use super::{
    Direction, FEWEST_OUTPUTS, TileProduct,
    gemm::View,
    packed::{Line, Operands, STRIP, Shape, bf16_pair, depth, has_bf16, multiply_bf16},
    tiles::Tile,
};
use crate::{F32MatMul, MatMul, MatrixRef, WeightRef, matrix::TASK_ROWS, vector::vectorised};

const PER_WORD: usize = 2;

/// Multiplies by large weights in bf16, whether they are frozen or trained, and by others in f32.
#[derive(Debug)]
pub struct Bf16MatMul;

impl Bf16MatMul {
    /// Whether this processor has AVX-512's bf16 instructions. Without them the product runs on an
    /// emulation of them, which is slower than f32.
    pub fn is_native() -> bool {
        has_bf16()
    }
}

impl MatMul for Bf16MatMul {
    fn prepare<'a>(
        &self,
        left: MatrixRef<'a>,
        weight: WeightRef<'a>,
        direction: Direction,
    ) -> TileProduct<'a> {
        // The gradient of a weight is a backward product, whose right side has a row for each token.
        let narrowest = match direction {
            Direction::Forward => weight.shape()[0],
            Direction::Backward => weight.shape()[1],
        };
        if narrowest < FEWEST_OUTPUTS {
            return F32MatMul.prepare(left, weight, direction);
        }
        let words = rounded_rows(left);
        Box::new(move |tile, out| match weight {
            WeightRef::Frozen(frozen) => {
                frozen.bf16_panel(tile, direction).times(&words, tile, out)
            }
            WeightRef::Trained(matrix) => {
                let channels = tile.columns.clone();
                let panel = match direction {
                    Direction::Forward => Bf16Panel::of_rows(matrix.rows(channels)),
                    Direction::Backward => {
                        Bf16Panel::of_columns(matrix.view().slice((.., channels)))
                    }
                };
                panel.times(&words, tile, out);
            }
        })
    }
}

/// A panel of a weight as the right side of a product.
pub(super) struct Bf16Panel {
    shape: Shape,
    lines: Vec<Line>,
}

impl Bf16Panel {
    /// The panel that has a channel for each row of `weight`, which must be contiguous.
    pub(super) fn of_rows(weight: View) -> Self {
        let [channels, length] = weight.shape();
        let Self { shape, mut lines } = Self::zeros(channels, length);
        let mut words = vec![0; shape.depth];
        let rows = weight.data().expect("a weight is contiguous").chunks_exact(length);
        vectorised(
            #[inline(always)]
            || {
                for (channel, row) in rows.enumerate() {
                    round(row, &mut words);
                    shape.set_column(&mut lines, channel, &words);
                }
            },
        );
        Self { shape, lines }
    }

    /// The panel that has a channel for each column of `weight`.
    pub(super) fn of_columns(weight: View) -> Self {
        let [length, channels] = weight.shape();
        let Self { shape, mut lines } = Self::zeros(channels, length);
        let zeros = vec![0.; channels];
        let row = |row: usize| {
            if row < length {
                weight.slice(row).data().expect("a row is contiguous")
            } else {
                &zeros[..]
            }
        };
        vectorised(
            #[inline(always)]
            || {
                for step in 0..length.div_ceil(PER_WORD) {
                    let strips = row(2 * step).chunks(STRIP).zip(row(2 * step + 1).chunks(STRIP));
                    for (strip, (first, second)) in strips.enumerate() {
                        let words = &mut lines[strip * shape.depth + step].0;
                        for (word, (first, second)) in
                            words.iter_mut().zip(first.iter().zip(second))
                        {
                            *word = bf16_pair(*first, *second);
                        }
                    }
                }
            },
        );
        Self { shape, lines }
    }

    fn zeros(channels: usize, length: usize) -> Self {
        let shape = Shape::new(channels, length, PER_WORD);
        Self { shape, lines: vec![Line::default(); shape.lines()] }
    }

    /// Computes a tile of the product with the rounded rows `left`, replacing the contents of `out`.
    fn times(&self, left: &[u32], tile: &Tile, out: &mut Vec<f32>) {
        let shape = self.shape;
        let left = &left[tile.rows.start * shape.depth..tile.rows.end * shape.depth];
        out.resize(tile.rows.len() * shape.columns, 0.);
        multiply_bf16(
            Operands { left, right: &self.lines, shape },
            #[inline(always)]
            |row: usize, column: usize, sums: &[u32]| {
                out[row * shape.columns + column..][..sums.len()]
                    .copy_from_slice(bytemuck::cast_slice(sums));
            },
        );
    }
}

fn rounded_rows(x: MatrixRef) -> Vec<u32> {
    let depth = depth(x.columns, PER_WORD);
    let mut words = vec![0; x.rows * depth];
    let tasks = x.values.par_chunks(TASK_ROWS * x.columns);
    tasks.zip(words.par_chunks_mut(TASK_ROWS * depth)).for_each(|(rows, words)| {
        vectorised(
            #[inline(always)]
            || {
                for (row, words) in rows.chunks_exact(x.columns).zip(words.chunks_exact_mut(depth))
                {
                    round(row, words);
                }
            },
        );
    });
    words
}

#[inline(always)]
fn round(row: &[f32], words: &mut [u32]) {
    let (pairs, odd) = row.as_chunks::<PER_WORD>();
    for (word, &[first, second]) in words.iter_mut().zip(pairs) {
        *word = bf16_pair(first, second);
    }
    if let &[last] = odd {
        words[pairs.len()] = bf16_pair(last, 0.);
    }
}
