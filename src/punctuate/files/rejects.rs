//! The file in which bad rows are set aside.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use serde_json::json;
use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
};

use crate::punctuate::outputs::BadRow;

/// Each row is written at once, since a live source may end only with a signal.
pub(super) struct Rejects {
    path: PathBuf,
    file: File,
    count: usize,
}

impl Rejects {
    /// With `appends`, the rows of an earlier run stay, as its outputs do.
    pub(super) fn create(path: &Path, appends: bool) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let mut open = File::options();
        open.create(true).write(true).append(appends).truncate(!appends);
        let file = fs::create_dir_all(folder).and_then(|()| open.open(path));
        Ok(Self { path: path.into(), file: file.map_err(|e| Error::writing(path, e))?, count: 0 })
    }

    pub(super) fn add(&mut self, input: &str, bad: &BadRow) -> Result<()> {
        self.count += 1;
        let record = json!({
            "file": input,
            "line": bad.line,
            "error": bad.error.to_string(),
            "row": bad.row.replace('\0', "\u{fffd}"),
        });
        let line = format!("{record}\n");
        self.file.write_all(line.as_bytes()).map_err(|e| Error::writing(&self.path, e))
    }

    pub(super) fn report(&self, monitor: &Monitor) {
        if self.count > 0 {
            let path = self.path.display();
            monitor.note(format!("warning: {} bad row(s) were set aside in {path}", self.count));
        }
    }
}
