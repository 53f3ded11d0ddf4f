//! `marks.json`, in which a corpus records the marks that it was prepared with.

use std::path::Path;

use serde::{Deserialize, Serialize};
use virgule_core::{disk, error::Result};
use virgule_text::MarkSet;

use super::{CorpusSpec, marks::MarkKeys};

const FILE: &str = "marks.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct MarksRecord {
    version: u32,
    marks: Vec<MarkKeys>,
}

pub fn read_corpus_marks(folder: &Path) -> Result<Option<MarkSet>> {
    let path = folder.join(FILE);
    if !path.is_file() {
        return Ok(None);
    }
    let record: MarksRecord = disk::read_record(&path, VERSION, "mend this file, or remove it")?;
    MarkKeys::check(Some(record.marks)).map(Some).map_err(|e| e.at(path.display()))
}

pub fn write_corpus_marks(folder: &Path, marks: &MarkSet) -> Result<()> {
    disk::write_json(
        &folder.join(FILE),
        &MarksRecord { version: VERSION, marks: MarkKeys::all(marks) },
    )
}

/// The marks of all of `corpora`, or `None` if those are only the shared task's. A corpus that
/// records none has the task's.
pub(super) fn marks_of_corpora(corpora: &[CorpusSpec]) -> Result<Option<MarkSet>> {
    let mut all: Option<MarkSet> = None;
    for corpus in corpora {
        let marks = read_corpus_marks(&corpus.path)?.unwrap_or_default();
        all = Some(all.as_ref().unwrap_or(&marks).joined(&marks)?);
    }
    Ok(all.filter(|all| *all != MarkSet::default()))
}
