//! Longformer's global token: a window's first sub-token sees all of it, through its own projections.

use super::{project, projections};
use crate::{
    error::Result,
    model::{Pass, Supply},
    ops::{self, Attention, Linear, Matrix, Relative, Span},
};

pub(super) struct GlobalToken([Linear; 3]);

impl GlobalToken {
    pub(super) fn new(supply: &mut Supply, prefix: &str) -> Result<Self> {
        projections(supply, &format!("{prefix}global_")).map(Self)
    }

    /// Replaces the first sub-tokens' rows in `mixed`, which is the result of `local`.
    pub(super) fn forward(
        &self,
        pass: &mut Pass,
        mixed: Matrix,
        [asking, x]: [&Matrix; 2],
        local: &Attention,
    ) -> Matrix {
        let mut order: Vec<_> = (0..local.queries.positions.len()).collect();
        let firsts: Vec<_> =
            order.iter().copied().filter(|&row| local.queries.positions[row] == 0).collect();
        if firsts.is_empty() {
            return mixed;
        }
        let [query, key, value] = project(pass, &self.0, &ops::rows(pass.on, asking, &firsts), x);
        let plan = Attention {
            queries: &local.queries.select(&firsts),
            span: Span::Full,
            relative: Relative::None,
            dropout: pass.next_dropout(),
            ..*local
        };
        let global = ops::attention(pass.on, [&query, &key, &value], &plan);
        for (index, &row) in firsts.iter().enumerate() {
            order[row] = order.len() + index;
        }
        ops::rows(pass.on, &Matrix::cat(vec![mixed, global], 0), &order)
    }
}
