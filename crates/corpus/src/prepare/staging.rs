//! Keeps the rows of each input file on disk until its split is known.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
};

use virgule_core::error::{Error, Result};
use virgule_text::{Label, Language, MarkSet};

use super::inputs::RawPart;
use crate::{
    document::Document,
    reader::Row,
    times::{self, WordTimes},
};

/// The parts of one input file, in order. There is at least one.
pub(super) struct StagedSource {
    pub parts: Vec<StagedPart>,
    pub digest: String,
}

pub(super) struct StagedPart {
    /// The number of its file among the inputs, and its own number in that file.
    pub source: usize,
    pub number: usize,
    pub file: PathBuf,
    pub can_be_cut: bool,
    pub words: usize,
    pub digest: String,
    /// The share of its vocabulary that the test set has too.
    pub overlap: f64,
    /// Where its files are, without their extensions.
    path: PathBuf,
}

/// The contents of a document's files.
#[derive(Default)]
pub(super) struct DocumentFiles {
    pub rows: String,
    /// The text with its capitals, with a sentence on each line.
    pub cased: String,
    pub times: Option<WordTimes>,
}

impl StagedSource {
    pub(super) fn gather(mut parts: Vec<StagedPart>) -> Vec<Self> {
        parts.sort_by_key(|part| (part.source, part.number));
        let mut sources: Vec<Self> = Vec::new();
        for part in parts {
            match sources.last_mut() {
                Some(source) if source.parts[0].source == part.source => {
                    source.digest = digest([&*source.digest, &part.digest].into_iter());
                    source.parts.push(part);
                }
                _ => sources.push(Self { digest: part.digest.clone(), parts: vec![part] }),
            }
        }
        sources
    }

    pub(super) fn words(&self) -> usize {
        self.parts.iter().map(|part| part.words).sum()
    }

    pub(super) fn overlap(&self) -> f64 {
        self.parts.iter().map(|part| part.overlap).sum::<f64>() / self.parts.len() as f64
    }
}

impl StagedPart {
    pub(super) fn write(
        raw: RawPart,
        rows: &[Row],
        folder: &Path,
        language: &Language,
        marks: &MarkSet,
        test_vocabulary: &HashSet<String>,
    ) -> Result<Self> {
        let document = Document::of_rows(rows, language, marks);
        let path = folder.join(format!("{}-{}", raw.source, raw.number));
        let speaker_changes = (0..rows.len()).filter(|&row| rows[row].changes_speaker).collect();
        let files = DocumentFiles {
            rows: document.to_tsv(marks),
            cased: cased_text(rows, marks),
            times: WordTimes::new(rows.iter().map(|row| row.time.clone()), speaker_changes),
        };
        files.write(&path)?;
        let mut vocabulary = BTreeSet::new();
        if !test_vocabulary.is_empty() {
            vocabulary.extend(document.words.iter());
        }
        let shared = vocabulary.iter().filter(|&&word| test_vocabulary.contains(word)).count();
        Ok(Self {
            source: raw.source,
            number: raw.number,
            file: raw.file,
            can_be_cut: raw.format.can_be_cut(),
            words: rows.len(),
            digest: digest(document.words.iter()),
            overlap: shared as f64 / vocabulary.len().max(1) as f64,
            path,
        })
    }

    /// Reads its files, and removes them.
    pub(super) fn take(&self) -> Result<DocumentFiles> {
        let take = |extension: &str| {
            let path = self.path.with_added_extension(extension);
            let text = fs::read_to_string(&path).map_err(|e| Error::reading(&path, e))?;
            fs::remove_file(&path).map(|()| text).map_err(|e| Error::writing(&path, e))
        };
        let mut files = DocumentFiles { rows: take("tsv")?, cased: take("txt")?, times: None };
        let path = self.path.with_added_extension(times::EXTENSION);
        if path.exists() {
            files.times = Some(WordTimes::parse(&take(times::EXTENSION)?, &path, self.words)?);
        }
        Ok(files)
    }
}

impl DocumentFiles {
    /// Writes each file that is not empty. `path` has no extension.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        for (extension, text) in [("tsv", &self.rows), ("txt", &self.cased)] {
            let path = path.with_added_extension(extension);
            if !text.is_empty() {
                fs::write(&path, text).map_err(|e| Error::writing(&path, e))?;
            }
        }
        match &self.times {
            Some(word_times) => word_times.write(&path.with_added_extension(times::EXTENSION)),
            None => Ok(()),
        }
    }
}

/// Writes the rows as text with their capitals, one sentence per line.
fn cased_text(rows: &[Row], marks: &MarkSet) -> String {
    let mut text = String::new();
    for row in rows {
        let symbol = if row.mark == Label::NONE { "" } else { marks.symbol(row.mark) };
        let is_written = symbol == "." && row.spelling.ends_with('.');
        let space = if marks.has_space_before(row.mark) { " " } else { "" };
        let after = if row.ends_sentence { "\n" } else { " " };
        text.extend(marks.opening_form(row.mark_before));
        text.extend([row.spelling.as_str(), space, if is_written { "" } else { symbol }, after]);
    }
    text
}

/// A hash of words alone, so that their marks and capitals make no difference.
pub(super) fn digest<'a>(words: impl Iterator<Item = &'a str>) -> String {
    blake3::hash(words.flat_map(|word| [word, "\n"]).collect::<String>().as_bytes()).to_string()
}
