//! A run's `scores.json`.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    text::MarkSet,
};

use super::{counts::Counts, named::NamedList, score::Score};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    version: u32,
    /// By `LANG/SPLIT`.
    pub sets: BTreeMap<String, SetScores>,
    /// The sets that were predicted but have no gold labels.
    pub unlabelled: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SetScores {
    pub ensemble: Score,
    pub members: NamedList<Score>,
}

impl Default for Scores {
    fn default() -> Self {
        Self { version: VERSION, sets: BTreeMap::new(), unlabelled: Vec::new() }
    }
}

impl Scores {
    pub fn read(path: &Path) -> Result<Self> {
        let json = disk::read_json(path)?;
        disk::check_version(path, &json, VERSION)?;
        Self::deserialize(json)
            .map_err(|e| Error::input(format!("{e}; run it again")).at(path.display()))
    }

    /// Scores a set, or lists it as unlabelled.
    pub fn add<'a>(
        &mut self,
        set: &str,
        ensemble: &Counts,
        members: impl IntoIterator<Item = (&'a str, &'a Counts)>,
        marks: &MarkSet,
    ) {
        let Some(ensemble) = ensemble.score(marks) else {
            return self.unlabelled.push(set.into());
        };
        let members = members.into_iter().map(|(name, counts)| (name, counts.agreement(marks)));
        self.sets.insert(set.into(), SetScores { ensemble, members: members.collect() });
    }
}

impl SetScores {
    /// The members, then the ensemble.
    pub fn systems(&self) -> impl Iterator<Item = (&str, &Score)> {
        self.members.iter().chain([("ensemble", &self.ensemble)])
    }
}
