//! ModernBERT has rotary positions, local attention layers between the full ones, gated
//! feed-forward blocks and pre-norm.

use serde::Deserialize;
use serde_json::Value;
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_kernels::AttentionSpan;

use super::{Family, Names, bert, key, unusable};
use crate::encoder::{Architecture, Positions, Rotary, RotaryScaling, architecture::spans};

pub(super) const FAMILY: Family = Family {
    model_types: &["modernbert"],
    architecture,
    prefix: "model.",
    names: &[NAMES],
    ignored: &["decoder."],
    transposed: &[],
};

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

/// transformers 5 writes `layer_types` and `rope_parameters`, and transformers 4 the keys that stand
/// in for them here.
fn architecture(config: &Value) -> Result<Architecture> {
    let mut bert = bert::Config::deserialize(config).map_err(unusable)?;
    // mmBERT and Ettin set this to "sans_pos". transformers' ModernBERT never reads it.
    bert.position_embedding_type = None;
    let most = bert.max_position_embeddings;
    let period = key::<Option<_>>(config, "global_attn_every_n_layers")?.unwrap_or(3);
    let radius = key::<u32>(config, "local_attention")? as usize / 2;
    let span = |layer: usize| {
        let listed = config["layer_types"].get(layer);
        match listed.map_or(layer.is_multiple_of(period), |kind| kind == "full_attention") {
            true => AttentionSpan::Full,
            false => AttentionSpan::Local { radius, global: false },
        }
    };
    let rotary = |kind: &str, theta| {
        let tables = [&config["rope_parameters"][kind], &config["rope_scaling"]];
        let keys = tables.into_iter().filter_map(Value::as_object).flat_map(Clone::clone).collect();
        let rope = Rope::deserialize(Value::Object(keys));
        rope.map_err(|e| Error::input(format!("its rotary settings: {e}")))?
            .rotary(theta, most as f32)
    };
    let full = rotary(
        "full_attention",
        key::<Option<_>>(config, "global_rope_theta")?.unwrap_or(160_000.),
    )?;
    // A key that is missing has a default of its own, but null stands for the global theta.
    let local_theta = match config.get("local_rope_theta") {
        None => 10_000.,
        Some(Value::Null) => full.theta,
        Some(_) => key(config, "local_rope_theta")?,
    };
    let local = rotary("sliding_attention", local_theta)?;
    Ok(Architecture {
        token_types: 0,
        spans: spans(bert.num_hidden_layers, span)?,
        positions: Positions::Rotary { most, full, local },
        activation: key(config, "hidden_activation")?,
        epsilon: key(config, "norm_eps")?,
        norm_first: true,
        gated: true,
        attention_bias: key(config, "attention_bias")?,
        feed_forward_bias: key(config, "mlp_bias")?,
        norm_bias: key(config, "norm_bias")?,
        head_transform: Some((
            key(config, "classifier_activation")?,
            key(config, "classifier_bias")?,
        )),
        ..bert.architecture()?
    })
}
