//! A finished run, read back from its folder. No model is opened.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use virgule_core::{
    disk,
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
    prediction::{Head, HeadPrediction, StoredPrediction},
    refuse,
};
use virgule_corpus::{Corpora, Document};
use virgule_eval::{
    errors::ErrorFilter,
    sweep::{LabelledSplit, Overview, Sweep},
};
use virgule_model::ops::Compute;
use virgule_report::{SetAnalysis, TextSize};
use virgule_spec::EnsembleSpec;
use virgule_text::MarkSet;

use super::points::{Steps, StoredPoint};
use crate::experiment::{EnsembleRecord, Manifest, Step, Timing, stored};

pub struct FinishedRun {
    pub(super) folder: PathBuf,
    pub manifest: Manifest,
    pub(super) corpora: Corpora,
    pub(super) monitor: Monitor,
}

/// The mistakes that a run's report lists for each set.
const REPORTED_MISTAKES: usize = 10;

impl FinishedRun {
    /// `moved` says where the run's corpora are now: `DIR` for `[corpus]`, else `NAME=DIR`.
    pub fn open(folder: &Path, moved: &[PathBuf], monitor: &Monitor) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let mut specs = manifest.corpora.clone();
        for typed in moved {
            let Some((spec, path)) = specs.iter_mut().find_map(|spec| {
                let path = match &spec.name {
                    Some(name) => Path::new(typed.to_str()?.strip_prefix(name)?.strip_prefix('=')?),
                    None => typed,
                };
                Some((spec, path))
            }) else {
                let names: Vec<_> =
                    manifest.corpora.iter().flat_map(|spec| spec.name.clone()).collect();
                refuse!(Setting::Corpus =>
                    "write a moved corpus as NAME=DIR, with one of: {}", names.join(", "));
            };
            spec.path = disk::resolve(path);
        }
        if let Some(spec) = specs.iter().find(|spec| !spec.path.exists()) {
            let value = spec.name.as_ref().map_or("DIR".into(), |name| format!("{name}=DIR"));
            refuse!(Setting::Corpus.to(value) =>
                "the run's corpus is not at {}; say where it is now", spec.path.display());
        }
        Ok(Self {
            folder: folder.into(),
            corpora: Corpora::open(&specs)?,
            manifest,
            monitor: monitor.clone(),
        })
    }

    /// Sweeps the ensemble of `language`, or else the first, over all its languages.
    /// `overrides` change `[sweep]`. The device is opened only if there is a grid.
    pub fn sweep(
        &self,
        overrides: &[String],
        language: Option<&str>,
        compute: impl FnOnce() -> Result<Compute>,
    ) -> Result<Sweep> {
        let index = self.choose_ensemble(language)?;
        let record = &self.manifest.ensembles[index];
        let mut points = self.own_points(index)?;
        let members = self.manifest.ensembles.iter().flat_map(|record| &record.members);
        let members: Vec<_> = members.map(|member| member.name.as_str()).collect();
        let spec = self.manifest.spec.sweep.reload(
            &self.manifest.spec.source,
            overrides,
            &members,
            &points[0].point.ensemble.marks,
            &self.monitor,
        )?;
        let splits = labelled_splits(record, language);
        let is_dev =
            |name: &String| name == &spec.split || name.rsplit('/').next() == Some(&spec.split);
        let mut others: Vec<_> = splits.iter().collect();
        let Some((_, dev)) =
            splits.iter().position(|(name, _)| is_dev(name)).map(|at| others.remove(at))
        else {
            let splits: Vec<_> = splits.iter().map(|(split, _)| split.as_str()).collect();
            refuse!(
                "the run has no labelled `{}` to fit on; predict one, or set sweep.split to one \
                 that it has: [{}]",
                spec.split,
                splits.join(", ")
            );
        };
        if !spec.grid.is_empty() {
            points = self.grid(&spec, index, points, &compute()?)?;
        }
        let (points, steps) = StoredPoint::timed(points);
        let conditions = Timing::conditions(steps.iter().flatten().flatten());
        if conditions.len() > 1 {
            self.monitor.note(format!(
                "The speeds are not alike: they are from {}.",
                conditions.join(" and ")
            ));
        }
        let vote = &points[0].ensemble.vote;
        if !(vote.offsets.is_empty() && vote.stacking.is_empty()) {
            let split = &spec.split;
            self.monitor.note(format!(
                "The baseline has fitted numbers. If from {split}, they flatter it there."
            ));
        }
        let load =
            |sets: &[usize]| self.labelled_split(record, sets, &steps, &points[0].ensemble.marks);
        Sweep::run(
            &spec,
            &points,
            load(dev)?,
            others.iter().map(|(_, sets)| load(sets)),
            &self.monitor,
        )
    }

    /// Refuses to overwrite the run's own specs, or any file that is not a trained ensemble's spec.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let is_trained =
            |spec: EnsembleSpec| spec.members.iter().all(|member| !member.needs_training());
        let own = |record: &EnsembleRecord| [self.folder.join(&record.file), record.source.clone()];
        let records = (0..self.manifest.ensembles.len()).flat_map(|at| self.manifest.seeds_of(at));
        let mut own = records.flat_map(|(_, record)| own(record));
        if own.any(|own| disk::resolve(&own) == disk::resolve(path))
            || (path.exists() && !EnsembleSpec::load(path).is_ok_and(is_trained))
        {
            refuse!("{} exists, and is no earlier winner; name a new file", path.display());
        }
        Ok(())
    }

    /// Analyses each labelled set for the run's report.
    pub(crate) fn analyses(&self) -> Result<Vec<SetAnalysis>> {
        let filter = ErrorFilter { limit: REPORTED_MISTAKES, ..ErrorFilter::default() };
        let mut analyses = Vec::new();
        for (index, record) in self.manifest.ensembles.iter().enumerate() {
            let (points, steps) = StoredPoint::timed(self.own_points(index)?);
            for set in (0..record.sets.len()).filter(|&set| record.sets[set].labelled) {
                let split =
                    self.labelled_split(record, &[set], &steps, &points[0].ensemble.marks)?;
                analyses.push(SetAnalysis {
                    overview: Overview::new(&points, split, &self.monitor)?,
                    errors: self.errors_in_set(index, set, &filter)?,
                    train: TextSize {
                        languages: record.languages.clone(),
                        words: record.train.words,
                    },
                });
            }
        }
        Ok(analyses)
    }

    fn choose_ensemble(&self, language: Option<&str>) -> Result<usize> {
        let ensembles = &self.manifest.ensembles;
        let all: Vec<_> = ensembles.iter().flat_map(|record| record.languages.clone()).collect();
        let has_language = |record: &EnsembleRecord| {
            language.is_none_or(|l| record.languages.iter().any(|own| own == l))
        };
        let Some(index) = ensembles.iter().position(has_language) else {
            refuse!("the run has no such language; choose from: {}", all.join(", "));
        };
        if language.is_none() && ensembles.len() > 1 {
            let note =
                format!("Sweeping {}. The other languages are {}", all[0], all[1..].join(", "));
            self.monitor.note(Message::from(note).hint(Setting::Language).then("."));
        }
        Ok(index)
    }

    /// Ensemble number `index` with each of the run's seeds.
    fn own_points(&self, index: usize) -> Result<Vec<StoredPoint>> {
        let seeds = self.manifest.seeds_of(index);
        seeds.map(|(seed, record)| StoredPoint::of_record(&self.folder, seed, record)).collect()
    }

    /// Reads `sets` as one text, with every point's predictions for it.
    fn labelled_split(
        &self,
        record: &EnsembleRecord,
        sets: &[usize],
        points: &[Steps],
        marks: &MarkSet,
    ) -> Result<LabelledSplit> {
        let (mut gold, mut files) = (Vec::<Document>::new(), Vec::new());
        for &set in sets {
            let (names, documents) = record.sets[set].read_again(&self.corpora, marks)?;
            files.extend(names.into_iter().map(|name| (set, name)));
            gold.extend(documents);
        }
        let words = gold.iter().map(Document::len).sum();
        let read = |steps: &Vec<PathBuf>| {
            sets.iter().try_for_each(|&set| Step::check(&steps[set]))?;
            let mut all = StoredPrediction::default();
            for ((set, name), document) in files.iter().zip(&gold) {
                let path = stored(&steps[*set], name);
                let mut read = StoredPrediction::read(&path, document.len(), marks)?;
                // No score of a sweep depends on these heads, and each would double its memory.
                read[Head::MarkBefore] = HeadPrediction::default();
                read[Head::Case] = HeadPrediction::default();
                all.append(read);
                all.reserve(words);
            }
            Ok::<_, Error>(Arc::new(all))
        };
        // Points share the members that they leave unchanged.
        let distinct: std::collections::BTreeSet<_> = points.iter().flatten().collect();
        let loaded = distinct.into_par_iter().map(|steps| Ok((steps, read(steps)?)));
        let loaded: HashMap<_, _> = loaded.collect::<Result<_>>()?;
        let members =
            |point: &Steps| point.iter().map(|steps| Arc::clone(&loaded[steps])).collect();
        let names: Vec<_> = sets.iter().map(|&set| record.sets[set].name.as_str()).collect();
        let shared = |&set: &usize| Some(record.sets[set].overlap? * record.sets[set].words as f64);
        Ok(LabelledSplit {
            overlap: sets
                .iter()
                .filter_map(shared)
                .reduce(|a, b| a + b)
                .map(|own| own / words as f64),
            name: names.join("+"),
            marks: self.corpora.scored_marks(names[0], marks),
            predictions: points.iter().map(members).collect(),
            gold,
        })
    }
}

/// Returns each labelled split's name, prefixed by its corpus's name if there is one, and its
/// indices among the ensemble's sets, one per language.
fn labelled_splits(record: &EnsembleRecord, language: Option<&str>) -> Vec<(String, Vec<usize>)> {
    let mut splits: Vec<(String, Vec<usize>)> = Vec::new();
    for (index, set) in record.sets.iter().enumerate().filter(|(_, set)| set.labelled) {
        let parts: Vec<_> = set.name.split('/').collect();
        let [corpus @ .., own, split] = &parts[..] else { continue };
        let name = [corpus, &[split]].concat().join("/");
        match splits.iter_mut().find(|(other, _)| *other == name) {
            _ if *split == "train" || language.is_some_and(|language| language != *own) => {}
            Some((_, sets)) => sets.push(index),
            None => splits.push((name, vec![index])),
        }
    }
    splits
}
