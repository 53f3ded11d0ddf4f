use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_spec::EnsembleSpec;

use crate::BUILT_INS;

/// Label TSV files with a trained ensemble
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's folder, a packed folder, a trained ensemble's spec, or a built-in name
    ensemble: PathBuf,
    /// A TSV file, a folder or a zip
    input: PathBuf,
    /// The folder for the labelled files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let spec = EnsembleSpec::load(&args.ensemble, BUILT_INS)?;
    let input = CorpusTree::open(&args.input)?;
    let words = virgule_train::label_files(
        &spec,
        &args.compute.open(monitor)?,
        &input,
        &args.out,
        monitor,
    )?;
    super::print(format!(
        "Labelled {words} words in {} file(s) under {}\n",
        input.names().len(),
        args.out.display()
    ))
}
