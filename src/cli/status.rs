use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_train::{
    experiment::{Status, slurm},
    report,
};

use crate::BUILT_INS;

/// Show each step of a run: done, running, waiting, stale or failed
#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder, such as runs/NAME
    run: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Cancel a run's Slurm jobs; running it again goes on from where they were
#[derive(clap::Args)]
pub(super) struct CancelArgs {
    /// The run's folder, such as runs/NAME
    run: PathBuf,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let status = Status::of(&args.run, BUILT_INS, monitor)?;
    if args.json { super::print_json(&status) } else { super::print(report::status(&status)) }
}

pub(super) fn cancel(args: CancelArgs) -> Result<()> {
    super::print(format!("Cancelled {} job(s)\n", slurm::cancel(&args.run)?))
}
