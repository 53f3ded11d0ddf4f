//! MPNet: RoBERTa with no token types, and a bias for each bucket of distances.

use serde_json::Value;
use virgule_core::{error::Result, refuse};

use super::{Family, Names, bert, key, roberta};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    model_types: &["mpnet"],
    architecture,
    prefix: "mpnet.",
    names: &[NAMES, bert::NAMES],
    ..roberta::FAMILY
};

const NAMES: Names = &[
    ("distance_bias", "encoder.relative_attention_bias"),
    ("layer.#.query", "encoder.layer.#.attention.attn.q"),
    ("layer.#.key", "encoder.layer.#.attention.attn.k"),
    ("layer.#.value", "encoder.layer.#.attention.attn.v"),
    ("layer.#.output", "encoder.layer.#.attention.attn.o"),
    ("layer.#.attention_norm", "encoder.layer.#.attention.LayerNorm"),
];

fn architecture(config: &Value) -> Result<Architecture> {
    let buckets = key::<Option<_>>(config, "relative_attention_num_buckets")?.unwrap_or(32);
    if buckets < 32 {
        refuse!("relative_attention_num_buckets is {buckets}, but MPNet uses 32");
    }
    Ok(Architecture {
        token_types: 0,
        distance_buckets: Some(buckets),
        ..roberta::architecture(config)?
    })
}
