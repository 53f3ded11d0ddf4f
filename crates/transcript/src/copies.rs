//! Gives each further copy of the words the edits that the speech got.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use virgule_text::{align, is_mark};

use crate::{
    edit::{Edit, changes_words, splice, split_opening},
    edit_list::EditList,
    mapped_text::MappedText,
    source::{count_words, tokens},
};

/// Stands for a byte of a character that is split between two JSON strings. JSON allows it in a
/// string, and the members do not see it.
pub(super) const SPLIT_BYTE: char = '\u{7f}';

/// The most tokens that a copy makes of one word, as `3` and `50` are made of `$3.50`.
const MAX_PARTS: usize = 8;

/// A second copy of some words in a file. The words are read only once, but every copy is edited.
pub(super) struct RepeatedText {
    pub view: MappedText,
    /// The range of the speech that this text repeats.
    pub of: Range<usize>,
    /// Whether it is another form of the speech, whose words are expected to differ.
    pub may_differ: bool,
}

/// A hash of `token` without its marks and capitals.
pub(super) fn word_key(token: &str) -> u64 {
    hash_letters(token, false)
}

/// The keys of the tokens of `text` that are more than marks.
pub(super) fn word_keys(text: &str) -> impl Iterator<Item = u64> {
    text.split_whitespace().filter(|token| token.contains(char::is_alphanumeric)).map(word_key)
}

/// With `is_split`, only the length of a character beyond ASCII counts, since no more is left of
/// one that is split between a recogniser's tokens.
fn hash_letters(token: &str, is_split: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    for c in token.chars() {
        if is_split && (c == SPLIT_BYTE || !c.is_ascii()) {
            (0..c.len_utf8()).for_each(|_| SPLIT_BYTE.hash(&mut hasher));
        } else if c.is_alphanumeric() {
            c.to_lowercase().for_each(|c| c.hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// The places of the same word in the speech and in a copy, apart from its marks and capitals.
pub(super) struct Twin {
    pub word: Range<usize>,
    pub copy: Range<usize>,
}

pub(super) fn twins(original: &str, copy: &str) -> Vec<Twin> {
    let is_split = copy.contains(SPLIT_BYTE);
    let key = |text: &str| hash_letters(text, is_split);
    let keys = |text: &str| text.split_whitespace().map(key).collect::<Vec<_>>();
    let words = tokens(original);
    let parts = tokens(copy);
    let mut twins = Vec::new();
    let mut next_word = 0;
    let mut next_part = 0;
    let pairs = align(&keys(original), &keys(copy));
    for (index, part_index) in pairs.into_iter().chain([(words.len(), parts.len())]) {
        // Between two tokens that agree, the copy may have cut words into parts.
        let mut rest = &parts[next_part..part_index];
        for word in &words[next_word..index] {
            let text = &original[word.clone()];
            let place = |last: usize| rest[0].start..rest[last].end;
            match (0..rest.len().min(MAX_PARTS)).find(|&last| key(&copy[place(last)]) == key(text))
            {
                Some(last) => {
                    twins.push(Twin { word: word.clone(), copy: place(last) });
                    rest = &rest[last + 1..];
                }
                None if text.contains(char::is_alphanumeric) => break,
                None => {}
            }
        }
        if let Some(word) = words.get(index) {
            twins.push(Twin { word: word.clone(), copy: parts[part_index].clone() });
        }
        next_word = index + 1;
        next_part = part_index + 1;
    }
    twins
}

impl RepeatedText {
    /// Passes `emit` the edits of this copy's view that match the `spoken` edits of `speech`, and
    /// returns the number of its words that the speech should have and does not. With `replaces`,
    /// the copy's own marks and capitals give way to those of the speech.
    pub(super) fn copy_edits(
        &self,
        speech: &str,
        spoken: &EditList,
        replaces: bool,
        mut emit: impl FnMut(Edit),
    ) -> usize {
        let original = &speech[self.of.clone()];
        let copy = self.view.text();
        let words = tokens(original);
        let twins = twins(original, copy);
        let twin = |index: usize| {
            let found = twins.binary_search_by_key(&words[index].start, |twin| twin.word.start);
            Some(&twins[found.ok()?].copy)
        };
        let mut edits = spoken
            .within(self.of.clone())
            .filter(|edit| edit.range.start >= self.of.start)
            .map(|edit| moved(edit, self.of.start, 0))
            .peekable();
        let mut next = 0;
        while next < words.len() {
            // An edit that joins words, or removes a mark after a space, spans several tokens.
            let first = next;
            let mut last = next;
            let mut group = Vec::new();
            while let Some(edit) = edits.next_if(|edit| edit.range.start <= words[last].end) {
                while edit.range.end > words[last].end && last + 1 < words.len() {
                    last += 1;
                }
                if edit.range.start >= words[first].start && edit.range.end <= words[last].end {
                    group.push(moved(edit, words[first].start, 0));
                }
            }
            next = last + 1;
            if let Some((from, to)) = twin(first).zip(twin(last)) {
                let said = &original[words[first].start..words[last].end];
                for edit in carry_over(group, said, &copy[from.start..to.end], replaces) {
                    emit(moved(edit, 0, from.start));
                }
            }
        }
        let aligned: usize = twins.iter().map(|twin| count_words(&copy[twin.copy.clone()])).sum();
        if self.may_differ { 0 } else { count_words(copy) - aligned }
    }
}

/// Converts the `edits` of the tokens that were `said` into edits of their copy.
fn carry_over(edits: Vec<Edit>, said: &str, copied: &str, replaces: bool) -> Vec<Edit> {
    if said == copied {
        return edits;
    }
    if said.split_whitespace().eq(copied.split_whitespace()) {
        let words = tokens(said);
        let copied_words = tokens(copied);
        let shift = |offset: usize| {
            let index = words.partition_point(|word| word.start <= offset) - 1;
            let twin = &copied_words[index];
            twin.end.min(twin.start + offset - words[index].start)
        };
        let respace =
            |edit: Edit| Edit::new(shift(edit.range.start)..shift(edit.range.end), edit.text);
        return edits.into_iter().map(respace).collect();
    }
    // The parts of a word stay apart, unless the word itself changes.
    let replaces = replaces && count_words(copied) <= count_words(said);
    if (replaces || edits.iter().any(|edit| changes_words(edit, said)))
        && !copied.contains(SPLIT_BYTE)
    {
        return vec![Edit::new(0..copied.len(), splice(said, &edits))];
    }
    edits.into_iter().filter_map(|edit| fit(edit, said, copied)).collect()
}

/// Fits an edit of the token `said` to a `copied` token that has other marks or capitals.
fn fit(edit: Edit, said: &str, copied: &str) -> Option<Edit> {
    if edit.range.is_empty() {
        let tail = &copied[copied.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        if tail.contains(is_mark) {
            return None;
        }
        return Some(Edit::new(copied.len()..copied.len(), edit.text));
    }
    let old = &said[edit.range.clone()];
    let (opening, rest) = split_opening(&edit.text);
    if !opening.is_empty() {
        if copied.contains(opening) {
            return None;
        }
        let first = &copied[..copied.ceil_char_boundary(1)];
        let rest = if first == old { rest } else { first };
        return Some(Edit::new(0..first.len(), format!("{opening}{rest}")));
    }
    let from = said.find(char::is_alphanumeric)?;
    let to = copied.find(char::is_alphanumeric)?;
    if edit.range.start < from {
        return None;
    }
    let edit = moved(edit, from, to);
    (copied.get(edit.range.clone()) == Some(old)).then_some(edit)
}

/// Moves an edit whose offsets count from `from` so that they count from `to`.
fn moved(Edit { range, text }: Edit, from: usize, to: usize) -> Edit {
    Edit { range: range.start - from + to..range.end - from + to, text }
}
