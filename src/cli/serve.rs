use std::io;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_text::Language;

use crate::punctuate::{Options, protocol};

/// Answer requests in JSON Lines on standard input and output, as another program's child
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    voters: super::voters::Args,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let mut defaults = Options::new();
    defaults.language.clone_from(&args.voters.language);
    let punctuator = args.voters.load(&args.compute, monitor)?;
    // The ready line promises that the first request does not wait for a model.
    punctuator.router.route(defaults.language.as_deref().map(Language::new).as_ref(), &defaults)?;
    protocol::serve(&punctuator, &defaults, io::stdin().lock(), super::print_bytes)
}
