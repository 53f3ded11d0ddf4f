//! Evaluates a member on `dev` during training, and writes its checkpoints.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use indicatif::HumanCount;
use itertools::Itertools;
use virgule_core::error::Result;
use virgule_model::{
    checkpoint::{Checkpoint, CheckpointMetadata, DevScore, LazyTensor, TrainingRecord},
    member::Member,
};
use virgule_spec::WindowSpec;

use super::{TrainingLoop, TrainingPlan, state::lazy_tensor};

/// The subfolder that holds the last checkpoint when a step's main checkpoint is the best on `dev`.
pub const LAST: &str = "last";

impl TrainingLoop<'_> {
    /// Scores the member on `dev` if that is due. Returns false when training should stop early.
    pub(super) fn evaluate_if_due(&mut self) -> Result<bool> {
        let TrainingPlan { name, training_spec, text, dev, .. } = self.plan;
        let Some((evaluation, dev)) = training_spec.recipe.evaluation.zip(dev) else {
            return Ok(true);
        };
        let words = self.progress.words;
        let is_last = self.progress.step == self.steps();
        let scored_at = self.progress.dev_scores.last().map_or(0, |score| score.words);
        if words > scored_at && (is_last || words / evaluation.every > scored_at / evaluation.every)
        {
            let trained = self.trainer.weights();
            let mut stored = self.inherited.clone();
            stored.extend(trained.clone());
            let now = Checkpoint::of_training(
                self.initial.base.clone(),
                self.training(),
                stored,
                &text.labels,
            )?;
            let member =
                Member::new(&now, WindowSpec::default(), &text.labels, &self.trainer.compute)?;
            let f1 = dev.score(&Arc::new(member), training_spec.recipe.subtasks, &self.monitor)?;
            let is_best = self.progress.dev_scores.iter().all(|earlier| f1 > earlier.f1);
            let best = if is_best { ", the best so far" } else { "" };
            self.monitor
                .note(format!("{name}: F1 {f1:.3} on dev after {} words{best}", HumanCount(words)));
            self.progress.dev_scores.push(DevScore { words, f1 });
            if is_best {
                self.progress.best = trained;
            }
        }
        let scores = &self.progress.dev_scores;
        let newest_first = scores.iter().rev();
        let since_best = newest_first.position_max_by(|a, b| a.f1.total_cmp(&b.f1)).unwrap_or(0);
        let should_stop =
            !is_last && evaluation.patience.is_some_and(|patience| since_best >= patience);
        if should_stop {
            self.monitor.note(format!(
                "{name}: stopping early, as {since_best} score(s) in a row were no better"
            ));
        }
        Ok(!should_stop)
    }

    /// Writes the checkpoint into `staged`, which is about to be renamed to `folder`.
    pub fn write(&self, staged: &Path, folder: &Path) -> Result<()> {
        let trained = self.trainer.trained.iter();
        let last = trained
            .map(|weight| (weight.slot.name.clone(), lazy_tensor(weight.parameter.matrix())));
        if self.progress.best.is_empty() {
            return self.write_checkpoint(staged, folder, last);
        }
        self.write_checkpoint(staged, folder, LazyTensor::all(&self.progress.best))?;
        self.write_checkpoint(&staged.join(LAST), &folder.join(LAST), last)
    }

    fn write_checkpoint(
        &self,
        staged: &Path,
        folder: &Path,
        trained: impl Iterator<Item = (String, LazyTensor<'static>)>,
    ) -> Result<()> {
        // A trained weight replaces its initial value.
        let weights: BTreeMap<_, _> = LazyTensor::all(&self.inherited).chain(trained).collect();
        let base = &self.initial.base.model_config;
        CheckpointMetadata::write(
            staged,
            folder,
            &base.base,
            &base.revision()?,
            self.training(),
            weights,
        )
    }

    fn training(&self) -> TrainingRecord {
        let TrainingPlan { training_spec, seed, languages, .. } = self.plan;
        let mut languages = languages.to_vec();
        let mut curve = Vec::new();
        if let Some(earlier) = self.initial.earlier() {
            let others =
                earlier.languages.iter().filter(|code| !self.plan.languages.contains(code));
            languages.extend(others.cloned());
            curve.extend(&earlier.curve);
        }
        curve.extend(&self.progress.curve);
        TrainingRecord {
            derivation: training_spec.derivation,
            labels: self.plan.labels(),
            counts: self.plan.counts(),
            casing: self.plan.case_counts().is_some() || self.kept_heads.casing,
            marks_before: self.plan.mark_before_counts().is_some() || self.kept_heads.marks_before,
            languages,
            seed,
            device: self.trainer.compute.device.to_string(),
            recipe: training_spec.recipe.clone(),
            class_weights: training_spec.class_weights.clone(),
            teacher: training_spec
                .teacher_spec
                .as_ref()
                .map(|teacher| teacher.ensemble.display().to_string()),
            curve,
            dev_scores: self.progress.dev_scores.clone(),
            lexicon: self.lexicon.clone(),
        }
    }
}
