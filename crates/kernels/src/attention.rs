//! Multi-head attention, with one parallel task for each head of each tile. The attention weights
//! are never stored; the backward pass recomputes them, a block of queries at a time.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    AttentionSpan, AttentionTile, BatchLayout, Dense, Dropout, DropoutMask, MatrixRef,
    matmul::gemm::{Right, View, add_product, pack, product_into},
    softmax::softmax,
    vector::{add_to, sum_of, vectorised},
};

/// How many queries are scored at once, so that their scores stay in the cache.
const BLOCK: usize = 66;

/// Attention over one batch. It records which keys each query attends to.
pub struct AttentionKernel {
    heads: usize,
    span: AttentionSpan,
    tiles: Vec<AttentionTile>,
    /// Each query's position in its window.
    positions: Vec<usize>,
    /// The length of the longest window.
    longest: usize,
    mask: Option<DropoutMask>,
}

/// The projected queries, keys and values of all heads, with an optional relative position bias.
#[derive(Clone, Copy)]
pub struct AttentionInputs<'a> {
    pub query: MatrixRef<'a>,
    pub key: MatrixRef<'a>,
    pub value: MatrixRef<'a>,
    /// `[distances, heads]`, added to the scaled scores.
    pub bias: Option<MatrixRef<'a>>,
}

impl AttentionKernel {
    pub fn new(
        heads: usize,
        span: AttentionSpan,
        queries: &BatchLayout,
        keys: &BatchLayout,
        dropout: Option<Dropout>,
    ) -> Self {
        let positions = queries.positions.clone();
        let longest = keys.longest();
        let mask =
            dropout.map(|dropout| DropoutMask::new(dropout, positions.len() * heads, longest));
        Self { heads, span, tiles: span.tiles(queries, keys), positions, longest, mask }
    }

    pub fn forward(&self, inputs: AttentionInputs) -> Dense {
        let mut out = Dense::zeros(inputs.query.shape());
        for (task, mixed) in self.run(inputs, Task::forward) {
            task.scatter(&mut out, task.tile.queries.clone(), &mixed);
        }
        out
    }

    /// The gradients of the queries, the keys, the values and the bias.
    pub fn backward(&self, inputs: AttentionInputs, dy: MatrixRef) -> [Option<Dense>; 4] {
        let [mut d_query, mut d_key, mut d_value] =
            [inputs.query, inputs.key, inputs.value].map(|x| Dense::zeros(x.shape()));
        let mut d_bias = inputs.bias.map(|bias| Dense::zeros(bias.shape()));
        for (task, [query, key, value, bias]) in self.run(inputs, |task| task.backward(dy)) {
            task.scatter(&mut d_query, task.tile.queries.clone(), &query);
            task.scatter(&mut d_key, task.key_rows(), &key);
            task.scatter(&mut d_value, task.key_rows(), &value);
            if let Some(d_bias) = &mut d_bias {
                for (distance, d) in bias.iter().enumerate() {
                    d_bias.row_mut(distance)[task.head] += d;
                }
            }
        }
        [Some(d_query), Some(d_key), Some(d_value), d_bias]
    }

    fn run<'a, T: Send>(
        &'a self,
        inputs: AttentionInputs<'a>,
        work: impl Fn(&Task<'a>) -> T + Sync,
    ) -> Vec<(Task<'a>, T)> {
        let task = |index: usize| Task {
            kernel: self,
            inputs,
            head_size: inputs.query.columns / self.heads,
            tile: &self.tiles[index / self.heads],
            head: index % self.heads,
        };
        (0..self.tiles.len() * self.heads)
            .into_par_iter()
            .map(|index| (task(index), work(&task(index))))
            .collect()
    }
}

/// One head of one tile.
struct Task<'a> {
    kernel: &'a AttentionKernel,
    inputs: AttentionInputs<'a>,
    head_size: usize,
    tile: &'a AttentionTile,
    head: usize,
}

impl Task<'_> {
    fn forward(&self) -> Vec<f32> {
        let [keys, values] = [self.inputs.key, self.inputs.value].map(|x| self.gather(x));
        let keys = pack(self.by_key(&keys).transposed());
        let values = pack(self.by_key(&values));
        let mut weights = Vec::new();
        let mut block_out = Vec::new();
        let mut out = Vec::with_capacity(self.tile.queries.len() * self.head_size);
        for rows in self.blocks() {
            self.attention_weights(&mut weights, rows.clone(), Right::Packed(&keys));
            self.apply_dropout(&mut weights, rows);
            product_into(&mut block_out, self.by_query(&weights), Right::Packed(&values), 1.);
            out.extend_from_slice(&block_out);
        }
        out
    }

    /// The gradients of this head's queries, keys, values and bias.
    fn backward(&self, dy: MatrixRef) -> [Vec<f32>; 4] {
        let width = self.tile.keys.len();
        let [keys, values] = [self.inputs.key, self.inputs.value].map(|x| self.gather(x));
        let [transposed_keys, transposed_values] =
            [&keys, &values].map(|x| pack(self.by_key(x).transposed()));
        let keys = pack(self.by_key(&keys));
        let mut d_key = vec![0.; width * self.head_size];
        let mut d_value = vec![0.; width * self.head_size];
        let mut d_bias = vec![0.; self.inputs.bias.as_ref().map_or(0, |bias| bias.rows)];
        let [mut d_query, mut weights, mut d_scores, mut block_out] = [const { Vec::new() }; 4];
        for rows in self.blocks() {
            let dy = self.columns(dy, rows.clone());
            self.attention_weights(&mut weights, rows.clone(), Right::Packed(&transposed_keys));
            product_into(&mut d_scores, dy, Right::Packed(&transposed_values), 1.);
            self.apply_dropout(&mut d_scores, rows.clone());
            vectorised(
                #[inline(always)]
                || {
                    for (d_scores, weights) in
                        d_scores.chunks_exact_mut(width).zip(weights.chunks_exact(width))
                    {
                        let mean = sum_of(d_scores, weights, |d, weight| d * weight);
                        for (d, weight) in d_scores.iter_mut().zip(weights) {
                            *d = (*d - mean) * weight;
                        }
                    }
                },
            );
            if self.inputs.bias.is_some() {
                for (row, d_scores) in rows.clone().zip(d_scores.chunks_exact(width)) {
                    self.distances(row)
                        .zip(d_scores)
                        .for_each(|(distance, d)| d_bias[distance] += d);
                }
            }
            self.apply_dropout(&mut weights, rows.clone());
            let d_scores = self.by_query(&d_scores);
            let queries = self.columns(self.inputs.query, rows);
            add_product(
                &mut d_value,
                self.by_query(&weights).transposed(),
                Right::Unpacked(dy),
                1.,
            );
            add_product(&mut d_key, d_scores.transposed(), Right::Unpacked(queries), self.scale());
            product_into(&mut block_out, d_scores, Right::Packed(&keys), self.scale());
            d_query.extend_from_slice(&block_out);
        }
        [d_query, d_key, d_value, d_bias]
    }

    /// The softmax of the scores of some queries, `[queries, keys]`.
    fn attention_weights(&self, weights: &mut Vec<f32>, rows: Range<usize>, keys: Right) {
        let kernel = self.kernel;
        product_into(weights, self.columns(self.inputs.query, rows.clone()), keys, self.scale());
        for (row, scores) in rows.zip(weights.chunks_exact_mut(self.tile.keys.len())) {
            if let Some(bias) = self.inputs.bias.map(|bias| bias.values) {
                for (score, distance) in scores.iter_mut().zip(self.distances(row)) {
                    *score += bias[distance * kernel.heads + self.head];
                }
            }
            if let AttentionSpan::Local { radius, global } = kernel.span {
                let keys = &self.tile.keys;
                let position = kernel.positions[row];
                let near = keys.partition_point(|key| key + radius < position)
                    ..keys.partition_point(|&key| key <= position + radius);
                scores[usize::from(global).min(near.start)..near.start].fill(f32::NEG_INFINITY);
                scores[near.end..].fill(f32::NEG_INFINITY);
            }
            vectorised(
                #[inline(always)]
                || softmax(scores),
            );
        }
    }

    fn apply_dropout(&self, weights: &mut [f32], rows: Range<usize>) {
        let Some(mask) = &self.kernel.mask else { return };
        let keys: Vec<_> = self.tile.keys.iter().map(|&position| mask.columns[position]).collect();
        vectorised(
            #[inline(always)]
            || {
                for (row, weights) in rows.zip(weights.chunks_exact_mut(keys.len())) {
                    mask.apply(row * self.kernel.heads + self.head, &keys, weights);
                }
            },
        );
    }

    fn scale(&self) -> f32 {
        (self.head_size as f32).sqrt().recip()
    }

    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        let rows = self.tile.queries.clone();
        rows.clone().step_by(BLOCK).map(move |start| start..(start + BLOCK).min(rows.end))
    }

    /// The row of the bias for each key, seen from the query in `row`.
    fn distances(&self, row: usize) -> impl Iterator<Item = usize> {
        let shifted = self.kernel.positions[row] + self.kernel.longest - 1;
        self.tile.keys.iter().map(move |key| shifted - key)
    }

    fn key_rows(&self) -> impl Iterator<Item = usize> {
        self.tile.keys.iter().map(|position| self.tile.window.start + position)
    }

    fn head_range(&self) -> Range<usize> {
        self.head * self.head_size..(self.head + 1) * self.head_size
    }

    fn columns<'x>(&self, x: MatrixRef<'x>, rows: Range<usize>) -> View<'x> {
        x.view().slice((rows, self.head_range()))
    }

    /// This head's part of the tile's keys or values.
    fn gather(&self, x: MatrixRef) -> Vec<f32> {
        let mut out = Vec::with_capacity(self.tile.keys.len() * self.head_size);
        let values = x.values;
        self.key_rows()
            .for_each(|row| out.extend_from_slice(&values[row * x.columns..][self.head_range()]));
        out
    }

    /// Adds `[rows, size]` values to this head's part of `x`.
    fn scatter(&self, x: &mut Dense, rows: impl Iterator<Item = usize>, values: &[f32]) {
        let columns = x.columns;
        let x = &mut x.values;
        for (row, values) in rows.zip(values.chunks_exact(self.head_size)) {
            add_to(&mut x[row * columns..][self.head_range()], values);
        }
    }

    fn by_key<'x>(&self, values: &'x [f32]) -> View<'x> {
        View::from_data([self.tile.keys.len(), self.head_size], values)
    }

    fn by_query<'x>(&self, weights: &'x [f32]) -> View<'x> {
        View::from_data([weights.len() / self.tile.keys.len(), self.tile.keys.len()], weights)
    }
}
