//! RoBERTa, XLM-RoBERTa and CamemBERT: BERT with position ids that start after the padding id.

use serde::Deserialize;
use virgule_core::error::Result;

use super::{Family, bert};
use crate::encoder::{Architecture, Positions};

pub(super) const FAMILY: Family =
    Family { prefix: "roberta.", ignored: &["lm_head."], ..bert::FAMILY };

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    bert: bert::Config,
    pad_token_id: Option<u16>,
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        let first = usize::from(self.pad_token_id.unwrap_or(1)) + 1;
        let positions = Positions::Learned { rows: self.bert.max_position_embeddings, first };
        Ok(Architecture { positions, ..self.bert.architecture()? })
    }
}
