//! A trained ensemble as one folder that can be moved, committed or put on the hub.

use std::path::Path;

use super::{
    Description, Outgoing, Tensors,
    description::{DESCRIPTION_FILE, WEIGHTS_FILE},
    identity::find_ours,
};
use crate::{
    disk,
    error::{Error, Result, refuse},
    spec::{Base, EnsembleSpec, Origin},
};

const SPEC_FILE: &str = "ensemble.toml";

/// Writes the ensemble's spec into `out`, with a copy of each checkpoint of ours beside it.
/// With `int8`, their matrices take a byte a value. Returns the bytes of their weights.
pub(crate) fn pack(mut spec: EnsembleSpec, out: &Path, int8: bool) -> Result<u64> {
    let mut ours = Vec::new();
    for member in &mut spec.members {
        match &mut member.origin {
            Origin::Untrained(_) => refuse!(
                "member `{}` is not trained yet; name the ensemble.toml that `virgule run` wrote",
                member.name
            ),
            Origin::Predictions(_) => {}
            Origin::Checkpoint(place, _) => {
                let Some((_, folder)) = find_ours(place)? else { continue };
                let copy = out.join(&member.name);
                disk::keep_apart(&folder, &copy)?;
                if copy.exists() && !copy.join(DESCRIPTION_FILE).is_file() {
                    refuse!("{} is no checkpoint; choose another --out", copy.display());
                }
                *place = Base::Folder { folder: copy };
                ours.push((member.name.clone(), folder));
            }
        }
    }
    let is_packed = ours.iter().any(|(name, _)| out.join(name).exists());
    if out.join(SPEC_FILE).exists() && !is_packed {
        refuse!("{} holds another ensemble; choose another --out", out.display());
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

fn copy(from: &Path, [staged, folder]: [&Path; 2], int8: bool) -> Result<u64> {
    let description = Description::read(from)?;
    description.check_weights(from)?;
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
