//! `[slurm]`: the resources that each job requests. The values are left for Slurm to validate.

use std::collections::BTreeMap;

use serde::Deserialize;
use virgule_core::error::Result;

use super::file::SpecFile;

/// The options of `sbatch` for a run's jobs.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SlurmSpec {
    partition: Option<String>,
    account: Option<String>,
    qos: Option<String>,
    constraint: Option<String>,
    time: Option<String>,
    memory: Option<String>,
    cpus: Option<u16>,
    gpus: Option<u16>,
    /// Any other flags of `sbatch`.
    options: Vec<String>,
    /// Settings that override these for a member's job and, in `vote`, for the job that votes.
    member: BTreeMap<String, Self>,
    vote: Option<Box<Self>>,
    #[serde(skip)]
    pub asks_for_gpus: bool,
}

impl SlurmSpec {
    pub(super) fn check(mut self, members: &[&str], source: &SpecFile) -> Result<Self> {
        for name in self.member.keys() {
            source.check_member("slurm.member", name, members)?;
        }
        let mut inner = self.member.values().chain(self.vote.as_deref());
        for option in inner.clone().chain([&self]).flat_map(|table| &table.options) {
            // `sbatch` would take any other argument for the job's script.
            let is_flag = option.starts_with("--") && option.len() > 2;
            source.require(
                is_flag,
                "slurm.options",
                format!("write {option:?} as \"--NAME=VALUE\""),
            )?;
        }
        if inner.any(|table| !table.member.is_empty() || table.vote.is_some()) {
            return Err(source.error("slurm", "`member` and `vote` go directly under [slurm]"));
        }
        let has_gpu =
            |name: &&str| self.member.get(*name).and_then(|job| job.gpus).or(self.gpus) > Some(0);
        let remedy = "a run has one kind of device; give `gpus` to every member or to none";
        source.require(
            members.iter().any(has_gpu) == members.iter().all(has_gpu),
            "slurm",
            remedy,
        )?;
        self.asks_for_gpus = members.iter().any(has_gpu);
        Ok(self)
    }

    /// The flags of `sbatch` for a `member`'s job. `None` means the job that votes, which needs no
    /// GPU.
    pub fn flags(&self, member: Option<&str>) -> Vec<String> {
        let job = member.map_or(self.vote.as_deref(), |name| self.member.get(name));
        let tables = || job.into_iter().chain([self]);
        let text =
            |key: fn(&Self) -> &Option<String>| tables().find_map(|table| key(table).clone());
        let usual_gpus = if member.is_some() { self.gpus } else { None };
        let gpus = job.and_then(|job| job.gpus).or(usual_gpus);
        let flags = [
            ("partition", text(|table| &table.partition)),
            ("account", text(|table| &table.account)),
            ("qos", text(|table| &table.qos)),
            ("constraint", text(|table| &table.constraint)),
            ("time", text(|table| &table.time)),
            ("mem", text(|table| &table.memory)),
            ("cpus-per-task", tables().find_map(|table| table.cpus).map(|cpus| cpus.to_string())),
            ("gres", gpus.filter(|&gpus| gpus > 0).map(|gpus| format!("gpu:{gpus}"))),
        ];
        let flags =
            flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        flags.chain(tables().rev().flat_map(|table| table.options.clone())).collect()
    }
}
