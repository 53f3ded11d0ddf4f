//! What can be known of a model without its base's weights.

use serde::Deserialize;
use virgule_core::{
    error::Result,
    model_files::Hub,
    spec::{Derivation, MemberSpec, ModelLocation, WindowSize, WindowSpec},
};

use crate::checkpoint::{BaseCache, CheckpointFiles, ModelConfig, TrainingRecord};

/// Where a converted member's config records what transformers has no key for.
pub(super) const CONFIG_KEY: &str = "virgule";

/// The window of a classifier that does not say what it was trained at.
const FOREIGN_LENGTH: usize = 512;

pub struct ModelInfo {
    /// With any hub revision pinned.
    pub location: ModelLocation,
    /// Tells this model from all others.
    pub digest: String,
    /// Its own config or, for a checkpoint of ours, its base's.
    pub model_config: ModelConfig,
    /// For a checkpoint of ours.
    pub training: Option<TrainingRecord>,
}

impl ModelInfo {
    /// Of a transformers model, or of a checkpoint of ours.
    pub fn of(location: &ModelLocation, hub: &dyn Hub) -> Result<Self> {
        let Some((location, files)) = CheckpointFiles::find(location, hub)? else {
            let model_config = ModelConfig::open(location, hub)?;
            let (location, digest) = (model_config.base.clone(), model_config.revision()?);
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

    /// Of `member`'s checkpoint at `place`, which must suit its keys.
    pub fn of_member(member: &MemberSpec, location: &ModelLocation, hub: &dyn Hub) -> Result<Self> {
        let model = Self::of(location, hub)?;
        member.check_merging(model.training.as_ref().map(|ours| &ours.recipe))?;
        Ok(model)
    }

    /// Fetches its base's files, and refuses them unless they load.
    pub fn check_files(&self, derivation: Derivation, hub: &dyn Hub) -> Result<()> {
        BaseCache::new(hub).open_for(&self.model_config.base, derivation).map(drop)
    }

    /// The windows that it predicts in, unless they are too long for it.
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
        let usual = FOREIGN_LENGTH.min(self.architecture.longest_window().unwrap_or(usize::MAX));
        usize::deserialize(&self.json[CONFIG_KEY]["length"]).unwrap_or(usual)
    }
}
