//! The splits that a dataset's makers gave it, as the names of its tables show them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use virgule_core::{error::Result, monitor::Monitor};

use super::listing::{InputFiles, TABLE_EXTENSIONS};
use crate::names::{has_extension, without_gzip};

/// Each split, with the words that name it.
const SPLIT_NAMES: [(&str, &[&str]); 3] = [
    ("train", &["train", "training"]),
    ("dev", &["dev", "validation", "valid", "val"]),
    ("test", &["test", "testing", "eval", "evaluation"]),
];

/// The split of each of a dataset's tables.
pub struct DatasetSplits(BTreeMap<PathBuf, &'static str>);

impl DatasetSplits {
    /// Finds the splits, if every file of `inputs` is a table that is named after one, as
    /// `validation-00000-of-00002.parquet` and `train/0.csv` are, and they are not all the same.
    pub fn find(inputs: &[PathBuf]) -> Result<Option<Self>> {
        let files = InputFiles::list(inputs, &Monitor::default())?.files.into_iter();
        let splits = files.map(|file| named_split(&file).map(|split| (file, split)));
        let dataset = splits.collect::<Option<_>>().map(Self);
        Ok(dataset.filter(|dataset| dataset.names().len() > 1))
    }

    pub fn files(&self, split: &str) -> Vec<PathBuf> {
        self.0.iter().filter(|(_, name)| **name == split).map(|(file, _)| file.clone()).collect()
    }

    pub(super) fn names(&self) -> BTreeSet<&'static str> {
        self.0.values().copied().collect()
    }

    /// The split of a table, or of a source in it.
    pub(super) fn of(&self, path: &Path) -> Option<&'static str> {
        path.ancestors().find_map(|file| self.0.get(file).copied())
    }
}

fn named_split(file: &Path) -> Option<&'static str> {
    let name = without_gzip(file).file_name()?.to_str()?.to_lowercase();
    if !TABLE_EXTENSIONS.iter().any(|extension| has_extension(&name, extension)) {
        return None;
    }
    let split_called = |word: &str| {
        SPLIT_NAMES.iter().find(|(_, words)| words.contains(&word)).map(|(split, _)| *split)
    };
    let in_name = name.split(|c: char| !c.is_alphabetic()).find_map(split_called);
    in_name.or_else(|| split_called(file.parent()?.file_name()?.to_str()?))
}
