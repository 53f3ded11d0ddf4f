//! BERT, from which most other families differ in a few lines.

use serde::Deserialize;
use serde_json::Value;
use virgule_core::{error::Result, refuse};
use virgule_kernels::{Activation, AttentionSpan};

use super::{Family, Names, unusable};
use crate::encoder::{Architecture, Positions, architecture::spans};

pub(super) const FAMILY: Family = Family {
    model_types: &["bert"],
    architecture,
    prefix: "bert.",
    names: &[NAMES],
    ignored: &["cls."],
    transposed: &[],
};

pub(super) const NAMES: Names = &[
    ("embeddings.words", "embeddings.word_embeddings"),
    ("embeddings.positions", "embeddings.position_embeddings"),
    ("embeddings.types", "embeddings.token_type_embeddings"),
    ("embeddings.norm", "embeddings.LayerNorm"),
    ("layer.#.query", "encoder.layer.#.attention.self.query"),
    ("layer.#.key", "encoder.layer.#.attention.self.key"),
    ("layer.#.value", "encoder.layer.#.attention.self.value"),
    ("layer.#.output", "encoder.layer.#.attention.output.dense"),
    ("layer.#.attention_norm", "encoder.layer.#.attention.output.LayerNorm"),
    ("layer.#.up", "encoder.layer.#.intermediate.dense"),
    ("layer.#.down", "encoder.layer.#.output.dense"),
    ("layer.#.feed_norm", "encoder.layer.#.output.LayerNorm"),
];

#[derive(Default, Deserialize)]
pub(super) struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub intermediate_size: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: Option<usize>,
    pub hidden_act: Option<Activation>,
    pub layer_norm_eps: Option<f32>,
    pub position_embedding_type: Option<String>,
    pub is_decoder: Option<bool>,
}

pub(super) fn architecture(config: &Value) -> Result<Architecture> {
    Config::deserialize(config).map_err(unusable)?.architecture()
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        if let Some(kind) = self.position_embedding_type.filter(|kind| kind != "absolute") {
            refuse!("position_embedding_type {kind:?} is not supported; only \"absolute\" is");
        }
        if self.is_decoder == Some(true) {
            refuse!("is_decoder is not supported; choose an encoder");
        }
        Ok(Architecture {
            token_types: self.type_vocab_size.unwrap_or(2),
            heads: self.num_attention_heads,
            intermediate: self.intermediate_size,

            spans: spans(self.num_hidden_layers, |_| AttentionSpan::Full)?,
            positions: Positions::Learned { rows: self.max_position_embeddings, first: 0 },

            activation: self.hidden_act.unwrap_or(Activation::Gelu),
            epsilon: self.layer_norm_eps.unwrap_or(1e-12),
            ..Architecture::plain(self.vocab_size, self.hidden_size)
        })
    }
}
