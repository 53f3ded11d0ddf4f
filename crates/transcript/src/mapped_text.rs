//! Text without its tags and escapes, with a mapping back to the bytes of the source.

use std::ops::Range;

use super::{Edit, edit::split_opening};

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

impl MappedText {
    /// A view of a `range` of the source that has no tags or escapes.
    pub(super) fn of(source: &str, range: Range<usize>) -> Self {
        let mut view = Self::default();
        view.copy(source, range);
        view
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn copy(&mut self, source: &str, range: Range<usize>) {
        self.push(&source[range.clone()], range);
    }

    /// Adds what the escape at `source` means.
    pub(super) fn unescape(&mut self, meaning: &str, source: Range<usize>) {
        self.push(meaning, source);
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

    /// The bytes of the source from the first character of `range` to its last. An empty range
    /// stays with the character before it, and so inside that character's tags and quotes.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let mut parts = self.parts(range);
        let first = parts.next().unwrap_or_default();
        first.start..parts.last().unwrap_or(first).end
    }

    /// Converts an edit of the view into edits of the source, which leave any tags in place. An
    /// opening mark at its start becomes an insertion before the first character that it replaces.
    pub fn to_source_edits(&self, edit: &Edit) -> impl Iterator<Item = Edit> {
        let (opening, rest) = split_opening(&edit.text);
        let start = (!opening.is_empty()).then(|| self.locate(edit.range.clone()).start);
        let changes_more = opening.is_empty() || rest != &self.text[edit.range.clone()];
        let (mut text, parts) = (rest.to_owned(), self.parts(edit.range.clone()));
        let others = parts.filter(move |_| changes_more);
        let others = others.map(move |range| Edit { range, text: std::mem::take(&mut text) });
        start.map(|start| Edit::new(start..start, opening)).into_iter().chain(others)
    }

    fn parts(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let reach = range.start + usize::from(!range.is_empty());
        let first = self.runs.partition_point(|run| (run.view.end as usize) < reach);
        let runs = self.runs[first..].iter();
        runs.take_while(move |run| (run.view.start as usize) < range.end).map(move |run| {
            let place = |offset: usize| match offset.saturating_sub(run.view.start as usize) {
                0 => run.source.start as usize,
                _ if run.view.len() != run.source.len() => run.source.end as usize,
                inside => run.source.start as usize + inside.min(run.view.len()),
            };
            place(range.start)..place(range.end)
        })
    }

    fn push(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            let view = self.text.len() as u32..(self.text.len() + text.len()) as u32;
            self.runs.push(MappedRange { view, source: source.start as u32..source.end as u32 });
            self.text += text;
        }
    }
}
