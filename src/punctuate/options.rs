//! The options of a call to punctuate.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use virgule_core::{
    disk,
    encoding::{Decoder, Encoding},
    error::Result,
    monitor::Monitor,
};
use virgule_text::revise::{Revisions, Vocabulary};
use virgule_transcript::{Dialect, Format, JsonShape};

/// How to read a source, what may change in it, and what comes out.
///
/// ```
/// use virgule::{Format, Options};
///
/// let options = Options::new().format(Format::Srt).language("fr").marks(",.?");
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) format: Format,
    pub(crate) json_shape: Option<JsonShape>,
    pub(crate) encoding: Option<Encoding>,
    pub(crate) lines: bool,
    pub(crate) language: Option<String>,
    /// Whether the advice names each language that is found.
    pub(crate) reports_detection: bool,
    pub(crate) marks: Option<String>,
    pub(crate) no_case: bool,
    pub(crate) recase: bool,
    pub(crate) repunctuate: bool,
    pub(crate) lookahead: Option<usize>,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) digits: bool,
    pub(crate) clean: bool,
    pub(crate) dictation: bool,
    pub(crate) layout: Layout,
    /// The further layouts that the same pass writes to files.
    pub(crate) more_layouts: Vec<Layout>,
    pub(crate) out_field: Option<String>,
    /// The files that the options were read from, which no output may replace.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) timestamps: bool,
    pub(crate) speakers: bool,
    pub(crate) cue_size: CueSize,
    cancel: Option<Arc<AtomicBool>>,
}

/// The shape of the output. Each has the same words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// The source with its edits, and every other byte as it was.
    #[default]
    Source,
    /// Plain text, a sentence a line.
    Sentences,
    /// Plain text, in paragraphs that end where the speaker, the topic or a pause suggests.
    Paragraphs,
    /// A JSON object that lists every [`Word`](crate::Word) and [`Rewrite`](crate::Rewrite).
    Json,
    /// SubRip subtitles, in cues that are cut anew. The source must have times.
    Srt,
    /// WebVTT subtitles, in cues that are cut anew. The source must have times.
    WebVtt,
}

impl Layout {
    pub(crate) fn is_prose(self) -> bool {
        matches!(self, Self::Sentences | Self::Paragraphs)
    }

    pub(crate) fn is_subtitles(self) -> bool {
        matches!(self, Self::Srt | Self::WebVtt)
    }
}

/// The size of a cue.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CueSize {
    pub line_length: usize,
    pub lines: usize,
}

impl Default for CueSize {
    fn default() -> Self {
        Self { line_length: 42, lines: 2 }
    }
}

impl Options {
    /// Plain text in and out, with every mark and with capitals.
    pub fn new() -> Self {
        Self::default()
    }

    /// The source's format.
    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The field of each JSON record that holds its text. Dots lead into objects and arrays, as in
    /// `alternatives.0.transcript`.
    pub fn field(self, field: impl Into<String>) -> Self {
        Self { json_shape: Some(JsonShape::Field(field.into())), ..self }
    }

    /// Reads JSON as the TOML file at `path` describes it, in place of a field or the built-in
    /// dialects.
    ///
    /// # Errors
    /// If the file is missing, or is not a dialect.
    pub fn dialect(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.files.push(path.as_ref().into());
        let dialect = Arc::new(Dialect::load(path.as_ref())?);
        Ok(Self { json_shape: Some(JsonShape::Dialect(dialect)), ..self })
    }

    /// The encoding of the files that are read from now on, unless they have a byte order mark.
    #[doc(hidden)]
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Treats each line as a text of its own, so that no context runs across lines.
    pub fn lines(self, lines: bool) -> Self {
        Self { lines, ..self }
    }

    /// The language, such as `fr`, whose typography applies. By default the one that the source's
    /// header names, or else the ensemble's if its members share only one, or else the one that is
    /// detected in each text.
    pub fn language(self, language: impl Into<String>) -> Self {
        Self { language: Some(language.into()), ..self }
    }

    /// The only marks that may be put in, such as `",.?"`.
    pub fn marks(self, marks: impl Into<String>) -> Self {
        Self { marks: Some(marks.into()), ..self }
    }

    /// Leaves every letter as it is, whatever else is asked for.
    pub fn no_case(self, no_case: bool) -> Self {
        Self { no_case, ..self }
    }

    /// Gives words in ALL CAPS their ordinary case.
    pub fn recase(self, recase: bool) -> Self {
        Self { recase, ..self }
    }

    /// Replaces the source's own marks, and the capitals that open its sentences.
    pub fn repunctuate(self, repunctuate: bool) -> Self {
        Self { repunctuate, ..self }
    }

    /// Names and phrases, spelled as they are to come out. Their words get these capitals, and no
    /// mark is put between them. `ZipRecruiter` also corrects `zip recruiter`, the line
    /// `at and t => AT&T` replaces words, and `Speaker 0: => Ann` renames a speaker.
    ///
    /// # Errors
    /// If a phrase has over 16 words, or has a comma, a semicolon or a tab between its words, or if
    /// a correction lacks one of its sides.
    pub fn vocabulary(self, phrases: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Ok(Self { vocabulary: Arc::new(Vocabulary::new(phrases)?), ..self })
    }

    /// Reads the vocabulary from a file that has a phrase on each line.
    #[doc(hidden)]
    pub fn vocabulary_file(mut self, path: &Path) -> Result<Self> {
        self.files.push(path.into());
        let phrases = disk::read_text_with(path, Decoder::named(self.encoding))?;
        let lines = phrases.lines().flat_map(|line| line.split('\r'));
        self.vocabulary(lines).map_err(|e| e.at(path.display()))
    }

    /// Writes spoken numbers as digits, and money, dates, times of day, spelled letters and addresses
    /// as the language does. In doubt the words stay. Those of a form become one word, which has their
    /// whole span of time.
    pub fn digits(self, digits: bool) -> Self {
        Self { digits, ..self }
    }

    /// Removes fillers such as `uh` and stutters such as `the the`, with the commas around them.
    pub fn clean(self, clean: bool) -> Self {
        Self { clean, ..self }
    }

    /// Turns spoken marks, such as `comma` and `new paragraph`, into marks.
    pub fn dictation(self, dictation: bool) -> Self {
        Self { dictation, ..self }
    }

    /// Opens each paragraph or sentence with its time. The source must have times.
    pub fn timestamps(self, timestamps: bool) -> Self {
        Self { timestamps, ..self }
    }

    /// Puts the speaker's name before each turn, in sentences, paragraphs and subtitles.
    pub fn speakers(self, speakers: bool) -> Self {
        Self { speakers, ..self }
    }

    /// The most characters in a line of subtitles, from 10 to 200. It is 42 by default.
    pub fn line_length(self, line_length: usize) -> Self {
        Self { cue_size: CueSize { line_length, ..self.cue_size }, ..self }
    }

    /// The most lines in a cue, from 1 to 4. It is 2 by default.
    pub fn cue_lines(self, lines: usize) -> Self {
        Self { cue_size: CueSize { lines, ..self.cue_size }, ..self }
    }

    /// Makes a [`Stream`](crate::Stream) emit a word once this many more words have arrived, up to
    /// 1,000. Without a lookahead, a word waits until every member's window is full.
    pub fn lookahead(self, words: usize) -> Self {
        Self { lookahead: Some(words), ..self }
    }

    /// The shape of the output.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, more_layouts: Vec::new(), ..self }
    }

    /// Leaves each JSON record as it is, and adds its punctuated text to it as this field.
    pub fn out_field(self, name: impl Into<String>) -> Self {
        Self { out_field: Some(name.into()), ..self }
    }

    /// One layout or more.
    #[cfg(feature = "cli")]
    pub(crate) fn layouts(self, layouts: &[Layout]) -> Self {
        Self { layout: layouts[0], more_layouts: layouts[1..].into(), ..self }
    }

    /// Whether an option has an effect only on text or subtitles that are laid out anew.
    #[cfg(feature = "cli")]
    pub(crate) fn needs_new_layout(&self) -> bool {
        self.speakers || self.timestamps || self.cue_size != CueSize::default()
    }

    /// Stops the calls that use these options once `flag` is set, which another thread may do.
    /// They then return an error whose reason is [`Reason::Cancelled`](crate::Reason::Cancelled).
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// The lookahead, which only plain text has. In other formats, each text has arrived in full.
    pub(crate) fn live_lookahead(&self) -> Option<usize> {
        if self.format == Format::Text { self.lookahead } else { None }
    }

    pub(crate) fn revisions(&self) -> Revisions {
        Revisions {
            clean: self.clean,
            dictation: self.dictation,
            vocabulary: self.vocabulary.clone(),
            no_case: self.no_case,
        }
    }

    pub(crate) fn needs_times(&self) -> bool {
        self.timestamps || self.layout.is_subtitles()
    }

    /// Returns `monitor` with this call's cancellation, if it has one.
    pub(crate) fn cancelling(&self, monitor: &Monitor) -> Monitor {
        match &self.cancel {
            Some(flag) => monitor.with_cancellation(flag.clone()),
            None => monitor.clone(),
        }
    }
}
