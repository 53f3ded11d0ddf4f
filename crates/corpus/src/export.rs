//! The organisers' submission: a zip of `LANG/SPLIT/N.tsv`, row for row as the gold.

use std::{io::Write, path::Path};

use rayon::prelude::*;
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};
use virgule_text::MarkSet;
use zip::{DateTime, ZipWriter, write::SimpleFileOptions};

use super::{pairs::Pairing, tree::CorpusTree};

/// The number of documents that are read and checked in parallel.
const BATCH: usize = 64;

/// Checks `predicted` against `gold` and writes the zip, whose bytes depend on the rows alone.
/// Returns each set's name and number of files.
pub fn export(
    predicted: &CorpusTree,
    gold: &CorpusTree,
    marks: &MarkSet,
    out: &Path,
) -> Result<Vec<(String, usize)>> {
    disk::check_output_outside(predicted.path(), out)?;
    disk::check_output_outside(gold.path(), out)?;
    if out.is_dir() {
        refuse!("{} is a folder; name the zip to write", out.display());
    }
    if let Some(set) = predicted.sets().iter().find(|set| set.language_and_split().is_none()) {
        refuse!(
            "{} does not lie at LANG/SPLIT/N.tsv; name the folder that holds the languages",
            predicted.place(&set.documents[0]).display()
        );
    }
    let pairing = Pairing::new(gold, predicted)?;
    if let Some(set) = pairing.predicted_only.first() {
        refuse!(
            "{} has no {set} to check against; remove that set, or name a gold that has it",
            gold.path().display()
        );
    }

    let checked = |(gold_name, name): &(String, String)| {
        let mut document = predicted.read(name, marks)?;
        // The organisers' format has no column for them.
        document.marks_before.clear();
        document.check_against(&gold.read(gold_name, marks)?)?;
        Ok(document.to_tsv(marks))
    };
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::default())
        .unix_permissions(0o644);
    disk::write_with(out, |file| {
        let mut zip = ZipWriter::new(file);
        for batch in pairing.sets.iter().flat_map(|set| set.documents.chunks(BATCH)) {
            let texts: Vec<Result<String>> = batch.par_iter().map(checked).collect();
            for ((_, name), text) in batch.iter().zip(texts) {
                zip.start_file(name, options).map_err(|e| Error::writing(out, e))?;
                zip.write_all(text?.as_bytes()).map_err(|e| Error::writing(out, e))?;
            }
        }
        zip.finish().map(drop).map_err(|e| Error::writing(out, e))
    })?;
    Ok(pairing.sets.into_iter().map(|set| (set.name, set.documents.len())).collect())
}
