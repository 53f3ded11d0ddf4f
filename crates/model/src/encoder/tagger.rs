//! An encoder with its head, which takes windows and returns a row of logits for each word.

use virgule_core::error::Result;
use virgule_kernels::BatchLayout;

use super::{Encoder, ForwardPass, HeadShape, Logits, WeightSource, head::ClassifierHead};
use crate::ops;

/// One input sequence for the model.
#[derive(Debug, Clone)]
pub struct Window {
    /// The sub-token ids, including the special tokens, of which at least one is at the end.
    pub tokens: Vec<u32>,
    /// For each word to predict, the position of its labelled sub-token, in ascending order.
    pub label_positions: Vec<usize>,
}

/// A token classifier, made of an encoder and a classification head.
pub struct Tagger {
    encoder: Encoder,
    head: ClassifierHead,
    shape: HeadShape,
}

impl Tagger {
    pub fn new(source: &mut WeightSource, shape: HeadShape) -> Result<Self> {
        Ok(Self {
            encoder: Encoder::new(source)?,
            head: ClassifierHead::new(source, shape)?,
            shape,
        })
    }

    /// Returns the logits of all the windows' words, concatenated in the order of the windows.
    pub fn logits(&self, pass: &mut ForwardPass, windows: &[Window]) -> Logits {
        let layout = BatchLayout::new(windows.iter().map(|window| window.tokens.len()));
        let tokens: Vec<_> =
            windows.iter().flat_map(|window| &window.tokens).map(|&id| id as usize).collect();
        let reach = self.shape.reach();
        let mut read = Vec::new();
        for (window, rows) in windows.iter().zip(layout.windows()) {
            for position in &window.label_positions {
                let first = rows.start + position;
                read.extend(first..first + reach);
            }
        }
        let mut wanted = read.clone();
        wanted.dedup();

        let hidden = self.encoder.forward(pass, &tokens, &layout, &wanted);
        let picks: Vec<_> =
            read.iter().map(|row| wanted.partition_point(|other| other < row)).collect();
        let by_word = [read.len() / reach, reach * hidden.dims()[1]];
        self.head.forward(pass, ops::rows(pass.compute, &hidden, &picks).reshape(by_word))
    }
}
