//! How long a predicting step took, which is what a sweep counts as a member's cost.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{disk, error::Result};

const FILE: &str = "timing.json";
const VERSION: u32 = 1;

/// Loading the model is not counted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Timing {
    version: u32,
    words: u64,
    seconds: f64,
}

impl Timing {
    pub(super) fn write(step: &Path, words: u64, time: Duration) -> Result<()> {
        disk::write_json(
            &step.join(FILE),
            &Self { version: VERSION, words, seconds: time.as_secs_f64() },
        )
    }

    /// A member's speed over `steps`. None if none was timed, as for another system's files.
    pub(crate) fn words_per_second(steps: &[PathBuf]) -> Option<f64> {
        let timings =
            steps.iter().filter_map(|step| disk::read_json::<Self>(&step.join(FILE)).ok());
        let timings = timings.filter(|timing| timing.version == VERSION);
        let (words, seconds) =
            timings.fold((0, 0.), |(w, s), timing| (w + timing.words, s + timing.seconds));
        (words > 0 && seconds > 0.).then(|| words as f64 / seconds)
    }
}
