//! What a finished step was made from, and the digest of each file that it wrote.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use virgule_core::{
    disk,
    error::{Error, Result},
};

use super::REVISION;

const VERSION: u32 = 1;

/// The inputs that determine a step, under the names that a user knows them by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InputRecord(BTreeMap<String, Value>);

#[derive(Serialize, Deserialize)]
pub struct StepChecksums {
    version: u32,
    pub inputs: InputRecord,
    /// The digest of what the step read from earlier steps.
    pub from: String,
    files: BTreeMap<PathBuf, String>,
}

impl InputRecord {
    /// Takes the fields of a JSON object. The fields of a nested object get dotted names.
    pub fn new(fields: Value) -> Self {
        let mut inputs = BTreeMap::from([("Virgule's own revision".into(), REVISION.into())]);
        for (name, value) in fields.as_object().into_iter().flatten() {
            if let Some(inner) = value.as_object() {
                inputs.extend(
                    inner.iter().map(|(key, value)| (format!("{name}.{key}"), value.clone())),
                );
            } else {
                inputs.insert(name.clone(), value.clone());
            }
        }
        Self(inputs)
    }

    pub fn changes(&self, before: &Self) -> Vec<String> {
        let names = self.0.keys().merge(before.0.keys()).dedup();
        names
            .filter(|name| self.0.get(*name) != before.0.get(*name))
            .map(|name| as_written(name).into())
            .collect()
    }
}

impl StepChecksums {
    /// Hashes the files in and under `outputs`, which must lie within `root`.
    pub fn new(inputs: &InputRecord, from: &str, root: &Path, outputs: &[PathBuf]) -> Result<Self> {
        let mut paths = Vec::new();
        for entry in outputs.iter().flat_map(walkdir::WalkDir::new) {
            let entry = entry.map_err(|e| Error::writing(root, e))?;
            paths.extend(entry.path().is_file().then(|| entry.into_path()));
        }
        let checksums = |path: &PathBuf| {
            Ok((path.strip_prefix(root).unwrap_or(path).into(), file_digest(path)?))
        };
        let files = paths.par_iter().map(checksums).collect::<Result<_>>()?;
        Ok(Self { version: VERSION, inputs: inputs.clone(), from: from.into(), files })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        disk::write_json(path, self)
    }

    /// Returns `None` if the file is missing or damaged. A file from a later release is an error.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        disk::read_versioned(path, VERSION)
    }

    /// Returns the first file that is missing or has changed. A file that cannot be read just now
    /// is an error instead, since it may still be intact.
    pub fn broken_file(&self, root: &Path) -> Result<Option<PathBuf>> {
        let files: Vec<_> =
            self.files.iter().map(|(name, digest)| (root.join(name), digest)).collect();
        let fault = |(path, written): (PathBuf, &String)| match file_digest(&path) {
            Ok(found) if found == *written => None,
            Err(error) if !error.is_missing_or_corrupt() => Some(Err(error)),
            _ => Some(Ok(path)),
        };
        files.into_par_iter().find_map_first(fault).transpose()
    }

    pub fn digest(&self) -> String {
        blake3::hash(self.files.values().map(String::as_str).collect::<String>().as_bytes())
            .to_string()
    }
}

pub fn file_digest(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    let read = File::open(path).and_then(|file| hasher.update_reader(file));
    Ok(read.map_err(|e| Error::reading(path, e))?.finalize().to_string())
}

/// Maps a recipe's field to the spec keys that set it.
fn as_written(name: &str) -> &str {
    match name {
        "train.budget" => "train.words or epochs",
        "train.marks_only" => "train.casing",
        "train.evaluation" => "train.evaluate_every, evaluate_words or patience",
        "train.subtasks" => "member.subtasks",
        _ => name,
    }
}
