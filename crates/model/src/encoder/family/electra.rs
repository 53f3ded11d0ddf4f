//! ELECTRA: BERT with embeddings that may be narrower than the layers.

use serde::Deserialize;
use virgule_core::error::Result;

use super::{Family, bert};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    prefix: "electra.",
    names: &[&[("embeddings.projection", "embeddings_project")], bert::NAMES],
    // Some checkpoints hold a projection that their sizes do not call for.
    ignored: &[
        "discriminator_predictions.",
        "generator_predictions.",
        "generator_lm_head.",
        "embeddings_project.",
    ],
    transposed: &[],
};

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    bert: bert::Config,
    embedding_size: usize,
}

impl Config {
    pub(super) fn architecture(self) -> Result<Architecture> {
        Ok(Architecture { embedding_size: self.embedding_size, ..self.bert.architecture()? })
    }
}
