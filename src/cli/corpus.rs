use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::{
    CorpusTree, DatasetSplits, Download, InputFormat, Preparation, Resource, Splitting, Stats,
};
use virgule_report as report;
use virgule_spec::read_corpus_marks;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Prepare(PrepareArgs),
    Fetch(FetchArgs),
    Stats(StatsArgs),
}

/// Turn punctuated text into the task's tree of LANG/SPLIT/N.tsv, and keep its capitals
#[derive(clap::Args)]
#[command(after_help = "Examples:
  virgule corpus prepare texts/ --out data/mine --language en
  virgule corpus prepare talks.parquet --source-field talk --out data/talks --language en
  virgule corpus prepare ted-en.zip --out data/sepp --language en --surprise 500")]
pub(super) struct PrepareArgs {
    /// Files, folders and zips of text, tables (Parquet, CSV, JSON Lines), subtitles, CTM, CoNLL-U,
    /// OPUS's XML or IWSLT's rows, which may be gzipped
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The corpus to write, or to add a language or a split to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language's code, such as en
    #[arg(long, value_name = "LANG")]
    language: String,
    /// What the files are [default: told from each one's name and start]
    #[arg(long, value_enum)]
    format: Option<FormatArg>,
    /// Which sentences to keep [default: task for OPUS, else all]
    #[arg(long, value_enum)]
    rules: Option<Rules>,
    /// Cut the text for train into documents of at most N words, between sentences
    #[arg(
        long,
        value_name = "N",
        default_value_t = 100_000,
        value_parser = clap::value_parser!(u32).range(10..=1_000_000)
    )]
    document_words: u32,
    #[command(flatten)]
    marks: super::labels::Marks,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: super::columns::Args,

    /// Put every document in this split
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with_all = ["test", "dev", "seed", "surprise"],
        help_heading = "Splits"
    )]
    split: Option<String>,
    /// The share of the sources for test [default: 0.2, or the splits that tables are named after]
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = "Splits")]
    test: Option<f64>,
    /// The share of the rest for dev [default: 0.2]
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = "Splits")]
    dev: Option<f64>,
    /// Decides which sources go where [default: 1]
    #[arg(long, help_heading = "Splits")]
    seed: Option<u64>,
    /// Write surprise_test: the N documents whose vocabulary overlaps least with DIR/LANG/test
    #[arg(
        long,
        value_name = "N",
        conflicts_with_all = ["test", "dev", "seed"],
        value_parser = clap::value_parser!(u32).range(1..),
        help_heading = "Splits"
    )]
    surprise: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Rules {
    /// As the organisers did: none under 3 words, or with quotes, brackets and the like
    Task,
    All,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatArg {
    /// Prose: wrapped, a paragraph a line or a sentence a line
    Text,
    /// A sentence a line, whatever its marks say
    Lines,
    /// Text with speakers' labels, times and cues in round brackets
    Transcript,
    Srt,
    Vtt,
    /// CTM with capitals and marks, whose word times are kept
    Ctm,
    /// OPUS's XML
    Opus,
    /// A word and O, COMMA, PERIOD or QUESTION on each line
    Iwslt,
    /// A treebank in CoNLL-U
    Conllu,
}

impl From<FormatArg> for InputFormat {
    fn from(value: FormatArg) -> Self {
        match value {
            FormatArg::Text => Self::Text,
            FormatArg::Lines => Self::Lines,
            FormatArg::Transcript => Self::Transcript,
            FormatArg::Srt => Self::Srt,
            FormatArg::Vtt => Self::Vtt,
            FormatArg::Ctm => Self::Ctm,
            FormatArg::Opus => Self::Opus,
            FormatArg::Iwslt => Self::Iwslt,
            FormatArg::Conllu => Self::Conllu,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ResourceArg {
    /// The organisers' zip, which holds all four languages
    Task,
    /// OPUS's Europarl v8, from which they made train, dev and test
    Europarl,
    /// OPUS's TED2020, from which they picked the surprise test
    Ted,
}

impl From<ResourceArg> for Resource {
    fn from(value: ResourceArg) -> Self {
        match value {
            ResourceArg::Task => Self::Task,
            ResourceArg::Europarl => Self::Europarl,
            ResourceArg::Ted => Self::Ted,
        }
    }
}

/// Download the shared task's data, or the OPUS corpora that it was made from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  virgule corpus fetch
  virgule corpus fetch europarl --language de")]
pub(super) struct FetchArgs {
    #[arg(value_enum, default_value = "task")]
    what: ResourceArg,
    /// The folder for the zips
    #[arg(long, value_name = "DIR", default_value = "data")]
    out: PathBuf,
    /// Which of OPUS's languages
    #[arg(long, value_name = "LANG", value_delimiter = ',', default_value = "en,de,fr,it")]
    language: Vec<String>,
    /// Ask this address for the same paths
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
}

/// Count a corpus's documents, words, labels and sentences, and what its splits share
#[derive(clap::Args)]
#[command(after_help = "Example:
  virgule corpus stats data/mine --format markdown")]
pub(super) struct StatsArgs {
    /// A TSV file, a folder or a zip
    corpus: PathBuf,
    #[command(flatten)]
    marks: super::labels::Marks,
    #[command(flatten)]
    output: super::format::Output,
}

pub(super) fn run(command: Command, monitor: &Monitor) -> Result<()> {
    match command {
        Command::Prepare(args) => prepare(args, monitor),
        Command::Fetch(args) => {
            let downloads = Download::list(
                args.what.into(),
                &args.language,
                args.mirror.as_deref(),
                &args.out,
            )?;
            downloads.iter().try_for_each(|download| download.run(monitor))?;
            super::print(
                downloads
                    .iter()
                    .map(|file| format!("{}\n", file.path.display()))
                    .collect::<String>(),
            )
        }
        Command::Stats(args) => {
            let corpus = CorpusTree::open(&args.corpus)?;
            let stats = Stats::of(&corpus, &args.marks.of(&corpus)?)?;
            args.output.print(&stats, report::stats)
        }
    }
}

fn prepare(args: PrepareArgs, monitor: &Monitor) -> Result<()> {
    let splitting = args.splitting()?;
    if matches!(splitting, Splitting::Named(_)) {
        monitor.note("Keeping the splits that the tables are named after; --seed 1 splits anew");
    }
    let preparation = Preparation {
        language: args.language,
        marks: args.marks.or_else(|| read_corpus_marks(&args.out))?,
        kind: args.format.map(Into::into),
        finds_dialogues: false,
        fields: args.columns.into(),
        task_rules: args.rules.map(|rules| rules == Rules::Task),
        document_words: args.document_words as usize,
        splitting,
        monitor: monitor.clone(),
    };
    let prepared = preparation.run(&args.inputs, &args.out)?;
    if prepared.sets.len() < preparation.splitting.splits().len() {
        monitor.note(
            "warning: a source goes into one split whole, and these are too few to fill every split; \
             remove the corpus and prepare it again from more sources, or add the others with --split",
        );
    }
    if args.json {
        super::print_json(&prepared)
    } else {
        super::print(report::prepared(&prepared, &args.out))
    }
}

impl PrepareArgs {
    fn splitting(&self) -> Result<Splitting> {
        let splits_anew = self.test.is_some() || self.dev.is_some() || self.seed.is_some();
        Ok(if let Some(name) = &self.split {
            Splitting::One(name.clone())
        } else if let Some(count) = self.surprise {
            Splitting::Surprise(count as usize)
        } else if !splits_anew && let Some(dataset) = DatasetSplits::find(&self.inputs)? {
            Splitting::Named(dataset)
        } else {
            Splitting::Seeded {
                test: self.test.unwrap_or(0.2),
                dev: self.dev.unwrap_or(0.2),
                seed: self.seed.unwrap_or(1),
            }
        })
    }
}

fn share(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|share| (0. ..1.).contains(share))
        .ok_or("use 0 or more, and less than 1")
}
