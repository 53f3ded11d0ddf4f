//! `steps/plan.json`: what was last asked of a run, finished or not.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{disk, error::Result, spec::Invocation};

const FILE: &str = "steps/plan.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    pub source: Invocation,
    pub device: String,
    /// None if the user named none.
    pub precision: Option<String>,
    pub steps: Vec<Entry>,
    /// Slurm's number for each job that was submitted.
    pub slurm: BTreeMap<String, u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub title: String,
    /// The job that does it.
    pub job: String,
    /// Within the run.
    pub folder: PathBuf,
}

impl Record {
    pub(crate) fn new(
        source: Invocation,
        device: String,
        precision: Option<String>,
        steps: Vec<Entry>,
    ) -> Self {
        Self { version: VERSION, source, device, precision, steps, slurm: BTreeMap::new() }
    }

    /// None if it is missing or damaged. One from a later release is an error.
    pub(crate) fn read(run: &Path) -> Result<Option<Self>> {
        let json: Value = disk::read_json(&run.join(FILE)).unwrap_or_default();
        disk::check_version(&run.join(FILE), &json, VERSION)?;
        Ok(Self::deserialize(json).ok())
    }

    pub(crate) fn write(&self, run: &Path) -> Result<()> {
        disk::write_json(&run.join(FILE), self)
    }
}
