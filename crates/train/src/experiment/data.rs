//! The part of the corpora that one ensemble trains on and predicts.

use std::{collections::BTreeMap, convert::identity, fs, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use virgule_core::{error::Result, message::Setting, monitor::Monitor, refuse};
use virgule_corpus::{Corpora, Corpus, Document, overlaps};
use virgule_spec::{ExperimentEnsemble, MemberSpec};
use virgule_text::MarkSet;

use super::store::{CorpusCache, digest_of};

const TRAIN: &str = "train";
const DEV: &str = "dev";

/// Raised whenever a fix changes the rows that a file gives, so that the corpus is read again. A new
/// version of Virgule does that too.
const READER_REVISION: u32 = 3;

/// The sets that one ensemble trains on and predicts.
#[derive(Clone)]
pub struct EnsembleData {
    pub languages: Vec<String>,
    /// The same without the languages that only unseen corpora have.
    pub trained_languages: Vec<String>,
    /// The `train` sets of all the ensemble's languages. It is empty if no member is trained.
    pub train: DataSet,
    /// One for each `LANG/SPLIT` to predict, or `NAME/LANG/SPLIT` of a named corpus.
    pub sets: Vec<DataSet>,
    /// The `dev` sets that go with the `train` sets. It is empty unless a member is evaluated
    /// during training.
    pub dev: Vec<DataSet>,
}

/// A set of documents that have all been read once without error.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DataSet {
    pub name: String,
    #[serde(skip)]
    pub documents: Vec<String>,
    pub words: u64,
    pub labelled: bool,
    /// A hash of the documents' names and rows, so that line endings and the like do not affect it.
    pub digest: String,
    /// The digest that the run first gave these files, if today's reader finds other rows in them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_digest: Option<String>,
    /// A hash of the documents' files, which also covers spellings that `digest` reduces to a case.
    #[serde(skip)]
    pub files_digest: String,
    /// The share of its words that the training text has too, if that is large enough to warn of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlap: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unseen: bool,
}

impl EnsembleData {
    pub fn select(
        corpora: &Corpora,
        entry: &ExperimentEnsemble,
        corpus_cache: &mut CorpusCache,
    ) -> Result<Self> {
        let members = &entry.ensemble.members;
        let trains = members.iter().any(MemberSpec::needs_training);
        let evaluates = members
            .iter()
            .flat_map(MemberSpec::stages)
            .any(|stage| stage.recipe.evaluation.is_some());
        let mut languages = Vec::new();
        let mut trained_languages = Vec::new();
        let mut train = Vec::new();
        let mut sets = Vec::new();
        let mut dev = Vec::new();
        for corpus in corpora.iter() {
            let present = corpus.languages_and_splits()?;
            for language in languages_of(corpus, &present, entry, corpora.iter().count()) {
                let set = |split: &str| corpus.set(&present, &language, split);
                if trains && corpus.spec.is_trained_on() {
                    train.extend(corpora.documents(&set(TRAIN)?));
                    if evaluates {
                        dev.extend(set(DEV).ok());
                    }
                }
                let others =
                    present.iter().filter(|(other, split)| *other == language && split != TRAIN);
                let others: Vec<_> = others.map(|(_, split)| split.clone()).collect();
                if corpus.spec.unseen && corpus.spec.splits.is_none() && others.is_empty() {
                    refuse!(
                        "{} is unseen, and has no {language} split to score but {TRAIN}; \
                         list the splits in {}",
                        corpus.tree.path().display(),
                        corpus.spec.key("splits")
                    );
                }
                for split in corpus.spec.splits.as_ref().unwrap_or(&others) {
                    sets.push(set(split)?);
                }
                if !corpus.spec.unseen {
                    trained_languages.push(language.clone());
                }
                languages.push(language);
            }
        }
        if trains && train.is_empty() || languages.is_empty() {
            refuse!(
                "{} has no text to train on; give a corpus of its language a weight above 0",
                entry.path.display()
            );
        }
        if evaluates && dev.is_empty() {
            refuse!(
                "the corpus has no {DEV} to score a training on; add one, or set train.evaluate_every = 0"
            );
        }
        let marks = &entry.ensemble.marks;
        let mut read =
            |set: &String| DataSet::read(corpora, set, corpora.documents(set), marks, corpus_cache);
        let sets = sets.iter().map(&mut read).collect::<Result<_>>()?;
        let dev = dev.iter().map(read).collect::<Result<_>>()?;
        Ok(Self {
            languages: languages.into_iter().unique().collect(),
            trained_languages: trained_languages.into_iter().unique().collect(),
            train: DataSet::read(corpora, TRAIN, train, marks, corpus_cache)?,
            sets,
            dev,
        })
    }

    /// Sets the `overlap` of each set that is scored and is not itself a training split.
    pub(super) fn measure_overlaps(
        &mut self,
        corpora: &Corpora,
        marks: &MarkSet,
        corpus_cache: &mut CorpusCache,
    ) -> Result<()> {
        let sets: Vec<_> = self.sets.iter_mut().filter(|set| set.is_held_out()).collect();
        if sets.is_empty() || self.train.words == 0 {
            return Ok(());
        }
        let digests: Vec<_> = sets.iter().map(|set| &set.digest).collect();
        let key = digest_of(json!(["overlap", self.train.digest, digests]));
        let shares = corpus_cache.get(key, |_| {
            let documents: Vec<_> = sets.iter().map(|set| &set.documents[..]).collect();
            overlaps(corpora, &self.train.documents, &documents, marks)
        })?;
        for (set, share) in sets.into_iter().zip(shares) {
            set.overlap = share;
        }
        Ok(())
    }
}

/// Returns the languages that an ensemble takes from `corpus`. `corpora` is the number of corpora.
fn languages_of(
    corpus: &Corpus,
    present: &[(String, String)],
    entry: &ExperimentEnsemble,
    corpora: usize,
) -> Vec<String> {
    let mut languages = corpus.spec.languages.clone();
    if languages.is_empty() {
        // A single corpus must have every ensemble's language. With several, each gives what it
        // has.
        let needed = if corpora == 1 { entry.folder.as_ref() } else { None };
        let all = present.iter().map(|(language, _)| language).chain(needed);
        languages.extend(all.sorted().dedup().cloned());
    }
    languages.retain(|language| entry.folder.as_ref().is_none_or(|folder| folder == language));
    languages
}

impl DataSet {
    /// Whether it is labelled, and is not a split that is trained on.
    pub fn is_held_out(&self) -> bool {
        self.labelled && (self.unseen || self.name.rsplit('/').next() != Some(TRAIN))
    }

    /// The digest by which a training knows the set. A change to the reader leaves it as it is, so
    /// that nothing is trained again.
    pub fn training_digest(&self) -> &str {
        self.first_digest.as_ref().unwrap_or(&self.digest)
    }

    /// Each of the documents that have word times, with a hash of those times.
    pub fn times_digests(&self, corpora: &Corpora) -> Result<BTreeMap<String, String>> {
        let mut digests = BTreeMap::new();
        for document in &self.documents {
            let (corpus, inside) = corpora.holding(document);
            let Some((text, _)) = corpus.tree.times_text(inside)? else { continue };
            digests.insert(document.clone(), blake3::hash(text.as_bytes()).to_string());
        }
        Ok(digests)
    }

    fn read(
        corpora: &Corpora,
        name: &str,
        documents: Vec<String>,
        marks: &MarkSet,
        corpus_cache: &mut CorpusCache,
    ) -> Result<Self> {
        let digest = |document: &String| {
            let (corpus, inside) = corpora.holding(document);
            let cased = if name == TRAIN { corpus.tree.cased_text(inside)? } else { None };
            let texts = [Some(corpus.tree.text(inside)?), cased.map(|(text, _)| text)];
            let digests =
                texts.map(|text| text.map(|text| blake3::hash(text.as_bytes()).to_string()));
            Ok(json!([document, corpus.tree.place(inside).extension(), digests]))
        };
        let files: Vec<Result<_>> = documents.par_iter().map(digest).collect();
        let key = digest_of(json!([name, marks, files.into_iter().collect::<Result<Vec<_>>>()?]));
        let known = corpus_cache.get(format!("{key}-{READER_REVISION}"), |cache| {
            let (mut set, _) = Self::read_keeping(corpora, name, &documents, marks, drop)?;
            if let Some(earlier) = cache.earlier::<Self>(&key) {
                if earlier.training_digest() != set.digest {
                    set.first_digest = Some(earlier.training_digest().into());
                }
                if earlier.digest != set.digest && set.was_predicted_in(&cache.run, corpora, marks)
                {
                    set.digest = earlier.digest;
                }
            }
            Ok(set)
        })?;
        let unseen = name != TRAIN && corpora.holding(name).0.spec.unseen;
        Ok(Self { documents, files_digest: key, unseen, ..known })
    }

    /// Whether the predictions in `run` are of these very words. They then still hold, whatever a new
    /// reader makes of the gold labels.
    fn was_predicted_in(&self, run: &Path, corpora: &Corpora, marks: &MarkSet) -> bool {
        let has_same_words = |name: &String| {
            let text = fs::read_to_string(run.join("predictions/ensemble").join(name)).ok()?;
            let predicted = Document::parse(&text, name, marks).ok()?;
            Some(predicted.words.iter().eq(corpora.read(name, marks).ok()?.words.iter()))
        };
        self.documents.iter().all(|name| has_same_words(name) == Some(true))
    }

    /// Reads the names and documents of a set in the manifest of `run`, and refuses them if they have
    /// changed since.
    pub fn read_again(
        &self,
        run: &Path,
        corpora: &Corpora,
        marks: &MarkSet,
    ) -> Result<(Vec<String>, Vec<Document>)> {
        let names = corpora.documents(&self.name);
        let read =
            |corpora: &Corpora| Self::read_keeping(corpora, &self.name, &names, marks, identity);
        // Today's reader refuses some text that the first one read.
        if let Ok((now, documents)) = read(corpora) {
            let cache = &mut CorpusCache::open(run, &Monitor::default());
            if now.digest == self.digest
                || Self::read(corpora, &self.name, names.clone(), marks, cache)?.digest
                    == self.digest
            {
                return Ok((names, documents));
            }
        }
        let (first, documents) = read(&corpora.as_at_first()?)?;
        if first.digest != self.digest {
            let (corpus, set) = corpora.holding(&self.name);
            let place = corpus.tree.place(set);
            refuse!("{} is not the text that the run predicted; run it again", place.display());
        }
        Ok((names, documents))
    }

    /// The corpora as they must be read to give the rows that the keys of trainings name for `sets`,
    /// or `None` if those are today's rows.
    pub(super) fn earlier_reading(
        sets: &[Self],
        corpora: &Corpora,
        marks: &MarkSet,
    ) -> Result<Option<Corpora>> {
        if sets.iter().all(|set| set.first_digest.is_none()) {
            return Ok(None);
        }
        let first = corpora.as_at_first()?;
        for set in sets {
            let (read, _) = Self::read_keeping(&first, &set.name, &set.documents, marks, drop)?;
            if read.digest != set.training_digest() {
                refuse!(Setting::Output =>
 "this release finds other rows in `{}` than the one that began the run, so a new \
                     training would differ from the others; choose another output", set.name);
            }
        }
        Ok(Some(first))
    }

    /// Reads the set, and also returns the result of `keep` for each document.
    fn read_keeping<T: Send>(
        corpora: &Corpora,
        name: &str,
        documents: &[String],
        marks: &MarkSet,
        keep: impl Fn(Document) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let read = if name == TRAIN { Corpora::read_cased } else { Corpora::read };
        let summary = |name: &String| {
            let document = read(corpora, name, marks)?;
            let mut rows = document.to_tsv(marks).into_bytes();
            rows.extend(document.cases.iter().map(|case| case.map_or(u8::MAX, |case| case as u8)));
            Ok((document.len() as u64, document.is_labelled(), blake3::hash(&rows), keep(document)))
        };
        let summaries: Vec<Result<_>> = documents.par_iter().map(summary).collect();
        let mut set = Self { name: name.into(), documents: documents.into(), ..Self::default() };
        let mut digest = blake3::Hasher::new();
        let mut kept = Vec::new();
        for (name, summary) in documents.iter().zip(summaries) {
            let (length, has_labels, rows, document) = summary?;
            set.words += length;
            set.labelled |= has_labels;
            digest.update(name.as_bytes()).update(rows.as_bytes());
            kept.push(document);
        }
        set.digest = digest.finalize().to_string();
        Ok((set, kept))
    }
}
