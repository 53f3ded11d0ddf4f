//! ALBERT has narrow embeddings, and one layer whose weights are reused at every depth.

use serde_json::Value;
use virgule_core::{error::Result, refuse};
use virgule_kernels::Activation;

use super::{Family, Names, bert, key};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    model_types: &["albert"],
    architecture,
    prefix: "albert.",
    names: &[NAMES, bert::NAMES],
    ignored: &["predictions.", "sop_classifier."],
    transposed: &[],
};

const NAMES: Names = &[
    ("embeddings.projection", "encoder.embedding_hidden_mapping_in"),
    ("layer.#.query", "encoder.albert_layer_groups.#.albert_layers.0.attention.query"),
    ("layer.#.key", "encoder.albert_layer_groups.#.albert_layers.0.attention.key"),
    ("layer.#.value", "encoder.albert_layer_groups.#.albert_layers.0.attention.value"),
    ("layer.#.output", "encoder.albert_layer_groups.#.albert_layers.0.attention.dense"),
    ("layer.#.attention_norm", "encoder.albert_layer_groups.#.albert_layers.0.attention.LayerNorm"),
    ("layer.#.up", "encoder.albert_layer_groups.#.albert_layers.0.ffn"),
    ("layer.#.down", "encoder.albert_layer_groups.#.albert_layers.0.ffn_output"),
    ("layer.#.feed_norm", "encoder.albert_layer_groups.#.albert_layers.0.full_layer_layer_norm"),
];

fn architecture(config: &Value) -> Result<Architecture> {
    for name in ["num_hidden_groups", "inner_group_num"] {
        if key::<Option<usize>>(config, name)?.is_some_and(|count| count != 1) {
            refuse!("only one group of one layer is supported, as the published ALBERTs have");
        }
    }
    Ok(Architecture {
        embedding_size: key(config, "embedding_size")?,
        always_project: true,
        shared_layers: true,
        activation: key::<Option<_>>(config, "hidden_act")?.unwrap_or(Activation::GeluTanh),
        ..bert::architecture(config)?
    })
}
