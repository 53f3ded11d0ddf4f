use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_train::experiment::FinishedRun;

/// Write a run as a table with a row for each word: its gold, each member's answer and the vote
#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder, such as runs/NAME
    run: PathBuf,
    /// The table to write, as FILE.parquet or FILE.csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where the run's corpus is, if it has moved; NAME=DIR for a named one
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    FinishedRun::open(&args.run, &args.corpus, monitor)?.write_words(&args.out)?;
    super::print(format!("Wrote {}\n", args.out.display()))
}
