//! Which formats there are, and what they are called.

use std::{path::Path, str::FromStr};

use virgule_core::{
    error::{Error, Result},
    refuse,
};

/// Each format with its name, and the extensions that claim it. Most `.tsv` files are not Whisper's
/// and most `.log` files are no transcripts, so only their content can tell.
const FORMATS: [(Format, &str, &[&str]); 13] = [
    (Format::Text, "text", &[]),
    (Format::Srt, "srt", &["srt"]),
    (Format::WebVtt, "vtt", &["vtt"]),
    (Format::Json, "json", &["json", "json3"]),
    (Format::JsonLines, "jsonl", &["jsonl", "ndjson"]),
    (Format::Ctm, "ctm", &["ctm"]),
    (Format::Kaldi, "kaldi", &["kaldi"]),
    (Format::Xml, "xml", &["xml", "ttml", "dfxp", "srv1", "srv2", "srv3"]),
    (Format::Ass, "ass", &["ass", "ssa"]),
    (Format::Sbv, "sbv", &["sbv"]),
    (Format::Lrc, "lrc", &["lrc"]),
    (Format::Tsv, "tsv", &[]),
    (Format::Log, "log", &[]),
];

/// The file format of a transcript. The output has the same format as the input. It is parsed from
/// `text`, `srt`, `vtt`, `json`, `jsonl`, `ctm`, `kaldi`, `xml`, `ass`, `sbv`, `lrc`, `tsv` or
/// `log`.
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
    /// A recogniser's JSON, or YouTube's json3 captions.
    Json,
    /// JSON Lines: a text in each record.
    JsonLines,
    /// NIST's CTM: a word a line, with its times.
    Ctm,
    /// Kaldi's text: an utterance a line, after its name.
    Kaldi,
    /// TTML, or YouTube's srv1, srv2 or srv3 captions.
    Xml,
    /// Advanced SubStation Alpha, or SubStation Alpha.
    Ass,
    /// YouTube's SubViewer captions.
    Sbv,
    /// Lyrics, with a time before each line.
    Lrc,
    /// Whisper's table of `start`, `end` and `text`, with tabs between the columns.
    Tsv,
    /// What a recogniser prints: lines that open with times or a speaker, or that are redrawn.
    Log,
}

impl Format {
    /// The format that a file's name claims, if it claims one other than plain text.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        if path.file_name()? == "text" {
            return Some(Self::Kaldi);
        }
        let extension = path.extension()?.to_str()?.to_lowercase();
        let found = FORMATS.iter().find(|(_, _, extensions)| extensions.contains(&&*extension));
        found.map(|(format, _, _)| *format)
    }
}

// These are for Virgule's own crates, and are not part of its API.
#[doc(hidden)]
impl Format {
    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonLines)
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
        if self.is_json()
            && (replaced.starts_with("\\u") || text.contains(|c| matches!(c, '"' | '\\' | ..' ')))
        {
            text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
        } else if matches!(self, Self::Xml | Self::WebVtt) {
            html_escape::encode_text(text).into()
        } else if self.has_columns() {
            // A space would start another column, or make a word of a mark.
            let joint = if self == Self::Ctm { "_" } else { " " };
            let mut joined = String::new();
            for token in text.replace('\u{a0}', "").split_whitespace() {
                if !joined.is_empty() && token.contains(char::is_alphanumeric) {
                    joined += joint;
                }
                joined += token;
            }
            joined
        } else {
            text.into()
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match FORMATS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name)) {
            Some((format, _, _)) => Ok(*format),
            None => refuse!("use one of {}", FORMATS.map(|(_, name, _)| name).join(", ")),
        }
    }
}
