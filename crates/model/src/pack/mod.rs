//! Packs a trained ensemble into one folder that can be moved, committed or put on the hub.

mod card;

use std::path::Path;

use virgule_core::{
    disk,
    error::{Error, Result},
    location::ModelLocation,
    message::Setting,
    model_files::Hub,
    monitor::Monitor,
    refuse,
};
use virgule_spec::{EnsembleSpec, MemberOrigin};

pub use self::card::CARD_FILE;
use crate::{
    checkpoint::{CheckpointFiles, CheckpointMetadata, LazyTensor, ModelInfo, WEIGHTS_FILE},
    timing::TimingMember,
};

pub struct Packed {
    /// The total size of the copied weights.
    pub bytes: u64,
    /// A phrase for each base model, or anything else, that the folder does not hold. Its paths
    /// start from the working folder.
    pub needs: Vec<String>,
}

/// Writes the ensemble's spec into `out`, with a copy of each Virgule checkpoint and a model card
/// beside it. With `int8`, matrices are quantized to one byte per value. The card ends with
/// `appendix`.
pub fn pack(
    mut spec: EnsembleSpec,
    out: &Path,
    int8: bool,
    appendix: &str,
    hub: &dyn Hub,
    monitor: &Monitor,
) -> Result<Packed> {
    let mut checkpoints = Vec::new();
    let mut timing = Vec::new();
    let mut models = Vec::new();
    for member in &mut spec.members {
        let name = &member.name;
        let mut encoder = None;
        match &member.origin {
            MemberOrigin::Untrained(_) | MemberOrigin::Timing(None) => refuse!(
                "member `{name}` is not trained yet; name the ensemble.toml that `virgule run` \
                 wrote"
            ),
            MemberOrigin::Predictions(_) => {}
            MemberOrigin::Timing(Some(location)) => {
                let model = TimingMember::open(location, &spec.marks, hub);
                timing.push((name.clone(), model.map_err(|e| e.in_member(name))?));
                let folder = out.join(name);
                member.origin = MemberOrigin::Timing(Some(ModelLocation::Folder { folder }));
            }
            MemberOrigin::Checkpoint(location, options) => {
                let model =
                    ModelInfo::of_member(member, location, hub).map_err(|e| e.in_member(name))?;
                let location = match CheckpointFiles::find(location, hub)? {
                    Some((_, files)) => {
                        checkpoints.push((name.clone(), files));
                        ModelLocation::Folder { folder: out.join(name) }
                    }
                    None => model.location.clone(),
                };
                member.origin = MemberOrigin::Checkpoint(location, options.clone());
                encoder = Some(model);
            }
        }
        models.push(encoder);
    }
    let names = checkpoints.iter().map(|(name, _)| name).chain(timing.iter().map(|(name, _)| name));
    let mut outputs = names.map(String::as_str).chain([EnsembleSpec::FILE]);
    if let Some(taken) = outputs.find(|name| out.join(name).exists()) {
        refuse!(Setting::Output =>
            "{} exists; remove it, or choose another output", out.join(taken).display()
        );
    }
    let bytes = disk::add_to_folder(out, monitor, |staged| {
        let card = out.join(CARD_FILE);
        if card.exists() {
            monitor.note(format!("{} exists, so it gets no model card", card.display()));
        } else {
            disk::write(&staged.join(CARD_FILE), card::card(&spec, &models, out) + appendix)?;
        }
        disk::write(&staged.join(EnsembleSpec::FILE), spec.to_toml(out)?)?;
        let sizes = checkpoints.iter().map(|(name, files)| {
            copy(files, &staged.join(name), &out.join(name), int8).map_err(|e| e.in_member(name))
        });
        sizes.chain(timing.iter().map(|(name, model)| model.write(&staged.join(name)))).sum()
    })?;
    Ok(Packed { bytes, needs: card::needs(&spec, &models, Path::new(".")) })
}

/// The weights in `from` have been checked by [`ModelInfo::of`].
fn copy(from: &CheckpointFiles, staging_dir: &Path, final_dir: &Path, int8: bool) -> Result<u64> {
    let metadata = from.metadata()?;
    let tensors = from.tensors()?;
    let mut weights = Vec::new();
    for (name, stored) in &tensors.by_name {
        let rows = stored.shape.first().copied().unwrap_or(1);
        let values = tensors.matrix(name, [rows, stored.shape.iter().skip(1).product()])?;
        // Biases and norm weights stay in f32: they are few, and quantization harms them most.
        if int8 && rows > 1 {
            weights.extend(LazyTensor::quantized(name, values));
        } else {
            let shape = values.shape();
            weights.push((name.clone(), LazyTensor::new(shape, move || values.values().into())));
        }
    }
    let (base, revision) = metadata.base(&from.folder);
    let training = metadata.training.clone();
    CheckpointMetadata::write(staging_dir, final_dir, &base, revision, training, weights)?;
    let path = staging_dir.join(WEIGHTS_FILE);
    Ok(path.metadata().map_err(|e| Error::writing(&path, e))?.len())
}
