//! Joins the rows of a CTM file, or the items of a JSON word list, when an edit has joined their
//! words, and removes those whose words are gone.

use std::ops::Range;

use crate::{
    edit::Edit,
    edit_list::EditList,
    format::Format,
    removal::{is_emptied, remove_ranges},
    source::finite,
};

/// A row or an item that holds one word or its times. All its ranges are of the source.
pub(super) struct WordEntry {
    pub whole: Range<usize>,
    pub word: Range<usize>,
    pub times: TimePlaces,
    /// Whether the entry before it is its neighbour in the same list or channel.
    pub follows: bool,
    /// Whether other parts of the file may refer to it, so that it has to stay.
    pub has_id: bool,
}

/// Where an entry's times are written. A time that it lacks has an empty range.
#[derive(Clone, Default)]
pub(super) struct TimePlaces {
    pub start: Range<u32>,
    pub end: Range<u32>,
    pub duration: Range<u32>,
}

/// Returns `edits` with more: each entry whose word they delete is removed. Unless that deletion is
/// one of the `removals`, the entry that took the word over lasts until the end of the removed one.
pub(super) fn join(
    source: &str,
    format: Format,
    entries: &[WordEntry],
    mut edits: EditList,
    removals: &EditList,
) -> EditList {
    let is_deleted = |entry: &WordEntry| is_emptied(source, entry.word.clone(), &edits);
    let is_taken_over = |entry: &WordEntry| {
        entry.follows && is_deleted(entry) && !is_emptied(source, entry.word.clone(), removals)
    };
    let mut extensions = Vec::new();
    for run in entries.chunk_by(|_, next| is_taken_over(next)) {
        if let [first, .., last] = run {
            extensions.extend(extend(source, &first.times, &last.times));
        }
    }
    let deleted = entries.iter().filter(|entry| !entry.has_id && is_deleted(entry));
    let mut deleted: Vec<_> = deleted.map(|entry| entry.whole.clone()).collect();
    // An entry may hold a list of entries, and may be listed for each spelling of its word.
    deleted.sort_by_key(|range| range.start);
    deleted.dedup_by(|inner, outer| inner.start < outer.end);
    extensions.sort_by_key(|edit| edit.range.start);
    extensions.dedup_by_key(|edit| edit.range.start);
    extensions.into_iter().for_each(|edit| edits.push(edit));

    let mut removed: Vec<Range<usize>> = Vec::new();
    for entry in deleted {
        let removed_until = removed.last().map_or(0, |last| last.end);
        removed.push(with_separator(source, format, entry, removed_until));
    }
    remove_ranges(edits, removed)
}

/// An `entry` with the line break or the comma before it. If it has none that is still there, it
/// takes the one after it.
fn with_separator(
    source: &str,
    format: Format,
    entry: Range<usize>,
    removed_until: usize,
) -> Range<usize> {
    let separator = if format == Format::Ctm { "" } else { "," };
    if let Some(before) = source[..entry.start].trim_end().strip_suffix(separator)
        && !matches!(before, "" | "\u{feff}")
        && before.trim_end().len() >= removed_until
    {
        return before.trim_end().len()..entry.end;
    }
    match source[entry.end..].trim_start().strip_prefix(separator) {
        Some(after) => entry.start..source.len() - after.trim_start().len(),
        None => entry,
    }
}

/// The edits that make the entry `first` last until the end of `last`.
fn extend(source: &str, first: &TimePlaces, last: &TimePlaces) -> Vec<Edit> {
    let place = |range: &Range<u32>| range.start as usize..range.end as usize;
    let number = |range| finite(&source[place(range)].replace(',', "."));
    let mut edits = Vec::new();
    if !first.end.is_empty() && !last.end.is_empty() {
        edits.push(Edit::new(place(&first.end), &source[place(&last.end)]));
    }
    if !first.duration.is_empty()
        && let Some(start) = number(&first.start)
        && let Some(last_start) = number(&last.start)
        && let Some(last_duration) = number(&last.duration)
    {
        // Rounding takes out the noise of floating point.
        let duration = ((last_start - start + last_duration) * 1e6).round() / 1e6;
        let has_point = source[place(&first.duration)].contains(['.', ',']);
        let text = if has_point { format!("{duration:?}") } else { duration.to_string() };
        edits.push(Edit::new(place(&first.duration), text));
    }
    edits
}
