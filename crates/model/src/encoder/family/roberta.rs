//! RoBERTa, XLM-RoBERTa and CamemBERT: BERT with position ids that start after the padding id.

use serde_json::Value;
use virgule_core::error::Result;

use super::{Family, bert, key};
use crate::encoder::{Architecture, Positions};

pub(super) const FAMILY: Family = Family {
    model_types: &["roberta", "xlm-roberta", "camembert"],
    architecture,
    prefix: "roberta.",
    ignored: &["lm_head."],
    ..bert::FAMILY
};

pub(super) fn architecture(config: &Value) -> Result<Architecture> {
    let padding: Option<u16> = key(config, "pad_token_id")?;
    let rows = key(config, "max_position_embeddings")?;
    let positions = Positions::Learned { rows, first: usize::from(padding.unwrap_or(1)) + 1 };
    Ok(Architecture { positions, ..bert::architecture(config)? })
}
