use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_eval::metrics::{self, System};
use virgule_report as report;
use virgule_spec::Metric;

/// Show where two systems differ, and test whether one is better
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV file, folder or zip
    gold: PathBuf,
    /// The same files, as one system labelled them; or a run's folder, with all its seeds
    a: PathBuf,
    /// The same files, as the other did; differences are B minus A
    b: PathBuf,
    /// A's files from another seed; give it once for each
    #[arg(long, value_name = "PRED")]
    replicate_a: Vec<PathBuf>,
    /// B's files from another seed; give it once for each
    #[arg(long, value_name = "PRED")]
    replicate_b: Vec<PathBuf>,
    /// The metric of the JSON's p_value: macro-f1, sentence-end-f1, micro-f1 or iwslt-f1
    #[arg(long, default_value = "macro-f1")]
    metric: Metric,
    #[command(flatten)]
    align: super::align::Args,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let a = [vec![args.a], args.replicate_a].concat();
    let b = [vec![args.b], args.replicate_b].concat();
    let language = args.align.language([&args.gold].into_iter().chain(&a).chain(&b), monitor)?;
    if CorpusTree::voted_in(&args.gold).is_some() {
        monitor.note(format!(
            "warning: {} is a run, and its predictions are taken for the gold; the gold comes first",
            args.gold.display()
        ));
    }
    let gold = CorpusTree::open_to_score(&args.gold, language.as_ref())?;
    let marks = args.labels.marks(&gold, &[&a[..], &b].concat(), monitor)?;
    let a = System::open(&a, language.as_ref())?;
    let b = System::open(&b, language.as_ref())?;
    let comparison = metrics::compare_files(&gold, &a, &b, args.metric, &marks, monitor)?;
    args.output.print(&comparison, report::comparison)
}
