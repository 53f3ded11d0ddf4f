//! Reports the state of each step of a run against the current spec. Nothing is written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Serialize;
use virgule_core::{
    built_in::BuiltIns,
    error::{Error, Result},
    monitor::Monitor,
    refuse,
};
use virgule_model::ops::Compute;
use virgule_spec::ExperimentSpec;

use super::{
    Manifest, Plan,
    final_step::RESULTS_JOB,
    queue::{JobState, QueuedJob, queued},
    store::{Lock, PlanRecord, PlannedStep, Step, StepCondition, StepLog},
};

#[derive(Serialize)]
pub struct Status {
    /// Each member's steps in the order in which they run, followed by the results step.
    pub steps: Vec<StepStatus>,
}

#[derive(Serialize)]
pub struct StepStatus {
    pub name: String,
    #[serde(skip)]
    job: String,
    pub state: StepState,
    pub why: Option<String>,
    pub log: Option<PathBuf>,
    pub seconds_left: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Done,
    Running,
    Waiting,
    Stale,
    Failed,
}

struct StoredStep {
    entry: PlannedStep,
    is_done: bool,
    /// Why the step's stored output is out of date or damaged, if it is.
    stale: Option<String>,
}

impl Status {
    pub fn of(run: &Path, built_ins: BuiltIns, monitor: &Monitor) -> Result<Self> {
        let record = record_of(run)?;
        let queued = queued(&record)
            .inspect_err(|e| monitor.note(format!("warning: {e}")))
            .unwrap_or_default();
        let stored_steps = against_spec(run, &record, built_ins, monitor).or_else(|error| {
            monitor.note(format!("warning: what is stale cannot be told: {error}"));
            as_recorded(run, &record)
        })?;
        let mut status = Self { steps: Vec::new() };
        for stored in stored_steps {
            let step = status.step_status(run, stored, &record, &queued);
            status.steps.push(step);
        }
        Ok(status)
    }

    /// Returns an error for each unfinished step that `is_asked` selects by title and job.
    pub(super) fn undone(self, is_asked: impl Fn(&str, &str) -> bool) -> Vec<Error> {
        let undone = self
            .steps
            .into_iter()
            .filter(|step| step.state != StepState::Done && is_asked(&step.name, &step.job));
        undone.map(|step| Error::other(step.why.unwrap_or_default()).at(step.name)).collect()
    }

    fn step_status(
        &self,
        run: &Path,
        stored: StoredStep,
        record: &PlanRecord,
        queued: &BTreeMap<String, QueuedJob>,
    ) -> StepStatus {
        let StoredStep { entry: PlannedStep { title, job, folder }, is_done, stale } = stored;
        let before = self
            .steps
            .iter()
            .find(|step| step.state != StepState::Done && (step.job == job || job == RESULTS_JOB));
        let in_queue = queued.get(&job).filter(|queued| queued.state != JobState::Ended);
        let is_active = Lock::is_on_job(run, &job)
            || in_queue.is_some_and(|queued| queued.state == JobState::Running);
        // A running step was started from the spec as it was recorded, which may since have
        // changed.
        let recorded = record.steps.iter().find(|entry| is_active && entry.title == title);
        let recorded = recorded.map(|entry| &entry.folder);
        let is_as_recorded = recorded.is_none_or(|recorded| *recorded == folder);
        let step_log = StepLog::of(run, recorded.unwrap_or(&folder));
        let progress = step_log.progress();
        let has_begun = progress.is_some();
        let progress = progress.unwrap_or_default();
        let reached = progress.share_done.map(|share| format!("{:.0}% done", 100. * share));
        let is_running = is_active
            && progress.error.is_none()
            && (has_begun || (before.is_none() && !is_done && is_as_recorded));
        let (state, why) = match (in_queue, before) {
            _ if is_running && !is_as_recorded => {
                (StepState::Running, Some("by the spec before it changed".into()))
            }
            _ if is_done => (StepState::Done, None),
            _ if is_running => (StepState::Running, reached),
            (Some(queued), None) if queued.state == JobState::Pending => {
                (StepState::Waiting, Some(queued.description.clone()))
            }
            (_, None) if progress.error.is_some() => (StepState::Failed, progress.error),
            (Some(queued), None) if queued.state == JobState::Failed => {
                (StepState::Failed, Some(queued.description.clone()))
            }
            (_, None) if has_begun => (
                StepState::Waiting,
                Some(format!(
                    "stopped, {}; run it again to go on",
                    reached.unwrap_or("just begun".into())
                )),
            ),
            _ if stale.is_some() => (StepState::Stale, stale),
            (_, Some(before)) => (StepState::Waiting, Some(format!("after {}", before.name))),
            (_, None) => (StepState::Waiting, Some("not begun".into())),
        };
        let slurm_log = run.join("logs").join(format!("{job}.slurm.log"));
        let log = [step_log.log, slurm_log].into_iter().find(|log| log.is_file());
        let seconds_left = if state == StepState::Done { None } else { progress.seconds_left };
        StepStatus { name: title, job, state, why, log, seconds_left }
    }
}

/// Reads a run's plan record. A run of the first release has none, so it is rebuilt from the
/// manifest.
pub(super) fn record_of(run: &Path) -> Result<PlanRecord> {
    match PlanRecord::read(run)? {
        Some(record) => Ok(record),
        None if run.join("manifest.json").is_file() => {
            let Manifest { spec, device, precision, ensembles, .. } = Manifest::read(run)?;
            let members = ensembles.into_iter().flat_map(|ensemble| ensemble.members);
            let entries = members.flat_map(|member| {
                member.training.into_iter().chain(member.predictions).map(move |folder| {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    let title = name.rsplit_once('-').map_or(&*name, |(title, _)| title).into();
                    PlannedStep { title, job: format!("member-{}", member.name), folder }
                })
            });
            Ok(PlanRecord::new(spec.source, device, Some(precision), entries.collect()))
        }
        None => refuse!("{} is not a run; name a folder that `virgule run` wrote", run.display()),
    }
}

fn against_spec(
    run: &Path,
    record: &PlanRecord,
    built_ins: BuiltIns,
    monitor: &Monitor,
) -> Result<Vec<StoredStep>> {
    let spec = ExperimentSpec::load(&record.source.path, &record.source.overrides, built_ins)?;
    let compute = Compute::unopened(
        record.device.parse()?,
        record.precision.as_deref().map(str::parse).transpose()?,
    );
    let plan = Plan::new(&spec, run, &compute, monitor)?;
    let mut stored_steps = Vec::new();
    let mut entries = plan.record().steps.into_iter();
    for (_, member) in plan.members(None) {
        let weights = member.weights_digest().ok();
        for (step, entry) in member.steps().zip(&mut entries) {
            let from = if Step::is_training(&step.title) { None } else { weights.as_deref() };
            let mut stored = StoredStep::of(run, entry, from)?;
            if !step.is_done()
                && let Some(changes) = step.changes()
            {
                stored.stale = Some(match changes.is_empty() {
                    true => "its settings or its data have changed".into(),
                    false => format!("changed since: {}", changes.join(", ")),
                });
            }
            stored_steps.push(stored);
        }
    }
    let unfinished = stored_steps
        .iter()
        .find(|stored| !stored.is_done)
        .map(|stored| format!("{} is to be done", stored.entry.title));
    stored_steps.push(StoredStep::of_results(run, unfinished.or(plan.results_fault()?)));
    Ok(stored_steps)
}

fn as_recorded(run: &Path, record: &PlanRecord) -> Result<Vec<StoredStep>> {
    let stored_steps = record.steps.iter().map(|entry| StoredStep::of(run, entry.clone(), None));
    let mut stored_steps: Vec<_> = stored_steps.collect::<Result<_>>()?;
    let is_whole = stored_steps.iter().all(|stored| stored.is_done);
    stored_steps
        .push(StoredStep::of_results(run, (!is_whole).then(|| "a step is to be done".into())));
    Ok(stored_steps)
}

impl StoredStep {
    fn of(run: &Path, entry: PlannedStep, from: Option<&str>) -> Result<Self> {
        Ok(match Step::condition(&run.join(&entry.folder), from)? {
            StepCondition::Unusable(why) => Self { entry, is_done: false, stale: Some(why) },
            condition => Self { entry, is_done: condition != StepCondition::Absent, stale: None },
        })
    }

    fn of_results(run: &Path, fault: Option<String>) -> Self {
        let entry = PlannedStep {
            title: RESULTS_JOB.into(),
            job: RESULTS_JOB.into(),
            folder: RESULTS_JOB.into(),
        };
        let exists = run.join("scores.json").exists();
        Self { entry, is_done: exists && fault.is_none(), stale: if exists { fault } else { None } }
    }
}
