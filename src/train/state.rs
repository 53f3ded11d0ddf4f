//! A training's state on disk, from which it goes on exactly where it was.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::learner::{Learner, Trained};
use crate::{
    checkpoint::{CurvePoint, Outgoing, Tensors},
    error::{Error, Result, refuse},
    ops::{self, Matrix},
};

const VERSION: u32 = 1;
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
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    place: Place,
    loss_scale: f32,
}

pub(super) fn outgoing(matrix: Matrix) -> Outgoing<'static> {
    Outgoing::new(matrix.dims(), move || ops::values(matrix.clone()))
}

impl Learner<'_> {
    pub(super) fn save(&self, place: &Place, path: &Path) -> Result<()> {
        let mut tensors = Vec::new();
        for Trained { slot, parameter, moments } in &self.trained {
            tensors.push((slot.name.clone(), outgoing(parameter.matrix())));
            for (kind, moment) in MOMENTS.iter().zip(moments.iter().flatten()) {
                tensors.push((format!("{kind}.{}", slot.name), outgoing(moment.clone())));
            }
        }
        let header = Header { version: VERSION, place: place.clone(), loss_scale: self.loss_scale };
        Tensors::write(
            path,
            tensors,
            ["state", &serde_json::to_string(&header).map_err(Error::other)?],
        )
    }

    /// Changes nothing if the file cannot be used.
    pub(super) fn restore(&mut self, path: &Path) -> Result<Place> {
        let tensors = Tensors::open(&[path])?;
        let header = tensors
            .metadata
            .get("state")
            .and_then(|json| serde_json::from_str::<Header>(json).ok());
        let Some(header) = header.filter(|header| header.version == VERSION) else {
            refuse!("{} is not a state that this release wrote", path.display());
        };
        let read = |name: &str, shape| {
            Ok(self.on.matrix(tensors.matrix(name, shape)?.values().into(), shape))
        };
        let values: Vec<_> = self
            .trained
            .iter()
            .map(|trained| read(&trained.slot.name, trained.slot.shape))
            .collect::<Result<_>>()?;
        for (Trained { slot, parameter, moments }, value) in self.trained.iter_mut().zip(values) {
            parameter.update(|_| (value, ()));
            // A weight that has had no gradient yet has no moments.
            let [mean, square] =
                MOMENTS.map(|kind| read(&format!("{kind}.{}", slot.name), slot.shape).ok());
            *moments = mean.zip(square).map(Into::into);
        }
        self.loss_scale = header.loss_scale;
        Ok(header.place)
    }
}
