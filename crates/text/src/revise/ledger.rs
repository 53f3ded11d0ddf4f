//! What a reviser has done, kept until the pieces are finished.

use std::{
    collections::{BTreeMap, VecDeque},
    iter,
    ops::Range,
};

use crate::piece::TextPiece;

/// Why some words were removed or rewritten.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RewriteKind {
    /// A sound of hesitation, such as `uh`.
    Filler,
    /// Words that were said again at once, or a word that was broken off.
    Repeat,
    /// A spoken mark, such as `comma`.
    Dictation,
    /// A correction from the vocabulary.
    Vocabulary,
    /// A name in a speaker's label.
    Speaker,
    /// A number, or another written form.
    Number,
}

impl RewriteKind {
    /// The kind's name in JSON, such as `filler`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Filler => "filler",
            Self::Repeat => "repeat",
            Self::Dictation => "dictation",
            Self::Vocabulary => "vocabulary",
            Self::Speaker => "speaker",
            Self::Number => "number",
        }
    }
}

/// Some words of a piece that are removed or rewritten.
#[derive(Debug, Clone, PartialEq)]
pub struct Rewriting {
    pub kind: RewriteKind,
    /// The words, without the marks around them.
    pub range: Range<usize>,
    pub after: String,
}

/// Text to put in place of a range.
pub struct Change {
    pub range: Range<usize>,
    pub text: String,
}

/// What is owed to one piece. The offsets count from its start.
#[derive(Default)]
pub struct Changes {
    pub replacements: Vec<Change>,
    /// The quotes and brackets before its word, and those between its word and its mark.
    pub opening: String,
    pub closing: String,
    pub rewritings: Vec<Rewriting>,
}

/// All offsets count from the start of what was split.
#[derive(Default)]
pub struct Ledger {
    /// The start and the text of each piece, as they were.
    originals: VecDeque<(usize, String)>,
    /// A later change takes the place of one with the same start.
    changes: BTreeMap<usize, Change>,
    rewritings: BTreeMap<usize, Rewriting>,
    openings: BTreeMap<usize, String>,
    closings: BTreeMap<usize, String>,
}

impl Ledger {
    pub(super) fn record(&mut self, piece: &TextPiece) {
        self.originals.push_back((piece.start, piece.text.clone()));
    }

    pub(super) fn change(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.changes.insert(range.start, Change { range, text: text.into() });
    }

    pub(super) fn list(&mut self, kind: RewriteKind, range: Range<usize>, after: &str) {
        self.rewritings.insert(range.start, Rewriting { kind, range, after: after.into() });
    }

    /// Puts `sign` before the first word after `offset`.
    pub(super) fn open(&mut self, offset: usize, sign: &str) {
        self.openings.insert(offset, sign.into());
    }

    /// Puts `sign` after the word that ends at `offset`.
    pub(super) fn close(&mut self, offset: usize, sign: &str) {
        *self.closings.entry(offset - 1).or_default() += sign;
    }

    /// Gives `piece` its text back, and returns what is to change in it. Pieces must come in order.
    pub fn settle(&mut self, piece: &mut TextPiece) -> Changes {
        let start = piece.start;
        let end = piece.end();
        piece.text.clear();
        while let Some((_, text)) = self.originals.pop_front_if(|(offset, _)| *offset < end) {
            piece.text += &text;
        }
        let relative = |range: Range<usize>| range.start - start..range.end - start;
        let mut changes = Changes::default();
        for Change { range, text } in take_before(&mut self.changes, end) {
            changes.replacements.push(Change { range: relative(range), text });
        }
        for rewriting in take_before(&mut self.rewritings, end) {
            changes.rewritings.push(Rewriting { range: relative(rewriting.range), ..rewriting });
        }
        if piece.word.is_some() {
            changes.opening = take_before(&mut self.openings, start).collect();
        }
        if piece.is_last {
            self.openings.retain(|&offset, _| offset >= end);
        }
        changes.closing = take_before(&mut self.closings, end).collect();
        changes
    }
}

fn take_before<T>(map: &mut BTreeMap<usize, T>, end: usize) -> impl Iterator<Item = T> {
    iter::from_fn(move || Some(map.first_entry().filter(|first| *first.key() < end)?.remove()))
}
