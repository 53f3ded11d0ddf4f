//! Finds the fields that name a speaker, wherever they are, so that all copies of a name agree.

use std::ops::Range;

use virgule_core::error::Result;

use super::{
    document::{Document, Node},
    path::folded,
    unread::SPEAKER_KEYS,
};

/// The place of each such value in `source`, with the name or the number that it holds.
pub(crate) fn speaker_fields(source: &str) -> Result<Vec<(Range<usize>, String)>> {
    let document = Document::parse(source, 0)?;
    let values = document.roots().flat_map(Node::unread).filter(|&value| names_speaker(value));
    let name = |value: Node| {
        if value.is_string() { value.text().text().into() } else { value.raw().into() }
    };
    Ok(values.map(|value| (value.place(), name(value))).collect())
}

/// Whether `value` is under a key such as `speaker`, or `name` in an object under such a key.
fn names_speaker(value: Node) -> bool {
    let key =
        |node: Node| node.key().map(|key| folded(key).collect::<String>()).unwrap_or_default();
    let is_in_speaker = || value.parent().is_some_and(|parent| key(parent).starts_with("speaker"));
    let key = key(value);
    SPEAKER_KEYS.contains(&&*key) || (key.ends_with("name") && is_in_speaker())
}
