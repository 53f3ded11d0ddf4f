//! DistilBERT: BERT with no token types, under other names.

use serde::Deserialize;
use virgule_core::error::Result;
use virgule_kernels::Activation;

use super::{Family, Names, bert};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    prefix: "distilbert.",
    names: &[NAMES, bert::NAMES],
    ignored: &["vocab_transform.", "vocab_layer_norm.", "vocab_projector.", "pre_classifier."],
    transposed: &[],
};

const NAMES: Names = &[
    ("layer.#.query", "transformer.layer.#.attention.q_lin"),
    ("layer.#.key", "transformer.layer.#.attention.k_lin"),
    ("layer.#.value", "transformer.layer.#.attention.v_lin"),
    ("layer.#.output", "transformer.layer.#.attention.out_lin"),
    ("layer.#.attention_norm", "transformer.layer.#.sa_layer_norm"),
    ("layer.#.up", "transformer.layer.#.ffn.lin1"),
    ("layer.#.down", "transformer.layer.#.ffn.lin2"),
    ("layer.#.feed_norm", "transformer.layer.#.output_layer_norm"),
];

#[derive(Deserialize)]
pub(super) struct Config {
    vocab_size: usize,
    dim: usize,
    n_layers: usize,
    n_heads: usize,
    hidden_dim: usize,
    max_position_embeddings: usize,
    activation: Option<Activation>,
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        let bert = bert::Config {
            vocab_size: self.vocab_size,
            hidden_size: self.dim,
            num_hidden_layers: self.n_layers,
            num_attention_heads: self.n_heads,
            intermediate_size: self.hidden_dim,
            max_position_embeddings: self.max_position_embeddings,
            hidden_act: self.activation,
            ..Default::default()
        };
        Ok(Architecture { token_types: 0, ..bert.architecture()? })
    }
}
