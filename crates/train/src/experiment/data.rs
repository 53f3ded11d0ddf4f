//! The part of the corpora that one ensemble trains on and predicts.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_corpus::{Corpora, Corpus, Document, overlaps};
use virgule_spec::{ExperimentEnsemble, MemberOrigin, MemberSpec};
use virgule_text::MarkSet;

use super::store::CorpusCache;

const TRAIN: &str = "train";
const DEV: &str = "dev";

/// Raised whenever a fix changes the rows that a file gives. The corpus is then read again, and only
/// the steps whose rows have changed are made again.
const READER_REVISION: u32 = 2;

/// The sets that one ensemble trains on and predicts.
#[derive(Clone)]
pub struct EnsembleData {
    pub languages: Vec<String>,
    /// The `train` sets of all the ensemble's languages. It is empty if no member is trained.
    pub train: DataSet,
    /// One for each `LANG/SPLIT` to predict, or `NAME/LANG/SPLIT` of a named corpus.
    pub sets: Vec<DataSet>,
    /// The `dev` sets that go with the `train` sets. It is empty unless a member is evaluated
    /// during training.
    pub dev: Vec<DataSet>,
}

/// A set of documents that have all been read once without error.
#[derive(Clone, Serialize, Deserialize)]
pub struct DataSet {
    pub name: String,
    #[serde(skip)]
    pub documents: Vec<String>,
    pub words: u64,
    pub labelled: bool,
    /// A hash of the documents' names and rows, so that line endings and the like do not affect it.
    pub digest: String,
    /// A hash of the documents' files, which also covers spellings that `digest` reduces to a case.
    #[serde(skip)]
    pub files_digest: String,
    /// The share of its words that the training text has too, if that is large enough to warn of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlap: Option<f64>,
}

impl EnsembleData {
    pub fn select(
        corpora: &Corpora,
        experiment_ensemble: &ExperimentEnsemble,
        corpus_cache: &mut CorpusCache,
    ) -> Result<Self> {
        let mut training_specs = experiment_ensemble
            .ensemble
            .members
            .iter()
            .filter_map(|member| match &member.origin {
                MemberOrigin::Untrained(training_spec) => Some(training_spec.stages()),
                _ => None,
            })
            .flatten();
        let trains = experiment_ensemble.ensemble.members.iter().any(MemberSpec::needs_training);
        let evaluates =
            training_specs.any(|training_spec| training_spec.recipe.evaluation.is_some());
        let (mut languages, mut train, mut sets, mut dev) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for corpus in corpora.iter() {
            let trains = trains && corpus.spec.is_trained_on();
            let present = corpus.languages_and_splits()?;
            for language in
                languages_of(corpus, &present, experiment_ensemble, corpora.iter().count())
            {
                let set = |split: &str| corpus.set(&present, &language, split);
                if trains {
                    train.extend(corpora.documents(&set(TRAIN)?));
                    dev.extend(set(DEV).ok().filter(|_| evaluates));
                }
                let others =
                    present.iter().filter(|(own, split)| *own == language && split != TRAIN);
                let others = others.map(|(_, split)| split.clone()).collect();
                for split in corpus.spec.splits.as_ref().unwrap_or(&others) {
                    sets.push(set(split)?);
                }
                if !languages.contains(&language) {
                    languages.push(language);
                }
            }
        }
        if trains && train.is_empty() || languages.is_empty() {
            refuse!(
                "{} has no text to train on; give a corpus of its language a weight above 0",
                experiment_ensemble.path.display()
            );
        }
        if evaluates && dev.is_empty() {
            refuse!(
                "the corpus has no {DEV} to score a training on; add one, or set train.evaluate_every = 0"
            );
        }
        let marks = &experiment_ensemble.ensemble.marks;
        let mut read =
            |set: &String| DataSet::read(corpora, set, corpora.documents(set), marks, corpus_cache);
        let sets = sets.iter().map(&mut read).collect::<Result<_>>()?;
        let dev = dev.iter().map(read).collect::<Result<_>>()?;
        Ok(Self {
            languages,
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
        let is_held_out =
            |set: &&mut DataSet| set.labelled && set.name.rsplit('/').next() != Some(TRAIN);
        let sets: Vec<_> = self.sets.iter_mut().filter(is_held_out).collect();
        if sets.is_empty() || self.train.words == 0 {
            return Ok(());
        }
        let digests: Vec<_> = sets.iter().map(|set| &set.digest).collect();
        let key = json!(["overlap", self.train.digest, digests]).to_string();
        let shares = corpus_cache.get(blake3::hash(key.as_bytes()).to_string(), || {
            let documents: Vec<_> = sets.iter().map(|set| &set.documents[..]).collect();
            overlaps(corpora, &self.train.documents, &documents, marks)
        })?;
        sets.into_iter().zip(shares).for_each(|(set, share)| set.overlap = share);
        Ok(())
    }
}

/// Returns the languages that an ensemble takes from `corpus`. `corpora` is the number of corpora.
fn languages_of(
    corpus: &Corpus,
    present: &[(String, String)],
    experiment_ensemble: &ExperimentEnsemble,
    corpora: usize,
) -> Vec<String> {
    let mut languages = corpus.spec.languages.clone();
    if languages.is_empty() {
        // A single corpus must have every ensemble's language. With several, each gives what it
        // has.
        let needed = experiment_ensemble.folder.iter().filter(|_| corpora == 1);
        let all: BTreeSet<_> = present.iter().map(|(language, _)| language).chain(needed).collect();
        languages.extend(all.into_iter().cloned());
    }
    languages
        .retain(|language| experiment_ensemble.folder.as_ref().is_none_or(|own| own == language));
    languages
}

impl DataSet {
    /// Each of the documents that have word times, with a hash of those times.
    pub fn times_digests(&self, corpora: &Corpora) -> Result<BTreeMap<String, String>> {
        let mut digests = BTreeMap::new();
        for document in &self.documents {
            let (corpus, own) = corpora.holding(document);
            let Some(path) = corpus.tree.times_file(own) else { continue };
            let bytes = fs::read(&path).map_err(|e| Error::reading(&path, e))?;
            digests.insert(document.clone(), blake3::hash(&bytes).to_string());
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
            let (corpus, own) = corpora.holding(document);
            let cased = if name == TRAIN { corpus.tree.cased_text(own)? } else { None };
            let texts = [Some(corpus.tree.text(own)?), cased.map(|(text, _)| text)];
            let digests =
                texts.map(|text| text.map(|text| blake3::hash(text.as_bytes()).to_string()));
            Ok(json!([document, corpus.tree.place(own).extension(), digests]))
        };
        let files: Vec<Result<_>> = documents.par_iter().map(digest).collect();
        let key = json!([name, marks, files.into_iter().collect::<Result<Vec<_>>>()?]);
        let key = blake3::hash(key.to_string().as_bytes()).to_string();
        let known = corpus_cache.get(format!("{key}-{READER_REVISION}"), || {
            Ok(Self::read_keeping(corpora, name, documents.clone(), marks, drop)?.0)
        })?;
        Ok(Self { documents, files_digest: key, ..known })
    }

    /// Reads the names and documents of a set in a manifest, and refuses them if they have changed
    /// since the run.
    pub fn read_again(
        &self,
        corpora: &Corpora,
        marks: &MarkSet,
    ) -> Result<(Vec<String>, Vec<Document>)> {
        let names = corpora.documents(&self.name);
        let (now, documents) = Self::read_keeping(corpora, &self.name, names, marks, |kept| kept)?;
        if now.digest != self.digest {
            let (corpus, set) = corpora.holding(&self.name);
            let place = corpus.tree.place(set);
            refuse!("{} is not the text that the run predicted; run it again", place.display());
        }
        Ok((now.documents, documents))
    }

    /// Reads the set, and also returns the result of `keep` for each document.
    fn read_keeping<T: Send>(
        corpora: &Corpora,
        name: &str,
        documents: Vec<String>,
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
        let (mut words, mut labelled, mut digest) = (0, false, blake3::Hasher::new());
        let mut kept = Vec::new();
        for (name, summary) in documents.iter().zip(summaries) {
            let (length, has_labels, rows, document) = summary?;
            words += length;
            labelled |= has_labels;
            digest.update(name.as_bytes()).update(rows.as_bytes());
            kept.push(document);
        }
        let digest = digest.finalize().to_string();
        let (name, files_digest) = (name.into(), String::new());
        Ok((Self { name, documents, words, labelled, digest, files_digest, overlap: None }, kept))
    }
}
