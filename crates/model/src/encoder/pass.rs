//! The state that all layers share during a forward pass.

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_kernels::{Activation, Dropout};

use crate::ops::{self, Compute, Linear, Matrix};

/// The state of one forward pass: its device and, in training, its dropout rate and generator.
pub struct ForwardPass<'a> {
    pub compute: &'a Compute,
    dropout: Option<(f32, ChaCha8Rng)>,
}

impl<'a> ForwardPass<'a> {
    pub fn predicting(compute: &'a Compute) -> Self {
        Self { compute, dropout: None }
    }

    pub fn training(compute: &'a Compute, dropout: f32, random: ChaCha8Rng) -> Self {
        Self { compute, dropout: (dropout > 0.).then_some((dropout, random)) }
    }

    /// Draws a new seed for the next dropout mask. Returns `None` if dropout is off.
    pub(super) fn next_dropout(&mut self) -> Option<Dropout> {
        self.dropout.as_mut().map(|(rate, random)| Dropout { rate: *rate, seed: random.random() })
    }

    pub(super) fn dropout(&mut self, x: Matrix) -> Matrix {
        ops::dropout(self.compute, x, self.next_dropout())
    }

    pub(super) fn linear(&self, x: &Matrix, layer: &Linear) -> Matrix {
        ops::linear(self.compute, x, layer, Activation::None)
    }
}
