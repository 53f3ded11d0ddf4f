//! Which split each source goes to. A source is one input file, or the rows of a table that name it.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use rayon::prelude::*;
use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::MarkSet;

use super::{
    dataset::DatasetSplits,
    staging::{StagedSource, digest},
};
use crate::{
    reader::drops::{DropCounts, DropReason},
    tree::CorpusTree,
};

pub(super) const TRAIN: &str = "train";
const SURPRISE: &str = "surprise_test";

/// How the input files are assigned to splits.
pub enum Splitting {
    /// A share of the files is `test`, a share of the rest `dev`, and the others `train`. If there
    /// is only one file, these are shares of its words, and `train` has its start.
    Seeded { test: f64, dev: f64, seed: u64 },
    /// All files go to the split of this name.
    One(String),
    /// Each table goes to the split that it is named after.
    Named(DatasetSplits),
    /// Keeps this many files: those with the largest share of words that `test` lacks.
    Surprise(usize),
}

/// What the language's other splits hold already.
#[derive(Default)]
pub(super) struct ExistingSplits {
    /// The digests of their documents and of their sources.
    digests: HashSet<String>,
    /// Empty unless a surprise set is picked.
    pub test_vocabulary: HashSet<String>,
}

/// A source, and the split that each of its sentences goes to.
pub(super) struct Assignment<'a> {
    pub source: StagedSource,
    /// Each split in turn, with the number of the word at which it stops.
    splits: Vec<(&'a str, usize)>,
}

impl<'a> Assignment<'a> {
    /// The split of the sentence that starts at word number `position`.
    pub(super) fn split_at(&self, position: usize) -> &'a str {
        self.splits[self.splits.partition_point(|&(_, end)| end <= position)].0
    }

    pub(super) fn is_divided(&self) -> bool {
        self.splits.len() > 1
    }
}

impl Splitting {
    /// The names of the splits that may be written.
    pub fn splits(&self) -> Vec<&str> {
        match self {
            Self::Seeded { test, dev, .. } => {
                let all = [(TRAIN, 1.), ("dev", *dev), ("test", *test)];
                all.into_iter().filter(|(_, share)| *share > 0.).map(|(name, _)| name).collect()
            }
            Self::One(name) => vec![name],
            Self::Named(dataset) => dataset.names().into_iter().collect(),
            Self::Surprise(_) => vec![SURPRISE],
        }
    }

    /// The split that a table, or a source in it, goes to because of its name.
    pub(super) fn named_split(&self, path: &Path) -> Option<&'static str> {
        let Self::Named(dataset) = self else { return None };
        dataset.of(path)
    }

    /// Reads the splits that already exist in the language's folder.
    pub(super) fn read_existing(
        &self,
        language_folder: &Path,
        marks: &MarkSet,
    ) -> Result<ExistingSplits> {
        let mut earlier = ExistingSplits::default();
        let needs_vocabulary = matches!(self, Self::Surprise(_));
        if let Some(tree) = CorpusTree::open_if_any(language_folder)? {
            earlier.digests = tree.source_digests(|_| true)?;
            for names in tree.names().chunks(64) {
                let documents: Vec<_> =
                    names.par_iter().map(|name| tree.read(name, marks)).collect();
                for (name, document) in names.iter().zip(documents) {
                    let words = document?.words;
                    earlier.digests.insert(digest(words.iter()));
                    if needs_vocabulary && name.starts_with("test/") {
                        earlier.test_vocabulary.extend(words.iter().map(String::from));
                    }
                }
            }
        }
        if needs_vocabulary && earlier.test_vocabulary.is_empty() {
            refuse!(Setting::Surprise =>
                "a surprise test is compared with {}, which has no words; prepare that first",
                language_folder.join("test").display()
            );
        }
        Ok(earlier)
    }

    /// Returns each kept source with its splits, in the order of the inputs, and the number of
    /// sources that repeat another.
    pub(super) fn assign(
        &self,
        staged: Vec<StagedSource>,
        earlier: &ExistingSplits,
        drops: &mut DropCounts,
    ) -> (Vec<Assignment<'_>>, usize) {
        // Sources are ordered by digest, so the result does not depend on the order of the inputs.
        let mut groups: BTreeMap<String, Vec<StagedSource>> = BTreeMap::new();
        for mut source in staged {
            let parts = source.parts.len();
            let is_known = earlier.digests.contains(&source.digest);
            source.parts.retain(|part| !is_known && !earlier.digests.contains(&part.digest));
            drops.add(DropReason::InAnotherSplit, (parts - source.parts.len()) as u64);
            if !source.parts.is_empty() {
                groups.entry(source.digest.clone()).or_default().push(source);
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        let mut splits = self.deal(&mut groups).into_iter();
        let mut assigned = Vec::new();
        let mut repeated = 0;
        for group in groups {
            let Some(splits) = splits.next() else {
                drops.add(DropReason::Unsurprising, group.len() as u64);
                continue;
            };
            repeated += group.len() - 1;
            assigned.extend(
                group.into_iter().map(|source| Assignment { source, splits: splits.clone() }),
            );
        }
        assigned.sort_by_key(|assignment| assignment.source.parts[0].source);
        (assigned, repeated)
    }

    /// Puts the groups of equal sources in order, and returns the splits of those that are kept.
    fn deal(&self, groups: &mut [Vec<StagedSource>]) -> Vec<Vec<(&str, usize)>> {
        let quotas = match *self {
            Self::One(ref name) => vec![(name.as_str(), groups.len())],
            Self::Named(ref dataset) => {
                let split = |group: &[StagedSource]| dataset.of(&group[0].parts[0].file);
                groups.iter().map(|group| (split(group).unwrap_or(TRAIN), 1)).collect()
            }
            Self::Surprise(count) => {
                groups.sort_by(|a, b| a[0].overlap().total_cmp(&b[0].overlap()));
                vec![(SURPRISE, count.min(groups.len()))]
            }
            Self::Seeded { test, dev, .. } if groups.len() == 1 && test + dev > 0. => {
                let words = groups[0][0].words() as f64;
                let dev_end = (words * (1. - test)).round();
                let train_end = (dev_end * (1. - dev)).round().max(1.);
                let dev_end = dev_end.max(train_end) as usize;
                return vec![vec![
                    (TRAIN, train_end as usize),
                    ("dev", dev_end),
                    ("test", usize::MAX),
                ]];
            }
            Self::Seeded { test, dev, seed } => {
                groups.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
                // A source that has most of the words comes last, and so is trained on.
                let words: usize = groups.iter().map(|group| group[0].words()).sum();
                groups.sort_by_key(|group| 2 * group[0].words() > words);
                // With very few sources, `train` gets the first and `dev` the second.
                let part = |share: f64, of: usize, spared: usize| {
                    let count = ((share * of as f64).round() as usize).max(usize::from(share > 0.));
                    count.min(of.saturating_sub(spared))
                };
                let test = part(test, groups.len(), 1 + usize::from(dev > 0.));
                let dev = part(dev, groups.len() - test, 1);
                vec![("test", test), ("dev", dev), (TRAIN, groups.len() - test - dev)]
            }
        };
        quotas
            .into_iter()
            .flat_map(|(split, count)| vec![vec![(split, usize::MAX)]; count])
            .collect()
    }
}
