//! Sweeps over settings that need new predictions or training. Each point is the run's experiment
//! with some keys changed. It runs in the same store, so only the steps that it changes are new.

use virgule_core::{
    built_in::BuiltIns,
    error::{Error, Result},
    message::Setting,
    refuse,
};
use virgule_corpus::Corpus;
use virgule_model::ops::Compute;
use virgule_spec::{EnsembleSpec, ExperimentSpec, SweepSpec};

use super::{finished::FinishedRun, points::StoredPoint};
use crate::experiment::{Plan, Run};

impl FinishedRun {
    /// Runs the steps that the grid lacks, for the ensemble at `index`. `baselines` is that ensemble with
    /// each of the run's seeds. Returns every point for every seed, in the order that a sweep takes.
    pub(super) fn grid(
        &self,
        spec: &SweepSpec,
        index: usize,
        baselines: Vec<StoredPoint>,
        built_ins: BuiltIns,
        compute: &Compute,
    ) -> Result<Vec<StoredPoint>> {
        let source = &self.manifest.spec.source;
        let place = |corpus: &Corpus| {
            let path = toml::Value::from(corpus.spec.path.to_string_lossy().as_ref());
            format!("{}={path}", corpus.spec.key("path"))
        };
        let places: Vec<_> = self.corpora.iter().map(place).collect();
        let load = |changes: &[String]| {
            let overrides = [&source.overrides, changes, &places].concat();
            ExperimentSpec::load(&source.path, &overrides, built_ins)
        };
        let unchanged = load(&[])?;
        self.check_unchanged(
            &Plan::new(&unchanged, &self.folder, compute, &self.monitor)?,
            index,
            &baselines[0],
        )?;

        let mut seeds: Vec<_> = baselines.iter().map(|stored| stored.point.seed).collect();
        for seed in spec.grid_seeds() {
            if !seeds.contains(&seed) {
                seeds.push(seed);
            }
        }
        if seeds.len() > baselines.len() {
            self.monitor.note(format!(
                "The grid's seeds are replicates, so every row is a mean over the seeds {seeds:?}."
            ));
        }

        // Every point is checked before the first is trained. The baseline is the one with no keys.
        let changes = [vec![Vec::new()], spec.grid_points()].concat();
        let in_grid = |e: Error| e.at("sweep.grid");
        let with_seeds =
            |point: &Vec<String>| load(&[point, &[format!("seeds={seeds:?}")][..]].concat());
        let specs: Vec<_> =
            changes.iter().map(with_seeds).collect::<Result<_>>().map_err(in_grid)?;
        // Every point sets `seeds`, which is the user's doing only if the grid adds a seed.
        let baseline = if seeds.len() > baselines.len() { &unchanged } else { &specs[0] };
        let mut known = baseline.idle_keys.clone();
        specs.iter().for_each(|point| known.report_new(&point.idle_keys, &self.monitor));
        let plans = specs.iter().map(|spec| Plan::new(spec, &self.folder, compute, &self.monitor));
        let plans: Vec<_> = plans.collect::<Result<_>>().map_err(in_grid)?;

        let done = baselines.len();
        let mut by_seed: Vec<_> = baselines.into_iter().map(|baseline| vec![baseline]).collect();
        by_seed.resize_with(seeds.len(), Vec::new);
        for (number, (plan, changes)) in plans.iter().zip(&changes).enumerate() {
            if number > 0 {
                let count = plans.len() - 1;
                let keys = changes.join(", ");
                self.monitor.note(format!("Point {number} of {count}: {keys}"));
            }
            let each_seed = plan.seeds_of(index).zip(&mut by_seed);
            for (ensemble, points) in each_seed.skip(if number == 0 { done } else { 0 }) {
                Run::steps_of(plan, ensemble)?;
                points.push(StoredPoint::of_plan(ensemble, changes)?);
            }
        }
        Ok(by_seed.into_iter().flatten().collect())
    }

    /// Checks that the spec still gives this run, so that a point differs from the baseline only by
    /// its own keys.
    fn check_unchanged(&self, plan: &Plan, index: usize, baseline: &StoredPoint) -> Result<()> {
        if let Some(ensemble) = plan
            .ensembles
            .get(index)
            .filter(|ensemble| ensemble.prediction_steps() == baseline.steps)
        {
            let (now, _) = ensemble.trained()?;
            let before = &baseline.point.ensemble;
            let weights =
                |spec: &EnsembleSpec| spec.members.iter().map(|m| m.weight).collect::<Vec<_>>();
            if now.vote == before.vote && weights(&now) == weights(before) {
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
