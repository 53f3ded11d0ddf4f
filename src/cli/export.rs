use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::{CorpusTree, Pairing};

/// Check predictions row for row, and write the shared task's submission zip
#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that holds the predicted LANG/SPLIT/N.tsv
    #[arg(value_name = "PRED")]
    predicted: PathBuf,
    /// The corpus that was predicted, as a folder or zip; it need not be labelled
    #[arg(long, value_name = "CORPUS")]
    gold: PathBuf,
    /// The zip to write
    #[arg(long, value_name = "FILE.zip")]
    out: PathBuf,
    #[command(flatten)]
    marks: super::labels::Marks,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let gold = CorpusTree::open(&args.gold)?;
    let predicted = CorpusTree::open(&args.predicted)?;
    let sets = virgule_corpus::export(&predicted, &gold, &args.marks.of(&gold)?, &args.out)?;
    Pairing::new(&gold, &predicted)?.note_unpaired(monitor);
    let sets: String =
        sets.iter().map(|(set, files)| format!("{set}: {files} file(s)\n")).collect();
    super::print(format!("{sets}Wrote {}\n", args.out.display()))
}
