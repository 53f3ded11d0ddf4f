//! Multi-head attention within each window, full or local.

use burn::{
    Tensor,
    tensor::{Int, activation::softmax},
};

use super::{Compute, Dropout, Layout, Matrix, Span, cpu, dropout::Mask, layout::Tile};

/// Who attends to whom.
pub(crate) struct Attention<'a> {
    pub heads: usize,
    pub queries: &'a Layout,
    pub keys: &'a Layout,
    pub span: Span,
    pub relative: Relative,
    pub dropout: Option<Dropout>,
}

/// What a score gains from the distance, which is the query's position minus the key's. Tables
/// have a row for each distance, rising from `1 - longest` to `longest - 1`.
#[derive(Clone)]
pub(crate) enum Relative {
    None,
    /// MPNet: `[distances, heads]`, added to the scaled score.
    Bias(Box<Matrix>),
    /// XLNet: two more queries. One meets a key for the distance. The other meets a key for
    /// whether both sub-tokens are of one segment; a window's last sub-token is a segment alone.
    Keys {
        distance: Box<[Matrix; 2]>,
        segment: Box<[Matrix; 2]>,
    },
}

pub(crate) fn attention(
    on: &Compute,
    [query, key, value]: [&Matrix; 3],
    plan: &Attention,
) -> Matrix {
    match &plan.relative {
        Relative::None if on.tuned => cpu::attention([query, key, value], None, plan),
        Relative::Bias(bias) if on.tuned => cpu::attention([query, key, value], Some(bias), plan),
        _ => plain(on, [query, key, value], plan),
    }
}

/// Pads the tiles to one size, and runs them as one `[tiles, heads, queries, keys]` product.
fn plain(on: &Compute, [query, key, value]: [&Matrix; 3], plan: &Attention) -> Matrix {
    let tiles = Padded::new(on, plan);
    let (heads, [rows, width]) = (plan.heads, query.dims());
    let shape = [tiles.tiles.len(), heads, tiles.height, tiles.width];
    let scale = ((width / heads) as f32).sqrt().recip();
    let split = |x: &Matrix, rows: &[usize]| {
        let picked = super::rows(on, x, rows);
        picked.reshape([shape[0], rows.len() / shape[0], heads, width / heads]).swap_dims(1, 2)
    };
    let queries = |x: &Matrix| split(x, &tiles.query_rows) * scale;
    let mut scores = on.matmul(queries(query), split(key, &tiles.key_rows).transpose());

    let query_at = tiles.by_query(|_, row| plan.queries.positions[row]);
    let key_at = tiles.by_key(|tile, index| tile.keys[index.min(tile.keys.len() - 1)]);
    let distance = query_at.clone() - key_at.clone();
    let distance_row = || (distance.clone() + (plan.keys.longest() as i32 - 1)).expand(shape);
    let meet = |[query, table]: &[Matrix; 2], row: Tensor<4, Int>| {
        let table = table.clone().reshape([1, table.dims()[0], heads, width / heads]);
        on.matmul(queries(query), table.permute([0, 2, 3, 1])).gather(3, row)
    };
    match &plan.relative {
        Relative::None => {}
        Relative::Bias(bias) => {
            let distances = bias.dims()[0];
            let table = Matrix::clone(bias).transpose().reshape([1, heads, 1, distances]);
            scores = scores
                + table.expand([shape[0], heads, shape[2], distances]).gather(3, distance_row());
        }
        Relative::Keys { distance, segment } => {
            let is_last = |tile: &Tile, position| usize::from(position + 1 == tile.window.len());
            let differs = tiles.by_query(|tile, row| is_last(tile, plan.queries.positions[row]))
                - tiles.by_key(|tile, index| {
                    tile.keys.get(index).map_or(0, |&key| is_last(tile, key))
                });
            scores = scores
                + meet(distance, distance_row())
                + meet(segment, differs.abs().expand(shape));
        }
    }

    let mut hidden = tiles.by_key(|tile, index| usize::from(index >= tile.keys.len()));
    if let Span::Local { radius, global } = plan.span {
        let far = distance.abs().greater_elem(radius as i32).int();
        hidden = hidden + if global { far * key_at.greater_elem(0).int() } else { far };
    }
    let mut weights = softmax(scores - hidden.float() * 1e30, 3);
    if let Some(dropout) = plan.dropout {
        weights =
            weights * tiles.dropout(&Mask::new(dropout, rows * heads, plan.keys.longest()), heads);
    }
    let mixed = on.matmul(weights, split(value, &tiles.key_rows));
    super::rows(
        on,
        &mixed.swap_dims(1, 2).reshape([shape[0] * shape[2], width]),
        &tiles.real_rows(),
    )
}

/// Tiles filled up to one size by repeating their last query and their last key.
struct Padded<'a> {
    on: &'a Compute,
    tiles: Vec<Tile>,
    height: usize,
    width: usize,
    query_rows: Vec<usize>,
    key_rows: Vec<usize>,
}

impl<'a> Padded<'a> {
    fn new(on: &'a Compute, plan: &Attention) -> Self {
        let tiles = plan.span.tiles(plan.queries, plan.keys);
        let height = tiles.iter().map(|tile| tile.queries.len()).max().unwrap_or(0);
        let width = tiles.iter().map(|tile| tile.keys.len()).max().unwrap_or(0);
        let (mut query_rows, mut key_rows) = (Vec::new(), Vec::new());
        for Tile { queries, keys, window } in &tiles {
            query_rows.extend((0..height).map(|i| (queries.start + i).min(queries.end - 1)));
            key_rows.extend((0..width).map(|i| window.start + keys[i.min(keys.len() - 1)]));
        }
        Self { on, tiles, height, width, query_rows, key_rows }
    }

    /// `[tiles, 1, queries, 1]`, from each query's row.
    fn by_query(&self, value: impl Fn(&Tile, usize) -> usize) -> Tensor<4, Int> {
        let values = self
            .query_rows
            .iter()
            .enumerate()
            .map(|(i, &row)| value(&self.tiles[i / self.height], row));
        self.on.integers(values, [self.tiles.len(), 1, self.height, 1])
    }

    /// `[tiles, 1, 1, keys]`, from each key's index in its tile.
    fn by_key(&self, value: impl Fn(&Tile, usize) -> usize) -> Tensor<4, Int> {
        let values =
            (0..self.key_rows.len()).map(|i| value(&self.tiles[i / self.width], i % self.width));
        self.on.integers(values, [self.tiles.len(), 1, 1, self.width])
    }

    fn dropout(&self, mask: &Mask, heads: usize) -> Tensor<4> {
        let mut rows = Vec::new();
        for tile in self.query_rows.chunks(self.height) {
            rows.extend((0..heads).flat_map(|head| tile.iter().map(move |row| row * heads + head)));
        }
        let position = |(i, row): (usize, &usize)| row - self.tiles[i / self.width].window.start;
        let columns: Vec<_> = self.key_rows.iter().enumerate().map(position).collect();
        let tiles = self.tiles.len();
        mask.factors(
            self.on,
            (&rows, [tiles, heads, self.height, 1]),
            (&columns, [tiles, 1, 1, self.width]),
        )
    }

    fn real_rows(&self) -> Vec<usize> {
        let real =
            |(i, tile): (usize, &Tile)| i * self.height..i * self.height + tile.queries.len();
        self.tiles.iter().enumerate().flat_map(real).collect()
    }
}
