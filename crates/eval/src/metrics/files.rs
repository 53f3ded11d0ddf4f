//! Scores a tree of predictions against a tree of gold.

use rayon::prelude::*;
use serde::Serialize;
use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
    refuse,
};
use virgule_corpus::{CorpusTree, Document, Pairing, SetPair};
use virgule_text::MarkSet;

use super::{counts::Counts, named::NamedList, score::Score};
use crate::alignment::Projection;

#[derive(Debug, Serialize)]
pub struct FileScores {
    /// The score over all labelled sets together.
    #[serde(flatten)]
    pub pooled: Score,
    pub sets: NamedList<Score>,
    pub unlabelled: Vec<String>,
}

pub fn score_files(
    gold: &CorpusTree,
    predicted: &CorpusTree,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<FileScores> {
    let pairing = Pairing::new(gold, predicted)?;
    let mut pooled = Counts::new(marks);
    let mut sets = Vec::new();
    let mut unlabelled = Vec::new();
    for set in &pairing.sets {
        let name = set.title().to_owned();
        let count = |gold: &Document, index: usize| {
            let projection =
                Projection::read(predicted, &set.documents[index].1, gold, marks, monitor)?;
            Ok(Counts::of(gold, &projection, marks))
        };
        let Some(documents) = read_labelled(gold, set, marks, monitor, count)? else {
            unlabelled.push(name);
            continue;
        };
        let mut counts = Counts::new(marks);
        for document in &documents {
            counts += document;
        }
        pooled += &counts;
        sets.push((name, counts.agreement(marks)));
    }
    pairing.note_unpaired(monitor);
    let Some(pooled) = pooled.score(marks) else { return Err(unlabelled_gold(gold)) };
    Ok(FileScores { pooled, sets: NamedList(sets), unlabelled })
}

/// Adds the counts of each seed to that seed's total.
pub(super) fn add_by_seed(totals: &mut [Counts], seeds: &[Counts]) {
    for (total, counts) in totals.iter_mut().zip(seeds) {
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
