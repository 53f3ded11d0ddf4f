//! Edits, which are the only way in which a source text is changed.

use std::ops::Range;

/// One change to a source text, such as an inserted mark or a capitalised letter.
///
/// Only `Options::recase`, `Options::repunctuate` and `Options::vocabulary` lower-case a letter, and
/// only `Options::repunctuate` and `Options::digits` remove anything.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes of the source that are replaced. Empty where a mark is put in.
    pub range: Range<usize>,
    /// What takes their place.
    pub text: String,
}

impl Edit {
    #[doc(hidden)]
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

/// Applies `edits` to `source`. They must be in order and must not overlap.
pub fn splice(source: &str, edits: &[Edit]) -> String {
    let mut spliced = String::with_capacity(source.len() + edits.len());
    let mut copied = 0;
    for edit in edits {
        spliced += &source[copied..edit.range.start];
        spliced += &edit.text;
        copied = edit.range.end;
    }
    spliced + &source[copied..]
}
