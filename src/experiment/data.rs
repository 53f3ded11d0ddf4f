//! The part of a corpus that one ensemble trains on and predicts.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    corpus::{Document, Set, Tree},
    error::{Result, refuse},
    spec::{ExperimentSpec, Origin, Team},
    text::MarkSet,
};

const TRAIN: &str = "train";

pub(crate) struct Data {
    pub languages: Vec<String>,
    /// The `train` sets of all its languages. Empty if no member is trained.
    pub train: Portion,
    /// One for each `LANG/SPLIT` to predict.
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
    pub(crate) fn select(corpus: &Tree, spec: &ExperimentSpec, team: &Team) -> Result<Self> {
        let (all, place) = (corpus.sets(), corpus.path().display());
        let named: Vec<_> =
            all.iter().filter_map(|set| Some((set.language_and_split()?, set))).collect();
        let present: BTreeSet<_> =
            named.iter().map(|((language, _), _)| language.to_string()).collect();
        if present.is_empty() {
            refuse!(
                "{place} holds no LANG/SPLIT/N.tsv; point corpus.path at the folder that holds the languages"
            );
        }
        let languages = if team.languages.is_empty() {
            present.into_iter().collect()
        } else {
            team.languages.clone()
        };
        let find = |language: &str, split: &str| match named
            .iter()
            .find(|(name, _)| *name == (language, split))
        {
            Some((_, set)) => Ok(*set),
            None => {
                let sets: Vec<_> = all.iter().map(|set| set.name.as_str()).collect();
                refuse!(
                    "{place} has no {language}/{split}, only {}; change corpus.languages or corpus.splits",
                    sets.join(", ")
                )
            }
        };

        let trains = team
            .ensemble
            .members
            .iter()
            .any(|member| matches!(member.origin, Origin::Untrained(_)));
        let (mut train, mut sets) = (Vec::new(), Vec::<&Set>::new());
        for language in &languages {
            if trains {
                train.extend(find(language, TRAIN)?.documents.iter().cloned());
            }
            let others =
                named.iter().filter(|((other, split), _)| other == language && *split != TRAIN);
            match &spec.splits {
                Some(splits) => sets.extend(
                    splits.iter().map(|split| find(language, split)).collect::<Result<Vec<_>>>()?,
                ),
                None => sets.extend(others.map(|(_, set)| *set)),
            }
        }
        let marks = &team.ensemble.marks;
        let sets = sets
            .iter()
            .map(|set| Portion::read(corpus, &set.name, set.documents.clone(), marks))
            .collect::<Result<_>>()?;
        Ok(Self { languages, train: Portion::read(corpus, TRAIN, train, marks)?, sets })
    }
}

impl Portion {
    fn read(corpus: &Tree, name: &str, documents: Vec<String>, marks: &MarkSet) -> Result<Self> {
        Ok(Self::read_keeping(corpus, name, documents, marks, drop)?.0)
    }

    /// The names and documents of a set in a manifest, which must be as the run found them.
    pub(crate) fn read_again(
        &self,
        corpus: &Tree,
        marks: &MarkSet,
    ) -> Result<(Vec<String>, Vec<Document>)> {
        let set = corpus.sets().into_iter().find(|set| set.name == self.name);
        let names = set.map(|set| set.documents).unwrap_or_default();
        let (now, documents) = Self::read_keeping(corpus, &self.name, names, marks, |kept| kept)?;
        if now.digest != self.digest {
            let place = corpus.place(&self.name);
            refuse!("{} is not the text that the run predicted; run it again", place.display());
        }
        Ok((now.documents, documents))
    }

    /// Also gives what `keep` makes of each document.
    fn read_keeping<T: Send>(
        corpus: &Tree,
        name: &str,
        documents: Vec<String>,
        marks: &MarkSet,
        keep: impl Fn(Document) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let read = if name == TRAIN { Tree::read_cased } else { Tree::read };
        let summary = |name: &String| {
            let document = read(corpus, name, marks)?;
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
