//! Sweeps over settings that need new predictions or training. Each point is the run's experiment
//! with some keys changed. It runs in the same store, so only the steps that it changes are new.

use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
    spec::{EnsembleSpec, ExperimentSpec, SweepSpec},
};
use virgule_eval::{corpus::Corpus, sweep::GridPoint};
use virgule_model::ops::Compute;

use super::finished::{FinishedRun, Steps};
use crate::experiment::{EnsemblePlan, Plan, Run, Timing};

impl FinishedRun {
    /// Runs the steps that each point lacks, for the ensemble at `index`, whose baseline is `own`.
    pub(super) fn grid(
        &self,
        spec: &SweepSpec,
        index: usize,
        own: &GridPoint,
        compute: &Compute,
    ) -> Result<Vec<(GridPoint, Steps)>> {
        let source = &self.manifest.spec.source;
        let place = |corpus: &Corpus| {
            let path = toml::Value::from(corpus.spec.path.to_string_lossy().as_ref());
            format!("{}={path}", corpus.spec.key("path"))
        };
        let places: Vec<_> = self.corpora.iter().map(place).collect();
        let load = |changes: &[String]| {
            let overrides = [&source.overrides, changes, &places].concat();
            ExperimentSpec::load(&source.path, &overrides)
        };
        self.check_unchanged(
            &Plan::new(&load(&[])?, &self.folder, compute, &self.monitor)?,
            index,
            own,
        )?;

        // Every point is checked before the first is trained.
        let changes = spec.grid_points();
        let in_grid = |e: Error| e.at("sweep.grid");
        let specs: Vec<_> =
            changes.iter().map(|point| load(point)).collect::<Result<_>>().map_err(in_grid)?;
        let plans = specs.iter().map(|spec| Plan::new(spec, &self.folder, compute, &self.monitor));
        let plans: Vec<_> = plans.collect::<Result<_>>().map_err(in_grid)?;
        let mut points = Vec::new();
        for (number, (plan, changes)) in plans.iter().zip(changes).enumerate() {
            self.monitor.note(format!(
                "Point {} of {}: {}",
                number + 1,
                plans.len(),
                changes.join(", ")
            ));
            let ensemble = &plan.ensembles[index];
            Run::steps_of(plan, ensemble)?;
            let ((ensemble, counts), steps) = (ensemble.trained()?, steps(ensemble));
            let words_per_second = steps.iter().map(|own| Timing::words_per_second(own)).collect();
            points.push((GridPoint { changes, ensemble, counts, words_per_second }, steps));
        }
        Ok(points)
    }

    /// Checks that the spec still gives this run, so that a point differs from the baseline only by
    /// its own keys.
    fn check_unchanged(&self, plan: &Plan, index: usize, own: &GridPoint) -> Result<()> {
        let recorded = self.manifest.ensembles[index].members.iter();
        let recorded: Steps =
            recorded.map(|m| m.predictions.iter().map(|s| self.folder.join(s)).collect()).collect();
        if let Some(ensemble) =
            plan.ensembles.get(index).filter(|ensemble| steps(ensemble) == recorded)
        {
            let (now, _) = ensemble.trained()?;
            let weights =
                |spec: &EnsembleSpec| spec.members.iter().map(|m| m.weight).collect::<Vec<_>>();
            if now.vote == own.ensemble.vote && weights(&now) == weights(&own.ensemble) {
                return Ok(());
            }
        }
        refuse!(Setting::Precision.to(&self.manifest.precision) =>
            "{} no longer gives this run, so a grid would mix two experiments; run it again, and \
             sweep with the run's precision, {}",
            self.manifest.spec.source.path.display(),
            self.manifest.precision
        )
    }
}

fn steps(ensemble: &EnsemblePlan) -> Steps {
    ensemble
        .members
        .iter()
        .map(|member| member.predictions.iter().map(|step| step.folder.clone()).collect())
        .collect()
}
