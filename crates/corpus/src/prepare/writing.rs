//! Writes each source as the documents of its splits, and records where they came from.
//!
//! A system that is scored is told where a document ends, so a cut would give it a sentence's end
//! for free, and the pieces would be resampled as if they were independent. So only the text for
//! `train` is cut into short documents.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::Path,
};

use serde::Serialize;
use virgule_core::{
    disk,
    error::{Error, Result},
};

use super::{
    splitting::{Assignment, TRAIN},
    staging::{DocumentFiles, StagedPart},
};
use crate::{
    names::without_gzip,
    sources::{self, SourceRecord, Sources},
};

/// A document is predicted in memory, so even one that is scored has at most this many words.
const LONGEST_DOCUMENT: usize = 1_000_000;

#[derive(Default, Serialize)]
pub struct SetSize {
    pub documents: u64,
    pub words: u64,
}

/// Writes the splits of one language.
pub(super) struct SplitWriter<'a> {
    folder: &'a Path,
    /// The most words in a document of `train`.
    training_words: usize,
    splits: BTreeMap<String, (SetSize, Sources)>,
    /// The document names that are already in use, in lower case.
    taken: HashSet<String>,
    /// The number in the name of the current source's last document.
    number: usize,
}

/// A document that more sentences may join.
#[derive(Default)]
struct OpenDocument<'a> {
    split: &'a str,
    words: usize,
    files: DocumentFiles,
}

impl<'a> SplitWriter<'a> {
    pub(super) fn new(folder: &'a Path, training_words: usize) -> Self {
        Self { folder, training_words, splits: BTreeMap::new(), taken: HashSet::new(), number: 0 }
    }

    pub(super) fn write(&mut self, assignment: &Assignment) -> Result<()> {
        self.number = 0;
        let mut open = OpenDocument::default();
        let mut position = 0;
        for part in &assignment.source.parts {
            let staged = part.take()?;
            let mut rows = staged.rows.split_inclusive('\n');
            for cased in staged.cased.split_inclusive('\n') {
                let sentence = next_sentence(&mut rows);
                let split = assignment.split_at(position);
                let is_full = open.words + sentence.len() > self.most_words(part, split);
                if open.words > 0 && (split != open.split || is_full) {
                    self.close(std::mem::take(&mut open), assignment, &staged, position)?;
                }
                open.split = split;
                open.words += sentence.len();
                position += sentence.len();
                open.files.rows.extend(sentence);
                open.files.cased += cased;
            }
            if position == assignment.source.words() {
                self.close(std::mem::take(&mut open), assignment, &staged, position)?;
            }
        }
        Ok(())
    }

    /// Writes each split's record of its sources, and returns the splits' sizes.
    pub(super) fn finish(self) -> Result<BTreeMap<String, SetSize>> {
        let mut sizes = BTreeMap::new();
        for (split, (size, record)) in self.splits {
            disk::write_json(&self.folder.join(&split).join(sources::FILE), &record)?;
            sizes.insert(split, size);
        }
        Ok(sizes)
    }

    fn most_words(&self, part: &StagedPart, split: &str) -> usize {
        match split {
            _ if !part.can_be_cut => usize::MAX,
            TRAIN => self.training_words,
            _ => LONGEST_DOCUMENT,
        }
    }

    /// Writes a document that ends before word number `end` of its source. A source that has times
    /// is read in one part, which is `staged`.
    fn close(
        &mut self,
        OpenDocument { split, words, mut files }: OpenDocument,
        Assignment { source, .. }: &Assignment,
        staged: &DocumentFiles,
        end: usize,
    ) -> Result<()> {
        files.times = staged.times.as_ref().and_then(|times| times.of_words(end - words..end));
        if !files.cased.contains(char::is_uppercase) {
            files.cased.clear();
        }
        let file = &source.parts[0].file;
        let name = self.unused_name(file);
        let folder = self.folder.join(split);
        fs::create_dir_all(&folder).map_err(|e| Error::writing(&folder, e))?;
        files.write(&folder.join(&name))?;

        let (size, record) = self.splits.entry(split.into()).or_default();
        size.documents += 1;
        size.words += words as u64;
        let source =
            SourceRecord { file: file.display().to_string(), digest: source.digest.clone() };
        record.documents.insert(name, source);
        Ok(())
    }

    /// Names a document after its file, and adds a number if that name is taken.
    fn unused_name(&mut self, file: &Path) -> String {
        let plain = |c: char| if c.is_alphanumeric() || "-+".contains(c) { c } else { '_' };
        // A row can name its source `..`, which has no stem.
        let file = without_gzip(file);
        let stem = file.file_stem().map_or("source".into(), |stem| stem.to_string_lossy());
        let stem: String = stem.chars().take(48).map(plain).collect();
        // Many folders may each have a file of one name, and counting up for each would be slow.
        if self.number == 0 && self.taken.contains(&format!("{}-9", stem.to_lowercase())) {
            self.number = self.taken.len();
        }
        loop {
            self.number += 1;
            let name =
                if self.number == 1 { stem.clone() } else { format!("{stem}-{}", self.number) };
            if self.taken.insert(name.to_lowercase()) {
                return name;
            }
        }
    }
}

/// Takes rows up to the next that ends a sentence.
fn next_sentence<'a>(rows: &mut impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut sentence = Vec::new();
    for row in rows {
        sentence.push(row);
        if row.split('\t').nth(1) == Some("1") {
            break;
        }
    }
    sentence
}
