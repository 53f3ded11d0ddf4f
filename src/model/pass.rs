//! One forward pass: its device and, in training, its dropout.

use rand::{RngExt, rngs::ChaCha8Rng};

use crate::ops::{self, Activation, Compute, Dropout, Linear, Matrix};

pub(crate) struct Pass<'a> {
    pub on: &'a Compute,
    dropout: Option<(f32, ChaCha8Rng)>,
}

impl<'a> Pass<'a> {
    pub(crate) fn predicting(on: &'a Compute) -> Self {
        Self { on, dropout: None }
    }

    pub(crate) fn training(on: &'a Compute, dropout: f32, random: ChaCha8Rng) -> Self {
        Self { on, dropout: (dropout > 0.).then_some((dropout, random)) }
    }

    /// A fresh mask for the next place that drops.
    pub(super) fn next_dropout(&mut self) -> Option<Dropout> {
        self.dropout.as_mut().map(|(rate, random)| Dropout { rate: *rate, seed: random.random() })
    }

    pub(super) fn dropout(&mut self, x: Matrix) -> Matrix {
        ops::dropout(self.on, x, self.next_dropout())
    }

    pub(super) fn linear(&self, x: &Matrix, layer: &Linear) -> Matrix {
        ops::linear(self.on, x, layer, Activation::None)
    }
}
