//! Which formats there are, and how to tell them apart.

use std::{path::Path, str::FromStr};

use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::is_line_break;

use super::{MAX_NESTING, columns, lines, subtitles, timed_lines};

/// A first line of this many bytes is too long to be a cue's number or a row of CTM.
const LONG_LINE: usize = 1 << 10;

/// The most bytes of input to wait for before deciding on its format.
const MAX_START: usize = 1 << 20;

/// The tags that recognisers and captions put into plain text, where they open no XML document.
const SPEECH_TAGS: &[&str] = &[
    "a",
    "b",
    "font",
    "i",
    "span",
    "u",
    "s",
    "unk",
    "blank",
    "eps",
    "sil",
    "silence",
    "noise",
    "spoken_noise",
    "music",
    "laugh",
    "laughter",
    "applause",
    "cough",
    "breath",
    "inaudible",
    "unintelligible",
    "crosstalk",
    "overlap",
    "foreign",
];

/// The headings of a table's column of speech.
const SPEECH_HEADINGS: &[&str] = &[
    "text",
    "transcript",
    "transcription",
    "sentence",
    "utterance",
    "caption",
    "content",
    "hypothesis",
];

/// The file format of a transcript. The output has the same format as the input. It is parsed from
/// `text`, `srt`, `vtt`, `json`, `jsonl`, `ctm`, `kaldi`, `xml`, `ass`, `sbv`, `lrc` or `tsv`.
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
}

impl Format {
    /// The format that a file's name claims, if it claims one other than plain text.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let Some(extension) = path.extension() else {
            return (path.file_name()? == "text").then_some(Self::Kaldi);
        };
        // Most tables are not Whisper's, so only the header can tell.
        extension.to_str()?.parse().ok().filter(|format| !matches!(format, Self::Text | Self::Tsv))
    }
}

// These are for Virgule's own crates, and are not part of its API.
#[doc(hidden)]
impl Format {
    /// Whether nothing that follows `start` could change what [`Self::from_start`] says.
    pub fn can_tell_from(start: &str) -> bool {
        // JSON on one long line waits for the end of that line. This is asked after every chunk, so
        // that case must not scan the line character by character.
        if is_json(&opening(start)) && !start.contains('\n') && !start.contains('\r') {
            return start.len() >= MAX_START;
        }
        let whole_lines = &start[..start.rfind(is_line_break).unwrap_or(0)];
        let is_row = |line: &str| columns::is_row(line) && !line.starts_with(';');
        let rows = lines(whole_lines).filter(|line| is_row(line.text)).take(2).count();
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

        let Some(&first) = filled.peek() else { return Self::Text };
        let section = lines(start)
            .map(|line| line.text)
            .find(|line| !line.is_empty() && !line.starts_with(';'));
        let is_section = |name: &&str| section.is_some_and(|it| it.eq_ignore_ascii_case(name));
        if first.starts_with("WEBVTT") {
            Self::WebVtt
        } else if is_xml(first) || opens_xml_over_lines(start) {
            Self::Xml
        } else if ["[Script Info]", "[V4+ Styles]", "[V4 Styles]", "[Events]"]
            .iter()
            .any(is_section)
        {
            Self::Ass
        } else if timed_lines::sbv_timing(first).is_some() {
            Self::Sbv
        } else if timed_lines::looks_like_lrc(first) {
            Self::Lrc
        } else if timed_lines::tsv_columns(first).is_some() {
            Self::Tsv
        } else if is_json(&opening(start)) {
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

    /// The name of the format that `start` is in, if that is structured and Virgule does not read
    /// it. Ask this only of input that [`Self::from_start`] takes for plain text.
    pub fn unreadable_from_start(start: &str) -> Option<&'static str> {
        let mut rows = lines(start).map(|line| line.text).filter(|line| columns::is_row(line));
        let (first, second) = (rows.next()?, rows.next().unwrap_or_default());
        let is_number = |cell: &str| cell.trim().trim_matches('"').parse::<f64>().is_ok();
        let is_heading = |cell: &str| {
            let cell = cell.trim_matches('"').to_lowercase();
            ["start", "end", "start_time", "end_time", "text", "speaker", "word"].contains(&&*cell)
        };
        let is_table = |separator| {
            let cells = || first.split(separator).take(LONG_LINE);
            let numbers =
                cells().filter(|cell| is_number(cell) || subtitles::seconds(cell).is_some());
            cells().filter(|cell| is_heading(cell)).count() >= 2
                || (separator == '\t' && numbers.count() >= 2)
                || are_table_rows(first, second, separator)
        };
        let is_time = |word: &&str| word.contains('.') && is_number(word);
        let is_stm_row = |row: &str| {
            let words: Vec<_> = row.split_whitespace().take(6).collect();
            words.get(3..5).is_some_and(|times| times.iter().all(is_time))
                && (words[0] == "SPEAKER"
                    || (words[1].len() <= 2 && !words[1].contains(char::is_lowercase)))
        };
        let frames = first.strip_prefix('{').and_then(|rest| rest.split_once("}{"));
        let signatures = [
            ("File type = \"ooTextFile", "a Praat TextGrid"),
            ("{\\rtf", "RTF"),
            ("%PDF", "PDF"),
            ("Scenarist_SCC", "SCC"),
        ];
        let named = signatures.iter().find(|(signature, _)| first.starts_with(signature));
        named.map(|(_, name)| *name).or(if ['\t', ',', ';', '|'].into_iter().any(is_table) {
            Some("a table")
        } else if frames.is_some_and(|(frame, _)| is_number(frame)) {
            Some("MicroDVD")
        } else if is_stm_row(first) && is_stm_row(second) {
            Some("STM or RTTM")
        } else {
            None
        })
    }

    /// Whether `source` looks like anything but plain text.
    pub fn is_structured(source: &str) -> bool {
        let start = &source[..source.floor_char_boundary(4 * LONG_LINE)];
        Self::from_start(start) != Self::Text || Self::unreadable_from_start(start).is_some()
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
        if is_json
            && (replaced.starts_with("\\u") || text.contains(|c| matches!(c, '"' | '\\' | ..' ')))
        {
            text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
        } else if matches!(self, Self::Xml | Self::WebVtt) {
            html_escape::encode_text(text).into()
        } else {
            text.into()
        }
    }
}

/// Whether two rows open a table of speech: a header and a row that has its columns, or two rows
/// that each start with the name of a recording.
fn are_table_rows(first: &str, second: &str, separator: char) -> bool {
    let cells = |row: &str| -> Vec<String> {
        let cells = row.split(separator).take(LONG_LINE);
        cells.map(|cell| cell.trim_matches('"').to_lowercase()).collect()
    };
    let (first, second) = (cells(first), cells(second));
    // In prose, a space follows a comma or a semicolon.
    let is_name = |cell: &String| !cell.starts_with(' ') && cell.split(' ').count() <= 3;
    let names_speech =
        |cell: &String| cell.rsplit('_').next().is_some_and(|name| SPEECH_HEADINGS.contains(&name));
    let is_header = first.iter().all(is_name) && first.iter().any(names_speech);
    let names_audio = |row: &[String]| {
        let extensions = [".wav", ".mp3", ".flac", ".m4a", ".ogg", ".opus", ".mp4"];
        !row[0].contains(' ') && extensions.iter().any(|it| row[0].ends_with(it))
    };
    first.len() >= 2
        && second.len() >= 2
        && (is_header || (names_audio(&first) && names_audio(&second)))
}

/// The name of the tag that `line` starts with, and all that stands inside its brackets.
fn opening_tag(line: &str) -> Option<(&str, &str)> {
    let tag = line.strip_prefix('<')?.split('>').next()?;
    Some((tag.split_whitespace().next()?, tag))
}

fn is_speech_tag(name: &str) -> bool {
    SPEECH_TAGS.iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// Whether `line` opens an XML or HTML document. A recogniser's `<unk>` or `<s>` does not.
fn is_xml(line: &str) -> bool {
    let Some((name, tag)) = opening_tag(line) else { return false };
    let roots =
        ["?xml", "!doctype", "!--", "tt", "tt:tt", "transcript", "timedtext", "html", "sami"];
    let rest = &line[1 + tag.len()..];
    let has_child =
        rest.starts_with("><") && !rest.starts_with("></") && line.contains(&format!("</{name}>"));
    roots.iter().any(|root| root.eq_ignore_ascii_case(name))
        || (!is_speech_tag(name) && (tag.contains("=\"") || has_child))
}

/// Whether `start` has a root element on a line of its own, and a child on the next. Two sounds in
/// angle brackets differ from that in having no attribute and no end tag.
fn opens_xml_over_lines(start: &str) -> bool {
    let mut filled = lines(start).map(|line| line.text).filter(|line| !line.is_empty());
    let Some((first, (root, tag))) = filled.next().and_then(|it| Some((it, opening_tag(it)?)))
    else {
        return false;
    };
    let Some((child, child_tag)) = filled.next().and_then(opening_tag) else { return false };
    let is_closed = |name: &str| start.contains(&format!("</{name}>"));
    first.len() == tag.len() + 2
        && !is_speech_tag(root)
        && (child_tag.contains("=\"") || is_closed(root) || is_closed(child))
}

/// The first printable ASCII characters of `start`.
fn opening(start: &str) -> String {
    start.chars().filter(char::is_ascii_graphic).take(MAX_NESTING).collect()
}

/// Whether `opening`, which has no spaces, opens a JSON object, or arrays of objects or strings.
fn is_json(opening: &str) -> bool {
    let inside = opening.trim_start_matches('[');
    let depth = opening.len() - inside.len();
    let is_list = inside.starts_with('"') && (inside.contains("\",") || inside.contains("\"]"));
    inside.starts_with("{\"")
        || (depth > 0 && is_list)
        || (depth > 1 && inside.starts_with(char::is_numeric))
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.to_lowercase().as_str() {
            "text" | "txt" => Self::Text,
            "srt" => Self::Srt,
            "vtt" | "webvtt" => Self::WebVtt,
            "json" | "json3" | "whisper" | "vosk" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "ctm" => Self::Ctm,
            "kaldi" => Self::Kaldi,
            "xml" | "ttml" | "dfxp" | "srv1" | "srv2" | "srv3" => Self::Xml,
            "ass" | "ssa" => Self::Ass,
            "sbv" => Self::Sbv,
            "lrc" => Self::Lrc,
            "tsv" => Self::Tsv,
            _ => refuse!("use text, srt, vtt, json, jsonl, ctm, kaldi, xml, ass, sbv, lrc or tsv"),
        })
    }
}
