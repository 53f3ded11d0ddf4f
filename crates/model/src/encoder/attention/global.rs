//! Longformer's global token. A window's first sub-token attends to the whole window, through its
//! own projections.

use virgule_core::error::Result;
use virgule_kernels::AttentionSpan;

use super::{project, projections};
use crate::{
    encoder::{ForwardPass, WeightSource},
    ops::{self, AttentionPlan, Linear, Matrix, RelativePositions},
};

pub(super) struct GlobalToken([Linear; 3]);

impl GlobalToken {
    pub(super) fn new(source: &mut WeightSource, prefix: &str) -> Result<Self> {
        projections(source, &format!("{prefix}global_")).map(Self)
    }

    /// Replaces the row of each window's first sub-token in `mixed`, which is the output of the
    /// `local` attention.
    pub(super) fn forward(
        &self,
        pass: &mut ForwardPass,
        mixed: Matrix,
        query_input: &Matrix,
        x: &Matrix,
        local: &AttentionPlan,
    ) -> Matrix {
        let mut order: Vec<_> = (0..local.queries.positions.len()).collect();
        let firsts: Vec<_> =
            order.iter().copied().filter(|&row| local.queries.positions[row] == 0).collect();
        if firsts.is_empty() {
            return mixed;
        }
        let [query, key, value] =
            project(pass, &self.0, &ops::rows(pass.compute, query_input, &firsts), x);
        let plan = AttentionPlan {
            queries: &local.queries.select(&firsts),
            span: AttentionSpan::Full,
            relative: RelativePositions::None,
            dropout: pass.next_dropout(),
            ..*local
        };
        let global = ops::attention(pass.compute, [&query, &key, &value], &plan);
        for (index, &row) in firsts.iter().enumerate() {
            order[row] = order.len() + index;
        }
        ops::rows(pass.compute, &Matrix::cat(vec![mixed, global], 0), &order)
    }
}
