//! Slurm's own commands, and what they say of a run's jobs.

use std::{
    collections::BTreeMap,
    env,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use itertools::Itertools;
use virgule_core::error::{Error, Result};

use super::store::PlanRecord;

/// A job's number, and its cluster if that need not be the local one.
#[derive(Clone)]
pub struct JobId {
    pub number: u64,
    pub cluster: Option<String>,
}

pub struct QueuedJob {
    pub id: JobId,
    pub state: JobState,
    /// A description such as `Slurm job 7 is PENDING (Resources)`.
    pub description: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JobState {
    Pending,
    Running,
    Failed,
    /// The job completed or was cancelled.
    Ended,
}

pub(super) fn name_in_queue(job: &str) -> String {
    format!("virgule-{job}")
}

/// The flag that sends a command to `cluster`. The local cluster needs none.
pub(super) fn cluster_flag(cluster: Option<&String>) -> Option<String> {
    cluster.map(|name| format!("--clusters={name}"))
}

/// Looks up a run's jobs by name and number, and returns those that their controller still knows.
pub fn queued(record: &PlanRecord) -> Result<BTreeMap<String, QueuedJob>> {
    let mut listings = BTreeMap::new();
    for cluster in record.slurm.keys().map(|job| record.clusters.get(job)).unique() {
        // Asking for a job by its number is an error once the controller has forgotten it.
        let flags = ["--me", "--all", "--noheader", "--states=all", "--format=%i|%j|%T|%r"];
        let flags: Vec<_> =
            flags.map(Into::into).into_iter().chain(cluster_flag(cluster)).collect();
        listings.insert(cluster, call("squeue", &flags, "")?);
    }
    let find = |(job, &number): (&String, &u64)| {
        // Slurm reuses job numbers, so the name must match too.
        let start = format!("{number}|{}|", name_in_queue(job));
        let cluster = record.clusters.get(job);
        let (state, reason) = listings[&cluster]
            .lines()
            .find_map(|line| line.strip_prefix(&start))?
            .split_once('|')?;
        let reason = if reason == "None" { String::new() } else { format!(" ({reason})") };
        let place = cluster.map(|name| format!(" on {name}")).unwrap_or_default();
        let description = format!("Slurm job {number}{place} is {state}{reason}");
        let id = JobId { number, cluster: cluster.cloned() };
        Some((job.clone(), QueuedJob { id, state: parse_state(state), description }))
    };
    Ok(record.slurm.iter().filter_map(find).collect())
}

/// Refuses a run that still has jobs. If Slurm cannot be queried, only the file locks protect the
/// run.
pub(super) fn check_idle(run: &Path) -> Result<()> {
    PlanRecord::read(run)?;
    match active(run) {
        Ok(active) if !active.is_empty() => Err(Error::other(format!(
            "Slurm still has {} job(s) for {}; wait for them, or use `virgule cancel`",
            active.len(),
            run.display()
        ))),
        _ => Ok(()),
    }
}

pub(super) fn active(run: &Path) -> Result<Vec<JobId>> {
    let Some(record) = PlanRecord::read(run)? else { return Ok(Vec::new()) };
    let queued = queued(&record)?.into_values();
    Ok(queued
        .filter(|job| matches!(job.state, JobState::Pending | JobState::Running))
        .map(|job| job.id)
        .collect())
}

pub(super) fn stop<'a>(jobs: impl IntoIterator<Item = &'a JobId>) -> Result<()> {
    let mut by_cluster: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for JobId { number, cluster } in jobs {
        by_cluster.entry(cluster.as_ref()).or_default().push(number.to_string());
    }
    by_cluster.into_iter().try_for_each(|(cluster, numbers)| {
        let arguments: Vec<_> = cluster_flag(cluster).into_iter().chain(numbers).collect();
        call("scancel", &arguments, "").map(drop)
    })
}

/// Parses the job state codes of `man squeue`. A pre-empted job that is requeued is `PENDING`.
fn parse_state(state: &str) -> JobState {
    match state {
        "RUNNING" | "COMPLETING" | "SIGNALING" | "STAGE_OUT" | "RESIZING" => JobState::Running,
        "BOOT_FAIL" | "DEADLINE" | "FAILED" | "NODE_FAIL" | "OUT_OF_MEMORY" | "PREEMPTED"
        | "TIMEOUT" => JobState::Failed,
        "COMPLETED" | "CANCELLED" | "REVOKED" => JobState::Ended,
        _ => JobState::Pending,
    }
}

/// Runs `program` and returns its standard output.
pub(super) fn call(program: &str, arguments: &[String], input: &str) -> Result<String> {
    let unable = |e| {
        Error::other(format!("cannot run {program}: {e}; is this a Slurm cluster's login node?"))
    };
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // A user's own defaults would filter the listing, or make `scancel` ask.
    for (name, _) in env::vars_os() {
        if ["SQUEUE_", "SCANCEL_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    // Only a new job may go wherever the user's default says. The others are where they are.
    if program != "sbatch" {
        command.env_remove("SLURM_CLUSTERS");
    }
    let mut child = command.spawn().map_err(unable)?;
    // A program that rejects its flags reads no input. Its error is reported below.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().map_err(unable)?;
    if !output.status.success() {
        return Err(Error::other(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
