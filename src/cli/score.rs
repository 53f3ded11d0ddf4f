use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_eval::metrics;
use virgule_report as report;

/// Score predictions against the gold, as the shared task's organisers do
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV file, folder or zip, or a reference transcript
    gold: PathBuf,
    /// The same files, as a system labelled them or a recogniser wrote them
    #[arg(value_name = "PRED")]
    predicted: PathBuf,
    #[command(flatten)]
    align: super::align::Args,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let language = args.align.language([&args.gold, &args.predicted].into_iter(), monitor)?;
    let open = |path| CorpusTree::open_to_score(path, language.as_ref());
    let gold = open(&args.gold)?;
    let predicted = open(&args.predicted)?;
    if let seeds @ 2.. = metrics::seeds_at(&args.predicted)?.len() {
        monitor.note(format!(
            "This scores the first of the run's {seeds} seeds. Its scores.json has their means."
        ));
    }
    args.labels.note_unlabelled(&args.predicted, monitor);
    let scores = metrics::score_files(&gold, &predicted, &args.labels.marks(&gold)?, monitor)?;
    args.output.print(&scores, report::file_scores)
}
