use std::path::{Path, PathBuf};

use virgule_core::{
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
};
use virgule_corpus::CorpusTree;
use virgule_spec::EnsembleSpec;
use virgule_text::{MarkDefinition, MarkSet};
use virgule_train::experiment::Manifest;

use crate::BUILT_INS;

/// The flags of every command that reads or writes labels with no ensemble of its own.
#[derive(clap::Args)]
pub(super) struct Marks {
    /// The marks, such as ",.?!;" [default: the corpus's, or the task's ",.?-:"]
    #[arg(long, allow_hyphen_values = true)]
    marks: Option<String>,
    /// Take the marks from this ensemble's spec
    #[arg(long, conflicts_with = "marks")]
    ensemble: Option<PathBuf>,
}

/// The flags of every command that scores files.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    #[command(flatten)]
    marks: Marks,
    /// Marks that the gold was written without, such as "-:", to be read as no mark
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    unlabelled_marks: Option<String>,
}

impl Marks {
    /// The marks that the flags name, or else those that `corpus` records.
    pub(super) fn of(&self, corpus: &CorpusTree) -> Result<MarkSet> {
        self.or_else(|| corpus.recorded_marks())
    }

    pub(super) fn or_else(
        &self,
        recorded: impl FnOnce() -> Result<Option<MarkSet>>,
    ) -> Result<MarkSet> {
        match (&self.marks, &self.ensemble) {
            (Some(typed), _) => {
                MarkSet::new(symbols(typed).iter().map(|symbol| MarkDefinition::usual(symbol)))
                    .map_err(|e| Error::from(e).at("--marks"))
            }
            (None, Some(path)) => Ok(EnsembleSpec::load(path, BUILT_INS)?.marks),
            (None, None) => Ok(recorded()?.unwrap_or_default()),
        }
    }
}

impl Args {
    pub(super) fn marks(&self, gold: &CorpusTree) -> Result<MarkSet> {
        let unlabelled = symbols(self.unlabelled_marks.as_deref().unwrap_or_default());
        let marks = self.marks.of(gold)?;
        for symbol in &unlabelled {
            marks.parse_mark(symbol).map_err(|e| Error::from(e).at("--unlabelled-marks"))?;
        }
        Ok(marks.with_unlabelled(&unlabelled))
    }

    /// If `system` is a run's folder, points out the unlabelled marks that the flag lacks.
    pub(super) fn note_unlabelled(&self, system: &Path, monitor: &Monitor) {
        let given = symbols(self.unlabelled_marks.as_deref().unwrap_or_default());
        for corpus in Manifest::read(system).into_iter().flat_map(|manifest| manifest.corpora) {
            if corpus.unlabelled_marks.iter().any(|mark| !given.contains(mark)) {
                let marks = corpus.unlabelled_marks.concat();
                let note = format!(
                    "{} scored {} with {marks} read as no mark, so its own figures differ from these \
                     unless you do the same",
                    system.display(),
                    corpus.path.display()
                );
                monitor.note(
                    Message::from(note).hint(Setting::UnlabelledMarks.to(format!("'{marks}'"))),
                );
            }
        }
    }
}

pub(super) fn symbols(typed: &str) -> Vec<String> {
    typed.chars().filter(|c| !c.is_whitespace()).map(String::from).collect()
}
