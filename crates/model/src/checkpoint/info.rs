//! Information about a model that is available without loading its base model's weights.

use serde::Deserialize;
use virgule_core::{error::Result, location::ModelLocation, model_files::Hub};
use virgule_spec::{Derivation, MemberSpec, WindowSize, WindowSpec};

use super::{BaseCache, CheckpointFiles, ModelConfig, TrainingRecord};

/// The key in a converted member's `config.json` for the settings that transformers lacks.
pub(crate) const CONFIG_KEY: &str = "virgule";

/// The window length for a classifier whose config does not record its training length.
const DEFAULT_LENGTH: usize = 512;

/// The identity, config and training record of a transformers model or a Virgule checkpoint.
pub struct ModelInfo {
    /// The model's location, with the revision pinned if it is on the hub.
    pub location: ModelLocation,
    pub digest: String,
    /// The model's own config or, for a Virgule checkpoint, that of its base model.
    pub model_config: ModelConfig,
    pub training: Option<TrainingRecord>,
}

impl ModelInfo {
    pub fn of(location: &ModelLocation, hub: &dyn Hub) -> Result<Self> {
        let Some((location, files)) = CheckpointFiles::find(location, hub)? else {
            let model_config = ModelConfig::open(location, hub)?;
            let location = model_config.base.clone();
            let digest = model_config.revision()?;
            return Ok(Self { location, digest, model_config, training: None });
        };
        let metadata = files.verified_metadata()?;
        let model_config = ModelConfig::open(&metadata.base(&files.folder).0, hub)?;
        Ok(Self {
            location,
            digest: metadata.digest().into(),
            model_config,
            training: Some(metadata.training),
        })
    }

    pub fn of_member(member: &MemberSpec, location: &ModelLocation, hub: &dyn Hub) -> Result<Self> {
        let model = Self::of(location, hub)?;
        member.check_merging(model.training.as_ref().map(|training| &training.recipe))?;
        Ok(model)
    }

    /// Fetches the base model's files, and returns an error if they do not load.
    pub fn check_files(&self, derivation: Derivation, hub: &dyn Hub) -> Result<()> {
        BaseCache::new(hub).open_for(&self.model_config.base, derivation).map(drop)
    }

    /// Resolves the window size for prediction. Fails if the window is too long for the model.
    pub fn window(&self, spec: WindowSpec) -> Result<WindowSize> {
        let size = spec.size(self.trained_length())?;
        self.model_config.architecture.derive(self.derivation())?.check_length(size.length)?;
        Ok(size)
    }

    pub fn derivation(&self) -> Derivation {
        self.training.as_ref().map(|training| training.derivation).unwrap_or_default()
    }

    pub fn trained_length(&self) -> usize {
        self.training
            .as_ref()
            .map_or_else(|| self.model_config.trained_length(), |training| training.recipe.length)
    }
}

impl ModelConfig {
    /// The length that a classifier was trained at, as far as its config tells.
    pub(super) fn trained_length(&self) -> usize {
        let usual = DEFAULT_LENGTH.min(self.architecture.longest_window().unwrap_or(usize::MAX));
        usize::deserialize(&self.json[CONFIG_KEY]["length"]).unwrap_or(usual)
    }
}
