//! `LANG/SPLIT/sources.json`, which says what each document of a prepared set was made from.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result};

const VERSION: u32 = 1;
pub(super) const FILE: &str = "sources.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Sources {
    version: u32,
    /// The source of each document, by the document's name without an extension.
    pub documents: BTreeMap<String, SourceRecord>,
}

/// One input file, or the rows of a table that name one source.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SourceRecord {
    /// The source in a table is `TABLE/NAME`.
    pub file: String,
    /// A hash of all its words, which it shares with its copies.
    pub digest: String,
}

impl Default for Sources {
    fn default() -> Self {
        Self { version: VERSION, documents: BTreeMap::new() }
    }
}

impl Sources {
    pub(super) fn parse(text: &str, path: &Path) -> Result<Self> {
        disk::parse_record(text, path, VERSION, "prepare the corpus again, or remove this file")
    }

    /// The source of the document whose file is `name`.
    pub(super) fn of(&self, name: &str) -> Option<&str> {
        Some(&self.documents.get(Path::new(name).file_stem()?.to_str()?)?.file)
    }

    pub(super) fn digests(self) -> impl Iterator<Item = String> {
        self.documents.into_values().map(|source| source.digest)
    }
}

/// Says why scores are too high on `set`, which has a source in common with the training text.
pub fn shared_source_warning(set: &str) -> String {
    format!(
        "As there was only one source, {set} is from the end of the file that was trained on. The \
         two share their speakers and topic, so expect lower scores on other text."
    )
}
