//! File locks between processes. The system releases a lock when its process ends for any reason.

use std::{
    fs,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
};

/// `status` takes a lock briefly to test it, so a failed attempt is retried.
const TRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(20);

pub struct Lock {
    _file: File,
}

impl Lock {
    /// Keeps every other process out of the run.
    pub fn run(run: &Path) -> Result<Self> {
        let (lock, is_real) = Self::take(run, run.join("steps/.lock"), File::try_lock)?;
        if is_real {
            for folder in ["", "steps", "logs"] {
                disk::clear_leftovers(&run.join(folder));
            }
        }
        Ok(lock)
    }

    /// Takes a shared lock, which admits only other processes that work on single members.
    pub fn part_of_run(run: &Path) -> Result<Self> {
        Ok(Self::take(run, run.join("steps/.lock"), File::try_lock_shared)?.0)
    }

    /// Locks one job: a member's steps, or the results.
    pub fn job(run: &Path, job: &str) -> Result<Self> {
        Ok(Self::take(run, job_file(run, job), File::try_lock)?.0)
    }

    pub fn is_on_job(run: &Path, job: &str) -> bool {
        let file = File::open(job_file(run, job));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Also returns whether the file system supports locks. Some network file systems do not, and
    /// steps are still renamed into place there.
    fn take(
        run: &Path,
        path: PathBuf,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<(Self, bool)> {
        let open = |()| File::options().read(true).append(true).create(true).open(&path);
        let file = fs::create_dir_all(path.parent().unwrap_or(run)).and_then(open);
        let file = file.map_err(|e| Error::writing(&path, e))?;
        for _ in 0..TRIES {
            match lock(&file) {
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                taken => return Ok((Self { _file: file }, taken.is_ok())),
            }
        }
        let run = run.display();
        Err(Error::other(format!(
            "another run is working in {run}; wait for it, or choose another output"
        ))
        .hint(Setting::Output))
    }
}

fn job_file(run: &Path, job: &str) -> PathBuf {
    run.join("logs").join(format!(".{job}.lock"))
}
