//! A vote over other systems' TSV files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use virgule_core::{
    disk,
    error::Result,
    monitor::Monitor,
    prediction::{Head, Subtasks},
    refuse,
    stream::{Ending, EnsembleStream, MemberStream},
    vote::Vote,
};
use virgule_corpus::{CorpusTree, Document, Pairing};
use virgule_spec::{EnsembleSpec, MemberSpec};
use virgule_text::{Label, MarkSet};

/// Votes over `inputs`, which hold the same documents, by the rule of `ensemble` or else the
/// paper's. Returns the number of documents written into `out`.
pub fn vote_on_files(
    inputs: &[PathBuf],
    ensemble: Option<&EnsembleSpec>,
    out: &Path,
    monitor: &Monitor,
) -> Result<usize> {
    let marks = ensemble.map(|ensemble| ensemble.marks.clone()).unwrap_or_default();
    let spec = ensemble.map(|ensemble| ensemble.vote.clone()).unwrap_or_default();
    let voters = voters(inputs, ensemble.map_or(&[], |ensemble| &ensemble.members), monitor)?;
    let vote =
        Vote::new(&spec, &marks, voters.iter().map(|(name, w, _)| (name.as_str(), *w)), None)?;
    vote.check_members(inputs.iter().map(|_| false))?;

    let vote = Arc::new(vote);
    let trees: Vec<_> =
        inputs.iter().map(|input| CorpusTree::open(input)).collect::<Result<_>>()?;
    let names: Vec<_> = trees.iter().map(|tree| names(&trees[0], tree)).collect::<Result<_>>()?;
    let subtasks = trees
        .iter()
        .zip(&voters)
        .map(|(tree, (.., named))| named.map_or_else(|| subtasks_of(tree, &marks, monitor), Ok));
    let subtasks: Vec<_> = subtasks.collect::<Result<_>>()?;
    for input in inputs {
        disk::check_output_outside(input, out)?;
        names[0].iter().try_for_each(|name| disk::check_output_outside(input, &out.join(name)))?;
    }
    disk::add_to_folder(out, monitor, |folder| {
        let vote_on = |index: usize| {
            let first = trees[0].read(&names[0][index], &marks)?;
            let mut members: Vec<Box<dyn MemberStream>> = Vec::new();
            for ((tree, names), subtasks) in trees.iter().zip(&names).zip(&subtasks) {
                let document = tree.read(&names[index], &marks)?;
                document.check_against(&first)?;
                members.push(Box::new(document.into_prediction(*subtasks, &marks)));
            }
            let stream = EnsembleStream::new(vote.clone(), members);
            let voted = stream.finish(&first.input_words(), Ending::EndOfText)?.ensemble;
            let mut document = Document::of_prediction(first.words, &voted, &marks);
            if voted[Head::MarkBefore].votes() {
                document.pair_marks(&voted, &marks);
            }
            document.write(&folder.join(&names[0][index]), &marks)
        };
        // If there are several errors, the same one is reported every time.
        let fault = (0..names[0].len()).into_par_iter().find_map_first(|i| vote_on(i).err());
        fault.map_or(Ok(names[0].len()), Err)
    })
}

/// Infers a system's subtask from its files. Sentence ends with no marks mean the first subtask.
pub(crate) fn subtasks_of(
    tree: &CorpusTree,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<Subtasks> {
    let mut has_ends = false;
    for name in tree.names() {
        let document = tree.read(name, marks)?;
        if document.marks.iter().any(|&mark| mark != Label::NONE) {
            return Ok(Subtasks::Marks);
        }
        has_ends |= document.is_labelled();
    }
    if has_ends {
        monitor.note(format!(
            "{} has sentence ends and no marks, so it votes only on those",
            tree.path().display()
        ));
    }
    Ok(if has_ends { Subtasks::Ends } else { Subtasks::Marks })
}

/// Returns the name in `other` of each document of `first`.
fn names(first: &CorpusTree, other: &CorpusTree) -> Result<Vec<String>> {
    let pairing = Pairing::new(first, other)?;
    for (lacking, sets) in [(other, &pairing.gold_only), (first, &pairing.predicted_only)] {
        if let Some(set) = sets.first() {
            refuse!("{} has no {set}/; every voter needs the same files", lacking.path().display());
        }
    }
    Ok(pairing.sets.into_iter().flat_map(|set| set.documents).map(|(_, name)| name).collect())
}

/// An input's name, its weight, and what it votes on.
type Voter = (String, f64, Option<Subtasks>);

/// Matches inputs to members. An input belongs to the member whose name is a folder in its path, as
/// in a run's `predictions/`. Failing that, the inputs are the members in order.
fn voters(inputs: &[PathBuf], members: &[MemberSpec], monitor: &Monitor) -> Result<Vec<Voter>> {
    let named = |input: &PathBuf| {
        input.iter().rev().find_map(|part| members.iter().find(|member| part == &*member.name))
    };
    if !members.is_empty() && inputs.len() != members.len() {
        monitor.note(format!(
            "{} inputs vote, and the ensemble has {} members",
            inputs.len(),
            members.len()
        ));
    }
    let is_in_place = |(input, member): (_, &MemberSpec)| {
        named(input).is_none_or(|found| found.name == member.name)
    };
    let matched = match inputs.iter().map(named).collect::<Option<Vec<_>>>() {
        Some(named) if named.windows(2).all(|pair| pair[0].name != pair[1].name) => named,
        _ if members.iter().all(|member| member.weight == 1. && member.subtasks.is_none()) => {
            return Ok(inputs
                .iter()
                .map(|input| (input.display().to_string(), 1., None))
                .collect());
        }
        _ if inputs.len() == members.len() && inputs.iter().zip(members).all(is_in_place) => {
            members.iter().collect()
        }
        _ => refuse!(
            "the ensemble weighs its {} members, and these {} inputs are not they; give one for each \
             member, in order, or name the folders after the members",
            members.len(),
            inputs.len()
        ),
    };
    Ok(matched
        .into_iter()
        .map(|member| (member.name.clone(), member.weight, member.subtasks))
        .collect())
}
