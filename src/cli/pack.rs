use std::path::PathBuf;

use indicatif::HumanBytes;
use virgule_core::{error::Result, monitor::Monitor, spec::EnsembleSpec};
use virgule_hub::HubClient;
use virgule_model::checkpoint::pack;

/// Copy a trained ensemble and its checkpoints into one folder that can be shared
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble's spec, or a built-in name
    ensemble: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Store the matrices at a byte a value, in a quarter of the room
    #[arg(long)]
    int8: bool,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let bytes = pack(
        EnsembleSpec::load(&args.ensemble)?,
        &args.out,
        args.int8,
        &HubClient::new(monitor),
        monitor,
    )?;
    let spec = args.out.join("ensemble.toml");
    super::print(format!("Wrote {}, with {} of weights\n", spec.display(), HumanBytes(bytes)))
}
