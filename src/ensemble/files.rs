//! Labelling TSV files, one document in memory at a time.

use std::path::Path;

use super::Ensemble;
use crate::{
    corpus::Tree,
    disk,
    error::Result,
    ops::Compute,
    progress::{Progress, Unit},
    spec::{EnsembleSpec, Origin},
};

impl Ensemble {
    /// Writes each document of `input` under its own name in `out`. Returns the number of words.
    pub(crate) fn label_files(
        spec: &EnsembleSpec,
        on: &Compute,
        input: &Tree,
        out: &Path,
    ) -> Result<u64> {
        disk::keep_apart(input.path(), out)?;
        input
            .names()
            .iter()
            .try_for_each(|name| disk::keep_apart(input.path(), &out.join(name)))?;
        for member in &spec.members {
            if let Origin::Predictions(files) = &member.origin {
                input
                    .names()
                    .iter()
                    .try_for_each(|name| disk::keep_apart(files, &out.join(name)))?;
            }
        }
        // A bad file is found before the slow work, and not after it.
        let length = |name: &String| Ok(input.read(name, &spec.marks)?.len() as u64);
        let words = input.names().iter().map(length).sum::<Result<_>>()?;
        let ensemble = Self::load(spec, on)?;
        let progress = Progress::new("predicting", Unit::Words, 0, words);
        disk::add_to_folder(out, |folder| {
            for name in input.names() {
                let document = input.read(name, &spec.marks)?;
                let prediction = ensemble.predict(&document)?;
                progress.advance(document.len() as u64, "");
                prediction
                    .into_document(document.words, &spec.marks)
                    .write(&folder.join(name), &spec.marks)?;
            }
            Ok(words)
        })
    }
}
