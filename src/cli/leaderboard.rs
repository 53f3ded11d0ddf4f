use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::CorpusTree;
use virgule_eval::metrics::{Leaderboard, System};
use virgule_report as report;

/// Rank systems by language, split and subtask, as the shared task's overview does
#[derive(clap::Args)]
pub(super) struct Args {
    /// The labelled TSV folder or zip
    gold: PathBuf,
    /// Each system's name, and its TSV folder or zip, or its run's folder
    #[arg(value_name = "NAME=PRED", required = true)]
    systems: Vec<String>,
    #[command(flatten)]
    labels: super::labels::Args,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let gold = CorpusTree::open(&args.gold)?;
    let mut systems: Vec<(String, System)> = Vec::new();
    let mut paths = Vec::new();
    for typed in &args.systems {
        match typed.split_once('=') {
            None | Some(("", _)) => {
                refuse!("{typed}: write NAME=PRED, as in mine=runs/mine/submission.zip")
            }
            Some((name, _)) if systems.iter().any(|(other, _)| other == name) => {
                refuse!("two systems are named {name}; rename one")
            }
            Some((name, path)) => {
                paths.push(path.into());
                systems.push((name.into(), System::open(&[path.into()], None)?));
            }
        }
    }
    let marks = args.labels.marks(&gold, &paths, monitor)?;
    let board = Leaderboard::new(&gold, &systems, &marks, monitor)?;
    args.output.print(&board, report::leaderboard)
}
