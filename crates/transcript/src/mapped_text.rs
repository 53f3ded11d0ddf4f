//! Text without its tags and escapes, with a mapping back to the bytes of the source.

use std::ops::Range;

use crate::{
    edit::{Edit, split_opening},
    source::range_in,
};

/// Text that is extracted from a source (the *view*), and the source range of each part of it.
#[derive(Clone, Default)]
pub struct MappedText {
    text: String,
    /// The mapped ranges, in order. The separators between passages belong to none of them.
    runs: Vec<MappedRange>,
}

/// A stretch of the view that is a copy of the source, or one escape in it. An escape is always
/// longer than its meaning.
#[derive(Clone)]
struct MappedRange {
    view: Range<u32>,
    source: Range<u32>,
}

impl MappedRange {
    /// The offset in the source for an `offset` of the view, held within this range.
    fn to_source(&self, offset: usize) -> usize {
        match offset.saturating_sub(self.view.start as usize) {
            0 => self.source.start as usize,
            _ if self.view.len() != self.source.len() => self.source.end as usize,
            inside => self.source.start as usize + inside.min(self.view.len()),
        }
    }
}

impl MappedText {
    /// A view of a `range` of the source that has no tags or escapes.
    pub(super) fn of(source: &str, range: Range<usize>) -> Self {
        let mut view = Self::default();
        view.copy(source, range);
        view
    }

    /// A view of `text`, a slice of `source` in which each `opener` starts an escape. `read` gives
    /// the meaning and the length of the escape that its argument starts with.
    pub(super) fn unescaped(
        source: &str,
        mut text: &str,
        opener: char,
        read: impl Fn(&str) -> (char, usize),
    ) -> Self {
        let mut view = Self::default();
        while let Some(offset) = text.find(opener) {
            let (meaning, length) = read(&text[offset..]);
            view.copy(source, range_in(source, &text[..offset]));
            view.push(
                meaning.encode_utf8(&mut [0; 4]),
                range_in(source, &text[offset..][..length]),
            );
            text = &text[offset + length..];
        }
        view.copy(source, range_in(source, text));
        view
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn copy(&mut self, source: &str, range: Range<usize>) {
        self.push(&source[range.clone()], range);
    }

    /// Adds `text`, which is a copy of this range of the `source`, or what the escape there means.
    pub(super) fn push(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            let view = self.text.len() as u32..(self.text.len() + text.len()) as u32;
            self.runs.push(MappedRange { view, source: source.start as u32..source.end as u32 });
            self.text += text;
        }
    }

    /// Adds a space that the source only implies.
    pub(super) fn separate(&mut self, space: char) {
        self.text.push(space);
    }

    pub(super) fn append(&mut self, other: &Self) {
        let shift = self.text.len() as u32;
        self.text += &other.text;
        self.runs.extend(other.runs.iter().map(|run| MappedRange {
            view: run.view.start + shift..run.view.end + shift,
            source: run.source.clone(),
        }));
    }

    /// The part of the view in `range`.
    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        let first = self.runs.partition_point(|run| run.view.end as usize <= range.start);
        let inside =
            self.runs[first..].iter().take_while(|run| (run.view.start as usize) < range.end);
        let runs = inside.map(|run| {
            let start = range.start.max(run.view.start as usize);
            let end = range.end.min(run.view.end as usize);
            MappedRange {
                view: (start - range.start) as u32..(end - range.start) as u32,
                source: run.to_source(start) as u32..run.to_source(end) as u32,
            }
        });
        Self { runs: runs.collect(), text: self.text[range].into() }
    }

    /// Reads a `sign` that opens the view as a space. It must be longer than one.
    pub(super) fn with_space_for(self, sign: char) -> Self {
        if !self.text.starts_with(sign) {
            return self;
        }
        let mut view = Self::default();
        view.push(" ", self.locate(0..sign.len_utf8()));
        view.append(&self.slice(sign.len_utf8()..self.text.len()));
        view
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The bytes of the source from the first character of `range` to its last. An empty range
    /// stays with the character before it, and so inside that character's tags and quotes.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let mut parts = self.parts(range);
        let first = parts.next().unwrap_or_default();
        first.start..parts.last().unwrap_or(first).end
    }

    /// Converts an edit of the view into edits of the source, which leave any tags in place. An
    /// opening mark at its start becomes an insertion before the first character that it replaces.
    pub fn to_source_edits(&self, edit: &Edit) -> Vec<Edit> {
        let (opening, rest) = split_opening(&edit.text);
        let mut edits = Vec::new();
        if !opening.is_empty() {
            let start = self.locate(edit.range.clone()).start;
            edits.push(Edit::new(start..start, opening));
        }
        if opening.is_empty() || rest != &self.text[edit.range.clone()] {
            let mut parts = self.parts(edit.range.clone());
            edits.extend(parts.next().map(|first| Edit::new(first, rest)));
            edits.extend(parts.map(|part| Edit::new(part, "")));
        }
        edits
    }

    fn parts(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let reach = range.start + usize::from(!range.is_empty());
        let first = self.runs.partition_point(|run| (run.view.end as usize) < reach);
        self.runs[first..]
            .iter()
            .take_while(move |run| (run.view.start as usize) < range.end)
            .map(move |run| run.to_source(range.start)..run.to_source(range.end))
    }
}
