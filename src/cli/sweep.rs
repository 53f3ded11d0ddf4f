use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_eval::sweep::{check_winner_file, write_winner};
use virgule_report::{self as report, PickedRows};
use virgule_train::experiment::FinishedRun;

use crate::BUILT_INS;

/// Try other members, weights and rules on a finished run, and test each against it
#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder, such as runs/NAME
    run: PathBuf,
    /// Change a key of the spec's [sweep] table, as in sweep.metric=sentence-end-f1
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Write the winner as an ensemble's spec, ready for predict and punctuate
    #[arg(long, value_name = "FILE")]
    write_best: Option<PathBuf>,
    /// Where to save the tables and plots [default: RUN/sweep, or RUN/sweep-L with --language]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List every row, the best first
    #[arg(long)]
    all: bool,
    /// Print only this table
    #[arg(long, value_enum, conflicts_with_all = ["all", "json"], group = "picked")]
    table: Option<NamedTable>,
    /// Print one table of the rows with these names, as --all lists them; give it once for each
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, conflicts_with_all = ["all", "json"], group = "picked")]
    row: Vec<String>,
    /// A column of that table, such as "macro F1", "F1 ?" or "p"; give it once for each
    #[arg(long, value_name = "NAME", requires = "picked")]
    column: Vec<String>,
    /// Sweep this language alone [default: all those of the run's first ensemble]
    #[arg(long, value_name = "L")]
    language: Option<String>,
    /// Where the run's corpus is, if it has moved; NAME=DIR for a named one
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    output: super::format::Output,
    #[command(flatten)]
    compute: super::compute::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum NamedTable {
    /// Each member, the vote, the vote without the hyphen's double count, and other tie-breaks
    Paper,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let run = FinishedRun::open(&args.run, &args.corpus, monitor)?;
    if let Some(path) = &args.write_best {
        check_winner_file(path)?;
    }
    let sweep =
        run.sweep(&args.set, args.language.as_deref(), BUILT_INS, || args.compute.open(monitor))?;
    if let Some(path) = &args.write_best {
        write_winner(&sweep.best_ensemble, path)?;
        monitor.note(format!("Wrote the winner to {}", path.display()));
    }
    let name = args.language.as_ref().map_or("sweep".into(), |code| format!("sweep-{code}"));
    let folder = args.out.clone().unwrap_or_else(|| args.run.join(name));
    match report::save_sweep(&sweep, &folder) {
        Ok(()) => monitor.note(format!("Saved the tables and plots in {}", folder.display())),
        // A run that belongs to somebody else can still be swept.
        Err(error) if args.out.is_none() => {
            monitor.note(format!("warning: nothing is saved: {error}; name another folder (--out)"))
        }
        Err(error) => return Err(error),
    }
    let rows = match args.table {
        Some(NamedTable::Paper) => PickedRows::Paper,
        None if args.row.is_empty() => {
            return args.output.print(&sweep, |sweep| report::sweep(sweep, args.all));
        }
        None => PickedRows::Named(&args.row),
    };
    let table = report::picked_table(&sweep, rows, &args.column)?;
    args.output.print(&sweep, |_| table)
}
