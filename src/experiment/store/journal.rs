//! A step's log, and how far it has come. No step fails for want of either.

use std::{
    fs::{self, File},
    io::Write,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use crate::{
    disk,
    error::{Error, Result},
    interrupt,
    progress::{self, Listener},
};

const VERSION: u32 = 1;
const INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Journal {
    pub log: PathBuf,
    last_written: Option<Instant>,
}

/// The last word from a step that has begun and not ended.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct News {
    version: u32,
    pub share_done: Option<f64>,
    pub seconds_left: Option<u64>,
    pub error: Option<String>,
}

impl Journal {
    /// Of the step with this `folder`.
    pub(crate) fn of(run: &Path, folder: &Path) -> Self {
        let name = Path::new(folder.file_name().unwrap_or_default()).with_added_extension("log");
        Self { log: run.join("logs").join(name), last_written: None }
    }

    /// Logs all that `work` tells the user, and why it failed if it does.
    pub(crate) fn keep<T>(mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(News::default());
        // A GPU backend that runs out of memory panics, and has then said so on standard error.
        let crashed =
            |_| Err(Error::other("it crashed; if a GPU ran out of memory, raise train.accumulate"));
        let work = || panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(crashed);
        let outcome = progress::heard_by(self.clone(), work);
        match &outcome {
            Ok(_) => _ = fs::remove_file(self.news_file()),
            Err(_) if interrupt::check().is_err() => {}
            Err(error) => {
                self.note(&format!("error: {error}"));
                self.write(News { error: Some(error.to_string()), ..News::default() });
            }
        }
        outcome
    }

    pub(crate) fn news(&self) -> Option<News> {
        disk::read_json(&self.news_file()).ok().filter(|news: &News| news.version == VERSION)
    }

    fn write(&self, news: News) {
        // Written in place: a reader that meets half of it has no news this once.
        let json = serde_json::to_string(&News { version: VERSION, ..news }).unwrap_or_default();
        let _ = fs::write(self.news_file(), json);
    }

    fn news_file(&self) -> PathBuf {
        self.log.with_extension("json")
    }
}

impl Listener for Journal {
    fn note(&mut self, message: &str) {
        let log = File::options().append(true).create(true).open(&self.log);
        let _ = log.and_then(|mut log| writeln!(log, "{message}"));
    }

    fn advance(&mut self, share_done: f64, left: Duration) {
        if self.last_written.is_none_or(|last| last.elapsed() >= INTERVAL) {
            self.last_written = Some(Instant::now());
            let (share_done, seconds_left) = (Some(share_done), Some(left.as_secs()));
            self.write(News { share_done, seconds_left, ..News::default() });
        }
    }
}
