//! Which formats there are, and how to tell them apart.

use std::{path::Path, str::FromStr};

use virgule_core::{
    error::{Error, Result},
    refuse,
    text::is_line_break,
};

use super::{columns, lines, subtitles};

/// A first line of this many bytes is too long to be a cue's number or a row of CTM.
const LONG_LINE: usize = 1 << 10;

/// The most bytes of input to wait for before deciding on its format.
const MAX_START: usize = 1 << 20;

/// The file format of a transcript. The output has the same format as the input. It is parsed from
/// `text`, `srt`, `vtt`, `json`, `jsonl`, `ctm` or `kaldi`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Plain text.
    #[default]
    Text,
    /// SubRip subtitles.
    Srt,
    /// WebVTT subtitles, YouTube's rolling captions included.
    WebVtt,
    /// Whisper's or Vosk's JSON.
    Json,
    /// JSON Lines: a text in each record.
    JsonLines,
    /// NIST's CTM: a word a line, with its times.
    Ctm,
    /// Kaldi's text: an utterance a line, after its name.
    Kaldi,
}

impl Format {
    /// The format that a file's name claims, if it claims one other than plain text.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let Some(extension) = path.extension() else {
            return (path.file_name()? == "text").then_some(Self::Kaldi);
        };
        extension.to_str()?.parse().ok().filter(|&format| format != Self::Text)
    }
}

// These are for Virgule's own crates, and are not part of its API.
#[doc(hidden)]
impl Format {
    /// Whether nothing that follows `start` could change what [`Self::from_start`] says.
    pub fn can_tell_from(start: &str) -> bool {
        let whole_lines = &start[..start.rfind(is_line_break).unwrap_or(0)];
        let rows = lines(whole_lines).filter(|line| columns::is_row(line.text)).take(2).count();
        let first = lines(start).find(|line| columns::is_row(line.text));
        let is_enough = match Self::from_start(start) {
            Self::Json | Self::JsonLines => rows > 0,
            _ => rows > 1 || first.is_some_and(|line| line.text.len() >= LONG_LINE),
        };
        is_enough || start.len() >= MAX_START
    }

    /// Detects the format of input that has no file name from its `start`, so that the timestamps
    /// and JSON keys of piped input are not taken for words.
    pub fn from_start(start: &str) -> Self {
        let mut filled =
            lines(start).map(|line| line.text).filter(|line| !line.is_empty()).peekable();
        let opening: String = start.chars().filter(char::is_ascii_graphic).take(3).collect();
        let Some(first) = filled.peek() else { return Self::Text };
        if first.starts_with("WEBVTT") {
            Self::WebVtt
        } else if opening.trim_start_matches('[').starts_with("{\"") {
            let is_record = first.starts_with('{') && first.ends_with('}');
            let vosk_keys = ["\"result\"", "\"partial\"", "\"alternatives\""];
            if is_record && !vosk_keys.iter().any(|key| first.contains(key)) {
                Self::JsonLines
            } else {
                Self::Json
            }
        } else if filled
            .take(2)
            .take_while(|line| line.len() < LONG_LINE)
            .any(|line| subtitles::timing(line).is_some())
        {
            Self::Srt
        } else if columns::looks_like_ctm(start) {
            Self::Ctm
        } else {
            Self::Text
        }
    }

    /// Whether each line can be read without the others.
    pub fn has_records(self) -> bool {
        matches!(self, Self::JsonLines | Self::Kaldi)
    }

    /// Whether spaces separate columns, so that a mark must not be inserted with a space.
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Ctm | Self::Kaldi)
    }

    /// Escapes `text` to be written in place of `replaced`. A letter that was escaped stays
    /// escaped.
    pub fn escape(self, text: &str, replaced: &str) -> String {
        let is_json = matches!(self, Self::Json | Self::JsonLines);
        if is_json && (replaced.starts_with("\\u") || text.contains(['"', '\\'])) {
            text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
        } else {
            text.into()
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.to_lowercase().as_str() {
            "text" | "txt" => Self::Text,
            "srt" => Self::Srt,
            "vtt" | "webvtt" => Self::WebVtt,
            "json" | "whisper" | "vosk" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "ctm" => Self::Ctm,
            "kaldi" => Self::Kaldi,
            _ => refuse!("use text, srt, vtt, json, jsonl, ctm or kaldi"),
        })
    }
}
