use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_eval::{corpus::CorpusTree, metrics, report};

/// Show where two systems differ, and test whether one is better
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV file, folder or zip
    gold: PathBuf,
    /// The same files, as one system labelled them
    a: PathBuf,
    /// The same files, as the other did; differences are B minus A
    b: PathBuf,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let (gold, a, b) =
        (CorpusTree::open(&args.gold)?, CorpusTree::open(&args.a)?, CorpusTree::open(&args.b)?);
    let comparison = metrics::compare_files(&gold, &a, &b, &args.labels.marks(&gold)?, monitor)?;
    args.output.print(&comparison, report::comparison)
}
