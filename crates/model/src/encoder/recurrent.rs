//! A bidirectional recurrent layer.

use virgule_core::error::Result;
use virgule_kernels::BatchLayout;

use super::{ForwardPass, WeightSource};
use crate::ops::{self, Gru, Matrix};

/// The forward GRU and the backward GRU. Each produces half of the hidden state.
pub(super) struct Recurrent([Gru; 2]);

impl Recurrent {
    pub(super) fn new(source: &mut WeightSource, index: usize) -> Result<Self> {
        let hidden = source.architecture.hidden;
        let half = hidden / 2;
        let mut direction = |way: &str, is_backward| -> Result<Gru> {
            let name = |part| format!("recurrent.{index}.{way}.{part}");
            let input = source.linear(&name("input"), [3 * half, hidden], true)?;
            let state = source.linear(&name("state"), [3 * half, half], true)?;
            Ok(Gru { input, state, is_backward })
        };
        Ok(Self([direction("forward", false)?, direction("backward", true)?]))
    }

    pub(super) fn forward(
        &self,
        pass: &mut ForwardPass,
        x: &Matrix,
        layout: &BatchLayout,
    ) -> Matrix {
        let halves = self.0.iter().map(|gru| ops::gru(pass.compute, x, layout, gru)).collect();
        pass.dropout(Matrix::cat(halves, 1))
    }
}
