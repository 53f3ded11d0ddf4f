//! A run's `scores.json`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, Serializer};
use virgule_core::{disk, error::Result};
use virgule_text::MarkSet;

use super::{counts::Counts, flags::FlaggedMember, named::NamedList, score::Score};

const VERSION: u32 = 1;

/// The folder of a run that holds the results of every seed but the first.
pub const SEEDS_FOLDER: &str = "seeds";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    version: u32,
    /// The run's seeds, if it has several. Every figure is then a mean over them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seeds: Vec<u64>,
    /// By `LANG/SPLIT`.
    #[serde(serialize_with = "serialize_unseen_first")]
    pub sets: BTreeMap<String, SetScores>,
    /// The sets that were predicted but have no gold labels.
    pub unlabelled: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SetScores {
    /// Whether the set is of a source that the experiment never trains on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unseen: bool,
    pub ensemble: Score,
    pub members: NamedList<Score>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flagged: Vec<FlaggedMember>,
    /// Whether the set is the end of a file whose start was trained on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_source: bool,
    /// The share of the set's words that are in the training text too, if that is large enough to
    /// flatter the scores. A run stores it in its manifest.
    #[serde(skip)]
    pub overlap: Option<f64>,
}

impl Scores {
    /// Starts the scores of a run that has these `seeds`.
    pub fn new(seeds: &[u64]) -> Self {
        let seeds = if seeds.len() > 1 { seeds.into() } else { Vec::new() };
        Self { version: VERSION, seeds, sets: BTreeMap::new(), unlabelled: Vec::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        disk::read_record(path, VERSION, "run it again")
    }

    /// The unseen sets, and then the others.
    pub fn in_order(&self) -> Vec<(&String, &SetScores)> {
        unseen_first(&self.sets)
    }
}

fn unseen_first(sets: &BTreeMap<String, SetScores>) -> Vec<(&String, &SetScores)> {
    let mut sets: Vec<_> = sets.iter().collect();
    sets.sort_by_key(|(_, set)| !set.unseen);
    sets
}

fn serialize_unseen_first<S: Serializer>(
    sets: &BTreeMap<String, SetScores>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(unseen_first(sets))
}

/// The folder of a run that holds the `ensemble.toml` and `predictions/` of one of its `seeds`.
pub fn seed_folder(run: &Path, seeds: &[u64], seed: u64) -> PathBuf {
    if seed == seeds[0] { run.into() } else { run.join(SEEDS_FOLDER).join(seed.to_string()) }
}

impl SetScores {
    /// Scores a set with nothing to warn of, unless it is unlabelled. Each system has counts for
    /// each seed.
    pub fn new<'a>(
        ensemble: &[Counts],
        members: impl IntoIterator<Item = (&'a str, &'a Vec<Counts>)>,
        marks: &MarkSet,
    ) -> Option<Self> {
        let score = |(name, seeds): (_, &Vec<_>)| Some((name, Score::comparable(seeds, marks)?));
        Some(Self {
            unseen: false,
            ensemble: Score::comparable(ensemble, marks)?,
            members: members.into_iter().filter_map(score).collect(),
            flagged: Vec::new(),
            shares_source: false,
            overlap: None,
        })
    }

    /// The members, then the ensemble.
    pub fn systems(&self) -> impl Iterator<Item = (&str, &Score)> {
        self.members.iter().chain([("ensemble", &self.ensemble)])
    }
}
