//! Where one recogniser's JSON keeps its words, times and speakers. `docs/formats.md` describes the
//! TOML form, which the built-in dialects have too.

use std::{path::Path as FilePath, sync::LazyLock};

use serde::Deserialize;
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};

use super::path::{Condition, Many, Path};

const VERSION: i64 = 1;

macro_rules! dialect_files {
    ($($name:literal),* $(,)?) => {
        [$(include_str!(concat!("../../dialects/", $name, ".toml"))),*]
    };
}

/// The built-in dialects, in the order in which they are tried. The last two are the most general.
pub(super) static BUILT_IN: LazyLock<Vec<Dialect>> = LazyLock::new(|| {
    let files = dialect_files![
        "amazon",
        "amazon-streaming",
        "assemblyai",
        "assemblyai-streaming",
        "azure",
        "azure-fast",
        "azure-sdk",
        "deepgram",
        "deepgram-flux",
        "deepgram-streaming",
        "elevenlabs",
        "funasr-server",
        "funasr-words",
        "funasr",
        "speechmatics",
        "speechmatics-streaming",
        "watson",
        "google-streaming",
        "google",
        "nemo",
        "openai-diarized",
        "revai",
        "sherpa-streaming",
        "sherpa",
        "vosk",
        "vosk-transcriber",
        "whisper-cpp",
        "whisper-cpp-server",
        "youtube",
        "word-list",
        "whisper",
        "segment",
    ];
    files.iter().map(|file| Dialect::parse(file).expect("a valid dialect")).collect()
});

/// The description of one recogniser's JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dialect {
    version: i64,
    pub(super) records: RecordKind,
    /// A recording is of this dialect only if one of these holds, where there are any.
    pub(super) when: Many<Condition>,
    /// A record is known to hold no speech if one of these holds.
    pub(super) silent: Many<Condition>,
    /// Where the recordings are in a record. All other paths start at a recording.
    pub(super) recordings: Many<Path>,
    /// The name of the recording that a segment is of.
    pub(super) name: Many<Path>,
    pub(super) language: Many<Path>,
    /// The words are an English translation if one of these holds.
    pub(super) translated: Many<Condition>,
    /// Words are a guess if one of these holds of an object around them.
    pub(super) partial: Many<Condition>,
    /// The number of the turn that a message is about.
    pub(super) turn: Many<Path>,
    /// What is no speech of the recording's, or is to be left as it is.
    pub(super) ignore: Many<Path>,
    /// Whether the text may be a reference, if a record has another version of it.
    pub(super) may_be_reference: bool,
    #[serde(rename = "list")]
    pub(super) lists: Vec<List>,
}

/// What each record of a file is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RecordKind {
    #[default]
    Recordings,
    /// Each carries on the one before, except in JSON Lines.
    Segments,
    /// Each is a live recogniser's message, and carries on the one before.
    Messages,
}

/// Segments, words or tokens. The first list that has any text is the speech. The others are
/// copies, and add their times and speakers to it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct List {
    /// Where the entries are. The list's other paths start at an entry.
    pub path: Many<Path>,
    /// Each form of an entry's text. A list without any says who speaks when.
    pub text: Many<Path>,
    pub start: Many<Path>,
    pub end: Many<Path>,
    pub duration: Many<Path>,
    pub units_per_second: Option<f64>,
    /// The time that the entry's times count from.
    pub origin: Many<Path>,
    /// A list beside the entries that has the times of each, or of each word of a single text.
    pub times: Option<Path>,
    pub speaker: Many<Path>,
    /// The name that stands for no speaker.
    pub nobody: Option<String>,
    pub channel: Many<Path>,
    /// Another speaker takes over after an entry of which one of these holds.
    pub hands_over: Many<Condition>,
    /// Whether a start of zero is left out.
    pub omits_zero: bool,
    /// Whether the entries bring all their spaces, so that none is put between them.
    pub pieces: bool,
    /// Whether a segment's list may start again with the recording's first word.
    pub cumulative: bool,
    /// Whether this is another form of the speech, whose words may differ.
    pub may_differ: bool,
}

impl Dialect {
    pub fn load(path: &FilePath) -> Result<Self> {
        Self::parse(&disk::read_text(path)?).map_err(|error| error.at(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |cause: toml::de::Error| {
            let before = &text[..cause.span().map_or(0, |span| span.start)];
            Error::input(format!("line {}: {}", before.matches('\n').count() + 1, cause.message()))
        };
        let table: toml::Table = text.parse().map_err(invalid)?;
        match table.get("version").and_then(toml::Value::as_integer) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(Error::newer_format(format!(
                    "this dialect is of version {version}, and this release reads up to {VERSION}"
                )));
            }
            _ => refuse!("a dialect starts with `version = {VERSION}`"),
        }
        let mut dialect: Self = toml::from_str(text).map_err(invalid)?;
        if dialect.lists.iter().all(|list| list.text.0.is_empty()) {
            refuse!("a dialect needs a `[[list]]` with the path of its `text`");
        }
        let mut units = dialect.lists.iter().filter_map(|list| list.units_per_second);
        if units.any(|units| !units.is_normal() || units < 0.) {
            refuse!("`units_per_second` must be above 0, such as 1000 for milliseconds");
        }
        let paths = dialect.lists.iter_mut().map(|list| &mut list.path);
        for paths in paths.chain([&mut dialect.recordings]).filter(|paths| paths.0.is_empty()) {
            paths.0.push(Path::default());
        }
        Ok(dialect)
    }

    /// Whether a file of this dialect is one recording, although it has a record on each line.
    pub fn has_messages(&self) -> bool {
        self.records == RecordKind::Messages
    }
}
