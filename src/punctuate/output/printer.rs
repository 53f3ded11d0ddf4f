//! Writes the output in the chosen layout, one piece at a time.

use std::{mem, ops::Range, sync::Arc};

use serde_json::json;
use virgule_core::error::Result;
use virgule_text::MarkSet;
use virgule_transcript::{EditList, Transcript, splice};

use super::{prose::ProseWriter, subtitles::SubtitleWriter, word::Word};
use crate::punctuate::{
    edits::FinishedPiece,
    language::Router,
    options::{Layout, Options},
};

/// The version of the JSON layout.
const VERSION: u32 = 1;

/// The output of a long file is handed on whenever it has this many bytes.
const MAX_HELD: usize = 1 << 20;

/// Takes the output a part at a time.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(String) -> Result<()>;

/// A finished piece of text with its location in the source.
pub(crate) struct LocatedPiece {
    pub finished: FinishedPiece,
    /// The byte range of the piece's word in the source.
    pub source: Range<usize>,
    /// The index of the source's text that the piece belongs to.
    pub text: usize,
}

pub(crate) struct Printer {
    layout: Layout,
    names_speakers: bool,
    marks: MarkSet,
    members: Vec<String>,
    prose: ProseWriter,
    subtitles: Option<SubtitleWriter>,
    /// The index of the last piece's text.
    text: usize,
    speaker: Option<Arc<str>>,
    has_listed: bool,
    out: String,
}

impl Printer {
    pub(crate) fn new(options: &Options, router: &Router) -> Self {
        let layout = options.layout;
        let mut out = String::new();
        let subtitles =
            || SubtitleWriter::new(layout == Layout::WebVtt, options.cue_size, &mut out);
        Self {
            layout,
            names_speakers: options.speakers,
            marks: router.marks.clone(),
            members: router.members.clone(),
            prose: ProseWriter::new(layout == Layout::Sentences),
            subtitles: layout.is_subtitles().then(subtitles),
            text: 0,
            speaker: None,
            has_listed: false,
            out,
        }
    }

    /// Prints a piece of plain text, whose offsets are the source's.
    pub(crate) fn piece(&mut self, finished: &FinishedPiece) {
        self.print(finished, finished.word_range(), None);
    }

    /// Prints a piece of a document that starts `offset` bytes into the input.
    pub(crate) fn located(
        &mut self,
        LocatedPiece { finished, source, text }: &LocatedPiece,
        offset: usize,
        transcript: &Transcript,
        sink: Sink,
    ) -> Result<()> {
        if mem::replace(&mut self.text, *text) != *text {
            self.end_text();
        }
        let name = self.new_name(finished);
        if let Some(subtitles) = &mut self.subtitles {
            subtitles.print(finished, name.as_deref(), transcript, &mut self.out)?;
        } else if self.layout != Layout::Source {
            self.print(finished, offset + source.start..offset + source.end, name.as_deref());
        }
        self.hand_on(sink)
    }

    /// Ends a document whose pieces have all been printed.
    pub(crate) fn end_document(
        &mut self,
        source: &str,
        edits: &EditList,
        sink: Sink,
    ) -> Result<()> {
        self.end_text();
        if self.layout == Layout::Source {
            let mut copied = 0;
            for edit in edits.iter() {
                self.out.extend([&source[copied..edit.range.start], &edit.text]);
                copied = edit.range.end;
                self.hand_on(sink)?;
            }
            self.out += &source[copied..];
        }
        Ok(())
    }

    pub(crate) fn take(&mut self) -> String {
        mem::take(&mut self.out)
    }

    pub(crate) fn finish(mut self) -> String {
        if self.layout == Layout::Json {
            self.separate("");
            self.out += "]}\n";
        }
        self.subtitles.iter_mut().for_each(|subtitles| subtitles.finish(&mut self.out));
        self.out
    }

    fn hand_on(&mut self, sink: Sink) -> Result<()> {
        if self.out.len() >= MAX_HELD { sink(self.take()) } else { Ok(()) }
    }

    fn end_text(&mut self) {
        self.prose.new_paragraph(&mut self.out);
        self.subtitles.iter_mut().for_each(SubtitleWriter::cut);
    }

    /// The label to print before the piece, if its speaker has just taken over and has none in the
    /// text. A recogniser's `0` or `A` becomes `Speaker 0:` or `Speaker A:`.
    fn new_name(&mut self, finished: &FinishedPiece) -> Option<String> {
        if !self.names_speakers || finished.piece.word.is_none() || self.speaker == finished.speaker
        {
            return None;
        }
        self.speaker.clone_from(&finished.speaker);
        if finished.piece.speaker.is_some() {
            return None;
        }
        let name = finished.speaker.as_deref()?;
        let is_code = name.len() == 1 || name.bytes().all(|byte| byte.is_ascii_digit());
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(if is_code { format!("Speaker {name}: ") } else { format!("{name}: ") })
    }

    fn print(&mut self, finished: &FinishedPiece, source: Range<usize>, name: Option<&str>) {
        match self.layout {
            Layout::Source => self.out += &splice(&finished.piece.text, &finished.edits),
            Layout::Sentences | Layout::Paragraphs => {
                self.prose.print(finished, name, &mut self.out)
            }
            Layout::Json => {
                if let Some(word) = Word::new(finished, source, &self.marks) {
                    if !self.has_listed {
                        self.members = word.members.to_vec();
                    }
                    self.separate(",");
                    self.out += &word.into_json().to_string();
                }
            }
            Layout::Srt | Layout::WebVtt => unreachable!("subtitles are made only of documents"),
        }
    }

    /// Starts a new line in the JSON list of words. The first call opens the list.
    fn separate(&mut self, comma: &str) {
        if mem::replace(&mut self.has_listed, true) {
            self.out += comma;
        } else {
            let members = json!(self.members);
            self.out += &format!(r#"{{"version":{VERSION},"members":{members},"words":["#);
        }
        self.out.push('\n');
    }
}
