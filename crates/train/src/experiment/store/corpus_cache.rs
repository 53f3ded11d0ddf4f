//! Caches the results of parsing a corpus, keyed by the digest of its bytes.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use virgule_core::{disk, error::Result, monitor::Monitor};

use super::REVISION;

const FILE: &str = "steps/corpus.json";
const VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Default)]
pub struct CorpusCache {
    /// The folder of the run that it belongs to.
    pub run: PathBuf,
    entries: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct CacheFile {
    version: u32,
    /// Version 0.1.0 did not name itself.
    release: Option<String>,
    entries: BTreeMap<String, Value>,
    digest: String,
}

impl CorpusCache {
    pub fn open(run: &Path, monitor: &Monitor) -> Self {
        let path = run.join(FILE);
        let mut cache = Self { run: run.into(), ..Self::default() };
        if let Ok(CacheFile { version: VERSION, release, entries, digest: written }) =
            disk::read_json(&path)
            && let release = release.as_deref().unwrap_or("0.1.0")
            && written == digest(release, &entries)
        {
            // Another release may have read the same bytes otherwise, so only `earlier` finds its
            // entries. They are kept, since finished trainings may be keyed on them.
            let suffix = if release == RELEASE { String::new() } else { format!("@{release}") };
            cache.entries.extend(entries.into_iter().map(|(key, value)| (key + &suffix, value)));
        } else if path.exists() {
            monitor.note(format!("{} is damaged; reading the corpus anew", path.display()));
        }
        cache
    }

    pub fn get<T: Serialize + DeserializeOwned>(
        &mut self,
        key: String,
        make: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        if let Some(Ok(value)) = self.entries.get(&key).map(T::deserialize) {
            return Ok(value);
        }
        let value = make(self)?;
        self.entries.insert(key, json!(value));
        Ok(value)
    }

    /// What any release stored under a key that starts with `prefix`.
    pub fn earlier<T: DeserializeOwned>(&self, prefix: &str) -> Option<T> {
        T::deserialize(self.entries.iter().find(|(key, _)| key.starts_with(prefix))?.1).ok()
    }

    pub fn save(&self) -> Result<()> {
        let file = CacheFile {
            version: VERSION,
            release: Some(RELEASE.into()),
            digest: digest(RELEASE, &self.entries),
            entries: self.entries.clone(),
        };
        disk::write_json(&self.run.join(FILE), &file)
    }
}

fn digest(release: &str, entries: &BTreeMap<String, Value>) -> String {
    super::digest_of(json!([REVISION, release, entries]))
}
