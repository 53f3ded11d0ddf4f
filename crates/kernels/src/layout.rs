//! Which rows of a flat batch belong to which window, and which keys each query can see.

use std::ops::Range;

/// Maps the rows of a matrix to sub-tokens of windows. It covers all sub-tokens, or a selection.
#[derive(Debug, Clone)]
pub struct BatchLayout {
    /// Where each window's rows start, and where the last one's end.
    offsets: Vec<usize>,
    /// Each row's position in its window.
    pub positions: Vec<usize>,
}

impl BatchLayout {
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut layout = Self { offsets: vec![0], positions: Vec::new() };
        for length in lengths {
            layout.positions.extend(0..length);
            layout.offsets.push(layout.positions.len());
        }
        layout
    }

    /// The layout of a selection of `rows`, which must be in ascending order.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            offsets: self
                .offsets
                .iter()
                .map(|offset| rows.partition_point(|row| row < offset))
                .collect(),
            positions: rows.iter().map(|&row| self.positions[row]).collect(),
        }
    }

    pub fn windows(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }

    pub fn longest(&self) -> usize {
        self.windows().map(|window| window.len()).max().unwrap_or(0)
    }
}

/// How far a query sees within its window.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AttentionSpan {
    Full,
    /// A query sees `radius` positions to each side and, if `global`, the first sub-token too.
    Local {
        radius: usize,
        global: bool,
    },
}

/// Some queries of one window, and all the keys that any of them can see. Local attention is
/// linear in the length because its tiles have a fixed size.
pub struct AttentionTile {
    pub queries: Range<usize>,
    /// The keys' positions, in ascending order.
    pub keys: Vec<usize>,
    /// The rows of the window's keys.
    pub window: Range<usize>,
}

impl AttentionSpan {
    pub fn tiles(self, queries: &BatchLayout, keys: &BatchLayout) -> Vec<AttentionTile> {
        let longest = keys.longest();
        let (radius, global) = match self {
            Self::Full => (longest, false),
            Self::Local { radius, global } => (radius, global),
        };
        // Two tiles of a short window would each hold all of its keys. A GPU pads tiles to one
        // size, so all the windows must be short.
        let block = if longest <= 2 * radius { longest } else { radius.max(48) };
        let mut tiles = Vec::new();
        for (mut rows, window) in queries.windows().zip(keys.windows()) {
            while !rows.is_empty() {
                let positions = &queries.positions[rows.clone()];
                let first = positions[0] / block * block;
                let end =
                    rows.start + positions.partition_point(|&position| position < first + block);
                let near = first.saturating_sub(radius)..(first + block + radius).min(window.len());
                let mut keys = if global && near.start > 0 { vec![0] } else { Vec::new() };
                keys.extend(near);
                tiles.push(AttentionTile {
                    queries: rows.start..end,
                    keys,
                    window: window.clone(),
                });
                rows.start = end;
            }
        }
        tiles
    }
}
