//! What a training starts from: a pretrained encoder, or one of our checkpoints.

use std::sync::Arc;

use virgule_core::{error::Result, model_files::Hub, refuse};
use virgule_model::checkpoint::{
    BaseCache, Checkpoint, ModelInfo, PretrainedModel, TrainingRecord, Weights,
};
use virgule_spec::{ClassifierOptions, Derivation, TrainingSpec};
use virgule_text::MarkSet;

pub struct InitialWeights {
    pub(super) base: Arc<PretrainedModel>,
    /// The weights that the checkpoint holds.
    pub(super) stored: Weights,
    pub(super) checkpoint: Option<Checkpoint>,
}

impl InitialWeights {
    /// Loads the initial weights for a member of this `derivation`, whose main head has these
    /// `labels`.
    pub(super) fn open(
        model: &ModelInfo,
        derivation: Derivation,
        labels: &MarkSet,
        hub: &dyn Hub,
    ) -> Result<Self> {
        let bases = &mut BaseCache::new(hub);
        let Some(earlier) = &model.training else {
            let base = bases.open_for(&model.location, derivation)?;
            return Ok(Self { base, stored: Weights::new(), checkpoint: None });
        };
        let options = ClassifierOptions::default();
        let checkpoint = Checkpoint::open(bases, &model.location, &options, &earlier.labels)?;
        let mut stored = checkpoint.stored.clone();
        if earlier.labels != *labels {
            let by_label = ["head.output.", "head.mark_before.", "head.transitions"];
            stored.retain(|name, _| !by_label.iter().any(|part| name.starts_with(part)));
        }
        Ok(Self { base: checkpoint.base.clone(), stored, checkpoint: Some(checkpoint) })
    }

    /// How the checkpoint was trained.
    pub(super) fn earlier(&self) -> Option<&TrainingRecord> {
        self.checkpoint.as_ref()?.training.as_ref()
    }

    /// The number of words that the initial weights have been trained on.
    pub(super) fn words(&self) -> u64 {
        let last = self.earlier().and_then(|training| training.curve.last());
        last.map_or(0, |point| point.words)
    }

    /// If the base is a checkpoint, refuses settings that would change the meaning of its weights.
    pub fn check(model: &ModelInfo, training_spec: &TrainingSpec) -> Result<()> {
        let Some(TrainingRecord { derivation, recipe, .. }) = &model.training else {
            return Ok(());
        };
        let mut needed = derivation.changes_to_undo(training_spec.derivation);
        needed.extend(recipe.changes_to_undo(&training_spec.recipe));
        if !needed.is_empty() {
            refuse!("to go on from {}, give it {}", model.location, needed.join(", "));
        }
        Ok(())
    }
}
