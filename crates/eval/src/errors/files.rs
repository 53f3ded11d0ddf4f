//! The mistakes in any system's files, which hold no probabilities and no members.

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::{CorpusTree, Document};
use virgule_text::MarkSet;

use super::{ErrorAnalyser, ErrorFilter, Errors, Votes};
use crate::metrics::{System, read_labelled, unlabelled_gold};

pub fn errors_in_files(
    gold: &CorpusTree,
    system: &System,
    filter: &ErrorFilter,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<Errors> {
    let analyser = ErrorAnalyser::new(filter, marks)?;
    let (pairing, mut sets) = system.pair(gold)?;
    sets.retain(|set| filter.admits_set(set.pair().title()));
    if sets.is_empty() {
        let names: Vec<_> = pairing.sets.iter().map(|set| set.title()).collect();
        refuse!("there is no such split; choose from: {}", names.join(", "));
    }
    let mut analysed = Vec::new();
    for set in &sets {
        let analyse = |gold: &Document, index: usize| {
            Ok(analyser.document(gold, &set.read(index, gold, marks, monitor)?, &Votes::default()))
        };
        let name = set.pair().title();
        match read_labelled(gold, set.pair(), marks, monitor, analyse)? {
            Some(documents) => analysed.push((name.to_owned(), analyser.set(documents))),
            None => monitor.note(format!("{name}: left out, as it is unlabelled")),
        }
    }
    pairing.note_unpaired(monitor);
    if analysed.is_empty() { Err(unlabelled_gold(gold)) } else { Ok(Errors::new(filter, analysed)) }
}
