//! Longformer: RoBERTa with local attention and a global first token.

use serde_json::Value;
use virgule_core::{error::Result, refuse};
use virgule_kernels::AttentionSpan;

use super::{Family, Names, bert, key, roberta};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    model_types: &["longformer"],
    architecture,
    prefix: "longformer.",
    names: &[NAMES, bert::NAMES],
    ..roberta::FAMILY
};

const NAMES: Names = &[
    ("layer.#.global_query", "encoder.layer.#.attention.self.query_global"),
    ("layer.#.global_key", "encoder.layer.#.attention.self.key_global"),
    ("layer.#.global_value", "encoder.layer.#.attention.self.value_global"),
];

fn architecture(config: &Value) -> Result<Architecture> {
    let roberta = roberta::architecture(config)?;
    let widths: Vec<u32> = match key(config, "attention_window") {
        Ok(same) => vec![same; roberta.spans.len()],
        Err(_) => key(config, "attention_window")?,
    };
    if widths.len() != roberta.spans.len() {
        refuse!("attention_window needs one width for each layer");
    }
    let local = |width| AttentionSpan::Local { radius: width as usize / 2, global: true };
    Ok(Architecture { spans: widths.into_iter().map(local).collect(), ..roberta })
}
