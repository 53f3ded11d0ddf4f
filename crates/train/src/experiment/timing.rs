//! How long a predicting step took, which is what a sweep counts as a member's cost.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result};
use virgule_eval::sweep::Speed;
use virgule_model::ops::Compute;

const FILE: &str = "timing.json";
const VERSION: u32 = 1;

/// The time that a prediction step took, without loading the model.
#[derive(Serialize, Deserialize)]
pub struct Timing {
    version: u32,
    words: u64,
    seconds: f64,
    device: String,
    threads: usize,
}

impl Timing {
    pub(super) fn write(step: &Path, words: u64, time: Duration, compute: &Compute) -> Result<()> {
        let timing = Self {
            version: VERSION,
            words,
            seconds: time.as_secs_f64(),
            device: compute.device.to_string(),
            threads: rayon::current_num_threads(),
        };
        disk::write_json(&step.join(FILE), &timing)
    }

    /// The words and the time of all `steps` together. None if none was timed, as for another
    /// system's files.
    pub fn speed<'a>(steps: impl IntoIterator<Item = &'a PathBuf>) -> Option<Speed> {
        let mut words = 0;
        let mut seconds = 0.;
        for timing in Self::read(steps) {
            words += timing.words;
            seconds += timing.seconds;
        }
        (words > 0 && seconds > 0.).then_some(Speed { words, seconds })
    }

    /// Each device and number of threads on which any of `steps` was timed.
    pub fn conditions<'a>(steps: impl Iterator<Item = &'a PathBuf>) -> Vec<String> {
        let all = Self::read(steps).map(|t| format!("{} with {} thread(s)", t.device, t.threads));
        all.sorted().dedup().collect()
    }

    fn read<'a>(steps: impl IntoIterator<Item = &'a PathBuf>) -> impl Iterator<Item = Self> {
        steps.into_iter().filter_map(|step| disk::read_versioned(&step.join(FILE), VERSION).ok()?)
    }
}
