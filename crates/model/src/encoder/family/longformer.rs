//! Longformer: RoBERTa with local attention and a global first token.

use serde::Deserialize;
use virgule_core::{error::Result, refuse};
use virgule_kernels::AttentionSpan;

use super::{Family, Names, bert, roberta};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family =
    Family { prefix: "longformer.", names: &[NAMES, bert::NAMES], ..roberta::FAMILY };

const NAMES: Names = &[
    ("layer.#.global_query", "encoder.layer.#.attention.self.query_global"),
    ("layer.#.global_key", "encoder.layer.#.attention.self.key_global"),
    ("layer.#.global_value", "encoder.layer.#.attention.self.value_global"),
];

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    roberta: roberta::Config,
    attention_window: Widths,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Widths {
    Same(u32),
    ByLayer(Vec<u32>),
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        let roberta = self.roberta.architecture()?;
        let widths = match self.attention_window {
            Widths::Same(width) => vec![width; roberta.spans.len()],
            Widths::ByLayer(widths) if widths.len() == roberta.spans.len() => widths,
            Widths::ByLayer(_) => refuse!("attention_window needs one width for each layer"),
        };
        let local = |width| AttentionSpan::Local { radius: width as usize / 2, global: true };
        Ok(Architecture { spans: widths.into_iter().map(local).collect(), ..roberta })
    }
}
