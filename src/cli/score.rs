use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_eval::metrics::{self, Averaging, System};
use virgule_report as report;
use virgule_train::experiment::Manifest;

/// Score predictions against the gold, as the shared task's organisers do
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV file, folder or zip, or a reference transcript
    gold: PathBuf,
    /// The same files, as a system labelled them or a recogniser wrote them
    #[arg(value_name = "PRED")]
    predicted: PathBuf,
    #[command(flatten)]
    align: super::align::Args,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let language = args.align.language([&args.gold, &args.predicted].into_iter(), monitor)?;
    let gold = CorpusTree::open_to_score(&args.gold, language.as_ref())?;
    // A submission is the task's own file, even where it lies in a run's folder.
    let is_run = args.predicted.is_dir() && Manifest::of_predictions(&args.predicted)?.is_some();
    let averaging = if is_run { Averaging::Gold } else { Averaging::Organisers };
    let predicted = [args.predicted];
    let system = System::open(&predicted, language.as_ref())?;
    let marks = args.labels.marks(&gold, &predicted, monitor)?;
    let scores = metrics::score_files(&gold, &system, averaging, &marks, monitor)?;
    args.output.print(&scores, report::file_scores)
}
