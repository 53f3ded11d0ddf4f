//! Which formats there are, and how to tell them apart.

use std::path::Path;

use super::{columns, lines, subtitles};

/// The kind of file that a transcript is. The same kind comes out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Plain text.
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "txt"))]
    Text,
    /// SubRip subtitles.
    Srt,
    /// WebVTT subtitles, YouTube's rolling captions included.
    #[cfg_attr(feature = "cli", value(name = "vtt", alias = "webvtt"))]
    WebVtt,
    /// Whisper's or Vosk's JSON.
    #[cfg_attr(feature = "cli", value(alias = "whisper", alias = "vosk"))]
    Json,
    /// JSON Lines: a text in each record.
    #[cfg_attr(feature = "cli", value(name = "jsonl"))]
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
        match extension.to_str()?.to_lowercase().as_str() {
            "srt" => Some(Self::Srt),
            "vtt" | "webvtt" => Some(Self::WebVtt),
            "json" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "ctm" => Some(Self::Ctm),
            "kaldi" => Some(Self::Kaldi),
            _ => None,
        }
    }

    /// Whether `start` is enough for [`Self::from_start`]. It takes a whole line to tell JSON from
    /// JSON Lines.
    pub(crate) fn can_tell_from(start: &str) -> bool {
        let is_record = start.trim_start_matches(['\u{feff}', ' ']).starts_with("{\"");
        start.len() >= 512 && (!is_record || start.contains('\n') || start.len() >= 1 << 20)
    }

    /// The format of nameless input that begins with `start`, so that a pipe's times and keys are
    /// not taken for words.
    pub(crate) fn from_start(start: &str) -> Self {
        let mut filled =
            lines(start).map(|line| line.text).filter(|line| !line.is_empty()).peekable();
        let opening: String = start.chars().filter(char::is_ascii_graphic).take(3).collect();
        let Some(first) = filled.peek() else { return Self::Text };
        if first.starts_with("WEBVTT") {
            Self::WebVtt
        } else if opening.trim_start_matches('[').starts_with("{\"") {
            let is_record = first.starts_with('{') && first.ends_with('}');
            if is_record { Self::JsonLines } else { Self::Json }
        } else if filled.take(2).any(|line| subtitles::timing(line).is_some()) {
            Self::Srt
        } else if columns::looks_like_ctm(start) {
            Self::Ctm
        } else {
            Self::Text
        }
    }

    /// Whether each line can be read without the others.
    pub(crate) fn has_records(self) -> bool {
        matches!(self, Self::JsonLines | Self::Kaldi)
    }

    /// Whether a space divides columns, so that no mark may bring one.
    pub(crate) fn has_columns(self) -> bool {
        matches!(self, Self::Ctm | Self::Kaldi)
    }

    /// `text` as it is written in place of `replaced`: an escaped letter stays escaped.
    pub(crate) fn escape(self, text: &str, replaced: &str) -> String {
        let is_json = matches!(self, Self::Json | Self::JsonLines);
        if is_json && (replaced.starts_with("\\u") || text.contains(['"', '\\'])) {
            text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
        } else {
            text.into()
        }
    }
}
