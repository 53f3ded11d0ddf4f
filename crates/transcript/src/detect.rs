//! Tells the formats apart by their first bytes, and names those that are not read.

use virgule_text::is_line_break;

use crate::{
    captions::{log, lrc, srt, timed_lines},
    columns,
    format::Format,
    json,
    source::{MAX_NESTING, clock_seconds, filled_lines, lines},
};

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

/// The sections that an ASS file may start with.
const ASS_SECTIONS: [&str; 4] = ["[script info]", "[v4+ styles]", "[v4 styles]", "[events]"];

const PYTHON_REPR: &str = "Python's repr (write it with `json.dump` instead)";

/// How some formats start that are not read.
const SIGNATURES: [(&str, &str); 9] = [
    ("File type = \"ooTextFile", "a Praat TextGrid"),
    ("{\\rtf", "RTF"),
    ("%PDF", "PDF"),
    ("Scenarist_SCC", "SCC"),
    ("results {", "a printed protocol buffer (write it as JSON instead)"),
    ("FetchedTranscript(", PYTHON_REPR),
    ("[FetchedTranscriptSnippet(", PYTHON_REPR),
    ("[Segment(", PYTHON_REPR),
    ("[Hypothesis(", PYTHON_REPR),
];

// These are for Virgule's own crates, and are not part of its API.
#[doc(hidden)]
impl Format {
    /// Whether nothing that follows `start` could change what [`Self::from_start`] says.
    pub fn can_tell_from(start: &str) -> bool {
        if start.len() >= MAX_START {
            return true;
        }
        // JSON on one long line waits for the end of that line. This is asked after every chunk, so
        // that case must not scan the line character by character.
        let is_json = is_json(&opening(start));
        if is_json && !start.contains('\n') && !start.contains('\r') {
            return false;
        }
        let whole_lines = &start[..start.rfind(is_line_break).unwrap_or(0)];
        let count = rows(whole_lines).filter(|row| !row.starts_with(';')).take(2).count();
        if is_json {
            return count > 0;
        }
        count > 1 || rows(start).next().is_some_and(|first| first.len() >= LONG_LINE)
    }

    /// Detects the format of input that has no file name from its `start`, so that the timestamps
    /// and JSON keys of piped input are not taken for words.
    pub fn from_start(start: &str) -> Self {
        let filled = || filled_lines(start).map(|line| line.text);
        let Some(first) = filled().next() else { return Self::Text };
        let section = filled().find(|line| !line.starts_with(';')).unwrap_or_default();
        let mut short_lines = filled().take(2).take_while(|line| line.len() < LONG_LINE);
        if first.starts_with("WEBVTT") {
            Self::WebVtt
        } else if is_xml(first) || opens_xml_over_lines(start) {
            Self::Xml
        } else if ASS_SECTIONS.iter().any(|name| name.eq_ignore_ascii_case(section)) {
            Self::Ass
        } else if timed_lines::sbv_timing(first).is_some() {
            Self::Sbv
        } else if rows(start).next().is_some_and(lrc::looks_like_lrc) {
            Self::Lrc
        } else if timed_lines::is_tsv_header(first) {
            Self::Tsv
        } else if is_json(&opening(start)) {
            let is_record = first.starts_with('{') && first.ends_with('}');
            if is_record && !json::is_message(first) { Self::JsonLines } else { Self::Json }
        } else if short_lines.any(|line| srt::timing(line).is_some()) {
            Self::Srt
        } else if columns::looks_like_ctm(start) {
            Self::Ctm
        } else if log::looks_like_log(start) {
            Self::Log
        } else {
            Self::Text
        }
    }

    /// The name of the format that `start` is in, if that is structured and Virgule does not read
    /// it. Ask this only of input that [`Self::from_start`] takes for plain text.
    pub fn unreadable_from_start(start: &str) -> Option<&'static str> {
        let mut rows = rows(start);
        let first = rows.next()?;
        let second = rows.next().unwrap_or_default();
        let frames = first.strip_prefix('{').and_then(|rest| rest.split_once("}{"));
        if let Some((_, name)) = SIGNATURES.iter().find(|(start, _)| first.starts_with(start)) {
            Some(name)
        } else if is_python_repr(&opening(start)) {
            Some(PYTHON_REPR)
        } else if second.starts_with('{') && is_json(&opening(second)) {
            Some("JSON below another line (take that line out)")
        } else if ['\t', ',', ';', '|'].into_iter().any(|sign| is_table(first, second, sign)) {
            Some("a table")
        } else if frames.is_some_and(|(frame, _)| is_number(frame)) {
            Some("MicroDVD")
        } else if is_stm_row(first) && is_stm_row(second) {
            Some("STM or RTTM")
        } else {
            None
        }
    }

    /// Whether `source` looks like anything but plain text.
    pub fn is_structured(source: &str) -> bool {
        let start = &source[..source.floor_char_boundary(4 * LONG_LINE)];
        Self::from_start(start) != Self::Text || Self::unreadable_from_start(start).is_some()
    }
}

/// The lines that are neither empty nor comments.
fn rows(start: &str) -> impl Iterator<Item = &str> {
    lines(start).map(|line| line.text).filter(|line| columns::is_row(line))
}

fn is_number(cell: &str) -> bool {
    cell.trim().trim_matches('"').parse::<f64>().is_ok()
}

fn is_stm_row(row: &str) -> bool {
    let words: Vec<_> = row.split_whitespace().take(5).collect();
    let [name, channel, _, start, end] = words[..] else { return false };
    let is_time = |word: &str| word.contains('.') && is_number(word);
    let is_channel = channel.len() <= 2 && !channel.contains(char::is_lowercase);
    is_time(start) && is_time(end) && (name == "SPEAKER" || is_channel)
}

/// Whether `opening`, which has no spaces, opens a dictionary or a list as Python prints them.
fn is_python_repr(opening: &str) -> bool {
    let inside = opening.trim_start_matches(['[', '(']);
    let is_list = opening.starts_with('[') && inside.starts_with('\'');
    (inside.starts_with("{'") && inside.contains("':"))
        || (is_list && (inside.contains("',") || inside.contains("']")))
}

fn is_table(first: &str, second: &str, separator: char) -> bool {
    let is_heading = |cell: &&str| {
        let cell = cell.trim_matches('"').to_lowercase();
        ["start", "end", "start_time", "end_time", "text", "speaker", "word"].contains(&&*cell)
    };
    let cells = || first.split(separator).take(LONG_LINE);
    let numbers = cells().filter(|cell| is_number(cell) || clock_seconds(cell).is_some());
    cells().filter(is_heading).count() >= 2
        || (separator == '\t' && numbers.count() >= 2)
        || are_table_rows(first, second, separator)
}

/// Whether two rows open a table of speech: a header and a row that has its columns, or two rows
/// that each start with the name of a recording.
fn are_table_rows(first: &str, second: &str, separator: char) -> bool {
    let cells = |row: &str| -> Vec<String> {
        let cells = row.split(separator).take(LONG_LINE);
        cells.map(|cell| cell.trim_matches('"').to_lowercase()).collect()
    };
    let first = cells(first);
    let second = cells(second);
    // In prose, a space follows a comma or a semicolon.
    let is_name = |cell: &String| !cell.starts_with(' ') && cell.split(' ').count() <= 3;
    let names_speech =
        |cell: &String| cell.rsplit('_').next().is_some_and(|name| SPEECH_HEADINGS.contains(&name));
    let is_header = first.iter().all(is_name) && first.iter().any(names_speech);
    let names_audio = |row: &[String]| {
        let extensions = [".wav", ".mp3", ".flac", ".m4a", ".ogg", ".opus", ".mp4"];
        !row[0].contains(' ') && extensions.iter().any(|extension| row[0].ends_with(extension))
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
    SPEECH_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name))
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
    let mut filled = filled_lines(start).map(|line| line.text);
    let first = filled.next().unwrap_or_default();
    let Some((root, tag)) = opening_tag(first) else { return false };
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
