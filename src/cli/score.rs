use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_eval::{corpus::CorpusTree, metrics, report};

/// Score predictions against the gold, as the shared task's organisers do
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV file, folder or zip
    gold: PathBuf,
    /// The same files, as a system labelled them
    #[arg(value_name = "PRED")]
    predicted: PathBuf,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let (gold, predicted) = (CorpusTree::open(&args.gold)?, CorpusTree::open(&args.predicted)?);
    let scores = metrics::score_files(&gold, &predicted, &args.labels.marks(&gold)?, monitor)?;
    args.output.print(&scores, report::file_scores)
}
