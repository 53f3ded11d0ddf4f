//! Gives each further copy of the words the edits that the speech got.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use virgule_text::{align, is_mark};

use super::{
    Edit, EditList, RepeatedText,
    decode::SPLIT_BYTE,
    edit::{split_opening, writes_digits},
    range_in, splice,
};

/// The ranges of the runs of `text` between spaces.
pub(super) fn tokens(text: &str) -> Vec<Range<usize>> {
    text.split_whitespace().map(|token| range_in(text, token)).collect()
}

/// The pairs of indices at which `original` and `copy` have the same token, apart from its marks
/// and capitals.
pub(super) fn align_tokens(original: &str, copy: &str) -> Vec<(usize, usize)> {
    if original.split_whitespace().eq(copy.split_whitespace()) {
        return (0..copy.split_whitespace().count()).map(|index| (index, index)).collect();
    }
    // Where characters are split between a recogniser's tokens, only their lengths are left.
    let is_split = copy.contains(SPLIT_BYTE);
    let key = |token: &str| {
        let mut hasher = DefaultHasher::new();
        for c in token.chars() {
            if is_split && (c == SPLIT_BYTE || !c.is_ascii()) {
                (0..c.len_utf8()).for_each(|_| SPLIT_BYTE.hash(&mut hasher));
            } else if c.is_alphanumeric() {
                c.to_lowercase().for_each(|c| c.hash(&mut hasher));
            }
        }
        hasher.finish()
    };
    let keys = |text: &str| text.split_whitespace().map(key).collect::<Vec<_>>();
    align(&keys(original), &keys(copy))
}

impl RepeatedText {
    /// Passes `emit` the edits of this copy's view that match the `spoken` edits of `speech`, and
    /// returns the number of its words that the speech does not have. With `replaces`, the copy's
    /// own marks and capitals give way to those of the speech.
    pub(super) fn copy_edits(
        &self,
        speech: &str,
        spoken: &EditList,
        replaces: bool,
        mut emit: impl FnMut(Edit),
    ) -> usize {
        let (original, copy) = (&speech[self.of.clone()], self.view.text());
        let (ours, theirs) = (tokens(original), tokens(copy));
        let pairs = align_tokens(original, copy);
        let twin = |index: usize| {
            let found = pairs.binary_search_by_key(&index, |pair| pair.0);
            found.ok().map(|found| pairs[found].1)
        };
        let own = spoken.within(self.of.clone()).filter(|edit| edit.range.start >= self.of.start);
        let mut edits = own.map(|edit| moved(edit, self.of.start, 0)).peekable();
        let mut next = 0;
        while next < ours.len() {
            // An edit that joins words, or removes a mark after a space, spans several tokens.
            let (first, mut last, mut group) = (next, next, Vec::new());
            while let Some(edit) = edits.next_if(|edit| edit.range.start <= ours[last].end) {
                while edit.range.end > ours[last].end && last + 1 < ours.len() {
                    last += 1;
                }
                if edit.range.start >= ours[first].start && edit.range.end <= ours[last].end {
                    group.push(moved(edit, ours[first].start, 0));
                }
            }
            next = last + 1;
            let (Some(from), Some(to)) = (twin(first), twin(last)) else { continue };
            let place = theirs[from].start..theirs[to].end;
            let (said, copied) =
                (&original[ours[first].start..ours[last].end], &copy[place.clone()]);
            if said == copied {
                group.into_iter().for_each(|edit| emit(moved(edit, 0, place.start)));
            } else if said.split_whitespace().eq(copied.split_whitespace()) {
                for Edit { range, text } in group {
                    let shift = |offset: usize| {
                        let offset = ours[first].start + offset;
                        let index =
                            ours[first..=last].partition_point(|own| own.start <= offset) - 1;
                        let token = &theirs[from + index];
                        token.end.min(token.start + offset - ours[first + index].start)
                    };
                    emit(Edit::new(shift(range.start)..shift(range.end), text));
                }
            } else if (replaces || group.iter().any(writes_digits)) && !copied.contains(SPLIT_BYTE)
            {
                emit(Edit::new(place, splice(said, &group)));
            } else {
                let fitted = group.into_iter().filter_map(|edit| fit(edit, said, copied));
                fitted.for_each(|edit| emit(moved(edit, 0, place.start)));
            }
        }
        theirs.len() - pairs.len()
    }
}

/// Fits an edit of the token `said` to a `copied` token that has other marks or capitals.
fn fit(edit: Edit, said: &str, copied: &str) -> Option<Edit> {
    if edit.range.is_empty() {
        let tail = &copied[copied.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        return (!tail.contains(is_mark)).then(|| Edit::new(copied.len()..copied.len(), edit.text));
    }
    let (opening, rest) = split_opening(&edit.text);
    if !opening.is_empty() {
        let first = &copied[..copied.ceil_char_boundary(1)];
        let rest = if first == &said[edit.range.clone()] { rest } else { first };
        return (!copied.contains(opening))
            .then(|| Edit::new(0..first.len(), format!("{opening}{rest}")));
    }
    let (from, to) = (said.find(char::is_alphanumeric)?, copied.find(char::is_alphanumeric)?);
    let old = &said[edit.range.clone()];
    let edit = (edit.range.start >= from).then(|| moved(edit, from, to))?;
    (copied.get(edit.range.clone()) == Some(old)).then_some(edit)
}

/// Moves an edit whose offsets count from `from` so that they count from `to`.
fn moved(Edit { range, text }: Edit, from: usize, to: usize) -> Edit {
    Edit { range: range.start - from + to..range.end - from + to, text }
}
