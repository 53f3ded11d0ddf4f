use std::path::PathBuf;

use virgule_core::{
    error::{Error, Result},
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
    /// [default: those that a run which is scored read so]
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
    /// The marks to score `systems` by. Unless the flag says otherwise, the unlabelled ones are those
    /// of any run among them.
    pub(super) fn marks(
        &self,
        gold: &CorpusTree,
        systems: &[PathBuf],
        monitor: &Monitor,
    ) -> Result<MarkSet> {
        let marks = self.marks.of(gold)?;
        if let Some(typed) = &self.unlabelled_marks {
            let unlabelled = symbols(typed);
            for symbol in &unlabelled {
                marks.parse_mark(symbol).map_err(|e| Error::from(e).at("--unlabelled-marks"))?;
            }
            return Ok(marks.with_unlabelled(&unlabelled));
        }
        let mut unlabelled = Vec::new();
        for system in systems {
            let Some(run) = Manifest::of_predictions(system)? else { continue };
            let of_run = run.unlabelled_marks(gold.path(), system);
            if !of_run.is_empty() {
                monitor.note(format!(
                    "Reading {} as no mark, as the run of {} did.",
                    of_run.concat(),
                    system.display()
                ));
            }
            unlabelled.extend(of_run);
        }
        Ok(marks.with_unlabelled(&unlabelled))
    }
}

pub(super) fn symbols(typed: &str) -> Vec<String> {
    typed.chars().filter(|c| !c.is_whitespace()).map(String::from).collect()
}
