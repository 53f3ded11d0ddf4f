//! Slurm's own commands, and what they say of a run's jobs.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    io::Write,
    process::{Command, Stdio},
};

use virgule_core::error::{Error, Result};

pub struct QueuedJob {
    pub number: u64,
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

/// Looks up `jobs` by name and number, and returns those that the controller still knows.
pub fn queued(jobs: &BTreeMap<String, u64>) -> Result<BTreeMap<String, QueuedJob>> {
    if jobs.is_empty() {
        return Ok(BTreeMap::new());
    }
    // Asking for a job by its number is an error once the controller has forgotten it.
    let flags = ["--me", "--all", "--noheader", "--states=all", "--format=%i|%j|%T|%r"];
    let listing = call("squeue", &flags.map(Into::into), "")?;
    let find = |(job, &number): (&String, &u64)| {
        // Slurm reuses job numbers, so the name must match too.
        let start = format!("{number}|{}|", name_in_queue(job));
        let (state, reason) =
            listing.lines().find_map(|line| line.strip_prefix(&start))?.split_once('|')?;
        let reason = if reason == "None" { String::new() } else { format!(" ({reason})") };
        let description = format!("Slurm job {number} is {state}{reason}");
        Some((job.clone(), QueuedJob { number, state: parse_state(state), description }))
    };
    Ok(jobs.iter().filter_map(find).collect())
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
    let is_default = |name: &OsString| {
        ["SQUEUE_", "SCANCEL_"].iter().any(|own| name.to_string_lossy().starts_with(own))
    };
    env::vars_os()
        .map(|(name, _)| name)
        .filter(is_default)
        .for_each(|name| _ = command.env_remove(name));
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
