//! One job as `sbatch` takes it. Its flags are arguments, and no shell sees them; its command is
//! quoted word by word.

use std::{fmt, path::Path};

use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};

use super::program::program;
use crate::experiment::{
    Plan,
    queue::{JobId, call, cluster_flag, name_in_queue},
};

/// Seconds before its time limit at which a job saves and goes back into the queue.
const WARNING: u32 = 90;

pub(super) struct Script {
    pub job: String,
    flags: Vec<String>,
    text: String,
}

impl Script {
    /// The job asks for the resources of `member`. `None` stands for the job that votes.
    pub(super) fn new(
        plan: &Plan,
        job: &str,
        member: Option<&str>,
        predicts: bool,
    ) -> Result<Self> {
        let source = &plan.spec.source;
        let out = disk::resolve(&plan.out);
        let mut words: Vec<_> = program()?.iter().map(|word| text(word)).collect::<Result<_>>()?;
        words.extend([
            if predicts { "run" } else { "train" }.into(),
            text(&source.path)?,
            format!("--out={}", text(&out)?),
            format!("--job={job}"),
            format!("--device={}", plan.compute.device),
        ]);
        words.extend(
            plan.compute.chosen_precision().map(|precision| format!("--precision={precision}")),
        );
        words.extend(source.overrides.iter().map(|change| format!("--set={change}")));
        let command = shlex::try_join(words.iter().map(String::as_str)).map_err(Error::input)?;

        let log = text(&out.join("logs").join(format!("{job}.slurm.log")))?;
        // A backslash anywhere turns off the patterns that start with `%`.
        let log =
            if log.contains('\\') { log.replace('\\', "\\\\") } else { log.replace('%', "%%") };
        let mut flags = plan.spec.slurm.flags(member);
        flags.extend([
            format!("--job-name={}", name_in_queue(job)),
            format!("--output={log}"),
            format!("--signal=B:USR1@{WARNING}"),
        ]);
        flags.extend(
            ["--open-mode=append", "--nodes=1", "--ntasks=1", "--requeue", "--parsable"]
                .map(Into::into),
        );
        // With `exec`, the signals that Slurm sends the shell reach the program.
        let text = format!("#!/bin/sh\nexec {command} --threads=\"${{SLURM_CPUS_ON_NODE:-1}}\"\n");
        Ok(Self { job: job.into(), flags, text })
    }

    pub(super) fn cluster_flags(&self) -> Vec<&String> {
        self.flags.iter().filter(|flag| flag.starts_with("--cluster")).collect()
    }

    /// Submits the job, to `cluster` if that is given. It starts once the jobs in `after` have
    /// succeeded.
    pub(super) fn submit(&self, after: &[u64], cluster: Option<&String>) -> Result<JobId> {
        let mut flags = self.flags.clone();
        flags.extend(cluster_flag(cluster));
        if !after.is_empty() {
            let numbers: String = after.iter().map(|number| format!(":{number}")).collect();
            flags.extend([
                format!("--dependency=afterok{numbers}"),
                "--kill-on-invalid-dep=yes".into(),
            ]);
        }
        // The number may be followed by `;` and a cluster's name.
        let answer = call("sbatch", &flags, &self.text)?;
        let last = answer.lines().last().unwrap_or_default().trim();
        let (number, cluster) =
            last.split_once(';').map_or((last, None), |(a, b)| (a, Some(b.into())));
        number.parse().map(|number| JobId { number, cluster }).map_err(|_| {
            Error::other(format!("sbatch answered {answer:?}, and not a job's number"))
        })
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = shlex::try_join(self.flags.iter().map(String::as_str)).unwrap_or_default();
        write!(f, "sbatch {flags}\n{}", self.text)
    }
}

fn text(path: &Path) -> Result<String> {
    let Some(text) = path.to_str() else { refuse!("{} is not UTF-8; rename it", path.display()) };
    Ok(text.into())
}
