//! A bidirectional recurrent layer.

use super::{Pass, Supply};
use crate::{
    error::Result,
    ops::{self, Gru, Layout, Matrix},
};

/// Forward, then backward. Each gives half of the hidden state.
pub(super) struct Recurrent([Gru; 2]);

impl Recurrent {
    pub(super) fn new(supply: &mut Supply, index: usize) -> Result<Self> {
        let (hidden, half) = (supply.architecture.hidden, supply.architecture.hidden / 2);
        let mut direction = |way: &str, is_backward| {
            let name = |part| format!("recurrent.{index}.{way}.{part}");
            let input = supply.linear(&name("input"), [3 * half, hidden], true)?;
            let state = supply.linear(&name("state"), [3 * half, half], true)?;
            Ok(Gru { input, state, is_backward })
        };
        let (forward, backward): (Result<_>, _) =
            (direction("forward", false), direction("backward", true));
        Ok(Self([forward?, backward?]))
    }

    pub(super) fn forward(&self, pass: &mut Pass, x: &Matrix, layout: &Layout) -> Matrix {
        let halves = self.0.iter().map(|gru| ops::gru(pass.on, x, layout, gru)).collect();
        pass.dropout(Matrix::cat(halves, 1))
    }
}
