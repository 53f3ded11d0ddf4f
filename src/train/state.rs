//! A training's state on disk, from which it goes on exactly where it was.

use std::{collections::BTreeMap, path::Path};

use safetensors::View;
use serde::{Deserialize, Serialize};

use super::learner::{Learner, Trained};
use crate::{
    checkpoint::{CurvePoint, DevScore, Outgoing, Tensors, Weights},
    disk,
    error::{Error, Result, refuse},
    ops::{self, Frozen, Matrix},
};

const VERSION: u32 = 1;
const BEST: &str = "best";
const MOMENTS: [&str; 2] = ["mean", "square"];

/// How far a training has come.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Place {
    /// Steps done.
    pub step: usize,
    pub words: u64,
    pub curve: Vec<CurvePoint>,
    /// The losses since the curve's last point.
    pub losses: Vec<f64>,
    #[serde(default)]
    pub dev_scores: Vec<DevScore>,
    /// The trained weights that had the best of those scores.
    #[serde(skip)]
    pub best: Weights,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    place: Place,
    loss_scale: f32,
    /// Of the rest of the header, and of the tensors. The first release wrote none.
    digest: Option<String>,
}

impl Header {
    fn digest_with(&self, tensors: &BTreeMap<String, Outgoing>) -> Result<String> {
        let mut digest = blake3::Hasher::new();
        serde_json::to_writer(&mut digest, &(&self.place, self.loss_scale))
            .map_err(Error::other)?;
        tensors.values().for_each(|tensor| _ = digest.update(&tensor.data()));
        Ok(digest.finalize().to_string())
    }
}

pub(super) fn outgoing(matrix: Matrix) -> Outgoing<'static> {
    Outgoing::new(matrix.dims(), move || ops::values(matrix.clone()))
}

impl Learner<'_> {
    pub(super) fn save(&self, place: &Place, path: &Path) -> Result<()> {
        let mut tensors: BTreeMap<_, _> = Outgoing::all(&place.best)
            .map(|(name, best)| (format!("{BEST}.{name}"), best))
            .collect();
        for Trained { slot, parameter, moments } in &self.trained {
            tensors.insert(slot.name.clone(), outgoing(parameter.matrix()));
            for (kind, moment) in MOMENTS.iter().zip(moments.iter().flatten()) {
                tensors.insert(format!("{kind}.{}", slot.name), outgoing(moment.clone()));
            }
        }
        let (place, loss_scale) = (place.clone(), self.loss_scale);
        let mut header = Header { version: VERSION, place, loss_scale, digest: None };
        header.digest = Some(header.digest_with(&tensors)?);
        Tensors::write(
            path,
            tensors,
            ["state", &serde_json::to_string(&header).map_err(Error::other)?],
        )
    }

    /// Changes nothing if the file cannot be used.
    pub(super) fn restore(&mut self, path: &Path) -> Result<Place> {
        let file = Tensors::open(&[path])?;
        let header =
            file.metadata.get("state").and_then(|json| serde_json::from_str::<Header>(json).ok());
        let Some(mut header) = header.filter(|header| header.version == VERSION) else {
            refuse!("{} is damaged", path.display());
        };
        let mut stored = Weights::new();
        for Trained { slot, .. } in &self.trained {
            stored.insert(slot.name.clone(), file.matrix(&slot.name, slot.shape)?);
            // A weight that has had no gradient yet has no moments.
            for name in MOMENTS.iter().chain([&BEST]).map(|kind| format!("{kind}.{}", slot.name)) {
                stored.extend(file.matrix(&name, slot.shape).ok().map(|values| (name, values)));
            }
        }
        let found = header.digest_with(&Outgoing::all(&stored).collect())?;
        if header.digest.as_ref().is_some_and(|written| *written != found) {
            refuse!("{} is damaged", path.display());
        }
        for Trained { slot, parameter, moments } in &mut self.trained {
            let values = |name: String| stored.get(&name).map(|own| own.values().into_owned());
            let matrix = |values: Vec<f32>| self.on.matrix(values, slot.shape);
            parameter.update(|_| (matrix(stored[&slot.name].values().into()), ()));
            let [mean, square] =
                MOMENTS.map(|kind| values(format!("{kind}.{}", slot.name)).map(matrix));
            *moments = mean.zip(square).map(Into::into);
            let best =
                values(format!("{BEST}.{}", slot.name)).map(|own| Frozen::new(own, slot.shape));
            header.place.best.extend(best.map(|best| (slot.name.clone(), best)));
        }
        self.loss_scale = header.loss_scale;
        Ok(header.place)
    }
}

/// Refuses a state that a later release wrote, which starting again would overwrite.
pub(super) fn check_version(path: &Path) -> Result<()> {
    let header = Tensors::open(&[path]).ok().and_then(|mut file| file.metadata.remove("state"));
    let header = header.and_then(|json| serde_json::from_str(&json).ok());
    disk::check_version(path, &header.unwrap_or_default(), VERSION)
}
