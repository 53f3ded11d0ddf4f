//! A system's predictions, which it has once for each seed that it was trained with.

use std::path::{Path, PathBuf};

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::{CorpusTree, Document, Pairing, SetPair, VOTED_FOLDER};
use virgule_spec::MAX_SEEDS;
use virgule_text::{Language, MarkSet};

use super::{
    counts::Counts,
    files::{add_each, read_labelled},
    scores::{Scores, seed_folder},
};
use crate::alignment::Projection;

pub struct System {
    /// There is at least one.
    seeds: Vec<CorpusTree>,
}

/// A system's files for one set of the gold.
pub(crate) struct SystemSet<'a>(Vec<(&'a CorpusTree, SetPair)>);

impl System {
    /// Each of `paths` is one seed's files, or a run's folder, which stands for all of the run's
    /// seeds. With a language to `align` in, the files are read as transcripts.
    pub fn open(paths: &[PathBuf], align: Option<&Language>) -> Result<Self> {
        let mut trees: Vec<PathBuf> = Vec::new();
        for path in paths {
            trees.extend(seeds_at(path)?);
        }
        if trees.len() > MAX_SEEDS {
            refuse!("{}: a system has at most {MAX_SEEDS} seeds", paths[0].display());
        }
        let places: Vec<_> = trees.iter().map(|tree| virgule_core::disk::resolve(tree)).collect();
        if let Some(at) = (1..places.len()).find(|&at| places[..at].contains(&places[at])) {
            refuse!("{} is given twice, which would hide the seeds' spread", trees[at].display());
        }
        let seeds = trees.iter().map(|tree| CorpusTree::open_to_score(tree, align));
        Ok(Self { seeds: seeds.collect::<Result<_>>()? })
    }

    pub fn seeds(&self) -> usize {
        self.seeds.len()
    }

    pub(crate) fn path(&self) -> &Path {
        self.seeds[0].path()
    }

    /// Matches the files to the gold's. Returns the first seed's pairing, and the files for each
    /// of its sets.
    pub(crate) fn pair(&self, gold: &CorpusTree) -> Result<(Pairing, Vec<SystemSet<'_>>)> {
        let first = Pairing::new(gold, &self.seeds[0])?;
        let mut sets: Vec<_> = first.sets.iter().map(|_| SystemSet(Vec::new())).collect();
        for tree in &self.seeds {
            let pairing = Pairing::new(gold, tree)?;
            if pairing.gold_only != first.gold_only {
                refuse!(
                    "{} and {} predict different sets; give every seed's prediction of the same text",
                    self.path().display(),
                    tree.path().display()
                );
            }
            for (set, files) in sets.iter_mut().zip(pairing.sets) {
                set.0.push((tree, files));
            }
        }
        Ok((first, sets))
    }
}

impl SystemSet<'_> {
    pub(crate) fn pair(&self) -> &SetPair {
        &self.0[0].1
    }

    /// Each seed's counts for the whole set, or `None` if its gold is unlabelled.
    pub(super) fn count(
        &self,
        gold: &CorpusTree,
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Option<Vec<Counts>>> {
        let count = |gold: &Document, index: usize| {
            let seeds = self.read(index, gold, marks, monitor)?;
            Ok(seeds.iter().map(|seed| Counts::of(gold, seed, marks)).collect::<Vec<_>>())
        };
        let Some(documents) = read_labelled(gold, self.pair(), marks, monitor, count)? else {
            return Ok(None);
        };
        let mut seeds = vec![Counts::new(marks); self.0.len()];
        for document in documents {
            add_each(&mut seeds, &document);
        }
        Ok(Some(seeds))
    }

    /// Reads each seed's prediction for `gold`, which is document number `index` of the set.
    pub(crate) fn read(
        &self,
        index: usize,
        gold: &Document,
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Vec<Projection>> {
        let read = |(tree, set): &(&CorpusTree, SetPair)| {
            Projection::read(tree, &set.documents[index].1, gold, marks, monitor)
        };
        self.0.iter().map(read).collect()
    }
}

/// The ensemble's predictions for each seed, if `path` is a run with several, or else `path` alone.
pub fn seeds_at(path: &Path) -> Result<Vec<PathBuf>> {
    let scores = path.join("scores.json");
    if CorpusTree::voted_in(path).is_none() || !scores.is_file() {
        return Ok(vec![path.into()]);
    }
    Ok(match &Scores::read(&scores)?.seeds[..] {
        [] => vec![path.join(VOTED_FOLDER)],
        seeds => {
            seeds.iter().map(|&seed| seed_folder(path, seeds, seed).join(VOTED_FOLDER)).collect()
        }
    })
}
