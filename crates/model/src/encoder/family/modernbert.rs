//! ModernBERT has rotary positions, local attention layers between the full ones, gated
//! feed-forward blocks and pre-norm.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_kernels::{Activation, AttentionSpan};

use super::{Family, Names, bert};
use crate::encoder::{Architecture, Positions, Rotary, RotaryScaling, architecture::spans};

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
    // transformers 5 writes the next two, and transformers 4 the four after them.
    layer_types: Option<Vec<String>>,
    rope_parameters: Option<Ropes>,
    global_attn_every_n_layers: Option<usize>,
    global_rope_theta: Option<f32>,
    /// A key that is missing has a default of its own, but null stands for the global theta.
    #[serde(default, deserialize_with = "present")]
    local_rope_theta: Option<Option<f32>>,
    rope_scaling: Option<Map<String, Value>>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<f32>>, D::Error> {
    Option::deserialize(value).map(Some)
}

#[derive(Default, Deserialize)]
struct Ropes {
    full_attention: Option<Map<String, Value>>,
    sliding_attention: Option<Map<String, Value>>,
}

/// The rotary embeddings of one kind of layer, as a config has them.
#[derive(Deserialize)]
struct Rope {
    rope_theta: Option<f32>,
    rope_type: Option<String>,
    #[serde(rename = "type")]
    older_type: Option<String>,
    factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
    attention_factor: Option<f32>,
    mscale: Option<f32>,
    mscale_all_dim: Option<f32>,
    beta_fast: Option<f32>,
    beta_slow: Option<f32>,
    truncate: Option<bool>,
}

impl Rope {
    fn rotary(self, default_theta: f32, positions: f32) -> Result<Rotary> {
        let length = self.original_max_position_embeddings.unwrap_or(positions);
        let theta = self.rope_theta.unwrap_or(default_theta);
        let factor = self.factor.unwrap_or(positions / length);
        let given = |value: Option<f32>| value.filter(|&value| value != 0.);
        let turns = [given(self.beta_fast).unwrap_or(32.), given(self.beta_slow).unwrap_or(1.)];
        if ![theta - 1., factor, length, turns[0], turns[1]].iter().all(|&value| value > 0.) {
            refuse!("rope_theta must be above 1, and the numbers of rope_scaling above 0");
        }
        let scaling = match self.rope_type.or(self.older_type).as_deref() {
            // Dynamic scaling begins past the last position, which no window reaches.
            None | Some("default" | "dynamic") => RotaryScaling::None,
            Some("linear") => RotaryScaling::Linear(factor),
            Some("yarn") => {
                let gain = |weight: f32| 1. + 0.1 * weight * factor.max(1.).ln();
                let weights = given(self.mscale).zip(given(self.mscale_all_dim));
                let usual = weights.map_or(gain(1.), |(mscale, all)| gain(mscale) / gain(all));
                let truncate = self.truncate != Some(false);
                let gain = self.attention_factor.unwrap_or(usual);
                RotaryScaling::Yarn { factor, length, turns, truncate, gain }
            }
            Some(kind) => refuse!(
                "rope_type {kind:?} is not supported; only \"linear\", \"dynamic\" and \"yarn\" are"
            ),
        };
        Ok(Rotary { theta, scaling })
    }
}

impl Config {
    pub(super) fn architecture(mut self) -> Result<Architecture> {
        // mmBERT and Ettin set this to "sans_pos". transformers' ModernBERT never reads it.
        self.bert.position_embedding_type = None;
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
        let rotary = |keys: Option<Map<_, _>>, theta| {
            let keys = keys.into_iter().chain(self.rope_scaling.clone()).flatten().collect();
            let rope = Rope::deserialize(Value::Object(keys));
            let rope = rope.map_err(|e| Error::input(format!("its rotary settings: {e}")))?;
            rope.rotary(theta, self.bert.max_position_embeddings as f32)
        };
        let ropes = self.rope_parameters.unwrap_or_default();
        let full = rotary(ropes.full_attention, self.global_rope_theta.unwrap_or(160_000.))?;
        let local_theta =
            self.local_rope_theta.map_or(10_000., |theta| theta.unwrap_or(full.theta));
        let local = rotary(ropes.sliding_attention, local_theta)?;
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
