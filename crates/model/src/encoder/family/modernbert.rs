//! ModernBERT has rotary positions, local attention layers between the full ones, gated
//! feed-forward blocks and pre-norm.

use serde::Deserialize;
use virgule_core::{error::Result, refuse};
use virgule_kernels::{Activation, AttentionSpan};

use super::{Family, Names, bert};
use crate::encoder::{Architecture, Positions, architecture::spans};

pub(super) const FAMILY: Family =
    Family { prefix: "model.", names: &[NAMES], ignored: &["decoder."], transposed: &[] };

const NAMES: Names = &[
    ("embeddings.words", "embeddings.tok_embeddings"),
    ("embeddings.norm", "embeddings.norm"),
    ("layer.#.attention_norm", "layers.#.attn_norm"),
    ("layer.#.query", "layers.#.attn.Wqkv"),
    ("layer.#.key", "layers.#.attn.Wqkv"),
    ("layer.#.value", "layers.#.attn.Wqkv"),
    ("layer.#.output", "layers.#.attn.Wo"),
    ("layer.#.feed_norm", "layers.#.mlp_norm"),
    ("layer.#.up", "layers.#.mlp.Wi"),
    ("layer.#.gate", "layers.#.mlp.Wi"),
    ("layer.#.down", "layers.#.mlp.Wo"),
    ("final_norm", "final_norm"),
];

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    bert: bert::Config,
    hidden_activation: Activation,
    norm_eps: f32,
    norm_bias: bool,
    attention_bias: bool,
    mlp_bias: bool,
    classifier_activation: Activation,
    classifier_bias: bool,
    local_attention: u32,
    // transformers 5 writes the next two, and transformers 4 the three after them.
    layer_types: Option<Vec<String>>,
    rope_parameters: Option<Ropes>,
    global_attn_every_n_layers: Option<usize>,
    global_rope_theta: Option<f32>,
    local_rope_theta: Option<f32>,
}

#[derive(Deserialize)]
struct Ropes {
    full_attention: Rope,
    sliding_attention: Rope,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: f32,
    rope_type: Option<String>,
}

impl Rope {
    fn theta(self) -> Result<f32> {
        match self.rope_type {
            Some(kind) if kind != "default" => refuse!("rope_type {kind:?} is not supported"),
            _ => Ok(self.rope_theta),
        }
    }
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        let span = |layer: usize| {
            let listed = self.layer_types.as_ref().and_then(|types| types.get(layer));
            let in_turn = layer.is_multiple_of(self.global_attn_every_n_layers.unwrap_or(3));
            let local =
                AttentionSpan::Local { radius: self.local_attention as usize / 2, global: false };
            if listed.map_or(in_turn, |kind| kind == "full_attention") {
                AttentionSpan::Full
            } else {
                local
            }
        };
        let full = self.global_rope_theta.unwrap_or(160_000.);
        let (full, local) = match self.rope_parameters {
            Some(ropes) => (ropes.full_attention.theta()?, ropes.sliding_attention.theta()?),
            None => (full, self.local_rope_theta.unwrap_or(full)),
        };
        Ok(Architecture {
            token_types: 0,
            spans: spans(self.bert.num_hidden_layers, span)?,
            positions: Positions::Rotary { most: self.bert.max_position_embeddings, full, local },
            activation: self.hidden_activation,
            epsilon: self.norm_eps,
            norm_first: true,
            gated: true,
            attention_bias: self.attention_bias,
            feed_forward_bias: self.mlp_bias,
            norm_bias: self.norm_bias,
            head_transform: Some((self.classifier_activation, self.classifier_bias)),
            ..self.bert.architecture()?
        })
    }
}
