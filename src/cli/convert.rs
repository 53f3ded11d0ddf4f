use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_hub::HubClient;
use virgule_model::checkpoint::convert;

/// Write a member as a folder that transformers loads
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble's spec, or a checkpoint's folder
    source: PathBuf,
    /// Which of the ensemble's members, if it has several
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let label_on = convert(
        &args.source,
        args.member.as_deref(),
        &args.out,
        &HubClient::new(monitor),
        monitor,
    )?;
    let which = format!("{label_on:?}").to_lowercase();
    super::print(format!(
        "Wrote {}. A word's label is that of its {which} sub-token.\n",
        args.out.display()
    ))
}
