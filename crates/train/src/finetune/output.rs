//! The output folder, which holds the work in progress until the new ensemble is packed into it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
    refuse,
};
use virgule_model::pack::CARD_FILE;
use virgule_spec::EnsembleSpec;

/// The folder inside the output that holds unfinished work. No member can have this name.
const WORK: &str = "finetune.work";

/// The file in it that says that packing has begun.
const PACKING: &str = "packing.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Packing {
    version: u32,
    /// The files and folders that the output did not have before.
    names: Vec<String>,
}

pub(super) struct OutputFolder<'a> {
    pub path: &'a Path,
    pub work: PathBuf,
    /// The files and folders that packing must write.
    names: Vec<&'a str>,
}

impl<'a> OutputFolder<'a> {
    pub(super) fn new(path: &'a Path, parent: &'a EnsembleSpec) -> Self {
        let members = parent.members.iter().map(|member| member.name.as_str());
        Self { path, work: path.join(WORK), names: members.chain([EnsembleSpec::FILE]).collect() }
    }

    /// Refuses a folder that holds an ensemble already, unless a stopped packing left it there.
    pub(super) fn check(&self) -> Result<()> {
        let leftovers = self.leftovers()?;
        let is_taken = |name: &&&str| self.path.join(name).exists() && !leftovers.contains(name);
        if let Some(taken) = self.names.iter().find(is_taken) {
            refuse!(Setting::Output =>
                "{} exists; remove it, or choose another output", self.path.join(taken).display());
        } else if self.path.is_file() {
            refuse!("{} is a file; name a folder for the output", self.path.display());
        }
        Ok(())
    }

    /// Removes what a stopped packing left, and records what this one is about to write.
    pub(super) fn begin_packing(&self) -> Result<()> {
        for name in self.leftovers()? {
            remove(&self.path.join(name))?;
        }
        disk::clear_leftovers(self.path);
        let names = self.outputs().filter(|name| !self.path.join(name).exists()).map(String::from);
        disk::write_json(
            &self.work.join(PACKING),
            &Packing { version: VERSION, names: names.collect() },
        )
    }

    /// Removes the work, which holds the user's text. The record of the packing goes last, so that
    /// a stop at any point can be resumed from.
    pub(super) fn remove_work(&self) -> Result<()> {
        let entries = fs::read_dir(&self.work).map_err(|e| Error::reading(&self.work, e))?;
        for entry in entries.flatten().filter(|entry| entry.file_name() != PACKING) {
            remove(&entry.path())?;
        }
        remove(&self.work)
    }

    fn outputs(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().copied().chain([CARD_FILE])
    }

    fn leftovers(&self) -> Result<Vec<&'a str>> {
        let record = self.work.join(PACKING);
        if !record.is_file() {
            return Ok(Vec::new());
        }
        let packing: Packing = disk::read_record(&record, VERSION, "remove the output folder")?;
        Ok(self
            .outputs()
            .filter(|name| packing.names.iter().any(|listed| listed == name))
            .collect())
    }
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() {
        fs::remove_dir_all(path)
    } else if path.exists() {
        fs::remove_file(path)
    } else {
        Ok(())
    };
    removed.map_err(|e| Error::writing(path, e))
}
