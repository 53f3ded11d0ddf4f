//! `steps/plan.json` records a run's latest plan, whether or not it has finished.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result};
use virgule_spec::Invocation;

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
    /// The cluster of each job for which Slurm named one. A number means a job only on its cluster.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub clusters: BTreeMap<String, String>,
    /// The name and the revision of each built-in member. Version 0.1.0 recorded none.
    pub built_ins: Option<Vec<(String, Option<String>)>>,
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
        Self {
            version: VERSION,
            source,
            device,
            precision,
            steps,
            slurm: BTreeMap::new(),
            clusters: BTreeMap::new(),
            built_ins: None,
        }
    }

    /// Returns `None` if the file is missing or damaged. A file from a later release is an error.
    pub fn read(run: &Path) -> Result<Option<Self>> {
        disk::read_versioned(&run.join(FILE), VERSION)
    }

    pub fn write(&self, run: &Path) -> Result<()> {
        disk::write_json(&run.join(FILE), self)
    }
}
