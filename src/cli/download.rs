use std::path::PathBuf;

use indicatif::HumanBytes;
use virgule_core::{error::Result, monitor::Monitor};
use virgule_hub::{FetchedFile, HubClient};
use virgule_model::download;
use virgule_spec::EnsembleSpec;

use crate::BUILT_INS;

/// Fetch all that ensembles need, so that they then work with no network
#[derive(clap::Args)]
pub(super) struct Args {
    /// Built-in names, runs' folders, packed folders or ensembles' specs
    #[arg(required = true, value_name = "ENSEMBLE")]
    ensembles: Vec<PathBuf>,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let specs = args.ensembles.iter().map(|ensemble| EnsembleSpec::load(ensemble, BUILT_INS));
    let hub = HubClient::new(monitor);
    for spec in specs.collect::<Result<Vec<_>>>()? {
        download(&spec, &hub)?;
    }
    let files = hub.fetched();
    if files.is_empty() {
        return super::print("Nothing is needed from the hub\n");
    }
    for FetchedFile { model, name, bytes, is_new } in &files {
        let state = if *is_new { "Downloaded" } else { "Already had" };
        super::print(format!("{state} {model}/{name} ({})\n", HumanBytes(*bytes)))?;
    }
    let total = HumanBytes(files.iter().map(|file| file.bytes).sum());
    super::print(format!("All {total} are in {}\n", hub.cache().display()))
}
