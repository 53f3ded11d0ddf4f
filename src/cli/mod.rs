//! The command line: parse, call the library, print.

mod align;
mod bench;
mod capitals;
mod capitals_score;
mod columns;
mod compare;
mod compute;
mod convert;
mod corpus;
mod download;
mod errors;
mod export;
mod finetune;
mod format;
mod hints;
mod init;
mod labels;
mod leaderboard;
mod live_speed;
mod pack;
mod predict;
mod punctuate;
mod run;
mod score;
mod serve;
mod signals;
mod starter;
mod status;
mod sweep;
mod vote;
mod voters;
mod words;

use std::{env, ffi::OsString, fmt::Display, io, io::Write, process, process::ExitCode, sync::Arc};

use clap::{CommandFactory, Parser, Subcommand};
use virgule_core::{
    error::{Error, ErrorKind, Reason, Result},
    monitor::Monitor,
};

/// Restores punctuation with a voting ensemble of transformers.
#[derive(Parser)]
#[command(name = "virgule", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to work on [default: one a core]
    #[arg(
        long,
        global = true,
        value_name = "N",
        value_parser = clap::value_parser!(u16).range(1..=1024)
    )]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    #[command(after_help = "Examples:
  echo \"hello how are you\" | virgule punctuate
  virgule punctuate recording.json --to srt --out recording.srt
  virgule punctuate talk.srt --language fr --out talk.fr.srt
  virgule punctuate recordings/ --to text,srt --out done/ --skip-existing
  recogniser | virgule punctuate --ensemble en-fast")]
    Punctuate(punctuate::Args),
    #[command(after_help = r#"Example:
  echo '{"id": 1, "text": "hello how are you"}' | virgule serve --ensemble en-fast"#)]
    Serve(serve::Args),
    #[command(after_help = "Example:
  virgule finetune en-fast my-transcripts/ --out mine
  virgule punctuate meeting.txt --ensemble mine")]
    Finetune(finetune::Args),
    #[command(after_help = "Example:
  virgule download en multilingual")]
    Download(download::Args),
    #[command(after_help = "Example:
  virgule init && virgule run experiments/quickstart.toml")]
    Init(init::Args),
    /// Prepare, fetch and describe the text to train on
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Train, predict, vote, score and export: a whole experiment
    #[command(after_help = "Examples:
  virgule run experiments/quickstart.toml --set corpus.path=data/mine --out runs/mine
  virgule run experiments/paper/all.toml --executor slurm --set slurm.gpus=1")]
    Run(run::RunArgs),
    /// Train an experiment's members, and no more
    #[command(after_help = "Example:
  virgule train experiments/quickstart.toml --member bert")]
    Train(run::TrainArgs),
    #[command(after_help = "Example:
  virgule status runs/quickstart")]
    Status(status::Args),
    #[command(after_help = "Example:
  virgule cancel runs/quickstart")]
    Cancel(status::CancelArgs),
    #[command(after_help = "Example:
  virgule predict en data/mine/en/dev --out predicted")]
    Predict(predict::Args),
    #[command(after_help = "Example:
  virgule vote mine/ theirs/ others.zip --out voted")]
    Vote(vote::Args),
    #[command(after_help = "Examples:
  virgule score data/mine/en/dev predicted
  virgule score reference.txt recognised.ctm")]
    Score(score::Args),
    #[command(after_help = "Examples:
  virgule errors runs/quickstart
  virgule errors runs/quickstart --mark '?' --member bert
  virgule errors data/mine/en/dev predicted")]
    Errors(errors::Args),
    #[command(after_help = "Example:
  virgule words runs/quickstart --out words.parquet")]
    Words(words::Args),
    #[command(after_help = "Example:
  virgule sweep runs/quickstart --write-best best.toml")]
    Sweep(sweep::Args),
    #[command(after_help = "Example:
  virgule compare data/mine runs/old/submission.zip runs/new/submission.zip")]
    Compare(compare::Args),
    #[command(after_help = "Example:
  virgule leaderboard data/sepp mine=runs/mine/submission.zip theirs=theirs/")]
    Leaderboard(leaderboard::Args),
    #[command(after_help = "Example:
  virgule capitals data/mine/en/dev/*.txt")]
    Capitals(capitals::Args),
    #[command(after_help = "Example:
  virgule export predicted --gold data/sepp --out submission.zip")]
    Export(export::Args),
    #[command(after_help = "Example:
  virgule pack runs/mine --int8 --out mine")]
    Pack(pack::Args),
    #[command(after_help = "Examples:
  virgule convert runs/mine --member bert --out bert-for-transformers
  virgule convert en-fast --to onnx --out en-fast-onnx")]
    Convert(convert::Args),
    #[command(after_help = "Example:
  virgule bench en-fast --threads 1")]
    Bench(bench::Args),
    /// Print the script that completes virgule's commands and flags in a shell
    #[command(after_help = "Examples:
  source <(virgule completions bash)
  virgule completions fish | source")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `virgule` command.
pub fn main() -> ExitCode {
    main_with(env::args_os()).into()
}

/// Runs the command on `arguments`, of which the first is its name, and returns the exit code. It
/// owns the process: it handles signals, and it exits at once after printing help or usage.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Err(mut error) = run(Cli::parse_from(arguments)) else { return 0 };
    if error.reason() == Reason::Cancelled {
        error = error.then("; run it again to go on");
    }
    // If standard error is closed, only the exit code can report the failure.
    let _ = writeln!(io::stderr(), "error: {}", hints::with_flags(&error.message()));
    if error.kind() == ErrorKind::Input { 2 } else { 1 }
}

fn run(cli: Cli) -> Result<()> {
    let monitor =
        &Monitor::on_stderr(hints::with_flags).with_cancellation(Arc::new(signals::Signals));
    virgule_table::hide_caught_panics();
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(Error::other)?;
    }
    match cli.command {
        Command::Punctuate(args) => punctuate::run(args, monitor),
        Command::Serve(args) => serve::run(args, monitor),
        Command::Finetune(args) => finetune::run(args, monitor),
        Command::Download(args) => download::run(args, monitor),
        Command::Init(args) => init::run(args, monitor),
        Command::Corpus(command) => corpus::run(command, monitor),
        Command::Leaderboard(args) => leaderboard::run(args, monitor),
        Command::Run(args) => run::run(args, monitor),
        Command::Train(args) => run::train(args, monitor),
        Command::Status(args) => status::run(args, monitor),
        Command::Cancel(args) => status::cancel(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "virgule", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Command::Predict(args) => predict::run(args, monitor),
        Command::Convert(args) => convert::run(args, monitor),
        Command::Bench(args) => bench::run(args, monitor),
        Command::Vote(args) => vote::run(args, monitor),
        Command::Score(args) => score::run(args, monitor),
        Command::Errors(args) => errors::run(args, monitor),
        Command::Words(args) => words::run(args, monitor),
        Command::Sweep(args) => sweep::run(args, monitor),
        Command::Compare(args) => compare::run(args, monitor),
        Command::Capitals(args) => capitals::run(args, monitor),
        Command::Pack(args) => pack::run(args, monitor),
        Command::Export(args) => export::run(args, monitor),
    }
}

/// Writes `text`, as it is, to standard output. If the reader has gone, as `head` does, the
/// process ends quietly: so write files first, and print last.
fn print(text: impl Display) -> Result<()> {
    print_bytes(text.to_string().as_bytes())
}

fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
        written => written.map_err(|e| Error::other(format!("cannot write the output: {e}"))),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).map_err(Error::other)? + "\n")
}
