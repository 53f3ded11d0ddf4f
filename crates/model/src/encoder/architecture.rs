//! Everything in which one encoder differs from another.

use virgule_core::{error::Result, refuse};
use virgule_kernels::{Activation, AttentionSpan};
use virgule_spec::{Derivation, ScratchEncoder};

use super::Rotary;

/// The number of positions that an encoder supports once local attention is derived for it.
const DERIVED_POSITIONS: usize = 4096;

const MAX_LAYERS: usize = 256;
const MAX_WIDTH: usize = 1 << 16;
const MAX_SCRATCH_WIDTH: usize = 4096;

/// The sizes and structural options of an encoder, in the same terms for every family.
#[derive(Debug, Clone)]
pub struct Architecture {
    pub vocabulary: usize,
    /// The width of the embeddings, which are projected if it is not `hidden`.
    pub embedding_size: usize,
    /// The rank of a factorised word embedding table. Its rows are projected to full width before
    /// the other embeddings are added.
    pub word_rank: Option<usize>,
    pub token_types: usize,
    pub hidden: usize,
    pub heads: usize,
    pub intermediate: usize,
    /// How many neighbouring sub-tokens on each side contribute to a sub-token's embedding. Each
    /// offset has its own embedding table.
    pub neighbours: usize,
    /// The number of bidirectional GRU layers between the embeddings and the transformer layers.
    pub recurrent_layers: usize,
    pub spans: Vec<AttentionSpan>,
    pub positions: Positions,
    /// The number of relative position buckets. Each has a learned bias that all layers share.
    pub distance_buckets: Option<usize>,
    pub activation: Activation,
    pub epsilon: f32,
    pub embedding_norm: bool,
    /// Whether the embeddings are projected even if they are as wide as the layers.
    pub always_project: bool,
    /// Whether the encoder is pre-norm: it normalises before each block and once at the end,
    /// instead of after each residual sum.
    pub norm_first: bool,
    pub gated: bool,
    pub shared_layers: bool,
    pub attention_bias: bool,
    pub feed_forward_bias: bool,
    pub norm_bias: bool,
    /// The activation and bias of a pretrained layer between the encoder and a linear head.
    pub head_transform: Option<(Activation, bool)>,
}

/// How an encoder represents the positions of sub-tokens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Positions {
    /// Learned embeddings in a table of `rows` rows. A window's first sub-token uses row `first`.
    Learned { rows: usize, first: usize },
    /// Rotary embeddings, with one setting for full-attention layers and one for local layers.
    Rotary { most: usize, full: Rotary, local: Rotary },
    /// XLNet's relative encoding, which has a sinusoid for each distance up to `clamp`.
    Relative { clamp: Option<usize> },
    /// No position encoding, because the input to attention already reflects the order.
    None,
}

impl Architecture {
    /// An encoder of this width with BERT's options, and as yet no layers and no positions.
    pub(super) fn plain(vocabulary: usize, width: usize) -> Self {
        Self {
            vocabulary,
            embedding_size: width,
            word_rank: None,
            token_types: 0,
            hidden: width,
            heads: 1,
            intermediate: 2 * width,
            neighbours: 0,
            recurrent_layers: 0,
            spans: Vec::new(),
            positions: Positions::None,
            distance_buckets: None,
            activation: Activation::Gelu,
            epsilon: 1e-5,
            embedding_norm: true,
            always_project: false,
            norm_first: false,
            gated: false,
            shared_layers: false,
            attention_bias: true,
            feed_forward_bias: true,
            norm_bias: true,
            head_transform: None,
        }
    }

    pub fn longest_window(&self) -> Option<usize> {
        match self.positions {
            Positions::Learned { rows, first } => Some(rows.saturating_sub(first)),
            Positions::Rotary { most, .. } => Some(most),
            Positions::Relative { .. } | Positions::None => None,
        }
    }

    pub fn check_length(&self, length: usize) -> Result<()> {
        match self.longest_window() {
            Some(most) if length > most => refuse!(
                "a length of {length} is more than the {most} positions of its base; lower \
                 `length`, or reach {DERIVED_POSITIONS} with `local_attention`"
            ),
            _ => Ok(()),
        }
    }

    /// Rejects sizes that no real model has.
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

    pub fn derive(&self, derivation: Derivation) -> Result<Self> {
        if let Some(kind) = derivation.encoder {
            return self.scratch_encoder(kind, derivation);
        }
        let mut derived = self.clone();
        if let Some(layers) = derivation.layers {
            if !(1..=self.spans.len()).contains(&layers) {
                refuse!("`layers` is {layers}, and the base has {}; lower it", self.spans.len());
            }
            derived.spans.truncate(layers);
        }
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
                && self.spans.iter().all(|&span| span == AttentionSpan::Full);
            let (Positions::Learned { rows, first }, true) = (self.positions, full) else {
                refuse!(
                    "`local_attention` needs a base with full attention and plain learned \
                     positions, such as BERT or RoBERTa; leave it out"
                );
            };
            derived.positions =
                Positions::Learned { rows: rows.max(first + DERIVED_POSITIONS), first };
            derived.spans.fill(AttentionSpan::Local { radius: width / 2, global: true });
        }
        Ok(derived)
    }

    /// Returns an encoder to train from scratch, which keeps only this one's vocabulary.
    fn scratch_encoder(&self, kind: ScratchEncoder, derivation: Derivation) -> Result<Self> {
        let is_recurrent = kind == ScratchEncoder::Recurrent;
        let width = derivation.embedding_size.unwrap_or(if is_recurrent { 128 } else { 16 });
        let layers = derivation.layers.unwrap_or(1);
        if width % 2 == 1 || !(2..=MAX_SCRATCH_WIDTH).contains(&width) || layers > MAX_LAYERS {
            refuse!(
                "`embedding_size` must be even and at most {MAX_SCRATCH_WIDTH} for this encoder"
            );
        }
        let plain = Self::plain(self.vocabulary, width);
        if is_recurrent {
            Ok(Self { recurrent_layers: layers, spans: vec![AttentionSpan::Full], ..plain })
        } else {
            Ok(Self { neighbours: 2, embedding_norm: false, ..plain })
        }
    }
}

pub(super) fn spans(
    count: usize,
    span: impl Fn(usize) -> AttentionSpan,
) -> Result<Vec<AttentionSpan>> {
    if !(1..=MAX_LAYERS).contains(&count) {
        refuse!("{count} layers are out of range; the most is {MAX_LAYERS}");
    }
    Ok((0..count).map(span).collect())
}
