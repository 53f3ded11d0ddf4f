//! The part of the corpora that one ensemble trains on and predicts.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    corpus::{Corpora, Corpus, Document},
    error::{Result, refuse},
    spec::{MemberSpec, Origin, Team},
    text::MarkSet,
};

const TRAIN: &str = "train";

pub(crate) struct Data {
    pub languages: Vec<String>,
    /// The `train` sets of all its languages. Empty if no member is trained.
    pub train: Portion,
    /// One for each `LANG/SPLIT` to predict, or `NAME/LANG/SPLIT` of a named corpus.
    pub sets: Vec<Portion>,
}

/// Some documents, which have all been read once and found sound.
#[derive(Serialize, Deserialize)]
pub(crate) struct Portion {
    pub name: String,
    #[serde(skip)]
    pub documents: Vec<String>,
    pub words: u64,
    pub labelled: bool,
    /// Of their names and rows, so that line endings and the like do not count.
    pub digest: String,
}

impl Data {
    pub(crate) fn select(corpora: &Corpora, team: &Team) -> Result<Self> {
        let is_untrained = |member: &MemberSpec| matches!(member.origin, Origin::Untrained(_));
        let trains = team.ensemble.members.iter().any(is_untrained);
        let (mut languages, mut train, mut sets) = (Vec::new(), Vec::new(), Vec::new());
        for corpus in corpora.iter() {
            let trains = trains && corpus.spec.is_trained_on();
            let present = corpus.languages_and_splits()?;
            for language in languages_of(corpus, &present, team, corpora.iter().count()) {
                let set = |split: &str| corpus.set(&present, &language, split);
                if trains {
                    train.extend(corpora.documents(&set(TRAIN)?));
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
                team.path.display()
            );
        }
        let marks = &team.ensemble.marks;
        let read = |set: &String| Portion::read(corpora, set, corpora.documents(set), marks);
        let sets = sets.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { languages, train: Portion::read(corpora, TRAIN, train, marks)?, sets })
    }
}

/// The languages that `team` takes from one of so many `corpora`.
fn languages_of(
    corpus: &Corpus,
    present: &[(String, String)],
    team: &Team,
    corpora: usize,
) -> Vec<String> {
    let mut languages = corpus.spec.languages.clone();
    if languages.is_empty() {
        // A lone corpus must have every team's language; of several, each gives what it has.
        let needed = team.folder.iter().filter(|_| corpora == 1);
        let all: BTreeSet<_> = present.iter().map(|(language, _)| language).chain(needed).collect();
        languages.extend(all.into_iter().cloned());
    }
    languages.retain(|language| team.folder.as_ref().is_none_or(|own| own == language));
    languages
}

impl Portion {
    fn read(
        corpora: &Corpora,
        name: &str,
        documents: Vec<String>,
        marks: &MarkSet,
    ) -> Result<Self> {
        Ok(Self::read_keeping(corpora, name, documents, marks, drop)?.0)
    }

    /// The names and documents of a set in a manifest, which must be as the run found them.
    pub(crate) fn read_again(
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

    /// Also gives what `keep` makes of each document.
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
        Ok((Self { name: name.into(), documents, words, labelled, digest }, kept))
    }
}
