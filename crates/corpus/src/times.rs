//! `N.times.json`, which holds the word times and the changes of speaker of the `N.tsv` beside it.

use std::{collections::BTreeSet, fs, ops::Range, path::Path};

use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};

const VERSION: u32 = 1;
pub(super) const EXTENSION: &str = "times.json";

/// When each of a document's words was spoken, and where another speaker takes over.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct WordTimes {
    version: u32,
    /// The start and the end of each word in seconds, where they are known.
    times: Vec<Option<[f64; 2]>>,
    /// The index of each word with which another speaker takes over.
    speaker_changes: BTreeSet<usize>,
}

impl WordTimes {
    /// Returns `None` if no word has a time.
    pub(super) fn new(
        times: impl Iterator<Item = Option<Range<f64>>>,
        speaker_changes: BTreeSet<usize>,
    ) -> Option<Self> {
        let to_millisecond = |seconds: f64| (seconds * 1e3).round() / 1e3;
        let stored = |time: Range<f64>| [time.start, time.end].map(to_millisecond);
        let is_finite = |time: &[f64; 2]| time.iter().all(|seconds| seconds.is_finite());
        let times: Vec<_> = times.map(|time| time.map(stored).filter(is_finite)).collect();
        times.iter().any(Option::is_some).then_some(Self {
            version: VERSION,
            times,
            speaker_changes,
        })
    }

    /// Reads the times of a document that has this many `words` from the `text` of its file.
    pub(super) fn parse(text: &str, path: &Path, words: usize) -> Result<Self> {
        let file = path.display();
        let remedy = "prepare the corpus again, or remove this file";
        let times: Self = disk::parse_record(text, path, VERSION, remedy)?;
        if times.times.len() != words {
            refuse!("{file} has {} times for {words} rows; {remedy}", times.times.len());
        }
        Ok(times)
    }

    /// The times of some of the words, or `None` if none of those has a time.
    pub(super) fn of_words(&self, words: Range<usize>) -> Option<Self> {
        let changes = self.speaker_changes.range(words.clone()).map(|word| word - words.start);
        Self::new(words.clone().map(|word| self.time(word)), changes.collect())
    }

    /// Writes the file directly, so `path` belongs in a staged folder of `disk`.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_string(self).map_err(|e| Error::writing(path, e))?;
        fs::write(path, json + "\n").map_err(|e| Error::writing(path, e))
    }

    pub(super) fn time(&self, word: usize) -> Option<Range<f64>> {
        self.times[word].map(|[start, end]| start..end)
    }

    pub(super) fn changes_speaker(&self, word: usize) -> bool {
        self.speaker_changes.contains(&word)
    }
}
