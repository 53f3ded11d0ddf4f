use std::{io, io::IsTerminal, path::PathBuf, sync::Arc, time::Duration};

use virgule_core::{encoding::Encoding, error::Result, monitor::Monitor};
use virgule_text::Language;
use virgule_transcript::Format;

use crate::punctuate::{
    Layout, Options,
    files::{Destination, Files, Reading},
    keywords::Targets,
};

/// Put marks and capitals into text, subtitles or a recogniser's output
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("new_file").args(["to", "out"]).multiple(true))]
pub(super) struct Args {
    /// The transcripts, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    voters: super::voters::Args,

    /// text, srt, vtt, json (a recogniser's), jsonl, ctm, kaldi, xml (TTML, YouTube), ass, sbv,
    /// lrc, tsv or log [default: told from the extension, else the first bytes]
    #[arg(long, help_heading = "Input")]
    format: Option<Format>,
    /// The field of each JSON record, or the column of a CSV or Parquet table, that holds the text;
    /// dots lead into objects and arrays
    #[arg(long, help_heading = "Input")]
    field: Option<String>,
    /// A TOML file that says where other JSON keeps its words, times and speakers
    #[arg(long, value_name = "FILE", conflicts_with = "field", help_heading = "Input")]
    dialect: Option<PathBuf>,
    /// The encoding of transcripts and a vocabulary that have no byte order mark, such as
    /// windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    encoding: Option<Encoding>,
    /// Treat each line as a text of its own
    #[arg(long, help_heading = "Input")]
    lines: bool,
    /// For live text: let a word out once N more have arrived
    #[arg(long, value_name = "N", help_heading = "Input")]
    lookahead: Option<usize>,
    /// For live input: let the waiting words out when none has come for this long [default: 5 for a
    /// recogniser's results, else never]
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
    /// Names and phrases as they are to be spelled, one a line; `at and t => AT&T` corrects words,
    /// and `Speaker 0: => Ann` renames a speaker
    #[arg(long, value_name = "FILE", help_heading = "Edits")]
    vocabulary: Option<PathBuf>,
    /// Write numbers, money, dates, times, spelled letters and addresses in their written forms
    #[arg(long, help_heading = "Edits")]
    digits: bool,
    /// Remove fillers such as "uh" and stutters such as "the the"
    #[arg(long, help_heading = "Edits")]
    clean: bool,
    /// Turn spoken marks, such as "comma" and "new paragraph", into marks
    #[arg(long, help_heading = "Edits")]
    dictation: bool,

    /// Write here: a file, whose extension chooses its format, or a folder for several inputs
    /// [default: standard output]
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Leave alone each output that exists
    #[arg(long, requires = "out", help_heading = "Output")]
    skip_existing: bool,
    /// Keep each JSON record as it is, and add the result to it as this field; also names a table's
    /// new column [default for a table: punctuated]
    #[arg(long, value_name = "FIELD", conflicts_with = "layout", help_heading = "Output")]
    out_field: Option<String>,
    /// Set bad rows aside in this file, with their line numbers, and go on
    #[arg(long, value_name = "FILE", conflicts_with = "in_place", help_heading = "Output")]
    rejects: Option<PathBuf>,
    /// Overwrite each input, whole or not at all
    #[arg(long, conflicts_with_all = ["out", "layout"], help_heading = "Output")]
    in_place: bool,
    /// Give plain text, a sentence a line
    #[arg(long, group = "layout", help_heading = "Output")]
    sentences: bool,
    /// Give paragraphs (text), subtitles cut anew (srt, vtt), or several of them with commas
    #[arg(long, group = "layout", value_name = "FORMATS", help_heading = "Output")]
    to: Option<Targets>,
    /// List each word with its byte range, times, speaker, mark, confidence and every member's vote,
    /// and all words that were removed or rewritten
    #[arg(long, group = "layout", help_heading = "Output")]
    json: bool,
    /// Put the speaker's name before each turn of text or subtitles
    #[arg(long, help_heading = "Output")]
    speakers: bool,
    /// Open each paragraph or sentence with its time
    #[arg(long, help_heading = "Output")]
    timestamps: bool,
    /// The most characters in a line of subtitles [default: 42]
    #[arg(long, value_name = "N", requires = "new_file", help_heading = "Output")]
    line_length: Option<usize>,
    /// The most lines in a cue [default: 2]
    #[arg(long, value_name = "N", requires = "new_file", help_heading = "Output")]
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
    let files = Files {
        inputs: args.files.clone(),
        destination,
        reading: Reading { format: args.format, flush_after: args.flush_after },
        skips_existing: args.skip_existing,
        rejects: args.rejects.clone(),
    };
    let options = args.options()?;
    let jobs = files.plan(&options, monitor)?;
    if jobs.is_empty() {
        return Ok(());
    }
    let punctuator = args.voters.load(&args.compute, monitor)?;
    Files::check(&jobs, &punctuator, &options)?;
    // The first live words should not wait for a model, and a missing one should fail only once.
    if args.lookahead.is_some() || args.flush_after.is_some() || args.voters.language.is_some() {
        let language = args.voters.language.as_deref().map(Language::new);
        punctuator.router.route(language.as_ref(), &options)?;
    }
    if args.files.is_empty() && io::stdin().is_terminal() {
        monitor.note("Reading standard input; end it with Ctrl-D.");
    }

    files.run(&jobs, &punctuator, &options, monitor, super::print_bytes)
}

impl Args {
    fn layouts(&self) -> &[Layout] {
        match &self.to {
            Some(Targets(layouts)) => layouts,
            None if self.sentences => &[Layout::Sentences],
            None if self.json => &[Layout::Json],
            None => &[Layout::Source],
        }
    }

    fn options(&self) -> Result<Options> {
        let mut options = Options::new().layouts(self.layouts());
        options.files.extend(self.voters.spec_path());
        options.out_field = self.out_field.clone();
        options.reports_detection = true;
        options.encoding = self.encoding;
        options.lines = self.lines;
        options.lookahead = self.lookahead;
        options.language = self.voters.language.clone();
        options.marks = self.marks.clone();
        options.no_case = self.no_case;
        options.recase = self.recase;
        options.repunctuate = self.repunctuate;
        options.digits = self.digits;
        options.clean = self.clean;
        options.dictation = self.dictation;
        options.timestamps = self.timestamps;
        options.speakers = self.speakers;
        if let Some(field) = &self.field {
            options = options.field(field);
        }
        if let Some(path) = &self.dialect {
            options = options.dialect(path)?;
        }
        if let Some(length) = self.line_length {
            options = options.line_length(length);
        }
        if let Some(lines) = self.cue_lines {
            options = options.cue_lines(lines);
        }
        let Some(path) = &self.vocabulary else { return Ok(options) };
        options.vocabulary_file(path)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("give a number of seconds above 0, such as 1.5")
}
