//! Carrying out the steps of a plan that are not done yet.

use std::{fs, slice};

use virgule_core::{error::Result, refuse};
use virgule_eval::metrics::Scores;
use virgule_model::ops::Compute;

use super::{
    Plan, RunEstimate, local,
    plan::{EnsemblePlan, MemberPlan},
    queue,
    store::{Lock, Step},
    work::MemberJob,
};
use crate::training::Teacher;

/// A plan in progress, which holds the lock on its folder.
pub struct Run<'a> {
    pub(super) plan: &'a Plan<'a>,
    _lock: Lock,
}

impl<'a> Run<'a> {
    /// Trains every member, or `only` those of that name.
    pub fn train(plan: &'a Plan, devices: &[Compute], only: Option<&str>) -> Result<()> {
        Self::execute(plan, devices, false, only)?.write_trained_ensembles()
    }

    pub fn complete(plan: &'a Plan, devices: &[Compute]) -> Result<Scores> {
        Self::execute(plan, devices, true, None)?.results()
    }

    fn execute(
        plan: &'a Plan,
        devices: &[Compute],
        predicts: bool,
        only: Option<&str>,
    ) -> Result<Self> {
        let jobs = plan.jobs(predicts, only)?;
        RunEstimate::check_memory(plan, devices, only)?;
        let run = Self::begin(plan, only)?;
        local::execute(plan, &jobs, devices).map(|()| run)
    }

    /// Runs only the steps of one ensemble, and leaves the run's results as they are.
    pub fn steps_of(plan: &'a Plan, ensemble: &'a EnsemblePlan) -> Result<()> {
        RunEstimate::check_memory(plan, slice::from_ref(plan.compute), None)?;
        let _lock = Lock::run(&plan.out)?;
        let jobs: Vec<_> = ensemble
            .members
            .iter()
            .map(|member| MemberJob { ensemble, member, predicts: true })
            .collect();
        local::execute(plan, &jobs, slice::from_ref(plan.compute))
    }

    /// Runs one member's steps, for a run that another process began. Other members may run at the
    /// same time.
    pub(super) fn member(plan: &'a Plan, title: &str, predicts: bool) -> Result<()> {
        let jobs = plan.jobs(predicts, Some(title))?;
        RunEstimate::check_memory(plan, slice::from_ref(plan.compute), Some(title))?;
        let run = Self { plan, _lock: Lock::part_of_run(&plan.out)? };
        local::execute(plan, &jobs, slice::from_ref(plan.compute))?;
        if predicts { Ok(()) } else { run.write_trained_ensembles() }
    }

    /// Writes the results once other processes have finished the steps.
    pub(super) fn conclude(plan: &'a Plan) -> Result<Scores> {
        let run = Self { plan, _lock: Lock::run(&plan.out)? };
        let mut steps = plan.members(None).flat_map(|(_, member)| member.steps());
        steps.try_for_each(|step| match step.is_done() {
            true => Step::check(&step.folder),
            false => refuse!(
                "{} is not done, perhaps because the spec has changed; run it again",
                step.title
            ),
        })?;
        run.results()
    }

    /// Locks the run's folder and records the plan. With `only`, the lock is shared.
    pub(super) fn begin(plan: &'a Plan, only: Option<&str>) -> Result<Self> {
        // A base that cannot be read is better found now than after days of training the others.
        for (_, member) in plan.members(only) {
            let Some(base) = &member.model else { continue };
            for (training_spec, _) in member.stages.iter().filter(|(_, step)| !step.is_done()) {
                base.check_files(training_spec.derivation, &plan.hub)
                    .map_err(|e| e.in_member(&member.title))?;
                if let Some(teacher) = &training_spec.teacher_spec {
                    Teacher::check_files(teacher, plan.monitor)
                        .map_err(|e| e.at("teacher").in_member(&member.title))?;
                }
            }
        }
        plan.warn_of_overlaps();
        let lock = if only.is_some() { Lock::part_of_run } else { Lock::run }(&plan.out)?;
        queue::check_idle(&plan.out)?;
        plan.record().write(&plan.out)?;
        plan.corpus_cache.save()?;
        Ok(Self { plan, _lock: lock })
    }

    fn write_trained_ensembles(&self) -> Result<()> {
        let out = &self.plan.out;
        for ensemble in self.plan.all_ensembles() {
            if ensemble.members.iter().flat_map(MemberPlan::training_steps).all(Step::is_done) {
                let file = out.join(&ensemble.file);
                let before = fs::read(&file).ok();
                self.write_ensemble(ensemble)?;
                if out.join("scores.json").exists() && fs::read(&file).ok() != before {
                    self.plan.monitor.note(
                        "the scores and the submission are of the ensemble before; `run` renews them",
                    );
                }
            }
        }
        Ok(())
    }
}

impl<'a> Plan<'a> {
    /// Returns a job for each member that has work of this kind, or `only` for those of that name.
    pub(super) fn jobs(&'a self, predicts: bool, only: Option<&str>) -> Result<Vec<MemberJob<'a>>> {
        if predicts && self.ensembles.iter().any(|ensemble| ensemble.data.sets.is_empty()) {
            refuse!(
                "{} has nothing to predict; add a split beside train, or use `virgule train`",
                self.corpora.first().tree.path().display()
            );
        }
        let jobs = |only| {
            let jobs = self.members(only).map(|(ensemble, member)| MemberJob {
                ensemble,
                member,
                predicts,
            });
            jobs.filter(|job| predicts || job.member.spec.needs_training()).collect::<Vec<_>>()
        };
        let mut chosen = jobs(only);
        if let Some(name) = only
            && chosen.is_empty()
        {
            let mut all = jobs(None);
            all.retain(|job| job.ensemble.seed == self.spec.seed);
            let names: Vec<_> = all.iter().map(|job| job.member.spec.name.as_str()).collect();
            refuse!("no member with a `base` is named `{name}`; choose from: {}", names.join(", "));
        }
        // Members that need no training go first, so that a fault in one shows at once.
        chosen.sort_by_key(|job| !job.member.stages.is_empty());
        Ok(chosen)
    }
}
