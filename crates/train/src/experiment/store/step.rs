//! A step is one folder, named for a digest of all its inputs and renamed into place when it is
//! complete. So it is never stale, and its checksums show whether it has been damaged since.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::{Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};

use super::{InputRecord, REVISION, StepChecksums, digest_of};

const KEY_LENGTH: usize = 16;
const CHECKSUMS_FILE: &str = "step.json";

/// A unit of work whose output is one folder in the run.
#[derive(Debug, Clone)]
pub struct Step {
    pub key: String,
    pub folder: PathBuf,
    /// Its folder's name without the key, and with any suffix.
    pub title: String,
    inputs: InputRecord,
}

/// All that determines a step. Its fields are recorded under the names that a user knows them by.
pub trait StepInputs: Serialize {
    /// The same fields, laid out as the step's key is computed from them.
    fn keyed(&self) -> Value;
}

#[derive(PartialEq)]
pub enum StepCondition {
    Absent,
    Intact,
    /// The step has no checksums, as the first release wrote none.
    Unchecked,
    /// The step cannot be used, for the given reason.
    Unusable(String),
}

impl Step {
    pub fn new(run: &Path, title: String, inputs: &impl StepInputs) -> Self {
        let key = digest_of(json!([REVISION, inputs.keyed()]))[..KEY_LENGTH].to_string();
        let inputs = InputRecord::new(json!(inputs));
        Self { folder: run.join("steps").join(format!("{title}-{key}")), key, title, inputs }
    }

    /// Tells the step apart from the same one for another seed. Its folder keeps its name, so that a
    /// seed's steps are found again whichever other seeds are listed.
    pub fn with_suffix(self, suffix: &str) -> Self {
        Self { title: self.title + suffix, ..self }
    }

    pub fn is_training(title: &str) -> bool {
        title.starts_with("train-")
    }

    /// Whether the step's folder exists. Its contents are not checked.
    pub fn is_done(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn lacks_checksums(&self) -> bool {
        self.is_done() && !self.folder.join(CHECKSUMS_FILE).exists()
    }

    /// Refuses a finished step whose files are not as it wrote them.
    pub fn check(folder: &Path) -> Result<()> {
        match Self::condition(folder, None)? {
            StepCondition::Unusable(why) => refuse!("{why}; `virgule run` makes it again"),
            _ => Ok(()),
        }
    }

    /// Verifies all the step's files. If given, `from` is the digest of earlier steps that its
    /// checksums must record.
    pub fn condition(folder: &Path, from: Option<&str>) -> Result<StepCondition> {
        let path = folder.join(CHECKSUMS_FILE);
        let damaged = |path: PathBuf| {
            StepCondition::Unusable(format!("{} is cut off or damaged", path.display()))
        };
        Ok(match StepChecksums::read(&path)? {
            None if !folder.is_dir() => StepCondition::Absent,
            None if !path.exists() => StepCondition::Unchecked,
            None => damaged(path),
            Some(checksums) if from.is_some_and(|from| from != checksums.from) => {
                StepCondition::Unusable("its member has been trained again".into())
            }
            Some(checksums) => {
                checksums.broken_file(folder)?.map_or(StepCondition::Intact, damaged)
            }
        })
    }

    /// Returns a digest of the step's files, or an empty string if it has no checksums.
    pub fn contents(&self) -> Result<String> {
        Ok(StepChecksums::read(&self.folder.join(CHECKSUMS_FILE))?
            .map(|checksums| checksums.digest())
            .unwrap_or_default())
    }

    /// If it has been done before with other inputs, the names of those that changed.
    pub fn changes(&self) -> Option<Vec<String>> {
        let folders = list(self.folder.parent()?).filter(|(title, ..)| *title == self.title);
        let changes =
            folders.map(|(.., folder)| match StepChecksums::read(&folder.join(CHECKSUMS_FILE)) {
                Ok(Some(checksums)) => self.inputs.changes(&checksums.inputs),
                _ => Vec::new(),
            });
        changes.min_by_key(|changes| (changes.is_empty(), changes.len()))
    }

    /// Where unfinished work may keep its state.
    pub fn state(&self) -> PathBuf {
        self.folder.with_added_extension("state")
    }

    /// Lets `fill` write the step's files, then adds checksums and moves the folder into place.
    pub fn finish(&self, from: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        disk::replace_folder(&self.folder, |staged| {
            fill(staged).and_then(|()| self.write_checksums(staged, from))
        })?;
        self.forget_state();
        Ok(())
    }

    pub fn write_checksums(&self, folder: &Path, from: &str) -> Result<()> {
        StepChecksums::new(&self.inputs, from, folder, &[folder.into()])?
            .write(&folder.join(CHECKSUMS_FILE))
    }

    /// Lets `change` edit the step's files. A crash in between leaves the step without checksums,
    /// so it does not count as damaged.
    pub fn amend(&self, change: impl FnOnce() -> Result<()>) -> Result<()> {
        fs::remove_file(self.folder.join(CHECKSUMS_FILE))
            .map_err(|e| Error::writing(&self.folder, e))?;
        change().and_then(|()| self.write_checksums(&self.folder, ""))
    }

    pub fn forget_state(&self) {
        // There is no state file unless the step was long.
        let _ = fs::remove_file(self.state());
    }

    /// Copies the step from another `run`, if that run has an intact copy.
    pub fn take_from(&self, run: &Path, from: &str) -> Result<bool> {
        let is_intact = |folder: &Path| {
            Self::condition(folder, Some(from))
                .is_ok_and(|condition| condition == StepCondition::Intact)
        };
        let found =
            list(&run.join("steps")).find(|(_, key, folder)| *key == self.key && is_intact(folder));
        let Some((.., theirs)) = found else { return Ok(false) };
        self.finish(from, |staged| {
            for entry in walkdir::WalkDir::new(&theirs).min_depth(1) {
                let path = entry.map_err(|e| Error::reading(&theirs, e.into()))?.into_path();
                let copy = staged.join(path.strip_prefix(&theirs).unwrap_or(&path));
                let copied = match path.is_dir() {
                    true => fs::create_dir(&copy),
                    false if path == theirs.join(CHECKSUMS_FILE) => Ok(()),
                    false => fs::copy(&path, &copy).map(drop),
                };
                copied.map_err(|e| Error::writing(&self.folder, e))?;
            }
            Ok(())
        })?;
        Ok(true)
    }
}

/// Where a predicting step keeps its prediction for a document.
pub fn stored(step: &Path, document: &str) -> PathBuf {
    step.join(document.rsplit('/').next().unwrap_or(document)).with_added_extension("safetensors")
}

/// The title, key and folder of each finished step.
fn list(steps: &Path) -> impl Iterator<Item = (String, String, PathBuf)> + use<> {
    fs::read_dir(steps).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let (title, key) = name.rsplit_once('-').filter(|(_, key)| key.len() == KEY_LENGTH)?;
        Some((title.into(), key.into(), entry.path()))
    })
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use virgule_core::error::Reason;

    use super::*;

    impl StepInputs for () {
        fn keyed(&self) -> Value {
            Value::Null
        }
    }

    #[test]
    fn a_file_that_cannot_be_read_just_now_does_not_condemn_its_step() {
        let run = tempfile::tempdir().unwrap();
        let step = Step::new(run.path(), "train-a".into(), &());
        step.finish("", |folder| disk::write(&folder.join("weights"), "days of work")).unwrap();
        for name in ["weights", CHECKSUMS_FILE] {
            // A link to itself fails to open even for root, as a file on a stalled network drive
            // does.
            let (path, aside) = (step.folder.join(name), run.path().join("aside"));
            fs::rename(&path, &aside).unwrap();
            std::os::unix::fs::symlink(&path, &path).unwrap();
            let reason = Step::condition(&step.folder, None).err().map(|error| error.reason());
            assert_eq!(reason, Some(Reason::Unreadable), "{name}");
            fs::rename(&aside, &path).unwrap();
            assert!(Step::condition(&step.folder, None).unwrap() == StepCondition::Intact);
        }
        fs::remove_file(step.folder.join("weights")).unwrap();
        assert!(matches!(Step::condition(&step.folder, None), Ok(StepCondition::Unusable(_))));
    }
}
