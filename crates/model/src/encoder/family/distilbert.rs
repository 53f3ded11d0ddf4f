//! DistilBERT: BERT with no token types, under other names.

use serde_json::Value;
use virgule_core::error::Result;

use super::{Family, Names, bert, key};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    model_types: &["distilbert"],
    architecture,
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

fn architecture(config: &Value) -> Result<Architecture> {
    let bert = bert::Config {
        vocab_size: key(config, "vocab_size")?,
        hidden_size: key(config, "dim")?,
        num_hidden_layers: key(config, "n_layers")?,
        num_attention_heads: key(config, "n_heads")?,
        intermediate_size: key(config, "hidden_dim")?,
        max_position_embeddings: key(config, "max_position_embeddings")?,
        hidden_act: key(config, "activation")?,
        ..Default::default()
    };
    Ok(Architecture { token_types: 0, ..bert.architecture()? })
}
