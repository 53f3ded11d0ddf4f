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
    let (mut pooled, mut sets, mut unlabelled) = (Counts::new(marks), Vec::new(), Vec::new());
    for set in &pairing.sets {
        let name = set.title().to_owned();
        let Some(counts) = count_set(gold, predicted, set, marks, monitor)? else {
            unlabelled.push(name);
            continue;
        };
        pooled += &counts;
        sets.push((name, counts.agreement(marks)));
    }
    pairing.note_unpaired(monitor);
    let Some(pooled) = pooled.score(marks) else { return Err(unlabelled_gold(gold)) };
    Ok(FileScores { pooled, sets: NamedList(sets), unlabelled })
}

/// Counts the predictions for one set. Returns `None` if its gold is unlabelled.
fn count_set(
    gold: &CorpusTree,
    predicted: &CorpusTree,
    set: &SetPair,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<Option<Counts>> {
    let count = |gold: &Document, index: usize| {
        let name = &set.documents[index].1;
        let projection = Projection::read(predicted, name, gold, marks, monitor)?;
        Ok(Counts::of(gold, &projection, marks))
    };
    Ok(read_labelled(gold, set, marks, monitor, count)?.map(|documents| {
        let mut counts = Counts::new(marks);
        documents.iter().for_each(|document| counts += document);
        counts
    }))
}

/// Adds each document's counts, which it has for each seed, to each seed's `totals`.
pub(super) fn add_by_seed<'a>(
    totals: &mut [Counts],
    documents: impl Iterator<Item = &'a Vec<Counts>>,
) {
    for seeds in documents {
        totals.iter_mut().zip(seeds).for_each(|(total, own)| *total += own);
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
