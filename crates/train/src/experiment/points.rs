//! The trained ensembles that a sweep compares, and what is known of their members.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use serde_json::json;
use virgule_core::error::Result;
use virgule_eval::sweep::{GridPoint, MemberFacts};
use virgule_model::checkpoint::CheckpointFiles;
use virgule_spec::{EnsembleSpec, MemberSpec};

use super::{EnsemblePlan, EnsembleRecord, Timing};

/// For each member, the folder of its prediction step for each of the ensemble's sets.
pub(super) type Steps = Vec<Vec<PathBuf>>;

/// A point of a sweep, and where its members' work is stored.
pub(super) struct StoredPoint {
    pub point: GridPoint,
    pub steps: Steps,
    /// For each member that the run trained, everything that decides its speed.
    shapes: Vec<Option<String>>,
}

impl StoredPoint {
    pub(super) fn of_record(run: &Path, seed: u64, record: &EnsembleRecord) -> Result<Self> {
        let members = record.members.iter().map(|member| {
            let predictions = member.predictions.iter().map(|step| run.join(step));
            (member.training.as_ref().map(|step| run.join(step)), predictions.collect())
        });
        let trained = (record.ensemble(run)?, record.training_counts.clone());
        Ok(Self::new(seed, Vec::new(), trained, members))
    }

    /// The steps of `ensemble` must be done.
    pub(super) fn of_plan(ensemble: &EnsemblePlan, changes: &[String]) -> Result<Self> {
        let trainings =
            ensemble.members.iter().map(|member| Some(member.checkpoint_step()?.folder.clone()));
        let members = trainings.zip(ensemble.prediction_steps());
        Ok(Self::new(ensemble.seed, changes.into(), ensemble.trained()?, members))
    }

    /// `members` has each member's training step, if any, and its prediction steps.
    fn new(
        seed: u64,
        changes: Vec<String>,
        (ensemble, counts): (EnsembleSpec, Option<Vec<u64>>),
        members: impl Iterator<Item = (Option<PathBuf>, Vec<PathBuf>)>,
    ) -> Self {
        let (trainings, steps): (Vec<_>, Steps) = members.unzip();
        let describe = |(step, spec): (&Option<PathBuf>, &MemberSpec)| {
            // A sweep needs only the predictions, so the checkpoint may have been deleted.
            let step = if spec.is_timing() { None } else { step.as_ref() };
            let metadata = step.and_then(|step| CheckpointFiles::in_folder(step).metadata().ok());
            let shape = step.zip(metadata.as_ref()).map(|(step, metadata)| {
                let training = &metadata.training;
                let recipe = &training.recipe;
                let window = spec.window.size(recipe.length).ok();
                let model = (metadata.base(step).1, training.derivation, recipe.head, recipe.crf);
                let adapters = (recipe.adapter_rank, recipe.bottleneck, spec.merge_adapters);
                json!([model, adapters, window, ensemble.int8]).to_string()
            });
            let facts = MemberFacts {
                speed: None,
                trained_length: metadata.as_ref().map(|metadata| metadata.training.recipe.length),
                training: step.and_then(|step| Some(step.file_name()?.to_string_lossy().into())),
                training_counts: metadata.map(|metadata| metadata.training.counts),
            };
            (facts, shape)
        };
        let (members, shapes) = trainings.iter().zip(&ensemble.members).map(describe).unzip();
        Self { point: GridPoint { seed, changes, ensemble, counts, members }, steps, shapes }
    }

    /// Gives each member its speed, and returns the points and their steps. Members of one shape do
    /// the same arithmetic, so they share one speed, which is that of all their steps together.
    pub(super) fn timed(mut points: Vec<Self>) -> (Vec<GridPoint>, Vec<Steps>) {
        let mut by_shape: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (shape, steps) in points.iter().flat_map(|point| point.shapes.iter().zip(&point.steps))
        {
            by_shape.entry(shape.clone()).or_default().extend(steps);
        }
        let speeds: HashMap<_, _> = by_shape
            .into_iter()
            .filter_map(|(shape, steps)| Some((shape?, Timing::speed(steps))))
            .collect();
        for Self { point, steps, shapes } in &mut points {
            for (member, (steps, shape)) in point.members.iter_mut().zip(steps.iter().zip(shapes)) {
                member.speed =
                    shape.as_ref().map_or_else(|| Timing::speed(steps), |shape| speeds[shape]);
            }
        }
        points.into_iter().map(|stored| (stored.point, stored.steps)).unzip()
    }
}

impl EnsemblePlan<'_> {
    pub(super) fn prediction_steps(&self) -> Steps {
        let folders =
            |steps: &[super::Step]| steps.iter().map(|step| step.folder.clone()).collect();
        self.members.iter().map(|member| folders(&member.predictions)).collect()
    }
}
