//! ELECTRA: BERT with embeddings that may be narrower than the layers.

use serde_json::Value;
use virgule_core::error::Result;

use super::{Family, bert, key};
use crate::encoder::Architecture;

pub(super) const FAMILY: Family = Family {
    model_types: &["electra"],
    architecture,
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

fn architecture(config: &Value) -> Result<Architecture> {
    Ok(Architecture {
        embedding_size: key(config, "embedding_size")?,
        ..bert::architecture(config)?
    })
}
