//! Writes the spellings that the user's text has, such as `GitHub`, as a vocabulary file.
//!
//! They are the text's names and code words in clear, so the file lies outside the folder, which is
//! made for sharing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use virgule_core::{disk, error::Result};
use virgule_corpus::Corpora;
use virgule_spec::ExperimentSpec;
use virgule_text::lexicon::Lexicon;

use crate::training::TrainingText;

/// The contents of the vocabulary file, which has a spelling on each line.
pub(super) fn learn(experiment: &ExperimentSpec, language: &str) -> Result<String> {
    let corpora = Corpora::open(&experiment.corpora)?;
    let documents = corpora.documents(&format!("{language}/train"));
    let text = TrainingText::read(&corpora, &documents, None, experiment.marks())?;
    let stage = experiment.ensembles[0].ensemble.members[0].stages()[0];
    let lexicon = text.spelling_counts(stage, false).learn(&Lexicon::default());
    // A vocabulary takes these for separators.
    let spellings = lexicon.fixed_spellings().filter(|spelling| !spelling.contains([',', ';']));
    Ok(spellings.flat_map(|spelling| [spelling, "\n"]).collect())
}

/// Writes `OUT.vocabulary.txt` beside the folder `out`. If another file has that name, this one gets
/// a number.
pub(super) fn write(spellings: &str, out: &Path) -> Result<PathBuf> {
    let out: PathBuf =
        if out.file_name().is_some() { out.components().collect() } else { disk::resolve(out) };
    let mut path = out.with_added_extension("vocabulary.txt");
    for number in 2.. {
        if !path.exists() || fs::read_to_string(&path).is_ok_and(|earlier| earlier == spellings) {
            break;
        }
        path = out.with_added_extension(format!("vocabulary-{number}.txt"));
    }
    disk::write(&path, spellings).map(|()| path)
}
