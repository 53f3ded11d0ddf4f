//! Finds the speech in a transcript, and carries edits of that speech back to the file's bytes.
//!
//! It reads plain text, subtitles and recognisers' output. No file is ever written out anew: a
//! reader only says which bytes are speech, so everything that it does not understand is kept.
//!
//! ```
//! use virgule_transcript::{Edit, Format, Transcript, splice};
//!
//! let source = "1\n00:00:01,000 --> 00:00:02,000\n<i>hello</i> there\n";
//! let speech = Transcript::read(source, Format::Srt, None, 0)?.speech;
//! assert_eq!(speech.text(), "hello there");
//!
//! let edits: Vec<_> = speech.to_source_edits(&Edit::new(5..5, ",")).collect();
//! assert!(splice(source, &edits).ends_with("<i>hello,</i> there\n"));
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod ass;
mod captions;
mod columns;
mod copies;
mod decode;
mod dialects;
mod edit;
mod edit_list;
mod format;
mod json;
mod json_path;
mod mapped_text;
mod markup;
mod recogniser;
mod rolling;
mod subtitles;
#[cfg(test)]
mod tests;
mod timed_lines;
mod timeline;
mod transcript;
mod unread;
mod word_entries;
mod xml;

use std::ops::Range;

pub use decode::Utf8Decoder;
pub use edit::{Edit, splice};
pub use edit_list::EditList;
pub use format::Format;
pub use mapped_text::MappedText;
pub use transcript::Transcript;
use transcript::{PassageContext, RepeatedText};
use virgule_text::is_line_break;

/// The most levels of nesting in JSON or XML.
const MAX_NESTING: usize = 128;

/// A line of a file, without its line break and the spaces around it.
#[derive(Clone, Copy)]
struct SourceLine<'a> {
    number: usize,
    start: usize,
    text: &'a str,
}

/// Lines that end in LF, CRLF or CR. A byte order mark counts as a space, since joining files
/// leaves one in the middle, and so do the direction marks of right-to-left files.
fn lines(source: &str) -> impl Iterator<Item = SourceLine<'_>> {
    let lines =
        source.split('\n').flat_map(|line| line.trim_end_matches('\r').split(is_line_break));
    lines.zip(1..).map(move |(line, number)| {
        let text = line
            .trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200e}\u{200f}".contains(c));
        SourceLine { number, start: range_in(source, text).start, text }
    })
}

/// The number of the line of `source` that has the byte at `offset`.
fn line_at(source: &str, offset: usize) -> usize {
    lines(&source[..offset]).count() + usize::from(source[..offset].ends_with('\r'))
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The start of `text`, fit to quote in a message.
fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}
