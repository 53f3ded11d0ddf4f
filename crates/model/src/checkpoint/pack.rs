//! Packs a trained ensemble into one folder that can be moved, committed or put on the hub.

use std::{fmt::Display, path::Path};

use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
    model_files::Hub,
    monitor::Monitor,
    refuse,
    spec::{EnsembleSpec, MemberOrigin, ModelLocation},
};

use super::{CheckpointMetadata, LazyTensor, ModelInfo, metadata::WEIGHTS_FILE};
use crate::{checkpoint::CheckpointFiles, timing::TimingMember};

const SPEC_FILE: &str = "ensemble.toml";

/// Writes the ensemble's spec into `out`, with a copy of each Virgule checkpoint beside it. With
/// `int8`, matrices are quantized to one byte per value. Returns the total size of the copied
/// weights in bytes.
pub fn pack(
    mut spec: EnsembleSpec,
    out: &Path,
    int8: bool,
    hub: &dyn Hub,
    monitor: &Monitor,
) -> Result<u64> {
    let (mut ours, mut timing) = (Vec::new(), Vec::new());
    for member in &mut spec.members {
        let name = &member.name;
        let stays =
            |what: &dyn Display| monitor.note(format!("member `{name}` still needs {what}"));
        match &member.origin {
            MemberOrigin::Untrained(_) | MemberOrigin::Timing(None) => refuse!(
                "member `{name}` is not trained yet; name the ensemble.toml that `virgule run` \
                 wrote"
            ),
            MemberOrigin::Predictions(path) => stays(&path.display()),
            MemberOrigin::Timing(Some(location)) => {
                let model = TimingMember::open(location, &spec.marks, hub);
                timing.push((name.clone(), model.map_err(|e| e.at(format!("member `{name}`")))?));
                let folder = out.join(name);
                member.origin = MemberOrigin::Timing(Some(ModelLocation::Folder { folder }));
            }
            MemberOrigin::Checkpoint(location, options) => {
                let model = ModelInfo::of_member(member, location, hub)
                    .map_err(|e| e.at(format!("member `{name}`")))?;
                if let ModelLocation::Folder { folder } = &model.model_config.base {
                    stays(&folder.display());
                }
                let location = match CheckpointFiles::find(location, hub)? {
                    Some((_, files)) => {
                        ours.push((name.clone(), files));
                        ModelLocation::Folder { folder: out.join(name) }
                    }
                    None => model.location,
                };
                member.origin = MemberOrigin::Checkpoint(location, options.clone());
            }
        }
    }
    let names = ours.iter().map(|(name, _)| name).chain(timing.iter().map(|(name, _)| name));
    let mut outputs = names.map(String::as_str).chain([SPEC_FILE]);
    if let Some(taken) = outputs.find(|name| out.join(name).exists()) {
        refuse!(Setting::Output =>
            "{} exists; remove it, or choose another output", out.join(taken).display()
        );
    }
    disk::add_to_folder(out, monitor, |staged| {
        disk::write(&staged.join(SPEC_FILE), spec.to_toml(out)?)?;
        let sizes = ours.iter().map(|(name, files)| {
            copy(files, [&staged.join(name), &out.join(name)], int8)
                .map_err(|e| e.at(format!("member `{name}`")))
        });
        sizes.chain(timing.iter().map(|(name, model)| model.write(&staged.join(name)))).sum()
    })
}

/// The weights in `from` have been checked by [`ModelInfo::of`].
fn copy(from: &CheckpointFiles, [staged, folder]: [&Path; 2], int8: bool) -> Result<u64> {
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
    CheckpointMetadata::write(
        [staged, folder],
        &base,
        revision,
        metadata.training.clone(),
        weights,
    )?;
    let path = staged.join(WEIGHTS_FILE);
    Ok(path.metadata().map_err(|e| Error::writing(&path, e))?.len())
}
