//! What recognisers and diarizers print: lines that open with times or a speaker, and lines that
//! are redrawn on a terminal.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use virgule_core::error::Result;

use super::cue::{Cue, CueLine};
use crate::{
    mapped_text::MappedText,
    source::{SourceLine, clock_seconds, count_words, filled_lines, finite, pattern, range_in},
    speaker,
    timeline::SECONDS_PER_WORD,
};

/// The terminal's code that clears the line.
pub(crate) const ERASE_LINE: &str = "\x1b[2K";

/// The code that clears the rest of the line, which some programs write after a carriage return.
pub(crate) const ERASE_REST: &str = "\x1b[K";

/// How the lines start that Whisper and whisper-stream print besides the speech.
const NOTICES: [&str; 4] =
    ["[Start speaking]", "### Transcription ", "Detecting language using", "Detected language: "];

/// `[00:01.000 --> 00:03.000]`, `[1.00s -> 3.00s]`, `start=1.0s stop=3.0s` or `1.000 3.000`.
static TIMES: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"((?:[0-9]+:){0,2}[0-9]+\.[0-9]+|(?:[0-9]+:){1,2}[0-9]+,[0-9]+)s?";
    let between = r"(?: *(?:-->|->|-|–|→) *|[ \t\xa0]+(?:stop=|end=)?)";
    pattern(&format!(r"^[\[(]? *(?:start=)?{time}{between}{time}(?: *[\])]:?|:|[ \t\xa0]|$)"))
});

/// The times that `line` opens with, and the rest of it.
fn split_times(line: &str) -> Option<(Range<f64>, &str)> {
    let found = TIMES.captures(line)?;
    let seconds = |time: &str| clock_seconds(time).or_else(|| finite(time));
    Some((seconds(&found[1])?..seconds(&found[2])?, &line[found[0].len()..]))
}

/// `Speaker 0    00:00:01    `, with which Rev opens a turn. Prose has no such wide gaps.
static TURN: LazyLock<Regex> = LazyLock::new(|| {
    let gap = r"(?:[ \t\xa0]{2,}|\t)";
    let time = r"[0-9]+:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?";
    pattern(&format!("^Speaker ([0-9]+){gap}({time})(?:{gap}|$)"))
});

/// The cue of a `line` that opens as Rev's turns do. It lasts until the turn on the `next` line.
fn read_turn(source: &str, line: &str, next: Option<&str>) -> Option<Cue> {
    let found = TURN.captures(line)?;
    let words = &line[found[0].len()..];
    let start = clock_seconds(&found[2])?;
    let next_start = next.and_then(|next| clock_seconds(&TURN.captures(next)?[2]));
    let end = match next_start {
        Some(next_start) if next_start > start => next_start,
        _ => start + count_words(words) as f64 * SECONDS_PER_WORD,
    };
    let view = MappedText::of(source, range_in(source, words));
    Some(Cue::new(start..end, vec![CueLine::new(view, speaker::named(&found[1]))]))
}

fn is_notice(line: &str) -> bool {
    NOTICES.iter().any(|notice| line.starts_with(notice))
}

/// Whether `start` is of a program that prints while it listens.
pub(crate) fn is_live(start: &str) -> bool {
    [ERASE_LINE, ERASE_REST, NOTICES[0], NOTICES[1]].iter().any(|sign| start.contains(sign))
}

pub(crate) fn looks_like_log(start: &str) -> bool {
    let mut lines = filled_lines(start).map(|line| line.text);
    let Some(first) = lines.next() else { return false };
    let second = lines.next();
    let has_label = |text: &str| speaker::split_label(text).1.len() < text.len();
    if let Some((_, rest)) = split_times(first) {
        // Prose may open with two numbers too, but hardly on two lines.
        let is_bare = first.starts_with(|c: char| c.is_ascii_digit());
        return !is_bare || has_label(rest.trim_start()) || second.and_then(split_times).is_some();
    }
    is_notice(first)
        || TURN.is_match(first)
        || has_label(first)
        || first.contains(ERASE_LINE)
        || first.contains(ERASE_REST)
}

/// What stays on the screen of `line`. A lone carriage return has a line overwritten, unless it is
/// how the file ends its lines.
fn last_state<'a>(source: &str, line: SourceLine<'a>, has_line_feeds: bool) -> &'a str {
    let after = source[line.start + line.text.len()..].trim_start_matches([' ', '\t']);
    let next = after.trim_start_matches('\r');
    if has_line_feeds && after.starts_with('\r') && !next.is_empty() && !next.starts_with('\n') {
        return &line.text[..0];
    }
    let shown = line.text.rsplit(ERASE_LINE).next().unwrap_or(line.text);
    shown.trim_start_matches(ERASE_REST).trim_end_matches(ERASE_REST).trim()
}

pub(crate) fn read(source: &str) -> Result<Vec<Cue>> {
    let mut cues = Vec::new();
    let has_line_feeds = source.contains('\n');
    // whisper-stream counts times from the start of the block that a notice announces.
    let mut origin = 0.;
    let mut lines = filled_lines(source).peekable();
    while let Some(line) = lines.next() {
        let text = last_state(source, line, has_line_feeds);
        if is_notice(text) {
            let millis =
                text.split_once("t0 = ").and_then(|(_, rest)| finite(rest.split(' ').next()?));
            origin = millis.map_or(origin, |millis| millis / 1e3);
            continue;
        }
        if let Some(cue) = read_turn(source, text, lines.peek().map(|next| next.text)) {
            cues.push(cue);
            continue;
        }
        let (first_speaker, text) = speaker::split_label(text);
        let (time, text) = match split_times(text) {
            Some((time, rest)) => (Some(origin + time.start..origin + time.end), rest),
            None => (None, text),
        };
        let (speaker, words) = speaker::split_label(text.trim_start());
        let view = MappedText::of(source, range_in(source, words));
        let mut line = CueLine::new(view, speaker.or(first_speaker));
        // whisper.cpp writes two spaces after the times, and a word brings a third.
        line.is_indented = text.starts_with("   ");
        cues.push(Cue { time, lines: vec![line], language: None });
    }
    Ok(cues)
}
