//! Saves and restores the training state, so that training resumes exactly where it stopped.

use std::{collections::BTreeMap, path::Path};

use safetensors::View;
use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};
use virgule_kernels::FrozenMatrix;
use virgule_model::{
    checkpoint::{CurvePoint, DevScore, LazyTensor, TensorFiles, Weights},
    ops::{self, Matrix},
};

use super::trainer::{TrainedWeight, Trainer};

const VERSION: u32 = 1;
const BEST: &str = "best";
const MOMENTS: [&str; 2] = ["mean", "square"];

/// How far a training has come.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct TrainingProgress {
    /// The number of steps done.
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
struct StateHeader {
    version: u32,
    #[serde(rename = "place")]
    progress: TrainingProgress,
    loss_scale: f32,
    /// A hash of the rest of the header and of the tensors. The first release wrote none.
    digest: Option<String>,
}

impl StateHeader {
    fn digest_with(&self, tensors: &BTreeMap<String, LazyTensor>) -> Result<String> {
        let mut digest = blake3::Hasher::new();
        serde_json::to_writer(&mut digest, &(&self.progress, self.loss_scale))
            .map_err(Error::other)?;
        for tensor in tensors.values() {
            _ = digest.update(&tensor.data());
        }
        Ok(digest.finalize().to_string())
    }
}

pub(super) fn lazy_tensor(matrix: Matrix) -> LazyTensor<'static> {
    LazyTensor::new(matrix.dims(), move || ops::values(matrix.clone()))
}

impl Trainer<'_> {
    pub(super) fn save(&self, progress: &TrainingProgress, path: &Path) -> Result<()> {
        let mut tensors: BTreeMap<_, _> = LazyTensor::all(&progress.best)
            .map(|(name, best)| (format!("{BEST}.{name}"), best))
            .collect();
        for TrainedWeight { slot, parameter, moments } in &self.trained {
            tensors.insert(slot.name.clone(), lazy_tensor(parameter.matrix()));
            for (kind, moment) in MOMENTS.iter().zip(moments.iter().flatten()) {
                tensors.insert(format!("{kind}.{}", slot.name), lazy_tensor(moment.clone()));
            }
        }
        let progress = progress.clone();
        let loss_scale = self.loss_scale;
        let mut header = StateHeader { version: VERSION, progress, loss_scale, digest: None };
        header.digest = Some(header.digest_with(&tensors)?);
        let header = serde_json::to_string(&header).map_err(Error::other)?;
        TensorFiles::write(path, tensors, "state", &header)
    }

    /// Restores the state from `path`. Nothing changes if the file cannot be used.
    pub(super) fn restore(&mut self, path: &Path) -> Result<TrainingProgress> {
        let file = TensorFiles::read(path)?;
        let json = file.metadata.get("state").and_then(|json| serde_json::from_str(json).ok());
        let json = json.unwrap_or_default();
        // Starting again would overwrite the state of a later release.
        disk::check_version(path, &json, VERSION)?;
        let Ok(mut header) = StateHeader::deserialize(json) else {
            refuse!("{} is damaged", path.display());
        };
        let mut stored = Weights::new();
        for TrainedWeight { slot, .. } in &self.trained {
            stored.insert(slot.name.clone(), file.matrix(&slot.name, slot.shape)?);
            // A weight that has had no gradient yet has no moments.
            for name in MOMENTS.iter().chain([&BEST]).map(|kind| format!("{kind}.{}", slot.name)) {
                stored.extend(file.matrix(&name, slot.shape).ok().map(|values| (name, values)));
            }
        }
        let found = header.digest_with(&LazyTensor::all(&stored).collect())?;
        if header.digest.as_ref().is_some_and(|written| *written != found) {
            refuse!("{} is damaged", path.display());
        }
        for TrainedWeight { slot, parameter, moments } in &mut self.trained {
            let find = |kind: &str| stored.get(&format!("{kind}.{}", slot.name));
            let matrix =
                |found: &FrozenMatrix| self.compute.matrix(found.values().into(), slot.shape);
            parameter.update(|_| (matrix(&stored[&slot.name]), ()));
            let [mean, square] = MOMENTS.map(|kind| find(kind).map(matrix));
            *moments = mean.zip(square).map(Into::into);
            if let Some(best) = find(BEST) {
                // The file is replaced at the next save, so its values are copied.
                let best = FrozenMatrix::new(best.values().into(), slot.shape);
                header.progress.best.insert(slot.name.clone(), best);
            }
        }
        self.loss_scale = header.loss_scale;
        Ok(header.progress)
    }
}
