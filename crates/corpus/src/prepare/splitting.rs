//! Which split each document goes to.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, io,
    path::Path,
};

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use rayon::prelude::*;
use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
};
use virgule_text::{Label, Language, MarkSet};

use crate::{
    document::Document,
    reader::{
        Row,
        drops::{DropCounts, DropReason},
    },
    times::{self, WordTimes},
    tree::CorpusTree,
};

const SURPRISE: &str = "surprise_test";

/// How prepared documents are assigned to splits.
pub enum Splitting {
    /// A share of the documents is `test`, a share of the rest `dev`, and the others `train`.
    Seeded { test: f64, dev: f64, seed: u64 },
    /// All documents go to the split of this name.
    One(String),
    /// Keeps this many documents: those with the largest share of words that `test` lacks.
    Surprise(usize),
}

/// A hash of a document's words alone, so that its marks and capitals make no difference.
type Digest = [u8; 32];

/// What the language's other splits hold already.
#[derive(Default)]
pub(super) struct ExistingSplits {
    documents: HashSet<Digest>,
    /// Empty unless a surprise set is picked.
    test_vocabulary: HashSet<String>,
}

/// A document that has been written but not yet assigned to a split.
pub(super) struct StagedDocument {
    name: String,
    pub words: u64,
    /// The extensions of the files that were written for it.
    extensions: Vec<&'static str>,
    digest: Digest,
    /// The share of its vocabulary that the test set has too.
    overlap: f64,
}

impl Splitting {
    /// The names of the splits that may be written.
    pub fn splits(&self) -> Vec<&str> {
        match self {
            Self::Seeded { test, dev, .. } => {
                let all = [("train", 1.), ("dev", *dev), ("test", *test)];
                all.into_iter().filter(|(_, share)| *share > 0.).map(|(name, _)| name).collect()
            }
            Self::One(name) => vec![name],
            Self::Surprise(_) => vec![SURPRISE],
        }
    }

    /// Reads the splits that already exist in the language's folder.
    pub(super) fn read_existing(
        &self,
        language_folder: &Path,
        marks: &MarkSet,
    ) -> Result<ExistingSplits> {
        let mut earlier = ExistingSplits::default();
        let needs_vocabulary = matches!(self, Self::Surprise(_));
        if let Some(tree) = CorpusTree::open_if_any(language_folder)? {
            for names in tree.names().chunks(64) {
                let documents: Vec<_> =
                    names.par_iter().map(|name| tree.read(name, marks)).collect();
                for (name, document) in names.iter().zip(documents) {
                    let words = document?.words;
                    earlier.documents.insert(digest(words.iter()));
                    if needs_vocabulary && name.starts_with("test/") {
                        earlier.test_vocabulary.extend(words.iter().map(String::from));
                    }
                }
            }
        }
        if needs_vocabulary && earlier.test_vocabulary.is_empty() {
            refuse!(Setting::Surprise =>
                "a surprise test is compared with {}, which has no words; prepare that first",
                language_folder.join("test").display()
            );
        }
        Ok(earlier)
    }

    /// Returns each kept document with its split, and the number of documents that repeat another.
    pub(super) fn assign(
        &self,
        staged: Vec<StagedDocument>,
        earlier: &ExistingSplits,
        drops: &mut DropCounts,
    ) -> (Vec<(&str, StagedDocument)>, usize) {
        // Documents are ordered by digest, so the result does not depend on input or thread order.
        let mut groups: BTreeMap<Digest, Vec<StagedDocument>> = BTreeMap::new();
        for document in staged {
            match earlier.documents.contains(&document.digest) {
                true => drops.add(DropReason::InAnotherSplit, 1),
                false => groups.entry(document.digest).or_default().push(document),
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        let quotas = match self {
            Self::One(name) => vec![(name.as_str(), groups.len())],
            Self::Surprise(count) => {
                groups.sort_by(|a, b| a[0].overlap.total_cmp(&b[0].overlap));
                vec![(SURPRISE, *count)]
            }
            &Self::Seeded { test, dev, seed } => {
                groups.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
                // With very few documents, `train` gets the first and `dev` the second.
                let part = |share: f64, of: usize, spared: usize| {
                    let count = ((share * of as f64).round() as usize).max(usize::from(share > 0.));
                    count.min(of.saturating_sub(spared))
                };
                let test = part(test, groups.len(), 1 + usize::from(dev > 0.));
                vec![
                    ("test", test),
                    ("dev", part(dev, groups.len() - test, 1)),
                    ("train", groups.len()),
                ]
            }
        };
        let mut splits =
            quotas.into_iter().flat_map(|(split, count)| std::iter::repeat_n(split, count));
        let mut assigned = Vec::new();
        let mut repeated = 0;
        for group in groups {
            let Some(split) = splits.next() else {
                drops.add(DropReason::Unsurprising, group.len() as u64);
                continue;
            };
            repeated += group.len() - 1;
            assigned.extend(group.into_iter().map(|document| (split, document)));
        }
        (assigned, repeated)
    }
}

impl StagedDocument {
    pub(super) fn write(
        name: String,
        rows: &[Row],
        folder: &Path,
        language: &Language,
        marks: &MarkSet,
        earlier: &ExistingSplits,
    ) -> Result<Self> {
        let document = Document::of_rows(rows, language, marks);
        let path = folder.join(&name);
        document.write(&path.with_added_extension("tsv"), marks)?;
        let mut extensions = vec!["tsv"];
        if !document.cases.is_empty() {
            extensions.push("txt");
            let path = path.with_added_extension("txt");
            fs::write(&path, cased_text(rows, marks)).map_err(|e| Error::writing(&path, e))?;
        }
        let speaker_changes = (0..rows.len()).filter(|&row| rows[row].changes_speaker).collect();
        if let Some(word_times) =
            WordTimes::new(rows.iter().map(|row| row.time.clone()), speaker_changes)
        {
            extensions.push(times::EXTENSION);
            word_times.write(&path.with_added_extension(times::EXTENSION))?;
        }
        let mut vocabulary = BTreeSet::new();
        if !earlier.test_vocabulary.is_empty() {
            vocabulary.extend(document.words.iter());
        }
        let shared =
            vocabulary.iter().filter(|&&word| earlier.test_vocabulary.contains(word)).count();
        let overlap = shared as f64 / vocabulary.len().max(1) as f64;
        Ok(Self {
            name,
            words: rows.len() as u64,
            extensions,
            digest: digest(document.words.iter()),
            overlap,
        })
    }

    pub(super) fn move_into(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        let mut names =
            self.extensions.iter().map(|extension| format!("{}.{extension}", self.name));
        names.try_for_each(|name| fs::rename(from.join(&name), to.join(name)))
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

fn digest<'a>(words: impl Iterator<Item = &'a str>) -> Digest {
    blake3::hash(words.flat_map(|word| [word, "\n"]).collect::<String>().as_bytes()).into()
}
