//! Writes the output in the chosen layout, one piece at a time.

use std::{mem, ops::Range};

use serde_json::json;
use virgule_core::text::MarkSet;
use virgule_transcript::splice;

use super::{
    Layout, Word, edited_source::EditedSource, pipeline::FinishedPiece, prose::ProseWriter,
    voters::Voters,
};

/// The version of the JSON layout.
const VERSION: u32 = 1;

pub(super) struct Printer {
    layout: Layout,
    marks: MarkSet,
    members: Vec<String>,
    prose: ProseWriter,
    has_listed: bool,
    out: String,
}

impl Printer {
    pub(super) fn new(layout: Layout, voters: &dyn Voters) -> Self {
        let prose = ProseWriter::new(layout == Layout::Sentences);
        let (marks, members) = (voters.marks().clone(), voters.names());
        Self { layout, marks, members, prose, has_listed: false, out: String::new() }
    }

    /// Prints a piece of plain text, whose offsets are the source's.
    pub(super) fn piece(&mut self, finished: &FinishedPiece) {
        let (piece, start) = (&finished.piece, finished.piece.start);
        let range = piece.word.as_ref().map_or(0..0, |word| word.range.clone());
        self.print(finished, start + range.start..start + range.end);
    }

    /// Prints a document that starts `offset` bytes into the input.
    pub(super) fn document(&mut self, source: &str, offset: usize, document: &EditedSource) {
        if self.layout == Layout::Source {
            return self.out += &splice(source, &document.edits);
        }
        for turn in document.pieces.chunk_by(|a, b| a.text == b.text) {
            for located in turn {
                self.print(
                    &located.finished,
                    offset + located.source.start..offset + located.source.end,
                );
            }
            self.prose.new_paragraph(&mut self.out);
        }
    }

    pub(super) fn take(&mut self) -> String {
        mem::take(&mut self.out)
    }

    pub(super) fn finish(mut self) -> String {
        if self.layout == Layout::Json {
            self.separate("");
            self.out += "]}\n";
        }
        self.out
    }

    fn print(&mut self, finished: &FinishedPiece, source: Range<usize>) {
        match self.layout {
            Layout::Source => self.out += &splice(&finished.piece.text, &finished.edits),
            Layout::Sentences | Layout::Paragraphs => self.prose.print(finished, &mut self.out),
            Layout::Json => {
                if let Some(word) = Word::new(finished, source, &self.marks) {
                    self.separate(",");
                    self.out += &word.into_json(&self.members).to_string();
                }
            }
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
