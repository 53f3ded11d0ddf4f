//! Multi-head attention within each window, full or local.

use burn_tensor::{Int, Tensor, activation::softmax};
use virgule_kernels::{
    AttentionInputs, AttentionKernel, AttentionSpan, AttentionTile, BatchLayout, Dropout,
    DropoutMask,
};

use super::{Compute, Matrix, autodiff::GraphNode, dropout::dropout_factors, host::HostMatrix};

/// Describes one attention call: which queries attend to which keys, and with what options.
pub struct AttentionPlan<'a> {
    pub heads: usize,
    pub queries: &'a BatchLayout,
    pub keys: &'a BatchLayout,
    pub span: AttentionSpan,
    pub relative: RelativePositions,
    pub dropout: Option<Dropout>,
}

/// The term that relative position adds to an attention score. The distance is the query's position
/// minus the key's. Tables have a row for each distance, from `1 - longest` up to `longest - 1`.
#[derive(Clone)]
pub enum RelativePositions {
    None,
    /// MPNet: `[distances, heads]`, added to the scaled score.
    Bias(Box<Matrix>),
    /// XLNet: two more pairs of queries and keys. The first has a key for each distance. The second
    /// has a key for whether both sub-tokens are in the same segment. A window's last sub-token is
    /// a segment of its own.
    Keys {
        distance: Box<[Matrix; 2]>,
        segment: Box<[Matrix; 2]>,
    },
}

pub fn attention(
    compute: &Compute,
    [query, key, value]: [&Matrix; 3],
    plan: &AttentionPlan,
) -> Matrix {
    match &plan.relative {
        RelativePositions::None if compute.is_tuned() => tuned([query, key, value], None, plan),
        RelativePositions::Bias(bias) if compute.is_tuned() => {
            tuned([query, key, value], Some(bias), plan)
        }
        #[cfg(feature = "tch")]
        _ if compute.is_libtorch() && super::libtorch::can_fuse(plan) => {
            super::libtorch::attention(compute, [query, key, value], plan)
        }
        _ => plain(compute, [query, key, value], plan),
    }
}

fn tuned([query, key, value]: [&Matrix; 3], bias: Option<&Matrix>, plan: &AttentionPlan) -> Matrix {
    fn inputs(matrices: &[Option<HostMatrix>; 4]) -> AttentionInputs<'_> {
        let [query, key, value, bias] = matrices.each_ref().map(HostMatrix::borrowed_if_any);
        let [query, key, value] = [query, key, value].map(|x| x.expect("all three are given"));
        AttentionInputs { query, key, value, bias }
    }
    let (matrices, node) = GraphNode::split([Some(query), Some(key), Some(value), bias]);
    let kernel = AttentionKernel::new(plan.heads, plan.span, plan.queries, plan.keys, plan.dropout);
    node.finish(kernel.forward(inputs(&matrices)).into(), move |dy| {
        kernel.backward(inputs(&matrices), dy.borrowed()).map(|d| d.map(Into::into))
    })
}

/// Pads the tiles to one size, and runs them as one `[tiles, heads, queries, keys]` product.
fn plain(compute: &Compute, [query, key, value]: [&Matrix; 3], plan: &AttentionPlan) -> Matrix {
    let tiles = Padded::new(compute, plan);
    let heads = plan.heads;
    let [rows, width] = query.dims();
    let shape = [tiles.tiles.len(), heads, tiles.height, tiles.width];
    let scale = ((width / heads) as f32).sqrt().recip();
    let split = |x: &Matrix, rows: &[usize]| {
        let picked = super::rows(compute, x, rows);
        picked.reshape([shape[0], rows.len() / shape[0], heads, width / heads]).swap_dims(1, 2)
    };
    let queries = |x: &Matrix| split(x, &tiles.query_rows) * scale;
    let mut scores = compute.matmul(queries(query), split(key, &tiles.key_rows).transpose());

    let query_at = tiles.by_query(|_, row| plan.queries.positions[row]);
    let key_at = tiles.by_key(|tile, index| tile.keys[index.min(tile.keys.len() - 1)]);
    let distance = query_at.clone() - key_at.clone();
    let distance_row = || (distance.clone() + (plan.keys.longest() as i32 - 1)).expand(shape);
    let relative_scores = |[query, table]: &[Matrix; 2], row: Tensor<4, Int>| {
        let table = table.clone().reshape([1, table.dims()[0], heads, width / heads]);
        compute.matmul(queries(query), table.permute([0, 2, 3, 1])).gather(3, row)
    };
    match &plan.relative {
        RelativePositions::None => {}
        RelativePositions::Bias(bias) => {
            let distances = bias.dims()[0];
            let table = Matrix::clone(bias).transpose().reshape([1, heads, 1, distances]);
            scores = scores
                + table.expand([shape[0], heads, shape[2], distances]).gather(3, distance_row());
        }
        RelativePositions::Keys { distance, segment } => {
            let is_last =
                |tile: &AttentionTile, position| usize::from(position + 1 == tile.window.len());
            let differs = tiles.by_query(|tile, row| is_last(tile, plan.queries.positions[row]))
                - tiles.by_key(|tile, index| {
                    tile.keys.get(index).map_or(0, |&key| is_last(tile, key))
                });
            scores = scores
                + relative_scores(distance, distance_row())
                + relative_scores(segment, differs.abs().expand(shape));
        }
    }

    let mut hidden = tiles.by_key(|tile, index| usize::from(index >= tile.keys.len()));
    if let AttentionSpan::Local { radius, global } = plan.span {
        let far = distance.abs().greater_elem(radius as i32).int();
        hidden = hidden + if global { far * key_at.greater_elem(0).int() } else { far };
    }
    let mut weights = softmax(scores - hidden.float() * 1e30, 3);
    if let Some(dropout) = plan.dropout {
        weights = weights
            * tiles.dropout(&DropoutMask::new(dropout, rows * heads, plan.keys.longest()), heads);
    }
    let mixed = compute.matmul(weights, split(value, &tiles.key_rows));
    super::rows(
        compute,
        &mixed.swap_dims(1, 2).reshape([shape[0] * shape[2], width]),
        &tiles.real_rows(),
    )
}

/// Attention tiles, padded to one size by repeating their last query and their last key.
struct Padded<'a> {
    compute: &'a Compute,
    tiles: Vec<AttentionTile>,
    height: usize,
    width: usize,
    query_rows: Vec<usize>,
    key_rows: Vec<usize>,
}

impl<'a> Padded<'a> {
    fn new(compute: &'a Compute, plan: &AttentionPlan) -> Self {
        let tiles = plan.span.tiles(plan.queries, plan.keys);
        let height = tiles.iter().map(|tile| tile.queries.len()).max().unwrap_or(0);
        let width = tiles.iter().map(|tile| tile.keys.len()).max().unwrap_or(0);
        let mut query_rows = Vec::new();
        let mut key_rows = Vec::new();
        for AttentionTile { queries, keys, window } in &tiles {
            query_rows.extend((0..height).map(|i| (queries.start + i).min(queries.end - 1)));
            key_rows.extend((0..width).map(|i| window.start + keys[i.min(keys.len() - 1)]));
        }
        Self { compute, tiles, height, width, query_rows, key_rows }
    }

    /// Builds a `[tiles, 1, queries, 1]` tensor by calling `value` with each query's row.
    fn by_query(&self, value: impl Fn(&AttentionTile, usize) -> usize) -> Tensor<4, Int> {
        let values = self
            .query_rows
            .iter()
            .enumerate()
            .map(|(i, &row)| value(&self.tiles[i / self.height], row));
        self.compute.integers(values, [self.tiles.len(), 1, self.height, 1])
    }

    /// Builds a `[tiles, 1, 1, keys]` tensor by calling `value` with each key's index in its tile.
    fn by_key(&self, value: impl Fn(&AttentionTile, usize) -> usize) -> Tensor<4, Int> {
        let values =
            (0..self.key_rows.len()).map(|i| value(&self.tiles[i / self.width], i % self.width));
        self.compute.integers(values, [self.tiles.len(), 1, 1, self.width])
    }

    fn dropout(&self, mask: &DropoutMask, heads: usize) -> Tensor<4> {
        let mut rows = Vec::new();
        for tile in self.query_rows.chunks(self.height) {
            rows.extend((0..heads).flat_map(|head| tile.iter().map(move |row| row * heads + head)));
        }
        let position = |(i, row): (usize, &usize)| row - self.tiles[i / self.width].window.start;
        let columns: Vec<_> = self.key_rows.iter().enumerate().map(position).collect();
        let tiles = self.tiles.len();
        dropout_factors(
            self.compute,
            mask,
            &rows,
            [tiles, heads, self.height, 1],
            &columns,
            [tiles, 1, 1, self.width],
        )
    }

    fn real_rows(&self) -> Vec<usize> {
        let real = |(i, tile): (usize, &AttentionTile)| {
            i * self.height..i * self.height + tile.queries.len()
        };
        self.tiles.iter().enumerate().flat_map(real).collect()
    }
}
