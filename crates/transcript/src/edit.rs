//! Edits, which are the only way in which a source text is changed.

use std::ops::Range;

use virgule_text::closing_form;

/// One change to a source text, such as an inserted mark or a capitalised letter.
///
/// Only `Options::recase`, `Options::repunctuate` and `Options::vocabulary` lower-case a letter, and
/// only `Options::repunctuate` and the options that rewrite words remove anything.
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

/// Splits the `text` of an edit into the opening mark that it starts with, if any, and the rest.
pub(super) fn split_opening(text: &str) -> (&str, &str) {
    let rest = text.strip_prefix(|c| closing_form(c).is_some()).unwrap_or(text);
    text.split_at(text.len() - rest.len())
}

/// Whether an edit of `text` removes or rewrites words, where most edits change one letter or mark.
pub(super) fn changes_words(edit: &Edit, text: &str) -> bool {
    let letters = |part: &str| part.chars().filter(|c| c.is_alphanumeric()).count();
    match letters(&text[edit.range.clone()]) {
        0 => false,
        1 => letters(&edit.text) != 1,
        _ => true,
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
