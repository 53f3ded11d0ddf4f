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

mod columns;
mod decode;
mod edit;
mod format;
mod json;
mod mapped_text;
mod markup;
mod recogniser;
mod rolling;
mod subtitles;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use decode::Utf8Decoder;
pub use edit::{Edit, splice};
pub use format::Format;
use json::JsonSource;
pub use mapped_text::MappedText;
use virgule_core::{
    error::Result,
    text::{Language, NEW_SPEAKER, is_line_break},
};

/// Seconds of silence that start a new paragraph.
const LONG_PAUSE: f64 = 2.;

/// The speech in a file.
#[derive(Default)]
pub struct Transcript {
    /// The spoken text, without the copies in `repeats`. A blank line stands for a long pause.
    pub speech: MappedText,
    /// Where in `speech` each recording, channel or record ends. A model's context never crosses
    /// one of these offsets.
    pub ends: Vec<usize>,
    pub repeats: Vec<RepeatedText>,
    /// Where in `speech` each timed word is, and when it starts and ends. They are in order.
    word_times: Vec<(Range<usize>, Range<f64>)>,
    /// The languages that the file declares, each with the offset in `speech` from which it
    /// applies.
    languages: Vec<(usize, Option<Language>)>,
    /// When the last passage ended, and who spoke it.
    last: (Option<f64>, Option<String>),
}

/// A second copy of some words in a file. The words are read only once, but every copy is edited.
pub struct RepeatedText {
    pub view: MappedText,
    /// The range of the transcript's speech that this text repeats.
    pub of: Range<usize>,
}

/// What a format knows about a passage besides its words.
#[derive(Default)]
struct PassageContext {
    time: Option<Range<f64>>,
    speaker: Option<String>,
    /// Whether it is the rest of the word before it.
    continues_word: bool,
    /// Where in the passage each timed word is, and when it starts and ends. They are in order.
    word_times: Vec<(Range<usize>, Range<f64>)>,
}

impl Transcript {
    /// Finds the speech in `source`. `field` names the field of a JSON record that holds the text.
    /// `lines_before` counts the lines already read, for a format that can be read a line at a
    /// time.
    pub fn read(
        source: &str,
        format: Format,
        field: Option<&str>,
        lines_before: usize,
    ) -> Result<Self> {
        let json = || JsonSource::new(source, lines_before);
        let mut transcript = Self::default();
        match (format, field) {
            (Format::Text, _) => transcript.speech = MappedText::of(source, 0..source.len()),
            (Format::Srt | Format::WebVtt, _) => subtitles::read(source, format, &mut transcript)?,
            (Format::Ctm, _) => columns::read_ctm(source, &mut transcript)?,
            (Format::Kaldi, _) => columns::read_kaldi(source, &mut transcript),
            (Format::Json | Format::JsonLines, None) => {
                recogniser::read(&json(), format, &mut transcript)?;
            }
            (Format::Json | Format::JsonLines, Some(field)) => {
                json::read_field(&json(), field, &mut transcript)?;
            }
        }
        transcript.end_text();
        Ok(transcript)
    }

    /// When the word at `offset` of the speech starts and ends, in seconds. The times of a cue or
    /// a segment do not count, since they say nothing about any one word.
    pub fn word_time_at(&self, offset: usize) -> Option<Range<f64>> {
        let next = self.word_times.partition_point(|(place, _)| place.end <= offset);
        let (place, time) = self.word_times.get(next)?;
        (place.start <= offset).then(|| time.clone())
    }

    pub fn language_at(&self, offset: usize) -> Option<&Language> {
        let named = self.languages.partition_point(|(start, _)| *start <= offset);
        self.languages[..named].last()?.1.as_ref()
    }

    /// Names the language of the text that is about to start.
    fn set_language(&mut self, language: Option<Language>) {
        self.languages.push((self.speech.text().len(), language));
    }

    /// Adds a passage after `separator`, and gives its place in `speech`.
    fn add(
        &mut self,
        separator: char,
        passage: &MappedText,
        context: PassageContext,
    ) -> Range<usize> {
        if !self.is_at_start() && !passage.text().trim().is_empty() && !context.continues_word {
            let (end, speaker) = &self.last;
            let silence = context.time.as_ref().zip(*end).map(|(time, end)| time.start - end);
            if speaker.is_some() && context.speaker.is_some() && *speaker != context.speaker {
                self.speech.separate(NEW_SPEAKER);
            } else if silence.is_some_and(|silence| silence >= LONG_PAUSE) {
                self.speech.separate('\n');
                self.speech.separate('\n');
            } else {
                self.speech.separate(separator);
            }
        }
        let start = self.speech.text().len();
        if !passage.text().trim().is_empty() {
            self.speech.append(passage);
            for (place, time) in context.word_times {
                self.add_word_time(start + place.start..start + place.end, time);
            }
            self.last = (context.time.map(|time| time.end), context.speaker.or(self.last.1.take()));
        }
        start..self.speech.text().len()
    }

    /// Records a word's time. A recogniser may time the parts of a word separately, and the word's
    /// time then spans all of its parts.
    fn add_word_time(&mut self, place: Range<usize>, time: Range<f64>) {
        let text = self.speech.text();
        let is_joined = |at: usize| {
            self.ends.last() != Some(&at)
                && !text[..at].ends_with(char::is_whitespace)
                && !text[at..].starts_with(char::is_whitespace)
        };
        match self.word_times.last_mut() {
            Some((before, when)) if before.end == place.start && is_joined(place.start) => {
                (before.end, when.end) = (place.end, time.end);
            }
            _ => self.word_times.push((place, time)),
        }
    }

    fn end_text(&mut self) {
        if !self.is_at_start() {
            self.ends.push(self.speech.text().len());
        }
        self.last = (None, None);
    }

    fn is_at_start(&self) -> bool {
        self.ends.last().copied().unwrap_or(0) == self.speech.text().len()
    }
}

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

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The start of `text`, fit to quote in a message.
fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}
