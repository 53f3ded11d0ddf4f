use std::path::PathBuf;

use indicatif::HumanCount;

use crate::{
    built_in,
    error::Result,
    punctuate::{Capitals, Punctuator},
    spec::EnsembleSpec,
};

/// Score the capitals that punctuate restores inside sentences
#[derive(clap::Args)]
pub(super) struct Args {
    /// Ordinary cased and punctuated text, best with a sentence a line
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A trained ensemble's spec, or a built-in name
    #[arg(long, default_value = built_in::DEFAULT)]
    ensemble: PathBuf,
    /// The text's language [default: the ensemble's]
    #[arg(long)]
    language: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args) -> Result<()> {
    let punctuator = Punctuator::new(&EnsembleSpec::load(&args.ensemble)?, &args.compute.open()?)?;
    let score = Capitals::score(&punctuator, &args.files, args.language.as_deref())?;
    if args.json {
        return super::print_json(&score);
    }
    let Capitals { words, support, precision, recall, f1 } = score;
    super::print(format!(
        "{} capitalised words of {} inside sentences: \
         precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}\n",
        HumanCount(support),
        HumanCount(words)
    ))
}
