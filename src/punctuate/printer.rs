//! Output in the chosen layout, a piece at a time.

use std::{mem, ops::Range};

use serde_json::json;

use super::{Layout, Word, document::Document, flow::Settled, prose::Prose, voters::Voters};
use crate::{text::MarkSet, transcript::splice};

/// The version of the JSON layout.
const VERSION: u32 = 1;

pub(super) struct Printer {
    layout: Layout,
    marks: MarkSet,
    members: Vec<String>,
    prose: Prose,
    has_listed: bool,
    out: String,
}

impl Printer {
    pub(super) fn new(layout: Layout, voters: &dyn Voters) -> Self {
        let prose = Prose::new(layout == Layout::Sentences);
        let (marks, members) = (voters.marks().clone(), voters.names());
        Self { layout, marks, members, prose, has_listed: false, out: String::new() }
    }

    /// Prints a piece of plain text, whose offsets are the source's.
    pub(super) fn piece(&mut self, settled: &Settled) {
        let (piece, start) = (&settled.piece, settled.piece.start);
        let range = piece.word.as_ref().map_or(0..0, |word| word.range.clone());
        self.print(settled, start + range.start..start + range.end);
    }

    /// Prints a document that starts `offset` bytes into the input.
    pub(super) fn document(&mut self, source: &str, offset: usize, document: &Document) {
        if self.layout == Layout::Source {
            return self.out += &splice(source, &document.edits);
        }
        for turn in document.pieces.chunk_by(|a, b| a.text == b.text) {
            for placed in turn {
                self.print(
                    &placed.settled,
                    offset + placed.source.start..offset + placed.source.end,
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

    fn print(&mut self, settled: &Settled, source: Range<usize>) {
        match self.layout {
            Layout::Source => self.out += &splice(&settled.piece.text, &settled.edits),
            Layout::Sentences | Layout::Paragraphs => self.prose.print(settled, &mut self.out),
            Layout::Json => {
                if let Some(word) = Word::new(settled, source, &self.marks) {
                    self.separate(",");
                    self.out += &word.into_json(&self.members).to_string();
                }
            }
        }
    }

    /// Starts a new line of the list, or the list itself.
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
