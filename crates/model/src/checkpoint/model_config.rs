//! A transformers model as its `config.json` describes it, before any large file is fetched.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::UNIX_EPOCH,
};

use serde::Deserialize;
use serde_json::Value;
use virgule_core::{
    error::{Error, Result},
    location::ModelLocation,
    model_files::{Hub, ModelFile, ModelFiles, WEIGHT_FILES},
    refuse,
};
use virgule_spec::Derivation;

use crate::encoder::{Architecture, Family};

/// The files that can hold a tokenizer's vocabulary, in order of preference.
pub(super) const VOCABULARY_FILES: [&str; 5] =
    ["tokenizer.json", "vocab.txt", "vocab.json", "sentencepiece.bpe.model", "spiece.model"];
pub(super) const MERGES_FILE: &str = "merges.txt";
pub(super) const ADDED_TOKENS_FILE: &str = "added_tokens.json";

/// Optional files that change what a model predicts.
const SETTINGS_FILES: [&str; 3] =
    ["tokenizer_config.json", "special_tokens_map.json", "model_args.json"];

/// A transformers model's parsed `config.json`, with access to its other files.
pub struct ModelConfig {
    /// The model's location, pinned to a hub commit or to an absolute path.
    pub base: ModelLocation,
    pub architecture: Architecture,
    pub(crate) family: &'static Family,
    pub(crate) json: Value,
    files: Box<dyn ModelFiles>,
}

impl ModelConfig {
    pub fn open(base: &ModelLocation, hub: &dyn Hub) -> Result<Self> {
        let files = base.open(hub)?;
        let Some(file) = files.find("config.json")? else {
            refuse!("{base} has no config.json; name a model that transformers saved");
        };
        let json = file.read_json()?;
        let (family, architecture) = Family::of(&json).map_err(|e| e.at(file.path.display()))?;
        Ok(Self { base: base.pinned(files.revision()), architecture, family, json, files })
    }

    /// Identifies these weights uniquely, by the hub's commit or by a digest of a folder's files.
    pub fn revision(&self) -> Result<String> {
        if let Some(commit) = self.files.revision() {
            return Ok(commit.into());
        }
        let mut digest = blake3::Hasher::new();
        // A folder that only lends its tokenizer to an encoder trained from scratch needs no weights.
        for name in self.file_names(self.has_local_weights())? {
            let file = self.fetch(&name)?;
            let read = file.reader().and_then(|reader| digest.update_reader(reader).map(drop));
            read.map_err(|e| Error::reading(&file.path, e))?;
        }
        Ok(digest.finalize().to_string())
    }

    pub(super) fn commit(&self) -> Option<&str> {
        self.files.revision()
    }

    /// The sizes and times of the weight files that are here, if the model is from the hub.
    pub(super) fn file_states(&self) -> String {
        let state = |name: String| {
            let file = self.files.local(&name)?.path.metadata().ok()?;
            Some((file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs()))
        };
        let mut names = Vec::new();
        if self.commit().is_some() && self.has_local_weights() {
            names = self.weight_files().unwrap_or_default();
        }
        format!("{:?}", names.into_iter().map(state).collect::<Vec<_>>())
    }

    /// The bytes that are still to be downloaded.
    pub fn download_size(&self, derivation: Derivation) -> Result<u64> {
        let names = self.file_names(derivation.encoder.is_none())?.into_iter();
        names.map(|name| Ok(self.files.download_size(&name)?.unwrap_or(0))).sum()
    }

    pub(super) fn weight_files(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let name = self.first_of(&WEIGHT_FILES)?;
        if !name.ends_with(".json") {
            return Ok(vec![name.into()]);
        }
        let index: Index = self.fetch(name)?.read_json()?;
        Ok(index.weight_map.into_values().collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The first of `names` that the model has, preferring one that needs no network.
    pub(super) fn first_of(&self, names: &[&'static str]) -> Result<&'static str> {
        if let Some(name) = names.iter().find(|name| self.has_local(name)) {
            return Ok(name);
        }
        for name in names {
            if self.files.download_size(name)?.is_some() {
                return Ok(name);
            }
        }
        refuse!("{} has none of {}; save it again with transformers", self.base, names.join(", "))
    }

    pub(super) fn fetch(&self, name: &str) -> Result<ModelFile> {
        self.files
            .find(name)?
            .ok_or_else(|| Error::not_found(format!("{} lacks {name}; copy it again", self.base)))
    }

    /// One of the model's optional JSON files, or null.
    pub(super) fn settings(&self, name: &str) -> Result<Value> {
        self.files.find(name)?.map_or(Ok(Value::Null), |file| file.read_json())
    }

    pub(super) fn has_local(&self, name: &str) -> bool {
        self.files.local(name).is_some()
    }

    fn has_local_weights(&self) -> bool {
        WEIGHT_FILES.iter().any(|name| self.has_local(name))
    }

    /// The files that decide what the model predicts, in the order of its digest.
    fn file_names(&self, with_weights: bool) -> Result<Vec<String>> {
        let mut names = if with_weights { self.weight_files()? } else { Vec::new() };
        let vocabulary = self.first_of(&VOCABULARY_FILES)?;
        names.push("config.json".into());
        names.push(vocabulary.into());
        if vocabulary == "vocab.json" {
            names.push(MERGES_FILE.into());
        }
        if !matches!(vocabulary, "tokenizer.json" | "vocab.txt")
            && self.has_local(ADDED_TOKENS_FILE)
        {
            names.push(ADDED_TOKENS_FILE.into());
        }
        names
            .extend(SETTINGS_FILES.into_iter().filter(|name| self.has_local(name)).map(Into::into));
        Ok(names)
    }
}
