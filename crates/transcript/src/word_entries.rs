//! Joins the rows of a CTM file, or the objects of a JSON word list, when an edit has joined their
//! words.

use std::ops::Range;

use super::{Edit, EditList, Format, columns, recogniser};

/// A row or an object that holds one word with its times.
pub(super) struct WordEntry {
    pub whole: Range<usize>,
    pub word: Range<usize>,
    /// The index of the entry before it in the same list or channel.
    pub previous: Option<usize>,
    /// Whether other parts of the file may refer to it, so that it has to stay.
    pub has_id: bool,
}

/// Returns `edits` with more: each entry whose word they delete is removed, and the entry that took
/// the word over lasts until the end of the removed one.
pub(super) fn join(
    source: &str,
    format: Format,
    entries: &[WordEntry],
    edits: EditList,
) -> EditList {
    let is_emptied = |entry: &WordEntry| {
        let deletions = edits.within(entry.word.clone()).filter(|edit| edit.text.is_empty());
        let deleted: usize = deletions.map(|edit| source[edit.range].trim().len()).sum();
        deleted > 0 && deleted >= source[entry.word.clone()].trim().len()
    };
    let (mut removed, mut joined) = (Vec::<Range<usize>>::new(), EditList::default());
    // These are the first and the last entry of each number.
    let mut spans: Vec<(usize, usize)> = Vec::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_emptied(entry)) {
        let Some(previous) = entry.previous else { continue };
        match spans.last_mut() {
            Some((_, last)) if *last == previous => *last = index,
            _ => spans.push((previous, index)),
        }
        // The line break or the comma before the entry goes with it.
        let before = source[..entry.whole.start].trim_end();
        let before = if format == Format::Ctm { Some(before) } else { before.strip_suffix(',') };
        let start = before.filter(|_| !entry.has_id).map(|before| before.trim_end().len());
        removed.extend(start.map(|start| start..entry.whole.end));
    }
    if spans.is_empty() {
        return edits;
    }
    for (first, last) in spans {
        let [first, last] = [first, last].map(|index| &source[entries[index].whole.clone()]);
        let extend = if format == Format::Ctm { columns::extend } else { recogniser::extend };
        extend(source, first, last).into_iter().for_each(|edit| joined.push(edit));
    }
    removed.sort_by_key(|range| range.start);
    for edit in edits.iter() {
        let next = removed.get(removed.partition_point(|range| range.end < edit.range.end));
        if next.is_none_or(|range| range.start >= edit.range.end) {
            joined.push(edit);
        }
    }
    removed.into_iter().for_each(|range| joined.push(Edit::new(range, "")));
    joined.sort();
    joined
}

/// Writes a number of seconds, or of smaller units, without the noise of floating point.
pub(super) fn rounded(time: f64) -> f64 {
    (time * 1e6).round() / 1e6
}
