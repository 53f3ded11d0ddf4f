use std::path::PathBuf;

use virgule_core::{
    error::Result,
    spec::EnsembleSpec,
    text::{MarkDefinition, MarkSet},
};
use virgule_eval::corpus::CorpusTree;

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
                    .map_err(|e| e.at("--marks"))
            }
            (None, Some(path)) => Ok(EnsembleSpec::load(path)?.marks),
            (None, None) => Ok(recorded()?.unwrap_or_default()),
        }
    }
}

impl Args {
    pub(super) fn marks(&self, gold: &CorpusTree) -> Result<MarkSet> {
        let unlabelled = symbols(self.unlabelled_marks.as_deref().unwrap_or_default());
        let marks = self.marks.of(gold)?;
        for symbol in &unlabelled {
            marks.parse_mark(symbol).map_err(|e| e.at("--unlabelled-marks"))?;
        }
        Ok(marks.with_unlabelled(&unlabelled))
    }
}

pub(super) fn symbols(typed: &str) -> Vec<String> {
    typed.chars().filter(|c| !c.is_whitespace()).map(String::from).collect()
}
