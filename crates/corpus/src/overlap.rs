//! How much of a set is in the training text too.
//!
//! A word counts if it lies in a run of words that a training document also has. Sentences would
//! not do: short ones such as "thank you" recur in any text.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use rayon::prelude::*;
use virgule_core::error::{Error, Result};
use virgule_text::MarkSet;

use super::{corpora::Corpora, document::Document, stats::hash};

/// The words in a run. A shorter document is one run.
const RUN_WORDS: usize = 13;

/// A smaller share is usual in formulaic text, such as that of a parliament.
const WARNING_SHARE: f64 = 0.05;

/// For each of `sets`, the share of its words that are in the `train` documents too, if that is
/// large enough to warn of. Each set is a list of documents. Only the sets are held in memory.
pub fn overlaps(
    corpora: &Corpora,
    train: &[String],
    sets: &[&[String]],
    marks: &MarkSet,
) -> Result<Vec<Option<f64>>> {
    let read =
        |name: &String| corpora.read(name, marks).map(|document| (document.len(), runs(&document)));
    let sets: Vec<Vec<_>> =
        sets.iter().map(|set| set.par_iter().map(read).collect()).collect::<Result<_>>()?;
    let all_runs = sets.iter().flatten().flat_map(|(_, runs)| runs);
    let in_train: HashMap<_, _> = all_runs.map(|&run| (run, AtomicBool::new(false))).collect();
    train.par_iter().try_for_each(|name| {
        let (_, runs) = read(name)?;
        runs.iter().filter_map(|run| in_train.get(run)).for_each(|seen| seen.store(true, Relaxed));
        Ok::<_, Error>(())
    })?;

    let share = |set: &Vec<(usize, Vec<u64>)>| {
        let mut words = 0;
        let mut shared = 0;
        for (length, runs) in set {
            let mut counted = 0;
            for start in (0..runs.len()).filter(|&start| in_train[&runs[start]].load(Relaxed)) {
                let end = (start + RUN_WORDS).min(*length);
                shared += end - start.max(counted);
                counted = end;
            }
            words += length;
        }
        Some(shared as f64 / words.max(1) as f64).filter(|&share| share >= WARNING_SHARE)
    };
    Ok(sets.iter().map(share).collect())
}

/// Says that `share` of a set is in the training text.
pub fn overlap_warning(set: &str, share: f64) -> String {
    format!(
        "{:.0}% of the words of {set} are in passages that the training text has too, so its scores \
         are too high.",
        100. * share
    )
}

/// The hash of the run that starts at each word.
fn runs(document: &Document) -> Vec<u64> {
    let words: Vec<_> = document.words.iter().map(hash).collect();
    let mix =
        |run: u64, word: &u64| (run ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    words.windows(RUN_WORDS.min(words.len()).max(1)).map(|run| run.iter().fold(0, mix)).collect()
}
