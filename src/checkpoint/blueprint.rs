//! A transformers model as its `config.json` tells it, before any large file is fetched.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::Value;

use super::hub::{Snapshot, WEIGHT_FILES};
use crate::{
    disk,
    error::{Error, Result, refuse},
    model::{Architecture, Family},
    spec::{Base, Derivation},
};

pub(super) const TOKENIZER_FILES: [&str; 2] = ["tokenizer.json", "vocab.txt"];

/// Optional files that change what a model predicts.
const SETTINGS_FILES: [&str; 3] =
    ["tokenizer_config.json", "special_tokens_map.json", "model_args.json"];

pub(crate) struct Blueprint {
    /// With the commit for a revision, or with an absolute path.
    pub base: Base,
    pub architecture: Architecture,
    pub(super) family: &'static Family,
    pub(super) config: Value,
    pub(super) snapshot: Snapshot,
}

impl Blueprint {
    pub(crate) fn open(base: &Base) -> Result<Self> {
        let snapshot = Snapshot::open(base)?;
        let Some(path) = snapshot.find("config.json")? else {
            refuse!("{base} has no config.json; name a model that transformers saved");
        };
        let config = disk::read_json(&path)?;
        let (family, architecture) = Family::of(&config).map_err(|e| e.at(path.display()))?;
        let base = base.pinned(snapshot.revision());
        Ok(Self { base, architecture, family, config, snapshot })
    }

    /// What tells these weights from all others: the hub's commit, or a digest of a folder's files.
    pub(crate) fn revision(&self) -> Result<String> {
        if let Some(commit) = self.snapshot.revision() {
            return Ok(commit.into());
        }
        let mut digest = blake3::Hasher::new();
        for name in self.files()? {
            let path = self.fetch(&name)?;
            File::open(&path)
                .and_then(|file| digest.update_reader(file))
                .map_err(|e| Error::reading(&path, e))?;
        }
        Ok(digest.finalize().to_string())
    }

    /// The bytes that are still to be downloaded.
    pub(crate) fn download_size(&self, derivation: Derivation) -> Result<u64> {
        let unused = if derivation.encoder.is_some() { self.weight_files()? } else { Vec::new() };
        let names = self.files()?.into_iter().filter(|name| !unused.contains(name));
        names.map(|name| Ok(self.snapshot.download_size(&name)?.unwrap_or(0))).sum()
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
        let index: Index = disk::read_json(&self.fetch(name)?)?;
        Ok(index.weight_map.into_values().collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The first of `names` that the model has, preferring one that needs no network.
    pub(super) fn first_of(&self, names: &[&'static str]) -> Result<&'static str> {
        if let Some(name) = names.iter().find(|name| self.snapshot.cached(name).is_some()) {
            return Ok(name);
        }
        for name in names {
            if self.snapshot.has(name)? {
                return Ok(name);
            }
        }
        refuse!("{} has none of {}; save it again with transformers", self.base, names.join(", "))
    }

    pub(super) fn fetch(&self, name: &str) -> Result<PathBuf> {
        self.snapshot
            .find(name)?
            .ok_or_else(|| Error::input(format!("{} lacks {name}; copy it again", self.base)))
    }

    /// One of the model's optional JSON files, or null.
    pub(super) fn settings(&self, name: &str) -> Result<Value> {
        self.snapshot.find(name)?.map_or(Ok(Value::Null), |path| disk::read_json(&path))
    }

    fn files(&self) -> Result<Vec<String>> {
        let mut names = self.weight_files()?;
        names.extend(["config.json", self.first_of(&TOKENIZER_FILES)?].map(Into::into));
        let present =
            SETTINGS_FILES.into_iter().filter(|name| self.snapshot.cached(name).is_some());
        names.extend(present.map(Into::into));
        Ok(names)
    }
}
