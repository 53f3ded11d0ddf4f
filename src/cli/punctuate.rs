use std::{io, io::IsTerminal, path::PathBuf, sync::Arc, time::Duration};

use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
};
use virgule_transcript::Format;

use crate::punctuate::{
    Layout, Options, Punctuator,
    files::{Destination, FileJob, Reading},
};

/// Put marks and capitals into text, subtitles or a recogniser's output
#[derive(clap::Args)]
pub(super) struct Args {
    /// The transcripts [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    voters: super::voters::Args,

    /// text, srt, vtt, json (a recogniser's), jsonl, ctm, kaldi, xml (TTML, YouTube), ass, sbv, lrc
    /// or tsv [default: told from the extension, else the first bytes]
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
    /// For live input: let the waiting words out when nothing has come for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Input")]
    flush_after: Option<Duration>,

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
    /// Names and phrases, one a line, which get the capitals they have there and no mark inside
    #[arg(long, value_name = "FILE", help_heading = "Edits")]
    vocabulary: Option<PathBuf>,
    /// Write spoken numbers as digits
    #[arg(long, help_heading = "Edits")]
    digits: bool,

    /// Write here: a file, or a folder for several inputs [default: standard output]
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Overwrite each input, whole or not at all
    #[arg(long, conflicts_with_all = ["out", "layout"], help_heading = "Output")]
    in_place: bool,
    /// Give plain text, a sentence a line
    #[arg(long, group = "layout", help_heading = "Output")]
    sentences: bool,
    /// Give paragraphs that end at long pauses and changes of speaker, or subtitles cut anew
    #[arg(
        long,
        group = "layout",
        value_name = "FORMAT",
        value_parser = ["text", "srt", "vtt"],
 ignore_case = true,
        help_heading = "Output"
    )]
    to: Option<String>,
    /// List each word with its byte range, times, speaker, mark, confidence and every member's vote
    #[arg(long, group = "layout", help_heading = "Output")]
    json: bool,
    /// Put the speaker's name before each turn of text or subtitles
    #[arg(long, help_heading = "Output")]
    speakers: bool,
    /// The most characters in a line of subtitles [default: 42]
    #[arg(long, value_name = "N", requires = "to", help_heading = "Output")]
    line_length: Option<usize>,
    /// The most lines in a cue [default: 2]
    #[arg(long, value_name = "N", requires = "to", help_heading = "Output")]
    cue_lines: Option<usize>,
    /// Print no warnings, hints or progress, but only errors
    #[arg(long, short, help_heading = "Output")]
    quiet: bool,

    #[command(flatten, next_help_heading = "Options")]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let silent = Monitor::default().with_cancellation(Arc::new(super::signals::Signals));
    let monitor = if args.quiet { &silent } else { monitor };
    let destination = match &args.out {
        Some(path) if path.as_os_str() != "-" => Destination::Path(path.clone()),
        _ if args.in_place => Destination::InPlace,
        _ => Destination::StandardOutput,
    };
    let jobs = FileJob::plan(&args.files, &destination, args.layout(), monitor)?;
    let options = args.options()?;
    let punctuator = if args.voters.are_unset() {
        let is_live = args.lookahead.is_some() || args.flush_after.is_some();
        Punctuator::for_any_language(args.compute.open(monitor)?, is_live, monitor)?
    } else {
        args.voters.load(&args.compute, monitor)?
    };
    punctuator.check(&options)?;
    if args.files.is_empty() && io::stdin().is_terminal() {
        monitor.note("Reading standard input; end it with Ctrl-D.");
    }

    let may_show_bar = !io::stdout().is_terminal();
    let reading = Reading { format: args.format, flush_after: args.flush_after };
    let run =
        |job: &FileJob| job.run(&punctuator, &options, reading, may_show_bar, super::print_bytes);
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
            Self { to: Some(to), .. } if to.eq_ignore_ascii_case("srt") => Layout::Srt,
            Self { to: Some(to), .. } if to.eq_ignore_ascii_case("vtt") => Layout::WebVtt,
            Self { to: Some(_), .. } => Layout::Paragraphs,
            Self { json: true, .. } => Layout::Json,
            _ => Layout::Source,
        }
    }

    fn options(&self) -> Result<Options> {
        let options = Options::new()
            .reporting_detection()
            .layout(self.layout())
            .lines(self.lines)
            .no_case(self.no_case)
            .digits(self.digits)
            .speakers(self.speakers)
            .recase(self.recase)
            .repunctuate(self.repunctuate);
        let options = self.field.iter().fold(options, Options::field);
        let options = self.voters.language.iter().fold(options, Options::language);
        let options = self.marks.iter().fold(options, Options::marks);
        let options = self.lookahead.into_iter().fold(options, Options::lookahead);
        let options = self.line_length.into_iter().fold(options, Options::line_length);
        let options = self.cue_lines.into_iter().fold(options, Options::cue_lines);
        let Some(path) = &self.vocabulary else { return Ok(options) };
        options.vocabulary_file(path)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0, such as 1.5")
}
