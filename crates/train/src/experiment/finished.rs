//! A finished run, read back from its folder. No model is opened.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use virgule_core::{
    built_in::BuiltIns,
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
use virgule_text::MarkSet;

use super::points::{Steps, StoredPoint};
use crate::experiment::{EnsembleRecord, Manifest, Step, Timing, stored};

pub struct FinishedRun {
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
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
        built_ins: BuiltIns,
        compute: impl FnOnce() -> Result<Compute>,
    ) -> Result<Sweep> {
        let index = self.choose_ensemble(language)?;
        let record = &self.manifest.ensembles[index];
        let mut points = self.baselines(index)?;
        let members = self.manifest.ensembles.iter().flat_map(|record| &record.members);
        let members: Vec<_> = members.map(|member| member.name.as_str()).collect();
        let spec = self.manifest.spec.sweep.reload(
            &self.manifest.spec.source,
            overrides,
            &members,
            &points[0].point.ensemble.marks,
            &self.monitor,
        )?;
        let mut others = labelled_splits(record, language);
        let dev = take_split_to_fit(&mut others, &spec.split)?;
        if !spec.grid.is_empty() {
            points = self.grid(&spec, index, points, built_ins, &compute()?)?;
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
            load(&dev)?,
            others.iter().map(|split| load(&split.sets)),
            &self.monitor,
        )
    }

    /// Analyses each labelled set for the run's report.
    pub(super) fn analyses(&self) -> Result<Vec<SetAnalysis>> {
        let filter = ErrorFilter { limit: REPORTED_MISTAKES, ..ErrorFilter::default() };
        let split_to_fit = self.manifest.spec.sweep.split.rsplit('/').next();
        let mut analyses = Vec::new();
        for (index, record) in self.manifest.ensembles.iter().enumerate() {
            let (points, steps) = StoredPoint::timed(self.baselines(index)?);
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
                    is_chosen_on: record.sets[set].name.rsplit('/').next() == split_to_fit,
                });
            }
        }
        analyses.sort_by_key(|analysis| !analysis.overview.subsets.unseen);
        Ok(analyses)
    }

    fn choose_ensemble(&self, language: Option<&str>) -> Result<usize> {
        let ensembles = &self.manifest.ensembles;
        let all: Vec<_> = ensembles.iter().flat_map(|record| record.languages.clone()).collect();
        let has_language = |record: &EnsembleRecord| {
            language.is_none_or(|wanted| record.languages.iter().any(|code| code == wanted))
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
    fn baselines(&self, index: usize) -> Result<Vec<StoredPoint>> {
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
        let mut gold = Vec::new();
        let mut files = Vec::new();
        let mut corpora = Vec::new();
        let mut shares_source = false;
        for &set in sets {
            shares_source |= !record.sets[set].unseen
                && self.corpora.shares_source_with_train(&record.sets[set].name)?;
            let (names, documents) =
                record.sets[set].read_again(&self.folder, &self.corpora, marks)?;
            files.extend(names.into_iter().map(|name| (set, name)));
            corpora.push((
                &self.corpora.holding(&record.sets[set].name).0.spec,
                documents.iter().map(Document::len).sum::<usize>(),
            ));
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
        let distinct: BTreeSet<_> = points.iter().flatten().collect();
        let loaded = distinct.into_par_iter().map(|steps| Ok((steps, read(steps)?)));
        let loaded: HashMap<_, _> = loaded.collect::<Result<_>>()?;
        let members =
            |point: &Steps| point.iter().map(|steps| Arc::clone(&loaded[steps])).collect();
        let names: Vec<_> = sets.iter().map(|&set| record.sets[set].name.as_str()).collect();
        let shared = sets
            .iter()
            .filter_map(|&set| Some(record.sets[set].overlap? * record.sets[set].words as f64));
        // A mark that one of the corpora does not label cannot be scored on all of them together.
        let unlabelled: Vec<_> =
            corpora.iter().flat_map(|(corpus, _)| corpus.unlabelled_marks.clone()).collect();
        let sources = corpora.chunk_by(|(a, _), (b, _)| a.name == b.name);
        Ok(LabelledSplit {
            name: names.join("+"),
            unseen: record.sets[sets[0]].unseen,
            source_words: sources.map(|sets| sets.iter().map(|(_, words)| words).sum()).collect(),
            overlap: shared.reduce(|a, b| a + b).map(|shared| shared / words as f64),
            shares_source,
            marks: marks.with_unlabelled(&unlabelled),
            predictions: points.iter().map(members).collect(),
            gold,
        })
    }
}

/// One labelled split of one corpus.
struct Split {
    /// `SPLIT`, or `NAME/SPLIT` for a named corpus.
    name: String,
    unseen: bool,
    /// Its indices among the ensemble's sets, one for each language.
    sets: Vec<usize>,
}

/// The splits that a sweep can score, with the unseen ones first.
fn labelled_splits(record: &EnsembleRecord, language: Option<&str>) -> Vec<Split> {
    let mut splits: Vec<Split> = Vec::new();
    for (index, set) in record.sets.iter().enumerate().filter(|(_, set)| set.is_held_out()) {
        let parts: Vec<_> = set.name.split('/').collect();
        let [corpus @ .., code, split] = &parts[..] else { continue };
        if language.is_some_and(|language| language != *code) {
            continue;
        }
        let name = [corpus, &[split]].concat().join("/");
        match splits.iter_mut().find(|split| split.name == name) {
            Some(split) => split.sets.push(index),
            None => splits.push(Split { name, unseen: set.unseen, sets: vec![index] }),
        }
    }
    splits.sort_by_key(|split| !split.unseen);
    splits
}

/// Takes the sets to fit and choose on out of `splits`. They are those of every unseen corpus that
/// has the `wanted` split, or else those of the first corpus that has it.
fn take_split_to_fit(splits: &mut Vec<Split>, wanted: &str) -> Result<Vec<usize>> {
    let is_wanted =
        |split: &Split| split.name == wanted || split.name.rsplit('/').next() == Some(wanted);
    let Some(first) = splits.iter().position(is_wanted) else {
        let names: Vec<_> = splits.iter().map(|split| split.name.as_str()).collect();
        refuse!(
            "the run has no labelled `{wanted}` to fit on; predict one, or set sweep.split to one \
             that it has: [{}]",
            names.join(", ")
        );
    };
    let mut sets = splits.remove(first).sets;
    let unseen = splits.extract_if(.., |split| split.unseen && is_wanted(split));
    sets.extend(unseen.flat_map(|split| split.sets));
    Ok(sets)
}
