//! What has to go with a word that is removed: a space beside it, or its whole line.

use std::ops::Range;

use crate::{
    edit::{Edit, changes_words},
    edit_list::EditList,
    source::filled_lines,
};

/// Widens each edit that removes a word, so that a space goes with it.
pub struct GapCloser<'a> {
    text: &'a str,
    /// Where the last edit ends.
    edited_until: usize,
}

impl<'a> GapCloser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, edited_until: 0 }
    }

    /// Takes the next edit of the text. The space before the word goes, or else the one after it.
    pub fn widen(&mut self, mut edit: Edit) -> Edit {
        if edit.text.is_empty() && changes_words(&edit, self.text) {
            let Range { start, end } = &mut edit.range;
            if *start > self.edited_until && self.text[..*start].ends_with(' ') {
                *start -= 1;
            } else if self.text[*end..].starts_with(' ') {
                *end += 1;
            }
        }
        edit.range.start = edit.range.start.max(self.edited_until);
        edit.range.end = edit.range.end.max(edit.range.start);
        self.edited_until = edit.range.end;
        edit
    }
}

/// Whether `edits` delete all of a `range` of the source, apart from its spaces.
pub(super) fn is_emptied(source: &str, range: Range<usize>, edits: &EditList) -> bool {
    let length =
        |range: Range<usize>| source[range].split_whitespace().map(str::len).sum::<usize>();
    // A deletion may have taken a space after the range with it.
    let deleted = edits
        .within(range.start..range.end + 1)
        .filter(|edit| edit.text.is_empty() && edit.range.start < range.end)
        .map(|edit| length(edit.range))
        .reduce(|sum, length| sum + length);
    deleted.is_some_and(|deleted| deleted >= length(range))
}

/// Also removes each line that `edits` leave blank, since a blank line would end its cue.
pub(super) fn remove_emptied_lines(source: &str, edits: EditList) -> EditList {
    let mut removed = Vec::new();
    let mut last_end = 0;
    for line in filled_lines(source) {
        let end = line.start + line.text.len();
        if is_emptied(source, line.start..end, &edits) {
            removed.push(last_end..end);
        }
        last_end = end;
    }
    remove_ranges(edits, removed)
}

/// Deletes the `removed` ranges, which are in order, in place of the `edits` that reach into them.
pub(super) fn remove_ranges(edits: EditList, removed: Vec<Range<usize>>) -> EditList {
    let mut kept = EditList::default();
    for edit in edits.iter() {
        let next = removed.get(removed.partition_point(|range| range.end <= edit.range.start));
        if next.is_none_or(|range| range.start >= edit.range.end) {
            kept.push(edit);
        }
    }
    removed.into_iter().for_each(|range| kept.push(Edit::new(range, "")));
    kept.sort();
    kept
}
