use std::path::PathBuf;

use indicatif::HumanCount;
use virgule_core::{error::Result, monitor::Monitor};

use super::capitals_score::CapitalsScore;

/// Score the capitals that punctuate restores inside sentences
#[derive(clap::Args)]
pub(super) struct Args {
    /// Ordinary cased and punctuated text, best with a sentence a line
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    voters: super::voters::Args,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let punctuator = args.voters.load(&args.compute, monitor)?;
    let score =
        CapitalsScore::score(&punctuator, &args.files, args.voters.language.as_deref(), monitor)?;
    if args.json {
        return super::print_json(&score);
    }
    let CapitalsScore { words, support, precision, recall, f1, inner_support, inner_exact } = score;
    super::print(format!(
        "{} capitalised words of {} inside sentences: \
         precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}\n\
         {} words with a capital after their first letter: {inner_exact:.3} exactly right\n",
        HumanCount(support),
        HumanCount(words),
        HumanCount(inner_support)
    ))
}
