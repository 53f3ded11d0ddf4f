//! Everything in which one encoder differs from another.

use crate::{
    error::{Result, refuse},
    ops::{Activation, Span},
    spec::Derivation,
};

/// Positions that an encoder with derived local attention reaches.
const DERIVED_POSITIONS: usize = 4096;

const MAX_LAYERS: usize = 256;
const MAX_WIDTH: usize = 1 << 16;

#[derive(Debug, Clone)]
pub(crate) struct Architecture {
    pub vocabulary: usize,
    /// The width of the embeddings, which are projected if it is not `hidden`.
    pub embedding_size: usize,
    /// The width of a factorised word table, whose rows are widened before anything is added.
    pub word_rank: Option<usize>,
    pub token_types: usize,
    pub hidden: usize,
    pub heads: usize,
    pub intermediate: usize,
    /// One for each layer.
    pub spans: Vec<Span>,
    pub positions: Positions,
    /// Buckets of distances, each with a learned bias that all layers share.
    pub distance_buckets: Option<usize>,
    pub activation: Activation,
    pub epsilon: f32,
    pub embedding_norm: bool,
    /// Project the embeddings even if they are as wide as the layers.
    pub always_project: bool,
    /// Normalise before each block and once at the end, not after each residual sum.
    pub norm_first: bool,
    pub gated: bool,
    /// All layers have the first one's weights.
    pub shared_layers: bool,
    pub attention_bias: bool,
    pub feed_forward_bias: bool,
    pub norm_bias: bool,
    /// The activation and bias of a pretrained layer between the encoder and a linear head.
    pub head_transform: Option<(Activation, bool)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Positions {
    /// A table of `rows` rows, in which a window's first sub-token has row `first`.
    Learned { rows: usize, first: usize },
    /// With one base for the angles in full layers, and one in local layers.
    Rotary { most: usize, full: f32, local: f32 },
    /// XLNet's: a sinusoid for each distance, up to `clamp`.
    Relative { clamp: Option<usize> },
}

impl Architecture {
    /// The longest window, if there is a limit.
    pub(crate) fn longest_window(&self) -> Option<usize> {
        match self.positions {
            Positions::Learned { rows, first } => Some(rows.saturating_sub(first)),
            Positions::Rotary { most, .. } => Some(most),
            Positions::Relative { .. } => None,
        }
    }

    pub(crate) fn check_length(&self, length: usize) -> Result<()> {
        match self.longest_window() {
            Some(most) if length > most => refuse!(
                "a length of {length} is more than the {most} positions of its base; lower `length`, \
                 or reach {DERIVED_POSITIONS} with `local_attention`"
            ),
            _ => Ok(()),
        }
    }

    /// Refuses sizes that no real model has.
    pub(super) fn check(self) -> Result<Self> {
        let widths = [self.embedding_size, self.hidden, self.heads, self.intermediate];
        if self.vocabulary == 0 || widths.iter().any(|width| !(1..=MAX_WIDTH).contains(width)) {
            refuse!("every size must be from 1 to {MAX_WIDTH}");
        }
        let pairs = !matches!(self.positions, Positions::Learned { .. });
        if !self.hidden.is_multiple_of(self.heads * if pairs { 2 } else { 1 }) {
            refuse!("a width of {} does not divide into {} heads", self.hidden, self.heads);
        }
        Ok(self)
    }

    /// The Electra-style or Longformer-style encoder that is made from this one.
    pub(crate) fn derive(&self, derivation: Derivation) -> Result<Self> {
        let mut derived = self.clone();
        if let Some(rank) = derivation.embedding_size {
            if rank >= self.embedding_size {
                refuse!(
                    "`embedding_size` must be below the base's own {}; lower it or leave it out",
                    self.embedding_size
                );
            }
            derived.word_rank = Some(rank);
        }
        if let Some(width) = derivation.local_attention {
            let full = self.distance_buckets.is_none()
                && self.spans.iter().all(|&span| span == Span::Full);
            let (Positions::Learned { rows, first }, true) = (self.positions, full) else {
                refuse!(
                    "`local_attention` needs a base with full attention and plain learned positions, such as BERT or RoBERTa; leave it out"
                );
            };
            derived.positions =
                Positions::Learned { rows: rows.max(first + DERIVED_POSITIONS), first };
            derived.spans.fill(Span::Local { radius: width / 2, global: true });
        }
        Ok(derived)
    }
}

/// The spans of `count` layers.
pub(super) fn spans(count: usize, span: impl Fn(usize) -> Span) -> Result<Vec<Span>> {
    if !(1..=MAX_LAYERS).contains(&count) {
        refuse!("{count} layers are out of range; the most is {MAX_LAYERS}");
    }
    Ok((0..count).map(span).collect())
}
