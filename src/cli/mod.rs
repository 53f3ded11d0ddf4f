//! The command line: parse, call the library, print.

mod bench;
mod capitals;
mod compare;
mod compute;
mod convert;
mod export;
mod format;
mod init;
mod labels;
mod pack;
mod predict;
mod punctuate;
mod run;
mod score;
mod sweep;
mod vote;

use std::{
    fmt::Display,
    io::{self, Write},
    process::{self, ExitCode},
};

use clap::{Parser, Subcommand};

use crate::{
    error::{Error, ErrorKind, Result},
    progress::show_progress,
};

/// Restores punctuation with a voting ensemble of transformers.
#[derive(Parser)]
#[command(name = "virgule", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to work on [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Punctuate(punctuate::Args),
    Init(init::Args),
    /// Train, predict, vote, score and export: a whole experiment
    Run(run::Args),
    /// Train an experiment's members, and no more
    Train(run::TrainArgs),
    Predict(predict::Args),
    Vote(vote::Args),
    Score(score::Args),
    Sweep(sweep::Args),
    Compare(compare::Args),
    Capitals(capitals::Args),
    Export(export::Args),
    Pack(pack::Args),
    Convert(convert::Args),
    Bench(bench::Args),
}

/// Runs the `virgule` command.
pub fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    // With standard error closed, the exit code is all that can be said.
    let _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::from(if error.kind() == ErrorKind::Input { 2 } else { 1 })
}

fn run(cli: Cli) -> Result<()> {
    show_progress(true);
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(Error::other)?;
    }
    match cli.command {
        Command::Punctuate(args) => punctuate::run(args),
        Command::Init(args) => init::run(args),
        Command::Run(args) => run::run(args),
        Command::Train(args) => run::train(args),
        Command::Predict(args) => predict::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Vote(args) => vote::run(args),
        Command::Score(args) => score::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Capitals(args) => capitals::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Export(args) => export::run(args),
    }
}

/// Writes `text`, as it is, to standard output. If the reader has gone, as `head` does, the
/// process ends quietly: so write files first, and print last.
fn print(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
        written => written.map_err(|e| Error::other(format!("cannot write the output: {e}"))),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).map_err(Error::other)? + "\n")
}
