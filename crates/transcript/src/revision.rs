//! Tells a new form of a live result from other speech with the same turn number. A recogniser that
//! is started anew for each clip numbers every clip's turns from zero.

use std::{collections::HashSet, ops::Range};

use crate::copies::word_keys;

/// A partial result of fewer words is a guess that any words may replace.
const MIN_TELLING_WORDS: usize = 3;

/// One result for a turn.
pub(crate) struct Hypothesis<'a> {
    pub text: &'a str,
    /// From the start of its first word to the end of its last.
    pub time: Option<Range<f64>>,
    pub is_partial: bool,
}

impl Hypothesis<'_> {
    /// Whether this takes the place of an `earlier` result with the same turn number.
    pub(crate) fn revises(&self, earlier: &Self) -> bool {
        let old: Vec<_> = word_keys(earlier.text).collect();
        let new: HashSet<_> = word_keys(self.text).collect();
        let times = self.time.as_ref().zip(earlier.time.as_ref());
        let starts_alike = old.first().copied() == word_keys(self.text).next()
            || times.is_some_and(|(now, before)| now.start == before.start);
        let most_recur = 2 * old.iter().filter(|&word| new.contains(word)).count() > old.len();
        if earlier.is_partial {
            return old.len() < MIN_TELLING_WORDS || starts_alike || most_recur;
        }
        // A final result is sent again only to be formatted, which may turn all its words to digits.
        (starts_alike && most_recur) || times.is_some_and(|(now, before)| now == before)
    }
}
