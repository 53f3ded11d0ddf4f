//! The Slurm executor: a job for each member, and one that waits for them and votes. Each job is
//! this program again, doing the steps that a local run would. Slurm does the scheduling.

mod program;
mod script;

use std::{env, path::Path, thread, time::Duration};

use itertools::Itertools;
use virgule_core::error::{Error, Result};
use virgule_eval::metrics::Scores;

pub use self::program::set_program;
use self::script::Script;
use super::{
    Plan, Run, Status,
    final_step::RESULTS_JOB,
    queue::{JobId, active, call, stop},
    status::record_of,
    store::{Lock, Step, StepCondition},
    work::MemberJob,
};

/// The pause between polls of the queue starts short and grows, to spare the Slurm controller.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The number of polls in a row that may fail, as they do while a controller restarts.
const FAILURES: u32 = 5;

/// Submits the unfinished steps, and returns each job's name and number. With `predicts`, it
/// submits the whole run. Otherwise it submits the training of all members or of `only` one.
pub fn submit(plan: &Plan, predicts: bool, only: Option<&str>) -> Result<Vec<(String, u64)>> {
    let scripts = scripts(plan, predicts, only)?;
    // The nodes may have no network, so the bases are fetched here.
    for (_, member) in plan.members(only).filter(|(_, member)| member.stages.is_empty()) {
        if let Some(model) = &member.model {
            model.check_files(model.derivation(), &plan.hub)?;
        }
    }
    // A job may start at once and must find the folder unlocked, so this lock excludes only other
    // submissions.
    let _submitting = Lock::job(&plan.out, "submit")?;
    drop(Run::begin(plan, only)?);
    let mut record = plan.record();
    let mut submitted: Vec<JobId> = Vec::new();
    for script in &scripts {
        let mut after = Vec::new();
        if script.job == RESULTS_JOB {
            after.extend(submitted.iter().map(|id| id.number));
        }
        // Given several clusters, Slurm chooses anew for each job. But a job can wait only for jobs
        // on its own cluster, so the first choice holds for all that were given the same ones.
        let is_alike = script.cluster_flags() == scripts[0].cluster_flags();
        let cluster = match submitted.first() {
            Some(first) if is_alike => first.cluster.as_ref(),
            _ => None,
        };
        let recorded = script.submit(&after, cluster).and_then(|id| {
            record.slurm.insert(script.job.clone(), id.number);
            record.clusters.extend(id.cluster.clone().map(|name| (script.job.clone(), name)));
            submitted.push(id);
            record.write(&plan.out)
        });
        if let Err(error) = recorded {
            // A partly submitted run would only use up the allocation.
            stop(&submitted)?;
            return Err(error);
        }
    }
    Ok(scripts.into_iter().zip(submitted).map(|(script, id)| (script.job, id.number)).collect())
}

/// What [`submit`] would hand to `sbatch`, for a person to read.
pub fn describe(plan: &Plan, predicts: bool, only: Option<&str>) -> Result<String> {
    Ok(scripts(plan, predicts, only)?.iter().join("\n"))
}

pub fn work(plan: &Plan, job: &str, predicts: bool) -> Result<Option<Scores>> {
    let Some(title) = job.strip_prefix("member-") else {
        return Run::conclude(plan).map(Some);
    };
    let saved = || {
        let steps = plan.members(Some(title)).flat_map(|(_, member)| member.steps());
        steps
            .map(|step| {
                (step.is_done(), step.state().metadata().and_then(|state| state.modified()).ok())
            })
            .collect::<Vec<_>>()
    };
    let before = saved();
    let outcome = Run::member(plan, title, predicts);
    if outcome.is_err()
        && plan.monitor.is_at_time_limit()
        && let Ok(number) = env::var("SLURM_JOB_ID")
    {
        if saved() == before {
            return Err(Error::other(
                "the job's time is too short to finish a step; raise slurm.time",
            ));
        }
        plan.monitor.note("The job's time is nearly over, so it goes back into the queue.");
        call("scontrol", &["requeue".into(), number], "")?;
    }
    outcome.map(|()| None)
}

/// Whether `job` runs no model, so that its machine need not have the run's device.
pub fn needs_no_device(job: &str) -> bool {
    job == RESULTS_JOB
}

/// Waits until none of the run's jobs is left in the queue, and fails unless their steps are done.
pub fn wait(plan: &Plan, jobs: &[(String, u64)], predicts: bool) -> Result<()> {
    let mut pause = FIRST_PAUSE;
    let mut failures = 0;
    loop {
        match active(&plan.out) {
            Ok(active) if active.is_empty() => break,
            Ok(_) => failures = 0,
            Err(error) if failures == FAILURES => return Err(error),
            Err(_) => failures += 1,
        }
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause.mul_f32(1.1));
    }
    let is_asked = |title: &str, job: &str| {
        (predicts || Step::is_training(title)) && jobs.iter().any(|(name, _)| name == job)
    };
    let undone = Status::of(&plan.out, plan.spec.built_ins, plan.monitor)?.undone(is_asked);
    if undone.is_empty() {
        Ok(())
    } else {
        Err(Error::of_several("the jobs have ended, and left these steps", &undone))
    }
}

/// Cancels the run's jobs and returns how many there were. A training job saves its state first.
pub fn cancel(run: &Path) -> Result<usize> {
    record_of(run)?;
    let active = active(run)?;
    stop(&active).map(|()| active.len())
}

fn scripts(plan: &Plan, predicts: bool, only: Option<&str>) -> Result<Vec<Script>> {
    let mut scripts = Vec::new();
    for MemberJob { member, .. } in plan.jobs(predicts, only)? {
        let from = member.weights_digest().unwrap_or_default();
        let mut steps: Vec<_> = member.training_steps().map(|step| (step, "")).collect();
        if predicts {
            steps.extend(member.predictions.iter().map(|step| (step, &*from)));
        }
        let mut is_done = true;
        for (step, from) in steps {
            is_done &= Step::condition(&step.folder, Some(from))? == StepCondition::Intact;
        }
        if !is_done {
            scripts.push(Script::new(plan, &member.job(), Some(&member.spec.name), predicts)?);
        }
    }
    if predicts && (!scripts.is_empty() || plan.results_fault()?.is_some()) {
        scripts.push(Script::new(plan, RESULTS_JOB, None, predicts)?);
    }
    Ok(scripts)
}
