//! ALBERT has narrow embeddings, and one layer whose weights are reused at every depth.

use serde::Deserialize;
use virgule_core::{error::Result, refuse};
use virgule_kernels::Activation;

use super::{Family, Names, bert};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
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

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    bert: bert::Config,
    embedding_size: usize,
    num_hidden_groups: Option<usize>,
    inner_group_num: Option<usize>,
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        if [self.num_hidden_groups, self.inner_group_num].iter().flatten().any(|&count| count != 1)
        {
            refuse!("only one group of one layer is supported, as the published ALBERTs have");
        }
        Ok(Architecture {
            embedding_size: self.embedding_size,
            always_project: true,
            shared_layers: true,
            activation: self.bert.hidden_act.unwrap_or(Activation::GeluTanh),
            ..self.bert.architecture()?
        })
    }
}
