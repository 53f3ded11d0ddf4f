//! The lines of a source, places in it, and the clock times that many formats share.

use std::ops::Range;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use virgule_core::{error::Error, message::Setting};
use virgule_text::is_line_break;

/// The most levels of nesting in JSON or XML.
pub(super) const MAX_NESTING: usize = 128;

/// A line of a file, without its line break and the spaces around it.
#[derive(Clone, Copy)]
pub(super) struct SourceLine<'a> {
    pub number: usize,
    pub start: usize,
    pub text: &'a str,
}

impl SourceLine<'_> {
    /// The error for a line that is not `what` its format needs here.
    pub(super) fn is_not(self, what: &str) -> Error {
        let found = excerpt(self.text);
        Error::input(format!("{found} is not {what}; mend it, or name another format"))
            .hint(Setting::Format)
            .at(format_args!("line {}", self.number))
    }
}

/// Lines that end in LF, CRLF or CR. A byte order mark counts as a space, since joining files
/// leaves one in the middle, and so do the direction marks of right-to-left files.
pub(super) fn lines(source: &str) -> impl Iterator<Item = SourceLine<'_>> {
    let lines =
        source.split('\n').flat_map(|line| line.trim_end_matches('\r').split(is_line_break));
    lines.zip(1..).map(move |(line, number)| {
        let text = line
            .trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200e}\u{200f}".contains(c));
        SourceLine { number, start: range_in(source, text).start, text }
    })
}

pub(super) fn filled_lines(source: &str) -> impl Iterator<Item = SourceLine<'_>> {
    lines(source).filter(|line| !line.text.is_empty())
}

/// The number of the line of `source` that has the byte at `offset`.
pub(super) fn line_at(source: &str, offset: usize) -> usize {
    lines(&source[..offset]).count() + usize::from(source[..offset].ends_with('\r'))
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The ranges of the runs of `text` between spaces.
pub(super) fn tokens(text: &str) -> Vec<Range<usize>> {
    text.split_whitespace().map(|token| range_in(text, token)).collect()
}

pub(super) fn count_words(text: &str) -> usize {
    text.split_whitespace().count()
}

/// The characters in `text`, however its accents are written.
pub fn composed_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.nfc().count() }
}

/// The start of `text`, fit to quote in a message.
pub(super) fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}

pub(super) fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("a valid pattern")
}

/// Parses a number that is neither infinite nor NaN.
pub(super) fn finite(number: &str) -> Option<f64> {
    number.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Parses `01:02.5`, `00:01:02,500` or `00:01:02:500` into seconds.
pub(super) fn clock_seconds(clock: &str) -> Option<f64> {
    let fields: Vec<_> = clock.replace(',', ".").split(':').map(finite).collect::<Option<_>>()?;
    match fields[..] {
        [minutes, seconds] => Some(minutes * 60. + seconds),
        [hours, minutes, seconds] => Some(hours * 3600. + minutes * 60. + seconds),
        [hours, minutes, seconds, millis] => {
            Some(hours * 3600. + minutes * 60. + seconds + millis / 1000.)
        }
        _ => None,
    }
}
