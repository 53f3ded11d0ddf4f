use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_eval::{
    errors::{ErrorFilter, errors_in_files},
    metrics::System,
};
use virgule_report as report;
use virgule_train::experiment::FinishedRun;

/// Show the surest mistakes and the members' disagreements in context
#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder, such as runs/NAME; or the gold, if PRED is given
    #[arg(value_name = "RUN|GOLD")]
    source: PathBuf,
    /// Any system's files for that gold
    #[arg(value_name = "PRED")]
    predicted: Option<PathBuf>,
    /// Only the words that have this mark, in the gold or in a prediction
    #[arg(long, allow_hyphen_values = true)]
    mark: Option<String>,
    /// Show this member's mistakes, and not the vote's
    #[arg(long, value_name = "NAME", conflicts_with = "predicted")]
    member: Option<String>,
    /// Only this split or set, such as dev or en/dev [default: every labelled set]
    #[arg(long)]
    split: Option<String>,
    /// The most rows in a list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// The words to show on each side
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(..=1000))]
    context: u16,
    /// Where the run's corpus is, if it has moved; NAME=DIR for a named one
    #[arg(long, value_name = "DIR", conflicts_with = "predicted")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    output: super::format::Output,
}

/// A run knows its own marks, so these flags go only with files.
#[derive(clap::Args)]
#[group(
    args = ["align", "language", "marks", "ensemble", "unlabelled_marks"],
    multiple = true,
    requires = "predicted"
)]
struct FileArgs {
    #[command(flatten)]
    align: super::align::Args,
    #[command(flatten)]
    labels: super::labels::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let Args { source, mark, member, split, files, .. } = args;
    let limit = args.limit as usize;
    let context = args.context.into();
    let filter = ErrorFilter { mark, member, split, limit, context };
    let errors = match args.predicted {
        None => FinishedRun::open(&source, &args.corpus, monitor)?.errors(&filter)?,
        Some(predicted) => {
            let language = files.align.language([&source, &predicted].into_iter(), monitor)?;
            let gold = CorpusTree::open_to_score(&source, language.as_ref())?;
            let predicted = [predicted];
            let marks = files.labels.marks(&gold, &predicted, monitor)?;
            let system = System::open(&predicted, language.as_ref())?;
            errors_in_files(&gold, &system, &filter, &marks, monitor)?
        }
    };
    args.output.print(&errors, |errors| report::errors(errors, limit))
}
