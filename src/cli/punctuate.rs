use std::{io, io::IsTerminal, path::PathBuf};

use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
};
use virgule_transcript::Format;

use crate::punctuate::{Destination, FileJob, Layout, Options};

/// Put marks and capitals into text, subtitles or a recogniser's output
#[derive(clap::Args)]
pub(super) struct Args {
    /// The transcripts [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    voters: super::voters::Args,

    /// text, srt, vtt, json (Whisper, Vosk), jsonl, ctm or kaldi [default: told from the
    /// extension, else the first bytes]
    #[arg(long, help_heading = "Input")]
    format: Option<Format>,
    /// The field of each JSON record that holds its text; dots lead into objects and arrays
    #[arg(long, help_heading = "Input")]
    field: Option<String>,
    /// Treat each line as a text of its own
    #[arg(long, help_heading = "Input")]
    lines: bool,
    /// For live input: let a word out once N more have arrived
    #[arg(long, value_name = "N", help_heading = "Input")]
    lookahead: Option<usize>,

    /// Put in only these marks, such as ",.?"
    #[arg(long, allow_hyphen_values = true, help_heading = "Edits")]
    marks: Option<String>,
    /// Leave every letter as it is
    #[arg(long, help_heading = "Edits")]
    no_case: bool,
    /// Give ALL-CAPS text its ordinary case
    #[arg(long, conflicts_with = "no_case", help_heading = "Edits")]
    recase: bool,
    /// Replace the marks that are there already
    #[arg(long, help_heading = "Edits")]
    repunctuate: bool,

    /// Write here: a file, or a folder for several inputs [default: standard output]
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Overwrite each input, whole or not at all
    #[arg(long, conflicts_with_all = ["out", "layout"], help_heading = "Output")]
    in_place: bool,
    /// Give plain text, a sentence a line
    #[arg(long, group = "layout", help_heading = "Output")]
    sentences: bool,
    /// Give plain text, in paragraphs that end at long pauses and changes of speaker
    #[arg(
        long,
        group = "layout",
        value_name = "FORMAT",
        value_parser = ["text"],
        help_heading = "Output"
    )]
    to: Option<String>,
    /// List each word with its byte range, mark, confidence and every member's vote
    #[arg(long, group = "layout", help_heading = "Output")]
    json: bool,

    #[command(flatten, next_help_heading = "Options")]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let destination = match &args.out {
        Some(path) if path.as_os_str() != "-" => Destination::Path(path.clone()),
        _ if args.in_place => Destination::InPlace,
        _ => Destination::StandardOutput,
    };
    let jobs = FileJob::plan(&args.files, &destination, args.layout(), monitor)?;
    let punctuator = args.voters.load(&args.compute, monitor)?;
    let options = args.options();
    punctuator.check(&options)?;
    if args.files.is_empty() && io::stdin().is_terminal() {
        monitor.note("Reading standard input; end it with Ctrl-D.");
    }

    let may_show_bar = !io::stdout().is_terminal();
    let run =
        |job: &FileJob| job.run(&punctuator, &options, args.format, may_show_bar, super::print);
    let failures: Vec<_> = jobs.iter().filter_map(|job| run(job).err()).collect();
    match &failures[..] {
        [] => Ok(()),
        [only] if jobs.len() == 1 => Err(only.clone()),
        _ => Err(Error::of_several(
            format!("{} of {} files failed", failures.len(), jobs.len()),
            &failures,
        )),
    }
}

impl Args {
    fn layout(&self) -> Layout {
        match self {
            Self { sentences: true, .. } => Layout::Sentences,
            Self { to: Some(_), .. } => Layout::Paragraphs,
            Self { json: true, .. } => Layout::Json,
            _ => Layout::Source,
        }
    }

    fn options(&self) -> Options {
        let options = Options::new()
            .layout(self.layout())
            .lines(self.lines)
            .no_case(self.no_case)
            .recase(self.recase)
            .repunctuate(self.repunctuate);
        let options = self.field.iter().fold(options, Options::field);
        let options = self.voters.language.iter().fold(options, Options::language);
        let options = self.marks.iter().fold(options, Options::marks);
        self.lookahead.into_iter().fold(options, Options::lookahead)
    }
}
