//! Punctuates files, folders and pipes, and writes to files or to standard output.

mod idle_input;
mod input;
mod job;
mod naming;
mod plan;
mod rejects;
mod sniff;
mod table;

use std::{path::PathBuf, time::Duration};

use virgule_core::{
    error::{Error, Reason, Result},
    monitor::Monitor,
};
use virgule_transcript::Format;

pub(crate) use self::plan::Destination;
pub use self::sniff::options_for;
use self::{
    job::{Job, Shared},
    rejects::Rejects,
};
use super::{Options, Punctuator};

/// Takes the bytes for standard output.
type Print = fn(&[u8]) -> Result<()>;

/// How the inputs are read.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Without a format, it is detected from each input's name or first bytes.
    pub format: Option<Format>,
    /// How long a pipe may be silent before the words that are waiting are let out.
    pub flush_after: Option<Duration>,
}

/// What to read, and where to write.
pub(crate) struct Files {
    /// Files and folders. `-`, or none at all, stands for standard input.
    pub inputs: Vec<PathBuf>,
    pub destination: Destination,
    pub reading: Reading,
    pub skips_existing: bool,
    /// The file for bad rows. Without one, a bad row stops its input.
    pub rejects: Option<PathBuf>,
}

impl Files {
    /// Rejects options that suit none of the `jobs`, so that they fail only once.
    pub(crate) fn check(jobs: &[Job], punctuator: &Punctuator, options: &Options) -> Result<()> {
        jobs.first()
            .map_or(Ok(()), |job| punctuator.check(&Job::options_for(&job.layouts, options)))
    }

    /// Runs the `jobs` of [`Self::plan`]. One that fails stops no other.
    pub(crate) fn run(
        &self,
        jobs: &[Job],
        punctuator: &Punctuator,
        options: &Options,
        monitor: &Monitor,
        print: Print,
    ) -> Result<()> {
        Self::check(jobs, punctuator, options)?;
        let rejects =
            self.rejects.as_deref().map(|path| Rejects::create(path, self.skips_existing));
        let rejects = rejects.transpose()?;
        let mut shared =
            Shared { punctuator, options, reading: self.reading, monitor, print, rejects };
        let mut failures = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            let outcome =
                table::run(job, &mut shared).unwrap_or_else(|| job.clone().run(&mut shared));
            let Err(error) = outcome else { continue };
            if jobs.len() == 1 || error.reason() == Reason::Cancelled {
                return Err(error);
            }
            // Every later file might wait for the same download to time out.
            if error.reason() == Reason::Network && index + 1 < jobs.len() {
                failures.push(error.then("; the files after this one were not read"));
                break;
            }
            failures.push(error);
        }
        if let Some(rejects) = &shared.rejects {
            rejects.report(monitor);
        }
        if failures.is_empty() {
            return Ok(());
        }
        let heading = format!("{} of {} files failed", failures.len(), jobs.len());
        Err(Error::of_several(heading, &failures))
    }
}
