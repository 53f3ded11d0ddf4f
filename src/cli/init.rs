use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};

use super::starter::write_starter;

/// Write a starter project: an experiment, its ensemble and a sample corpus
#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also write the paper's experiments, and those of the task's other systems
    #[arg(long)]
    paper: bool,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let written = write_starter(&args.dir, args.paper, monitor)?;
    let next = args.dir.join("experiments/quickstart.toml");
    let next = next.strip_prefix(".").unwrap_or(&next).display();
    let paper = "The specs in experiments/paper and experiments/systems need the shared task's \
        data: virgule corpus fetch\n";
    let paper = if args.paper { paper } else { "" };
    super::print(format!("Wrote {written} file(s). Next: virgule run {next}\n{paper}"))
}
