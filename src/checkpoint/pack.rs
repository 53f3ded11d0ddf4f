//! A trained ensemble as one folder that can be moved, committed or put on the hub.

use std::{fmt::Display, path::Path};

use super::{
    Description, Identity, Outgoing, Tensors, description::WEIGHTS_FILE, identity::find_ours,
};
use crate::{
    disk,
    error::{Error, Result, refuse},
    progress::note,
    spec::{Base, EnsembleSpec, Origin},
};

const SPEC_FILE: &str = "ensemble.toml";

/// Writes the ensemble's spec into `out`, with a copy of each checkpoint of ours beside it.
/// With `int8`, their matrices take a byte a value. Returns the bytes of their weights.
pub(crate) fn pack(mut spec: EnsembleSpec, out: &Path, int8: bool) -> Result<u64> {
    let mut ours = Vec::new();
    for member in &mut spec.members {
        let name = &member.name;
        let stays = |what: &dyn Display| note(format!("member `{name}` still needs {what}"));
        match &member.origin {
            Origin::Untrained(_) => refuse!(
                "member `{name}` is not trained yet; name the ensemble.toml that `virgule run` wrote"
            ),
            Origin::Predictions(path) => stays(&path.display()),
            Origin::Checkpoint(place, reading) => {
                let model = Identity::of_member(member, place)
                    .map_err(|e| e.at(format!("member `{name}`")))?;
                if let Base::Folder { folder } = &model.blueprint.base {
                    stays(&folder.display());
                }
                let place = match find_ours(place)? {
                    Some((_, folder)) => {
                        ours.push((name.clone(), folder));
                        Base::Folder { folder: out.join(name) }
                    }
                    None => model.place,
                };
                member.origin = Origin::Checkpoint(place, reading.clone());
            }
        }
    }
    let mut outputs = ours.iter().map(|(name, _)| name.as_str()).chain([SPEC_FILE]);
    if let Some(taken) = outputs.find(|name| out.join(name).exists()) {
        refuse!("{} exists; remove it, or choose another --out", out.join(taken).display());
    }
    disk::add_to_folder(out, |staged| {
        disk::write(&staged.join(SPEC_FILE), spec.to_toml(out)?)?;
        let sizes = ours.iter().map(|(name, folder)| {
            copy(folder, [&staged.join(name), &out.join(name)], int8)
                .map_err(|e| e.at(format!("member `{name}`")))
        });
        sizes.sum()
    })
}

/// The weights in `from` have been checked by [`Identity::of`].
fn copy(from: &Path, [staged, folder]: [&Path; 2], int8: bool) -> Result<u64> {
    let description = Description::read(from)?;
    let tensors = Tensors::open(&[from.join(WEIGHTS_FILE)])?;
    let mut weights = Vec::new();
    for (name, stored) in &tensors.by_name {
        let rows = stored.shape.first().copied().unwrap_or(1);
        let values = tensors.matrix(name, [rows, stored.shape.iter().skip(1).product()])?;
        // Biases and norms are few, and lose most by rounding.
        if int8 && rows > 1 {
            weights.extend(Outgoing::rounded(name, values));
        } else {
            let shape = values.shape();
            weights.push((name.clone(), Outgoing::new(shape, move || values.values().into())));
        }
    }
    let (base, revision) = description.base(from);
    Description::write([staged, folder], &base, revision, description.training.clone(), weights)?;
    let path = staged.join(WEIGHTS_FILE);
    Ok(path.metadata().map_err(|e| Error::writing(&path, e))?.len())
}
