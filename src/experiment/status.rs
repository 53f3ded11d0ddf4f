//! Where each step of a run stands, against its spec as that is now. Nothing is written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    Manifest, Plan,
    conclusion::RESULTS_JOB,
    slurm::{Queued, Standing, queued},
    store::{Condition, Entry, Journal, Lock, Record, Step},
};
use crate::{
    error::{Error, Result, refuse},
    ops::Compute,
    progress::note,
    spec::ExperimentSpec,
};

#[derive(Serialize)]
pub(crate) struct Status {
    /// In the order in which each member does them, and then the results.
    pub steps: Vec<StepStatus>,
}

#[derive(Serialize)]
pub(crate) struct StepStatus {
    pub name: String,
    #[serde(skip)]
    job: String,
    pub state: State,
    pub why: Option<String>,
    pub log: Option<PathBuf>,
    pub seconds_left: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Done,
    Running,
    Waiting,
    Stale,
    Failed,
}

/// A step, and what the store says of it.
struct Finding {
    entry: Entry,
    is_done: bool,
    /// Why what the store has of it will not do, if it has anything.
    stale: Option<String>,
}

impl Status {
    pub(crate) fn of(run: &Path) -> Result<Self> {
        let record = record_of(run)?;
        let queued = queued(&record.slurm)
            .inspect_err(|e| note(format!("warning: {e}")))
            .unwrap_or_default();
        let findings = against_spec(run, &record).or_else(|error| {
            note(format!("warning: what is stale cannot be told: {error}"));
            as_recorded(run, &record)
        })?;
        let mut status = Self { steps: Vec::new() };
        for finding in findings {
            let step = status.judge(run, finding, &record, &queued);
            status.steps.push(step);
        }
        Ok(status)
    }

    /// An error for each step that `is_asked`, by its title and its job, and is not done.
    pub(super) fn undone(self, is_asked: impl Fn(&str, &str) -> bool) -> Vec<Error> {
        let undone = self
            .steps
            .into_iter()
            .filter(|step| step.state != State::Done && is_asked(&step.name, &step.job));
        undone.map(|step| Error::other(step.why.unwrap_or_default()).at(step.name)).collect()
    }

    fn judge(
        &self,
        run: &Path,
        finding: Finding,
        record: &Record,
        queued: &BTreeMap<String, Queued>,
    ) -> StepStatus {
        let Finding { entry: Entry { title, job, folder }, is_done, stale } = finding;
        let before = self
            .steps
            .iter()
            .find(|step| step.state != State::Done && (step.job == job || job == RESULTS_JOB));
        let in_queue = queued.get(&job).filter(|own| own.standing != Standing::Ended);
        let is_at_work = Lock::is_on_job(run, &job)
            || in_queue.is_some_and(|own| own.standing == Standing::Running);
        // What is at work was started from the spec as it was then.
        let recorded = record
            .steps
            .iter()
            .find(|entry| entry.title == title && is_at_work)
            .map(|entry| &entry.folder);
        let journal = Journal::of(run, recorded.unwrap_or(&folder));
        let news = journal.news();
        let has_begun = news.is_some();
        let news = news.unwrap_or_default();
        let reached = news.share_done.map(|share| format!("{:.0}% done", 100. * share));
        let is_running = is_at_work
            && news.error.is_none()
            && (has_begun
                || (before.is_none() && !is_done && recorded.is_none_or(|own| *own == folder)));
        let (state, why) = match (in_queue, before) {
            _ if is_running && recorded.is_some_and(|own| *own != folder) => {
                (State::Running, Some("by the spec before it changed".into()))
            }
            _ if is_done => (State::Done, None),
            _ if is_running => (State::Running, reached),
            (Some(own), None) if own.standing == Standing::Pending => {
                (State::Waiting, Some(own.description.clone()))
            }
            (_, None) if news.error.is_some() => (State::Failed, news.error),
            (Some(own), None) if own.standing == Standing::Failed => {
                (State::Failed, Some(own.description.clone()))
            }
            (_, None) if has_begun => (
                State::Waiting,
                Some(format!(
                    "stopped, {}; run it again to go on",
                    reached.unwrap_or("just begun".into())
                )),
            ),
            _ if stale.is_some() => (State::Stale, stale),
            (_, Some(before)) => (State::Waiting, Some(format!("after {}", before.name))),
            (_, None) => (State::Waiting, Some("not begun".into())),
        };
        let slurm_log = run.join("logs").join(format!("{job}.slurm.log"));
        let log = [journal.log, slurm_log].into_iter().find(|log| log.is_file());
        let seconds_left = news.seconds_left.filter(|_| state != State::Done);
        StepStatus { name: title, job, state, why, log, seconds_left }
    }
}

/// A run of the first release has only its manifest.
pub(super) fn record_of(run: &Path) -> Result<Record> {
    match Record::read(run)? {
        Some(record) => Ok(record),
        None if run.join("manifest.json").is_file() => {
            let Manifest { spec, device, precision, ensembles, .. } = Manifest::read(run)?;
            let members = ensembles.into_iter().flat_map(|team| team.members);
            let entries = members.flat_map(|member| {
                member.training.into_iter().chain(member.predictions).map(move |folder| {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    let title = name.rsplit_once('-').map_or(&*name, |(title, _)| title).into();
                    Entry { title, job: format!("member-{}", member.name), folder }
                })
            });
            Ok(Record::new(spec.source, device, Some(precision), entries.collect()))
        }
        None => refuse!("{} is not a run; name a folder that `virgule run` wrote", run.display()),
    }
}

fn against_spec(run: &Path, record: &Record) -> Result<Vec<Finding>> {
    let spec = ExperimentSpec::load(&record.source.path, &record.source.overrides)?;
    let on = Compute::named(
        record.device.parse()?,
        record.precision.as_deref().map(str::parse).transpose()?,
    );
    let plan = Plan::new(&spec, run, &on)?;
    let (mut findings, mut entries) = (Vec::new(), plan.record().steps.into_iter());
    for (_, member) in plan.members(None) {
        let weights = member.weights_digest().ok();
        for (step, entry) in member.steps().zip(&mut entries) {
            let from = weights.as_deref().filter(|_| !Step::is_training(&step.title));
            let mut finding = Finding::of(run, entry, from)?;
            let changes = step.changes().filter(|_| !step.is_done()).map(|changes| {
                match changes.is_empty() {
                    true => "its settings or its data have changed".into(),
                    false => format!("changed since: {}", changes.join(", ")),
                }
            });
            finding.stale = finding.stale.or(changes);
            findings.push(finding);
        }
    }
    let unsound = findings
        .iter()
        .find(|finding| !finding.is_done)
        .map(|own| format!("{} is to be done", own.entry.title));
    findings.push(Finding::of_results(run, unsound.or(plan.results_fault()?)));
    Ok(findings)
}

fn as_recorded(run: &Path, record: &Record) -> Result<Vec<Finding>> {
    let findings = record.steps.iter().map(|entry| Finding::of(run, entry.clone(), None));
    let mut findings: Vec<_> = findings.collect::<Result<_>>()?;
    let is_whole = findings.iter().all(|finding| finding.is_done);
    findings.push(Finding::of_results(run, (!is_whole).then(|| "a step is to be done".into())));
    Ok(findings)
}

impl Finding {
    fn of(run: &Path, entry: Entry, from: Option<&str>) -> Result<Self> {
        Ok(match Step::condition(&run.join(&entry.folder), from)? {
            Condition::Unusable(why) => Self { entry, is_done: false, stale: Some(why) },
            condition => Self { entry, is_done: condition != Condition::Absent, stale: None },
        })
    }

    fn of_results(run: &Path, fault: Option<String>) -> Self {
        let entry = Entry {
            title: RESULTS_JOB.into(),
            job: RESULTS_JOB.into(),
            folder: RESULTS_JOB.into(),
        };
        let exists = run.join("scores.json").exists();
        Self { entry, is_done: exists && fault.is_none(), stale: fault.filter(|_| exists) }
    }
}
