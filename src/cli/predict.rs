use std::path::PathBuf;

use crate::{corpus::Tree, ensemble::Ensemble, error::Result, spec::EnsembleSpec};

/// Label TSV files with a trained ensemble
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble's spec, such as runs/NAME/ensemble.toml, or a built-in name
    ensemble: PathBuf,
    /// A TSV file, a folder or a zip
    input: PathBuf,
    /// The folder for the labelled files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args) -> Result<()> {
    let (spec, input) = (EnsembleSpec::load(&args.ensemble)?, Tree::open(&args.input)?);
    let words = Ensemble::label_files(&spec, &args.compute.open()?, &input, &args.out)?;
    super::print(format!(
        "Labelled {words} words in {} file(s) under {}\n",
        input.names().len(),
        args.out.display()
    ))
}
