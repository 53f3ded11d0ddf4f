//! Joins the rows of a CTM file, or the items of a JSON word list, when an edit has joined their
//! words.

use std::ops::Range;

use crate::{edit::Edit, edit_list::EditList, format::Format, source::finite};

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

/// Returns `edits` with more: each entry whose word they delete is removed, and the entry that took
/// the word over lasts until the end of the removed one.
pub(super) fn join(
    source: &str,
    format: Format,
    entries: &[WordEntry],
    edits: EditList,
) -> EditList {
    let mut removed = Vec::new();
    let mut extensions = Vec::new();
    for run in entries.chunk_by(|_, next| next.follows && is_emptied(source, next, &edits)) {
        let [first, .., last] = run else { continue };
        extensions.extend(extend(source, &first.times, &last.times));
        for entry in run[1..].iter().filter(|entry| !entry.has_id) {
            // The line break or the comma before the entry goes with it.
            let before = source[..entry.whole.start].trim_end();
            let before =
                if format == Format::Ctm { Some(before) } else { before.strip_suffix(',') };
            removed.extend(before.map(|before| before.trim_end().len()..entry.whole.end));
        }
    }
    // An entry may hold a list of entries, and may be listed for each spelling of its word.
    removed.sort_by_key(|range| range.start);
    removed.dedup_by(|inner, outer| inner.start < outer.end);
    extensions.sort_by_key(|edit| edit.range.start);
    extensions.dedup_by_key(|edit| edit.range.start);

    let mut joined = EditList::default();
    for edit in edits.iter().chain(extensions) {
        let next = removed.get(removed.partition_point(|range| range.end < edit.range.end));
        if next.is_none_or(|range| range.start >= edit.range.end) {
            joined.push(edit);
        }
    }
    removed.into_iter().for_each(|range| joined.push(Edit::new(range, "")));
    joined.sort();
    joined
}

fn is_emptied(source: &str, entry: &WordEntry, edits: &EditList) -> bool {
    let deleted = edits
        .within(entry.word.clone())
        .filter(|edit| edit.text.is_empty())
        .map(|edit| source[edit.range].trim().len())
        .reduce(|sum, length| sum + length);
    deleted.is_some_and(|deleted| deleted >= source[entry.word.clone()].trim().len())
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
