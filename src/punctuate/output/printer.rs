//! Writes the output in the chosen layout, one piece at a time.

use std::{mem, ops::Range, sync::Arc};

use serde_json::json;
use virgule_core::error::Result;
use virgule_text::MarkSet;
use virgule_transcript::{EditList, GapCloser, Transcript, splice};

use super::{prose::ProseWriter, rewrite::Rewrite, subtitles::SubtitleWriter, word::Word};
use crate::punctuate::{
    edits::FinishedPiece,
    language::Router,
    options::{Layout, Options},
};

/// The version of the JSON layout.
const VERSION: u32 = 1;

/// The output of a long file is handed on whenever it has this many bytes.
const MAX_HELD: usize = 1 << 20;

/// The most pieces that wait for another speaker to end a sentence.
const MAX_WAITING: usize = 200;

/// Takes the output a part at a time.
type Sink<'a> = &'a mut dyn FnMut(String) -> Result<()>;

/// A finished piece of text with its location in the source.
#[derive(Clone)]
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
    /// Whether that text is in the middle of a sentence of prose.
    is_mid_sentence: bool,
    /// What others have said during that sentence.
    waiting: Vec<LocatedPiece>,
    speaker: Option<Arc<str>>,
    /// The JSON of the rewrites, which is printed after that of the words.
    rewrites: Vec<String>,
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
            prose: ProseWriter::new(options),
            subtitles: layout.is_subtitles().then(subtitles),
            text: 0,
            is_mid_sentence: false,
            waiting: Vec::new(),
            speaker: None,
            rewrites: Vec::new(),
            has_listed: false,
            out,
        }
    }

    /// Prints a piece of plain text, whose offsets are the source's.
    pub(crate) fn piece(&mut self, finished: &FinishedPiece) {
        let text = &finished.piece.text;
        match self.layout {
            Layout::Source => {
                let mut gaps = GapCloser::new(text);
                let edits = finished.edits.iter().map(|edit| gaps.widen(edit.clone()));
                self.out += &splice(text, &edits.collect::<Vec<_>>());
            }
            Layout::Sentences | Layout::Paragraphs => {
                self.prose.print(finished, None, &mut self.out)
            }
            Layout::Json => {
                self.list(finished, finished.word_range(), Rewrite::all(finished, None, 0));
            }
            Layout::Srt | Layout::WebVtt => unreachable!("subtitles are made only of documents"),
        }
    }

    /// Prints a piece of a document that starts `offset` bytes into the input.
    pub(crate) fn located(
        &mut self,
        located: &LocatedPiece,
        offset: usize,
        transcript: &Transcript,
        sink: Sink,
    ) -> Result<()> {
        let LocatedPiece { finished, source, text } = located;
        match self.layout {
            Layout::Source => {}
            Layout::Sentences | Layout::Paragraphs => self.print_prose(located),
            Layout::Json => {
                let rewrites = Rewrite::all(finished, Some(transcript), offset);
                self.list(finished, offset + source.start..offset + source.end, rewrites);
            }
            Layout::Srt | Layout::WebVtt => {
                self.enter_text(*text);
                // WebVTT names the speaker of every cue, and SRT only that of a turn's first one.
                let name = match self.layout {
                    Layout::WebVtt => self.name(finished),
                    _ => self.new_name(finished),
                };
                if let Some(subtitles) = &mut self.subtitles {
                    subtitles.print(finished, name, transcript, &mut self.out)?;
                }
            }
        }
        self.hand_on(sink)
    }

    /// Prints a piece of prose, unless it has to wait for the end of another speaker's sentence.
    fn print_prose(&mut self, located: &LocatedPiece) {
        let LocatedPiece { finished, text, .. } = located;
        if self.is_mid_sentence && *text != self.text {
            self.waiting.push(located.clone());
        } else {
            self.enter_text(*text);
            let name = self.new_name(finished);
            self.prose.print(finished, name, &mut self.out);
            self.is_mid_sentence |= finished.piece.word.is_some();
            self.is_mid_sentence &= !finished.ends_sentence() && !finished.ends_turn();
        }
        if !self.is_mid_sentence || self.waiting.len() > MAX_WAITING {
            self.print_waiting();
        }
    }

    fn print_waiting(&mut self) {
        self.is_mid_sentence = false;
        for located in mem::take(&mut self.waiting) {
            self.print_prose(&located);
        }
    }

    /// Ends a document whose pieces have all been printed.
    pub(crate) fn end_document(
        &mut self,
        source: &str,
        edits: &EditList,
        sink: Sink,
    ) -> Result<()> {
        while !self.waiting.is_empty() {
            self.print_waiting();
        }
        self.is_mid_sentence = false;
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
            if !self.rewrites.is_empty() {
                self.out += &format!("],\"rewrites\":[\n{}\n", self.rewrites.join(",\n"));
            }
            self.out += "]}\n";
        }
        self.subtitles.iter_mut().for_each(|subtitles| subtitles.finish(&mut self.out));
        self.out
    }

    fn hand_on(&mut self, sink: Sink) -> Result<()> {
        if self.out.len() >= MAX_HELD { sink(self.take()) } else { Ok(()) }
    }

    fn end_text(&mut self) {
        self.prose.end_text(&mut self.out);
        self.subtitles.iter_mut().for_each(SubtitleWriter::cut);
    }

    fn enter_text(&mut self, text: usize) {
        if mem::replace(&mut self.text, text) != text {
            self.end_text();
        }
    }

    /// The name of the piece's speaker, if names are shown. A recogniser's `0` or `A` becomes
    /// `Speaker 0` or `Speaker A`.
    fn name(&self, finished: &FinishedPiece) -> Option<String> {
        if !self.names_speakers {
            return None;
        }
        let name = finished.speaker.as_deref()?;
        let code = name.split_once(" (channel ").map_or(name, |(code, _)| code);
        let is_code = code.len() == 1 || code.bytes().all(|byte| byte.is_ascii_digit());
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(if is_code { format!("Speaker {name}") } else { name })
    }

    /// That name, if the speaker has just taken over and has no label in the text.
    fn new_name(&mut self, finished: &FinishedPiece) -> Option<String> {
        if finished.piece.word.is_none() || self.speaker == finished.speaker {
            return None;
        }
        self.speaker.clone_from(&finished.speaker);
        if finished.piece.speaker.is_some() { None } else { self.name(finished) }
    }

    /// Adds a piece's word, which lies at `source`, and its `rewrites` to the JSON.
    fn list(&mut self, finished: &FinishedPiece, source: Range<usize>, rewrites: Vec<Rewrite>) {
        self.rewrites.extend(rewrites.into_iter().map(|rewrite| rewrite.into_json().to_string()));
        if let Some(word) = Word::new(finished, source, &self.marks) {
            if !self.has_listed
                && let Some(word_edit) = &finished.word_edit
            {
                self.members = word_edit.vote.all_members.to_vec();
            }
            self.separate(",");
            self.out += &word.into_json().to_string();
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
