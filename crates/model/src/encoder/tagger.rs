//! An encoder with its head: windows in, a row of logits for each word out.

use virgule_core::error::Result;
use virgule_kernels::BatchLayout;

use super::{Encoder, ForwardPass, HeadShape, Logits, WeightSource, head::ClassifierHead};
use crate::ops;

/// What a model reads at once.
#[derive(Debug, Clone)]
pub struct Window {
    /// With the special ones, of which at least one is at the end.
    pub tokens: Vec<u32>,
    /// The position of the labelled sub-token of each word that is asked about, rising.
    pub reads: Vec<usize>,
}

pub struct Tagger {
    encoder: Encoder,
    head: ClassifierHead,
    shape: HeadShape,
}

impl Tagger {
    pub fn new(weight_source: &mut WeightSource, shape: HeadShape) -> Result<Self> {
        Ok(Self {
            encoder: Encoder::new(weight_source)?,
            head: ClassifierHead::new(weight_source, shape)?,
            shape,
        })
    }

    /// The windows' words come one after another.
    pub fn logits(&self, pass: &mut ForwardPass, windows: &[Window]) -> Logits {
        let layout = BatchLayout::new(windows.iter().map(|window| window.tokens.len()));
        let tokens: Vec<_> =
            windows.iter().flat_map(|window| &window.tokens).map(|&id| id as usize).collect();
        let reach = self.shape.reach();
        let mut read = Vec::new();
        for (window, rows) in windows.iter().zip(layout.windows()) {
            read.extend(
                window.reads.iter().flat_map(|at| rows.start + at..rows.start + at + reach),
            );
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
