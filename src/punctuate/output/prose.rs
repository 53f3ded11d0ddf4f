//! Lays out the spoken text without the source's formatting, as one sentence per line or in
//! paragraphs.

use virgule_text::is_no_break_space;
use virgule_transcript::splice;

use crate::punctuate::edits::FinishedPiece;

pub(crate) struct ProseWriter {
    by_sentence: bool,
    /// The separator to write before the next character.
    gap: Gap,
    line_is_open: bool,
    has_begun: bool,
    /// The number of line breaks in the source's current run of whitespace.
    newlines: usize,
    last: char,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

impl ProseWriter {
    pub(crate) fn new(by_sentence: bool) -> Self {
        Self {
            by_sentence,
            gap: Gap::None,
            line_is_open: false,
            has_begun: false,
            newlines: 0,
            last: ' ',
        }
    }

    /// Prints a piece, after the `name` of its speaker if that is to be shown.
    pub(crate) fn print(&mut self, finished: &FinishedPiece, name: Option<&str>, out: &mut String) {
        let FinishedPiece { piece, word_edit, edits, .. } = finished;
        let text = finished.without_repeated_labels();
        self.copy(name.unwrap_or_default(), out);
        let mut at = piece.word.as_ref().map_or(0, |word| word.end());
        self.copy(&splice(&text[..at], edits), out);
        // Anything attached to the mark, such as a closing quote, stays on the same line.
        let ends_sentence = word_edit.as_ref().is_some_and(|word_edit| word_edit.ends_sentence);
        if self.by_sentence && ends_sentence {
            let limit = piece.turns.first().copied().unwrap_or(text.len());
            let attached = text[at..limit].split(char::is_whitespace).next().unwrap_or("");
            self.copy(attached, out);
            at += attached.len();
            self.new_paragraph(out);
        }
        for &turn in &piece.turns {
            self.copy(&text[at..turn], out);
            self.new_paragraph(out);
            at = turn;
        }
        self.copy(&text[at..], out);
        if piece.is_last {
            self.new_paragraph(out);
        }
    }

    /// Ends the line at once, so that a live reader need not wait for the next word.
    pub(crate) fn new_paragraph(&mut self, out: &mut String) {
        if self.line_is_open {
            out.push('\n');
        }
        self.line_is_open = false;
        self.gap = if self.by_sentence { Gap::Line } else { Gap::Paragraph };
    }

    fn copy(&mut self, text: &str, out: &mut String) {
        for c in text.chars().filter(|&c| c != '\u{feff}') {
            let last = std::mem::replace(&mut self.last, c);
            if c.is_whitespace() && !(is_no_break_space(c) && self.gap == Gap::None) {
                self.gap = self.gap.max(Gap::Space);
                self.newlines += usize::from(c == '\r' || (c == '\n' && last != '\r'));
                if self.newlines == 2 && !self.by_sentence {
                    self.new_paragraph(out);
                }
                continue;
            }
            match self.gap {
                Gap::Space if self.line_is_open => out.push(' '),
                Gap::Paragraph if self.has_begun => out.push('\n'),
                _ => {}
            }
            out.push(c);
            self.gap = Gap::None;
            self.line_is_open = true;
            self.has_begun = true;
            self.newlines = 0;
        }
    }
}
