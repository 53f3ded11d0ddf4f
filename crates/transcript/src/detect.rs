//! Tells the formats apart by their first bytes, and names those that are not read.

use std::sync::LazyLock;

use regex::Regex;
use virgule_text::is_line_break;

use crate::{
    captions::{log, lrc, srt, timed_lines},
    columns,
    format::Format,
    json,
    source::{MAX_NESTING, clock_seconds, filled_lines, lines, pattern, range_in},
};

/// A first line of this many bytes is too long to be a cue's number or a row of CTM.
const LONG_LINE: usize = 1 << 10;

/// The most bytes of input to wait for before deciding on its format.
const MAX_START: usize = 1 << 20;

/// The name and the attributes of the tag that a text starts with, and of a child right after it.
static OPENING_TAGS: LazyLock<Regex> = LazyLock::new(|| {
    let tag = r"<([^/> \t\r\n]+)([^>\r\n]*)";
    pattern(&format!(r"^{tag}(?:>(?:[ \t]*[\r\n][ \t\r\n]*)?{tag})?"))
});

static XML_ROOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)^(\?xml|!doctype|!--|(tt:)?tt|transcript|timedtext|html|sami)$")
});

/// The tags that recognisers and captions put into plain text, where they open no XML document.
static SPEECH_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i-u)^(a|b|font|i|span|u|s|unk|blank|eps|sil|silence|noise|spoken_noise|music|laugh|\
         laughter|applause|cough|breath|inaudible|unintelligible|crosstalk|overlap|foreign)$",
    )
});

/// The [`opening`] of a JSON object, or of arrays of objects, strings or arrays.
static JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(\[*\{"|\[+".*"[,\]]|\[\[+[0-9])"#));

/// The [`opening`] of each format that is not read.
static UNREADABLE: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
    let python = r"[\[(]*\{'.*':|\[[\[(]*'.*'[,\]]|\[?FetchedTranscript(Snippet)?\(|\[(Segment|Hypothesis)\(";
    [
        (r#"Filetype="ooTextFile"#, "a Praat TextGrid"),
        (r"\{\\rtf", "RTF"),
        ("%PDF", "PDF"),
        ("Scenarist_SCC", "SCC"),
        (r"\{[0-9]+\}\{", "MicroDVD"),
        (r"results\{", "a printed protocol buffer (write it as JSON instead)"),
        (python, "Python's repr (write it with `json.dump` instead)"),
    ]
    .map(|(start, name)| (pattern(&format!("^({start})")), name))
});

/// The heading of a table's column of speech.
static SPEECH_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(^|_)(text|transcript|transcription|sentence|utterance|caption|content|hypothesis)$")
});

static AUDIO_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^ ]*\.(wav|mp3|flac|m4a|ogg|opus|mp4)$"));

/// The sections that an ASS file may start with.
const ASS_SECTIONS: [&str; 4] = ["[script info]", "[v4+ styles]", "[v4 styles]", "[events]"];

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
        let is_json = is_json(start);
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
        } else if is_xml(&start[range_in(start, first).start..]) {
            Self::Xml
        } else if ASS_SECTIONS.iter().any(|name| name.eq_ignore_ascii_case(section)) {
            Self::Ass
        } else if timed_lines::sbv_timing(first).is_some() {
            Self::Sbv
        } else if rows(start).next().is_some_and(lrc::looks_like_lrc) {
            Self::Lrc
        } else if timed_lines::is_tsv_header(first) {
            Self::Tsv
        } else if is_json(start) {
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
        let opening = opening(&start[range_in(start, first).start..]);
        if let Some((_, name)) = UNREADABLE.iter().find(|(start, _)| start.is_match(&opening)) {
            Some(name)
        } else if second.starts_with('{') && is_json(second) {
            Some("JSON below another line (take that line out)")
        } else if ['\t', ',', ';', '|'].into_iter().any(|sign| is_table(first, second, sign)) {
            Some("a table")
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

/// Whether two rows open a table of speech: one with a header, with columns of times, or with the
/// name of a recording at the start of each row.
fn is_table(first: &str, second: &str, separator: char) -> bool {
    let cells = |row: &str| -> Vec<String> {
        let cells = row.split(separator).take(LONG_LINE);
        cells.map(|cell| cell.trim_matches('"').to_lowercase()).collect()
    };
    let first = cells(first);
    let second = cells(second);
    let headings = ["start", "end", "start_time", "end_time", "text", "speaker", "word"];
    let known = first.iter().filter(|cell| headings.contains(&cell.as_str()));
    let times = first.iter().filter(|cell| is_number(cell) || clock_seconds(cell).is_some());
    if known.count() >= 2 || (separator == '\t' && times.count() >= 2) {
        return true;
    }
    // In prose, a space follows a comma or a semicolon.
    let is_name = |cell: &String| !cell.starts_with(' ') && cell.split(' ').count() <= 3;
    let is_header =
        || first.iter().all(is_name) && first.iter().any(|cell| SPEECH_HEADING.is_match(cell));
    first.len() >= 2
        && second.len() >= 2
        && (is_header() || (AUDIO_FILE.is_match(&first[0]) && AUDIO_FILE.is_match(&second[0])))
}

/// Whether `start` opens an XML or HTML document. Sounds in angle brackets differ from that in
/// having no attribute and no end tag.
fn is_xml(start: &str) -> bool {
    let Some(found) = OPENING_TAGS.captures(start) else { return false };
    let has_attribute = |group| found.get(group).is_some_and(|rest| rest.as_str().contains("=\""));
    let is_closed = |name: &str| start.contains(&format!("</{name}>"));
    let root = &found[1];
    let has_child = found
        .get(3)
        .is_some_and(|child| has_attribute(4) || is_closed(root) || is_closed(child.as_str()));
    XML_ROOT.is_match(root) || (!SPEECH_TAG.is_match(root) && (has_attribute(2) || has_child))
}

/// The first printable ASCII characters of `start`.
fn opening(start: &str) -> String {
    start.chars().filter(char::is_ascii_graphic).take(MAX_NESTING).collect()
}

fn is_json(start: &str) -> bool {
    JSON.is_match(&opening(start))
}
