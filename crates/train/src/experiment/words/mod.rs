//! A finished run as a table with a row for each word.

mod columns;

use std::{mem, path::Path};

use polars::prelude::DataFrame;
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};
use virgule_table::{FrameWriter, TableFormat};

use self::columns::{PredictedDocument, needs_apostrophe, schema};
use super::{FinishedRun, predictions::StoredVotes};

/// Documents are gathered until they have this many words, which Parquet stores as a row group.
const BATCH_WORDS: usize = 100_000;

impl FinishedRun {
    /// Writes every set with every seed to `path`, whose extension says Parquet or CSV.
    pub fn write_words(&self, path: &Path) -> Result<()> {
        let Some(format) = TableFormat::from_path(path) else {
            refuse!("{}: end the table's name in .parquet or .csv", path.display());
        };
        let ensembles = &self.manifest.ensembles;
        let members = ensembles.iter().flat_map(|record| &record.members);
        let mut systems = vec!["ensemble"];
        systems.extend(members.map(|member| member.name.as_str()));
        let schema = schema(&systems, &ensembles[0].ensemble(&self.folder)?.marks);
        let failed = |cause| Error::writing(path, cause);

        // A signal then ends the writing with an error, which removes the unfinished file.
        let _deferral = self.monitor.defer_exit();
        disk::write_with(path, |file| {
            let mut writer =
                FrameWriter::new(file, format, &schema, needs_apostrophe).map_err(failed)?;
            let mut batch = DataFrame::empty_with_schema(&schema);
            let mut add = |predicted: PredictedDocument| {
                batch.vstack_mut_owned(predicted.rows(&schema)?)?;
                if batch.height() >= BATCH_WORDS {
                    writer
                        .write(mem::replace(&mut batch, DataFrame::empty_with_schema(&schema)))?;
                }
                Ok(())
            };
            for (index, record) in ensembles.iter().enumerate() {
                for set in 0..record.sets.len() {
                    self.visit_set(index, set, |predicted| add(predicted).map_err(failed))?;
                }
            }
            writer.write(batch).and_then(|()| writer.finish()).map_err(failed)
        })
    }

    /// Visits each document in set number `number` of ensemble number `index`, once for each seed.
    fn visit_set(
        &self,
        index: usize,
        number: usize,
        mut visit: impl FnMut(PredictedDocument) -> Result<()>,
    ) -> Result<()> {
        let record = &self.manifest.ensembles[index];
        let set = &record.sets[number];
        let marks = record.ensemble(&self.folder)?.marks;
        let (names, documents) = set.read_again(&self.folder, &self.corpora, &marks)?;
        let sources = self.corpora.sources(&set.name)?;
        let marks = self.corpora.scored_marks(&set.name, &marks);
        for (seed, record) in self.manifest.seeds_of(index) {
            let stored = StoredVotes::open(&self.folder, record, number)?;
            for ((name, source), document) in names.iter().zip(&sources).zip(&documents) {
                self.monitor.check_cancelled()?;
                let voted = stored.vote_on(name, document)?;
                let members = record.members.iter().map(|member| &*member.name).zip(voted.members);
                visit(PredictedDocument {
                    set: &set.name,
                    seed,
                    source,
                    name,
                    document,
                    is_labelled: set.labelled,
                    marks: &marks,
                    systems: members.chain([("ensemble", voted.ensemble)]).collect(),
                })?;
            }
        }
        Ok(())
    }
}
