//! Lays out the spoken text without the source's formatting, as one sentence per line or in
//! paragraphs.

use std::collections::VecDeque;

use virgule_text::{SentenceEnd, is_no_break_space};

use crate::punctuate::{
    edits::FinishedPiece,
    options::{Layout, Options},
};

pub(crate) struct ProseWriter {
    by_sentence: bool,
    has_timestamps: bool,
    /// Whether a paragraph's end is chosen with the words after it, for which a stream cannot wait.
    reads_ahead: bool,
    /// The pieces that wait for the words after them.
    held: VecDeque<NamedPiece>,
    /// The normal forms of the paragraph's words.
    paragraph: Vec<String>,
    /// When the text that is being written is spoken.
    time: Option<f64>,
    /// Whether a blank line is a pause inside a sentence, and so ends no paragraph.
    is_hesitating: bool,
    /// The separator to write before the next character.
    gap: Gap,
    line_is_open: bool,
    has_begun: bool,
    /// The number of line breaks in the source's current run of whitespace.
    newlines: usize,
    last: char,
}

/// A piece, with the name of its speaker if that is to be shown.
struct NamedPiece {
    finished: FinishedPiece,
    name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

impl ProseWriter {
    pub(crate) fn new(options: &Options) -> Self {
        let by_sentence = options.layout == Layout::Sentences;
        Self {
            by_sentence,
            has_timestamps: options.timestamps,
            reads_ahead: !by_sentence && options.lookahead.is_none(),
            held: VecDeque::new(),
            paragraph: Vec::new(),
            time: None,
            is_hesitating: false,
            gap: Gap::None,
            line_is_open: false,
            has_begun: false,
            newlines: 0,
            last: ' ',
        }
    }

    /// Prints a piece, after the `name` of its speaker if that is to be shown.
    pub(crate) fn print(
        &mut self,
        finished: &FinishedPiece,
        name: Option<String>,
        out: &mut String,
    ) {
        self.held.push_back(NamedPiece { finished: finished.clone(), name });
        // A line's timestamp is the time of the next piece.
        let horizon =
            if self.reads_ahead { SentenceEnd::HORIZON } else { self.has_timestamps.into() };
        self.write_all_but(if finished.piece.ends_context() { 0 } else { horizon }, out);
    }

    pub(crate) fn end_text(&mut self, out: &mut String) {
        self.write_all_but(0, out);
        self.new_paragraph(out);
    }

    fn write_all_but(&mut self, count: usize, out: &mut String) {
        while self.held.len() > count
            && let Some(NamedPiece { finished, name }) = self.held.pop_front()
        {
            self.write(&finished, name.as_deref(), out);
        }
    }

    fn write(&mut self, finished: &FinishedPiece, name: Option<&str>, out: &mut String) {
        let piece = &finished.piece;
        let mut at = finished.word_end();
        self.time = finished.time.as_ref().map(|time| time.start);
        self.is_hesitating = finished.time.is_some() && !finished.ends_sentence();
        if let Some(name) = name {
            self.copy(&format!("{name}: "), out);
        }
        self.copy(&finished.shown(0..at), out);
        if piece.word.is_some() && self.paragraph.len() <= SentenceEnd::HORIZON {
            self.paragraph.push(piece.normal().into());
        }

        let next = self.held.front().and_then(|next| next.finished.time.as_ref());
        self.time = next.map(|time| time.start).or(finished.time.as_ref().map(|time| time.end));
        if let Some(breaks) = finished.dictated_break() {
            self.end_line(Gap::Line, out);
            if breaks.len() > 1 {
                self.new_paragraph(out);
            }
        } else if self.ends_paragraph(finished) {
            // Anything attached to the mark, such as a closing quote, stays on the same line.
            let attached = finished.token_end();
            self.copy(&finished.shown(at..attached), out);
            at = attached;
            self.new_paragraph(out);
        }
        for &turn in &piece.turns {
            self.copy(&finished.shown(at..turn), out);
            self.new_paragraph(out);
            at = turn;
        }
        self.copy(&finished.shown(at..piece.text.len()), out);
        if piece.is_last {
            self.new_paragraph(out);
        }
    }

    /// Whether a paragraph ends with `finished`, although its speaker goes on.
    fn ends_paragraph(&self, finished: &FinishedPiece) -> bool {
        let ends_sentence = finished.ends_sentence();
        if self.by_sentence {
            return ends_sentence;
        } else if finished.ends_turn() || !(ends_sentence || ends_clause(finished)) {
            return false;
        }
        let mut after = Vec::new();
        let mut next_sentence = None;
        let known = if self.reads_ahead { self.held.len() } else { 0 };
        for NamedPiece { finished: later, .. } in self.held.iter().take(known) {
            after.extend(later.piece.word.as_ref().map(|word| word.normal.as_str()));
            if later.ends_sentence() || (!ends_sentence && ends_clause(later)) {
                next_sentence.get_or_insert(after.len());
            }
            if later.ends_turn() {
                break;
            }
        }
        let end = SentenceEnd {
            before: &self.paragraph,
            after: &after,
            next_sentence: next_sentence.unwrap_or(after.len()),
            silence: match (&finished.time, self.time) {
                (Some(time), Some(next)) => (next - time.end).max(0.),
                _ => 0.,
            },
        };
        if ends_sentence { end.ends_paragraph(&finished.language.editing) } else { end.is_full() }
    }

    fn new_paragraph(&mut self, out: &mut String) {
        self.end_line(if self.by_sentence { Gap::Line } else { Gap::Paragraph }, out);
        self.paragraph.clear();
    }

    /// Ends the line at once, so that a live reader need not wait for the next word.
    fn end_line(&mut self, gap: Gap, out: &mut String) {
        if self.line_is_open {
            out.push('\n');
        }
        self.line_is_open = false;
        self.gap = self.gap.max(gap);
    }

    fn copy(&mut self, text: &str, out: &mut String) {
        for c in text.chars().filter(|&c| c != '\u{feff}') {
            let last = std::mem::replace(&mut self.last, c);
            if c.is_whitespace() && !(is_no_break_space(c) && self.gap == Gap::None) {
                self.gap = self.gap.max(Gap::Space);
                self.newlines += usize::from(c == '\r' || (c == '\n' && last != '\r'));
                if self.newlines == 2 && !self.by_sentence && !self.is_hesitating {
                    self.new_paragraph(out);
                }
                continue;
            }
            match self.gap {
                Gap::Space if self.line_is_open => out.push(' '),
                Gap::Paragraph if self.has_begun => out.push('\n'),
                _ => {}
            }
            if let Some(time) = self.time
                && self.has_timestamps
                && !self.line_is_open
            {
                let seconds = time as u64;
                let minutes = seconds / 60 % 60;
                *out += &format!("[{:02}:{minutes:02}:{:02}] ", seconds / 3600, seconds % 60);
            }
            out.push(c);
            self.gap = Gap::None;
            self.line_is_open = true;
            self.has_begun = true;
            self.newlines = 0;
        }
    }
}

/// Whether a colon or a semicolon follows the piece's word.
fn ends_clause(finished: &FinishedPiece) -> bool {
    finished.shown(0..finished.word_end()).ends_with([':', ';'])
}
