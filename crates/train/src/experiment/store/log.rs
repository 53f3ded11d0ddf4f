//! A step's log and progress files. A step never fails because either cannot be written.

use std::{
    fs,
    fs::File,
    io::Write,
    panic,
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    monitor::{Listener, Monitor},
};

const VERSION: u32 = 1;
const INTERVAL: Duration = Duration::from_secs(2);

pub struct StepLog {
    pub log: PathBuf,
    last_written: Mutex<Option<Instant>>,
}

/// The latest progress of a step that has started but not finished.
#[derive(Default, Serialize, Deserialize)]
pub struct StepProgress {
    version: u32,
    pub share_done: Option<f64>,
    pub seconds_left: Option<u64>,
    pub error: Option<String>,
}

impl StepLog {
    pub fn of(run: &Path, folder: &Path) -> Self {
        let name = Path::new(folder.file_name().unwrap_or_default()).with_added_extension("log");
        Self { log: run.join("logs").join(name), last_written: Mutex::default() }
    }

    /// Logs all that `work` tells the user, and why it failed if it does.
    pub fn keep<T>(self, monitor: &Monitor, work: impl FnOnce(&Monitor) -> Result<T>) -> Result<T> {
        self.write(StepProgress::default());
        let log = Arc::new(self);
        let monitor = monitor.with_listener(log.clone());
        // A GPU backend that runs out of memory panics, and has then said so on standard error.
        let crashed =
            |_| Err(Error::other("it crashed; if a GPU ran out of memory, raise train.accumulate"));
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(|| work(&monitor))).unwrap_or_else(crashed);
        match &outcome {
            Ok(_) => _ = fs::remove_file(log.progress_file()),
            Err(_) if monitor.is_cancelled() => {}
            Err(error) => {
                log.note(&format!("error: {error}"));
                log.write(StepProgress {
                    error: Some(error.to_string()),
                    ..StepProgress::default()
                });
            }
        }
        outcome
    }

    pub fn progress(&self) -> Option<StepProgress> {
        disk::read_versioned(&self.progress_file(), VERSION).ok()?
    }

    fn write(&self, progress: StepProgress) {
        // The file is written in place. A reader that sees half of it just gets no progress that
        // time.
        let json = serde_json::to_string(&StepProgress { version: VERSION, ..progress })
            .unwrap_or_default();
        let _ = fs::write(self.progress_file(), json);
    }

    fn progress_file(&self) -> PathBuf {
        self.log.with_extension("json")
    }
}

impl Listener for StepLog {
    fn note(&self, message: &str) {
        let log = File::options().append(true).create(true).open(&self.log);
        let _ = log.and_then(|mut log| writeln!(log, "{message}"));
    }

    fn advance(&self, share_done: f64, left: Duration) {
        let mut last_written = self.last_written.lock();
        if last_written.is_none_or(|last| last.elapsed() >= INTERVAL) {
            *last_written = Some(Instant::now());
            self.write(StepProgress {
                share_done: Some(share_done),
                seconds_left: Some(left.as_secs()),
                ..StepProgress::default()
            });
        }
    }
}
