//! What the names and paths that a user gives stand for.

use std::{
    fs,
    path::{Path, PathBuf},
};

use virgule_core::{
    built_in::BuiltIns,
    disk,
    error::{Error, Result},
    refuse,
};

/// The name of the spec in a run's folder and in a packed folder.
pub(super) const FILE: &str = "ensemble.toml";

/// The spec that `name` stands for. A run with an ensemble for each language has those one folder
/// down, and stands for its ensemble only if it has just one.
pub fn find_ensemble(name: &Path, built_ins: BuiltIns) -> Result<PathBuf> {
    if !name.is_dir() || built_ins.has(name) {
        return Ok(name.into());
    }
    let has_spec = |folder: &Path| folder.join(FILE).is_file();
    if has_spec(name) {
        return Ok(name.join(FILE));
    }
    let entries = fs::read_dir(name).map_err(|e| Error::reading(name, e))?.flatten();
    let mut inside: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| has_spec(path)).collect();
    inside.sort();
    let listed: Vec<_> = inside.iter().map(|path| path.display().to_string()).collect();
    let is_run = name.join("steps").is_dir();
    let folder = name.display();
    match &inside[..] {
        [only] if is_run => Ok(only.join(FILE)),
        [] if is_run => refuse!("{folder} has no {FILE} yet; run it again to finish it"),
        [] => refuse!("{folder} has no {FILE}; name a run's folder, a packed folder or a spec"),
        _ => refuse!("{folder} has no {FILE} of its own; name one of {}", listed.join(", ")),
    }
}

/// The run that wrote the trained ensemble at `spec`, if one did. The deepest place for one is
/// `seeds/SEED/LANG/ensemble.toml`.
pub fn run_holding(spec: &Path) -> Option<PathBuf> {
    if !spec.ends_with(FILE) || !spec.is_file() {
        return None;
    }
    let is_run = |folder: &&Path| {
        folder.join("steps").is_dir()
            && ["manifest.json", "steps/plan.json"].iter().any(|file| folder.join(file).is_file())
    };
    disk::resolve(spec).ancestors().skip(1).take(4).find(is_run).map(Into::into)
}

/// Whether a model's `name` means a folder. It does if there is a folder at `path`, or if it cannot
/// be a name on the hub.
pub(super) fn is_folder(name: &str, path: &Path) -> bool {
    let in_hub_name = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    path.is_dir()
        || name.starts_with(['.', '/'])
        || name.matches('/').count() > 1
        || !name.chars().all(in_hub_name)
}

/// Whether `name` is safe as one part of a path on every system.
pub fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_+".contains(c))
}
