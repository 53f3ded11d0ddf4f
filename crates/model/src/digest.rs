//! Tells ensembles apart by what they compute, wherever their files are.

use serde_json::json;
use virgule_core::{error::Result, model_files::Hub};
use virgule_spec::{EnsembleSpec, MemberOrigin};

use crate::{
    checkpoint::{CheckpointFiles, ModelConfig},
    timing::TimingMember,
};

/// A digest of a trained ensemble's weights and settings. It opens no member's base model.
pub fn ensemble_digest(spec: &EnsembleSpec, hub: &dyn Hub) -> Result<String> {
    let mut described = json!(spec);
    for (index, member) in spec.members.iter().enumerate() {
        described["members"][index]["origin"] = match &member.origin {
            MemberOrigin::Checkpoint(place, reading) => match CheckpointFiles::find(place, hub)? {
                Some((_, files)) => json!(files.metadata()?.digest()),
                None => json!([ModelConfig::open(place, hub)?.revision()?, reading]),
            },
            MemberOrigin::Timing(Some(place)) => {
                json!(TimingMember::open(place, &spec.marks, hub)?.digest())
            }
            other => json!(other),
        };
    }
    Ok(blake3::hash(described.to_string().as_bytes()).to_string())
}
