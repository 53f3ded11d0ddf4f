//! `steps/plan.json` records a run's latest plan, whether or not it has finished.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result, spec::Invocation};

const FILE: &str = "steps/plan.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct PlanRecord {
    version: u32,
    pub source: Invocation,
    pub device: String,
    /// This is `None` if the user did not choose a precision.
    pub precision: Option<String>,
    pub steps: Vec<PlannedStep>,
    /// Slurm's number for each job that was submitted.
    pub slurm: BTreeMap<String, u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlannedStep {
    pub title: String,
    /// The job that runs the step.
    pub job: String,
    /// The step's folder, relative to the run's folder.
    pub folder: PathBuf,
}

impl PlanRecord {
    pub fn new(
        source: Invocation,
        device: String,
        precision: Option<String>,
        steps: Vec<PlannedStep>,
    ) -> Self {
        Self { version: VERSION, source, device, precision, steps, slurm: BTreeMap::new() }
    }

    /// Returns `None` if the file is missing or damaged. A file from a later release is an error.
    pub fn read(run: &Path) -> Result<Option<Self>> {
        disk::read_versioned(&run.join(FILE), VERSION)
    }

    pub fn write(&self, run: &Path) -> Result<()> {
        disk::write_json(&run.join(FILE), self)
    }
}
