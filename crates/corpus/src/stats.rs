//! Computes the statistics of a corpus, as in the papers' data tables.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use virgule_core::error::Result;
use virgule_text::{Label, MarkSet};

use super::{document::Document, tree::CorpusTree};

/// The number of documents that are read in parallel.
const BATCH: usize = 64;

#[derive(Serialize)]
pub struct Stats {
    /// The statistics of each set, keyed by `LANG/SPLIT`.
    pub sets: BTreeMap<String, SetStats>,
    /// The overlap between each pair of splits of a language.
    pub shared: Vec<SplitOverlap>,
}

#[derive(Serialize)]
pub struct SetStats {
    pub documents: u64,
    pub words: u64,
    /// The number of distinct words.
    pub vocabulary: u64,
    /// The number of sentences, which is 0 in an unlabelled set.
    pub sentences: u64,
    /// The number of distinct sentences, ignoring their marks.
    pub unique_sentences: u64,
    pub sentence_length: Option<Lengths>,
    #[serde(serialize_with = "as_object")]
    pub labels: Vec<(String, u64)>,
    /// How often each opening mark, such as `¿`, comes before a word. Empty if none does.
    #[serde(serialize_with = "as_object", skip_serializing_if = "Vec::is_empty")]
    pub marks_before: Vec<(String, u64)>,
}

/// Sentence lengths, in words.
#[derive(Clone, Copy, Serialize)]
pub struct Lengths {
    pub mean: f64,
    pub median: f64,
    pub longest: u64,
}

/// The distinct sentences and words that both sets have.
#[derive(Serialize)]
pub struct SplitOverlap {
    pub sets: [String; 2],
    pub sentences: u64,
    pub vocabulary: u64,
}

/// Words and sentences are told apart by 64-bit hashes, so that memory grows only with the distinct
/// ones.
#[derive(Default)]
struct CorpusCounts {
    labels: Vec<u64>,
    marks_before: BTreeMap<Label, u64>,
    vocabulary: HashSet<u64>,
    sentences: HashSet<u64>,
    lengths: Vec<u32>,
}

impl Stats {
    pub fn of(tree: &CorpusTree, marks: &MarkSet) -> Result<Self> {
        let mut stats = Self { sets: BTreeMap::new(), shared: Vec::new() };
        let parent = |set: &str| set.rsplit_once('/').map(|(language, _)| language.to_owned());
        for sets in tree.sets().chunk_by(|a, b| parent(&a.name) == parent(&b.name)) {
            let mut earlier: Vec<(String, CorpusCounts)> = Vec::new();
            for set in sets {
                let mut counts =
                    CorpusCounts { labels: vec![0; marks.len()], ..CorpusCounts::default() };
                for names in set.documents.chunks(BATCH) {
                    let documents: Vec<_> =
                        names.par_iter().map(|name| tree.read(name, marks)).collect();
                    for document in documents {
                        counts.add(&document?);
                    }
                }
                let name = if set.name.is_empty() { ".".into() } else { set.name.clone() };
                stats.sets.insert(name.clone(), counts.summary(set.documents.len(), marks));
                stats.shared.extend(earlier.iter().map(|(other, theirs)| SplitOverlap {
                    sets: [other.clone(), name.clone()],
                    sentences: theirs.sentences.intersection(&counts.sentences).count() as u64,
                    vocabulary: theirs.vocabulary.intersection(&counts.vocabulary).count() as u64,
                }));
                earlier.push((name, counts));
            }
        }
        Ok(stats)
    }
}

impl CorpusCounts {
    fn add(&mut self, document: &Document) {
        document.marks.iter().for_each(|mark| self.labels[mark.index()] += 1);
        document
            .marks_before
            .iter()
            .for_each(|&mark| *self.marks_before.entry(mark).or_default() += 1);
        let words: Vec<_> = document.words.iter().map(hash).collect();
        self.vocabulary.extend(&words);
        let mut start = 0;
        for end in (0..words.len()).filter(|&word| document.ends[word]) {
            self.sentences.insert(hash(&words[start..=end]));
            self.lengths.push((end + 1 - start) as u32);
            start = end + 1;
        }
    }

    fn summary(&mut self, documents: usize, marks: &MarkSet) -> SetStats {
        self.lengths.sort_unstable();
        let lengths = &self.lengths;
        let count = lengths.len();
        SetStats {
            documents: documents as u64,
            words: self.labels.iter().sum(),
            vocabulary: self.vocabulary.len() as u64,
            sentences: count as u64,
            unique_sentences: self.sentences.len() as u64,
            sentence_length: lengths.last().map(|&longest| Lengths {
                mean: lengths.iter().copied().map(f64::from).sum::<f64>() / count as f64,
                median: f64::from(lengths[(count - 1) / 2] + lengths[count / 2]) / 2.,
                longest: longest.into(),
            }),
            marks_before: (self.marks_before.iter())
                .filter_map(|(&mark, &count)| Some((marks.opening_form(mark)?.into(), count)))
                .collect(),
            labels: marks
                .iter()
                .map(|mark| (marks.symbol(mark).into(), self.labels[mark.index()]))
                .collect(),
        }
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn as_object<S: Serializer>(pairs: &[(String, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, count)| (name, count)))
}
