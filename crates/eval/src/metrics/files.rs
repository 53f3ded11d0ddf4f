//! Scores a tree of predictions against a tree of gold.

use rayon::prelude::*;
use serde::Serialize;
use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
    refuse,
};
use virgule_corpus::{CorpusTree, Document, SetPair};
use virgule_text::MarkSet;

use super::{
    counts::Counts,
    named::NamedList,
    score::{Detail, Score},
    statistic::Statistic,
    system::System,
};

#[derive(Debug, Serialize)]
pub struct FileScores {
    /// The score over all labelled sets together.
    #[serde(flatten)]
    pub pooled: Score,
    pub sets: NamedList<Score>,
    pub unlabelled: Vec<String>,
}

/// The labels that a macro average is over.
#[derive(Clone, Copy)]
pub enum Averaging {
    /// Those in the gold or the prediction, as in the organisers' scorer.
    Organisers,
    /// Those in the gold, as in a run's own scores.
    Gold,
}

pub fn score_files(
    gold: &CorpusTree,
    system: &System,
    averaging: Averaging,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<FileScores> {
    let average = match averaging {
        Averaging::Organisers => Statistic::Macro,
        Averaging::Gold => Statistic::GoldMacro,
    };
    let score = |seeds: &[Counts]| Score::new(seeds, average, Detail::Full, marks);
    let (pairing, files) = system.pair(gold)?;
    let mut pooled = vec![Counts::new(marks); system.seeds()];
    let mut sets = Vec::new();
    let mut unlabelled = Vec::new();
    for set in &files {
        let name = set.pair().title().to_owned();
        match set.count(gold, marks, monitor)? {
            Some(seeds) => {
                add_each(&mut pooled, &seeds);
                sets.push((name, score(&seeds)));
            }
            None => unlabelled.push(name),
        }
    }
    pairing.note_unpaired(monitor);
    if !pooled[0].is_labelled() {
        return Err(unlabelled_gold(gold));
    }
    Ok(FileScores { pooled: score(&pooled), sets: NamedList(sets), unlabelled })
}

pub fn add_each(totals: &mut [Counts], more: &[Counts]) {
    for (total, counts) in totals.iter_mut().zip(more) {
        *total += counts;
    }
}

/// Calls `visit` with each gold document of `set` and its index. Returns `None` if no document has
/// labels.
pub(crate) fn read_labelled<T: Send>(
    gold: &CorpusTree,
    set: &SetPair,
    marks: &MarkSet,
    monitor: &Monitor,
    visit: impl Fn(&Document, usize) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let read = |(index, (name, _)): (usize, &(String, String))| {
        let document = gold.read(name, marks)?;
        let bare = (document.len() > 0 && !document.is_labelled())
            .then(|| (document.file().to_owned(), document.has_tokens_alone()));
        Ok((visit(&document, index)?, (document.is_labelled(), bare)))
    };
    // Results are collected in order, so the same error is reported every time if there are
    // several.
    let results: Vec<Result<_>> = set.documents.par_iter().enumerate().map(read).collect();
    let (visited, kinds): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
    if !kinds.iter().any(|&(labelled, _)| labelled) {
        return Ok(None);
    }
    for (file, tokens_alone) in kinds.into_iter().filter_map(|(_, bare)| bare) {
        if tokens_alone {
            refuse!("{file}: tokens alone, among labelled files; label it or move it elsewhere");
        }
        monitor.note(format!(
            "{file}: every label is 0, unlike the files beside it; scored as it stands"
        ));
    }
    Ok(Some(visited))
}

pub(crate) fn unlabelled_gold(gold: &CorpusTree) -> Error {
    Error::input(format!(
        "{} is unlabelled (all 0, or tokens alone), so there is no score; \
         give a labelled gold first and the prediction after it",
        gold.path().display()
    ))
}
