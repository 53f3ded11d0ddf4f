//! `[corpus]` and `[corpora.NAME]`: the text that an experiment trains on and predicts.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result, message::Setting};
use virgule_text::MarkSet;

use super::{file::SpecFile, locate::is_plain_name};

/// The checked settings of one corpus.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusSpec {
    /// The `NAME` of `[corpora.NAME]`, or `None` for the single unnamed `[corpus]`.
    pub name: Option<String>,
    pub path: PathBuf,
    /// A folder that holds the same documents as cased text, at `LANG/SPLIT/N.txt`.
    pub cased_text: Option<PathBuf>,
    /// The languages to use. An empty list means every language in the corpus.
    pub languages: Vec<String>,
    /// The splits to predict. `None` means every existing split except `train`.
    pub splits: Option<Vec<String>>,
    /// The sampling weight with which training windows are drawn from this corpus. With `None`,
    /// corpora are sampled by their size, and then none of them has a weight.
    pub weight: Option<f64>,
    /// Marks that the corpus's writers did not use, so their absence from the text says nothing.
    pub unlabelled_marks: Vec<String>,
    /// Whether the corpus is a source that is never trained on, whose scores are shown first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unseen: bool,
}

/// A `[corpus]` or `[corpora.NAME]` table as written.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CorpusKeys {
    path: Option<PathBuf>,
    text: Option<PathBuf>,
    #[serde(default)]
    languages: Vec<String>,
    splits: Option<Vec<String>>,
    weight: Option<f64>,
    #[serde(default)]
    unlabelled_marks: Vec<String>,
    #[serde(default)]
    unseen: bool,
}

impl CorpusSpec {
    /// Returns the single unnamed corpus, or the named corpora in the order that the spec has them.
    pub(super) fn list(
        one: Option<CorpusKeys>,
        mut named: BTreeMap<String, CorpusKeys>,
        source: &SpecFile,
    ) -> Result<Vec<Self>> {
        let names = source.keys_of("corpora");
        let named: Vec<_> = names.iter().filter_map(|name| named.remove_entry(name)).collect();
        if named.is_empty() {
            return Ok(vec![one.unwrap_or_default().check(None, source)?]);
        }
        if one.is_some() {
            let remedy = format!("this spec names its corpora, so use corpora.{}", named[0].0);
            return Err(source.error("corpus", remedy));
        }
        check_names(&names, "corpora", source)?;
        let corpora = named.into_iter().map(|(name, keys)| keys.check(Some(name), source));
        let mut corpora: Vec<_> = corpora.collect::<Result<_>>()?;
        if corpora.iter().any(|corpus| corpus.weight.is_some_and(|weight| weight > 0.)) {
            for corpus in corpora.iter_mut().filter(|corpus| !corpus.unseen) {
                corpus.weight.get_or_insert(1.);
            }
        }
        Ok(corpora)
    }

    /// The full dotted name of one of this corpus's keys, such as `corpora.NAME.path`.
    pub fn key(&self, key: &str) -> String {
        match &self.name {
            Some(name) => format!("corpora.{name}.{key}"),
            None => format!("corpus.{key}"),
        }
    }

    /// The experiment-wide name of one of this corpus's sets or documents. A named corpus puts its
    /// own name in front.
    pub fn full_name(&self, name: &str) -> String {
        self.name.as_ref().map_or(name.into(), |corpus| format!("{corpus}/{name}"))
    }

    pub fn may_have(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|listed| listed == language)
    }

    pub fn is_trained_on(&self) -> bool {
        !self.unseen && self.weight != Some(0.)
    }

    pub fn resolved(&self) -> Self {
        let cased_text = self.cased_text.as_deref().map(disk::resolve);
        Self { path: disk::resolve(&self.path), cased_text, ..self.clone() }
    }

    pub(super) fn check_marks(&self, marks: &MarkSet, source: &SpecFile) -> Result<()> {
        for symbol in &self.unlabelled_marks {
            marks.parse_mark(symbol).map_err(|e| source.error(&self.key("unlabelled_marks"), e))?;
        }
        Ok(())
    }

    /// Checks that the corpus's folders exist. This check runs last, so that a spec's other errors
    /// are reported even on a machine that does not have the corpus.
    pub(super) fn check_paths(&self, source: &SpecFile) -> Result<()> {
        let absent = |path: &Path| match path.as_os_str().is_empty() {
            true => String::new(),
            false => format!("there is no {}; ", path.display()),
        };
        if !self.path.exists() {
            let key = self.key("path");
            let remedy = "name the folder that holds LANG/SPLIT/N.tsv";
            let problem = format!("{}{remedy}, here or in an override", absent(&self.path));
            return Err(source
                .error(&key, problem)
                .hint(Setting::Override.to(format!("{key}=DIR"))));
        }
        match self.cased_text.as_ref().filter(|path| !path.is_dir()) {
            Some(path) => {
                let remedy = "name the folder that holds LANG/SPLIT/N.txt";
                Err(source.error(&self.key("text"), absent(path) + remedy))
            }
            None => Ok(()),
        }
    }
}

impl CorpusKeys {
    fn check(self, name: Option<String>, source: &SpecFile) -> Result<CorpusSpec> {
        let corpus = CorpusSpec {
            name,
            path: self.path.map(|path| source.locate(path)).unwrap_or_default(),
            cased_text: self.text.map(|path| source.locate(path)),
            languages: self.languages,
            splits: self.splits,
            weight: self.weight,
            unlabelled_marks: self.unlabelled_marks,
            unseen: self.unseen,
        };
        check_names(&corpus.languages, &corpus.key("languages"), source)?;
        check_names(corpus.splits.as_deref().unwrap_or_default(), &corpus.key("splits"), source)?;
        if let Some(weight) = corpus.weight {
            let key = &corpus.key("weight");
            source.require(corpus.name.is_some(), key, "this key goes with [corpora.NAME]")?;
            source.require(
                !corpus.unseen,
                key,
                "an unseen corpus is never trained on; take this out",
            )?;
            let remedy = "use a number above 0, or 0 to predict it and not train on it";
            source.require((0. ..=1e9).contains(&weight), key, remedy)?;
        }
        Ok(corpus)
    }
}

pub(super) fn check_names(names: &[String], key: &str, source: &SpecFile) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        let remedy = format!("{name:?} is not a folder's name; use letters, digits, `-` and `_`");
        source.require(is_plain_name(name), key, remedy)?;
        let is_new = names[..index].iter().all(|other| other.to_lowercase() != name.to_lowercase());
        source.require(is_new, key, format!("{name:?} is listed twice"))?;
    }
    Ok(())
}
