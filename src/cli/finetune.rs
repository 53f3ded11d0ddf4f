use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_report as report;
use virgule_train::FineTuning;

use crate::BUILT_INS;

/// Train a finished ensemble further on your own punctuated text, and pack the result
#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in name, a packed folder, a run's folder or a trained ensemble's spec
    ensemble: PathBuf,
    /// Files, folders and zips of punctuated text, tables, subtitles or CTM
    #[arg(required = true)]
    text: Vec<PathBuf>,
    /// The folder for the new ensemble
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The text to score on, before and after [default: a tenth of the sources, which is set aside]
    #[arg(long, value_name = "TEXT")]
    dev: Vec<PathBuf>,
    /// The text's language, such as de [default: the ensemble's, if it knows only one]
    #[arg(long, value_name = "LANG")]
    language: Option<String>,
    /// Train only this member; may be given several times [default: each encoder that Virgule trained]
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// How many words each member trains on, up to the end of a batch [default: three times the text, up to 150000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=10_000_000_000))]
    words: Option<u64>,
    /// Marks to keep as the ensemble has them, as is done for any that the text lacks
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    unlabelled_marks: Option<String>,
    /// Marks that the text lacks, such as "-:", and that the ensemble should stop writing
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    drop_marks: Option<String>,
    /// Decides the part that is set aside, and the order of training
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Change a key of the training, as in train.learning_rate=1e-4
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    columns: super::columns::Args,
    #[command(flatten)]
    output: super::format::Output,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let settings = FineTuning {
        built_ins: BUILT_INS,
        parent: args.ensemble,
        text: args.text,
        dev: args.dev,
        fields: args.columns.into(),
        language: args.language,
        members: args.member,
        words: args.words,
        unlabelled_marks: super::labels::symbols(&args.unlabelled_marks.unwrap_or_default()),
        drop_marks: super::labels::symbols(&args.drop_marks.unwrap_or_default()),
        seed: args.seed.into(),
        overrides: args.set,
    };
    let tuned = settings.run(&args.out, &args.compute.open(monitor)?, monitor)?;
    let summary = super::pack::summary(&tuned.packed, &args.out);
    monitor.note(format!("{summary}To use it: --ensemble {}", args.out.display()));
    if let Some(path) = &tuned.vocabulary {
        monitor.note(format!(
            "To spell names as your text does: --vocabulary {}\nThat file lists them in clear, so it lies outside the folder.",
            path.display()
        ));
    }
    args.output
        .print(&tuned.comparison, |comparison| report::before_and_after(comparison, &tuned.caveats))
}
