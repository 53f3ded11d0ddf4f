use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_eval::vote_on_files;
use virgule_spec::EnsembleSpec;

use crate::BUILT_INS;

/// Vote over the TSV files of any systems
#[derive(clap::Args)]
pub(super) struct Args {
    /// Each system's TSV file, folder or zip
    #[arg(value_name = "PRED", required = true, num_args = 2..)]
    predictions: Vec<PathBuf>,
    /// The folder for the voted files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Vote by this ensemble's [vote] table and weights, not by the paper's rule
    #[arg(long)]
    ensemble: Option<PathBuf>,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let ensemble =
        args.ensemble.as_deref().map(|path| EnsembleSpec::load(path, BUILT_INS)).transpose()?;
    let files = vote_on_files(&args.predictions, ensemble.as_ref(), &args.out, monitor)?;
    super::print(format!("Wrote {files} voted file(s) to {}\n", args.out.display()))
}
