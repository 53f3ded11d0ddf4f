//! Settings that need new predictions or training. Each point is the run's experiment with some
//! keys changed, carried out in the run's own store, so only the steps that it changes are new.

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
    /// Trains and predicts what each point lacks, for the team at `team` whose own point is `own`.
    pub(super) fn grid(
        &self,
        spec: &SweepSpec,
        group: usize,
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
            group,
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
            let group = &plan.ensembles[group];
            Run::steps_of(plan, group)?;
            let ((ensemble, counts), steps) = (group.trained()?, steps(group));
            let words_per_second = steps.iter().map(|own| Timing::words_per_second(own)).collect();
            points.push((GridPoint { changes, ensemble, counts, words_per_second }, steps));
        }
        Ok(points)
    }

    /// A point must differ from the baseline by its own keys alone.
    fn check_unchanged(&self, plan: &Plan, group: usize, own: &GridPoint) -> Result<()> {
        let recorded = self.manifest.ensembles[group].members.iter();
        let recorded: Steps =
            recorded.map(|m| m.predictions.iter().map(|s| self.folder.join(s)).collect()).collect();
        if let Some(group) = plan.ensembles.get(group).filter(|group| steps(group) == recorded) {
            let (now, _) = group.trained()?;
            let weights =
                |spec: &EnsembleSpec| spec.members.iter().map(|m| m.weight).collect::<Vec<_>>();
            if now.vote == own.ensemble.vote && weights(&now) == weights(&own.ensemble) {
                return Ok(());
            }
        }
        refuse!(Setting::Precision.to(&self.manifest.precision) => "{} no longer gives this run, so a grid would mix two experiments; run it again, and \
             sweep with the run's precision, {}",
            self.manifest.spec.source.path.display(),
            self.manifest.precision
        )
    }
}

fn steps(group: &EnsemblePlan) -> Steps {
    group
        .members
        .iter()
        .map(|member| member.predictions.iter().map(|step| step.folder.clone()).collect())
        .collect()
}
