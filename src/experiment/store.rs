//! A run's finished steps. Each is one folder, named for a digest of all that went into it, and
//! renamed into place when whole. So a folder that exists is done, and is never stale.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    disk,
    error::{Error, Result},
};

/// Raised whenever a fix changes what a step gives, so that older results are made again.
const REVISION: u32 = 1;

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub key: String,
    pub folder: PathBuf,
}

impl Step {
    /// `inputs` holds the step's settings, and the keys or digests of what it reads.
    pub(super) fn new(run: &Path, title: &str, inputs: impl Serialize) -> Self {
        let inputs =
            serde_json::to_vec(&(REVISION, inputs)).expect("settings can be written as JSON");
        let key = blake3::hash(&inputs).to_hex()[..16].to_string();
        Self { folder: run.join("steps").join(format!("{title}-{key}")), key }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.folder.is_dir()
    }

    /// Where unfinished work may keep its state.
    pub(super) fn state(&self) -> PathBuf {
        self.folder.with_added_extension("state")
    }

    /// Lets `fill` write the step's files.
    pub(super) fn finish(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        disk::replace_folder(&self.folder, fill)?;
        // There is none unless the step was long.
        let _ = fs::remove_file(self.state());
        Ok(())
    }
}

/// Keeps other processes out of a run's folder. The system lifts it when this one ends, however.
pub(super) struct Lock {
    _file: File,
}

impl Lock {
    pub(super) fn take(run: &Path) -> Result<Self> {
        let path = run.join("steps").join(".lock");
        let file = fs::create_dir_all(run.join("steps")).and_then(|()| File::create(&path));
        let file = file.map_err(|e| Error::writing(&path, e))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::other(format!(
                "another run is working in {}; wait for it, or choose another --out",
                run.display()
            ))),
            // Some network file systems have no locks. Steps are still renamed into place there.
            Err(TryLockError::Error(_)) => Ok(Self { _file: file }),
            Ok(()) => {
                [run, &run.join("steps")].into_iter().for_each(disk::clear_leftovers);
                Ok(Self { _file: file })
            }
        }
    }
}
