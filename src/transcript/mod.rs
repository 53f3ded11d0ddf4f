//! Text and subtitle formats: finds the speech in a file, and carries edits of it back.
//!
//! No file is ever written out anew. A reader only says which bytes are speech, so all that it
//! does not understand is kept.

mod columns;
mod decode;
mod edit;
mod format;
mod json;
mod markup;
mod recogniser;
mod rolling;
mod subtitles;
mod view;

use std::ops::Range;

pub(crate) use decode::Decoder;
pub use edit::Edit;
pub(crate) use edit::splice;
pub use format::Format;
use json::Json;
pub(crate) use view::View;

use crate::{
    error::Result,
    text::{Language, NEW_SPEAKER, is_line_break},
};

/// Seconds of silence that start a new paragraph.
const LONG_PAUSE: f64 = 2.;

/// The speech in a file.
#[derive(Default)]
pub(crate) struct Transcript {
    /// Every word once. A blank line stands for a long pause.
    pub speech: View,
    /// Where in `speech` each recording, channel or record ends. Context never runs across.
    pub ends: Vec<usize>,
    pub echoes: Vec<Echo>,
    /// What the file says its language is, each time from an offset of `speech` on.
    languages: Vec<(usize, Option<Language>)>,
    /// When the last passage ended, and who spoke it.
    last: (Option<f64>, Option<String>),
}

/// Words that a file holds once more. They are read once, and edited everywhere.
pub(crate) struct Echo {
    pub view: View,
    /// What it repeats, in the transcript's speech.
    pub of: Range<usize>,
}

/// What a format knows about a passage besides its words.
#[derive(Default)]
struct Setting {
    time: Option<Range<f64>>,
    speaker: Option<String>,
    /// Whether it is the rest of the word before it.
    continues_word: bool,
}

impl Transcript {
    /// `field` names the text of a JSON record. `lines_before` have been read already, if the
    /// format is one that can be read a line at a time.
    pub(crate) fn read(
        source: &str,
        format: Format,
        field: Option<&str>,
        lines_before: usize,
    ) -> Result<Self> {
        let json = || Json::new(source, lines_before);
        let mut transcript = Self::default();
        match (format, field) {
            (Format::Text, _) => transcript.speech = View::of(source, 0..source.len()),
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

    pub(crate) fn language_at(&self, offset: usize) -> Option<&Language> {
        let named = self.languages.partition_point(|(start, _)| *start <= offset);
        self.languages[..named].last()?.1.as_ref()
    }

    /// Names the language of the text that is about to start.
    fn set_language(&mut self, language: Option<Language>) {
        self.languages.push((self.speech.text().len(), language));
    }

    /// Adds a passage after `separator`, and gives its place in `speech`.
    fn add(&mut self, separator: char, passage: &View, setting: Setting) -> Range<usize> {
        if !self.is_at_start() && !passage.text().trim().is_empty() && !setting.continues_word {
            let (end, speaker) = &self.last;
            let silence = setting.time.as_ref().zip(*end).map(|(time, end)| time.start - end);
            if speaker.is_some() && setting.speaker.is_some() && *speaker != setting.speaker {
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
            self.last = (setting.time.map(|time| time.end), setting.speaker.or(self.last.1.take()));
        }
        start..self.speech.text().len()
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
struct Line<'a> {
    number: usize,
    start: usize,
    text: &'a str,
}

/// Lines that end in LF, CRLF or CR. A byte order mark counts as a space, since joining files
/// leaves one in the middle, and so do the direction marks of right-to-left files.
fn lines(source: &str) -> impl Iterator<Item = Line<'_>> {
    let lines =
        source.split('\n').flat_map(|line| line.trim_end_matches('\r').split(is_line_break));
    lines.zip(1..).map(move |(line, number)| {
        let text = line
            .trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200e}\u{200f}".contains(c));
        Line { number, start: range_in(source, text).start, text }
    })
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The start of `text`, fit to quote in a message.
fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}
