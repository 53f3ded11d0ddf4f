//! Caches the results of parsing a corpus, keyed by the digest of its bytes.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use virgule_core::{disk, error::Result, monitor::Monitor};

use super::REVISION;

const FILE: &str = "steps/corpus.json";
const VERSION: u32 = 1;

#[derive(Default)]
pub struct CorpusCache {
    known: BTreeMap<String, Value>,
    used: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct CacheFile {
    version: u32,
    entries: BTreeMap<String, Value>,
    /// A hash of the entries and of the release that made them.
    digest: String,
}

impl CorpusCache {
    pub fn open(run: &Path, monitor: &Monitor) -> Self {
        let path = run.join(FILE);
        let stored = disk::read_json::<CacheFile>(&path).ok();
        let stored =
            stored.filter(|own| own.version == VERSION && own.digest == digest(&own.entries));
        if stored.is_none() && path.exists() {
            monitor.note(format!(
                "{} is damaged or of another release; reading the corpus anew",
                path.display()
            ));
        }
        Self { known: stored.map(|own| own.entries).unwrap_or_default(), ..Self::default() }
    }

    pub fn get<T: Serialize + DeserializeOwned>(
        &mut self,
        key: String,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let known = self.known.get(&key).and_then(|value| T::deserialize(value).ok());
        let value = known.map_or_else(make, Ok)?;
        self.used.insert(key, json!(value));
        Ok(value)
    }

    /// Saves only the entries that were used.
    pub fn save(&self, run: &Path) -> Result<()> {
        if self.used == self.known {
            return Ok(());
        }
        let stored =
            CacheFile { version: VERSION, entries: self.used.clone(), digest: digest(&self.used) };
        disk::write_json(&run.join(FILE), &stored)
    }
}

fn digest(entries: &BTreeMap<String, Value>) -> String {
    let all = json!([REVISION, env!("CARGO_PKG_VERSION"), entries]);
    blake3::hash(all.to_string().as_bytes()).to_string()
}
