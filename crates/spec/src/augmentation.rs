//! The keys of `[train]` that make written text look like a speech recogniser's output.

use serde::{Deserialize, Serialize};

/// How training windows are changed before a member reads them. The default changes nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Augmentation {
    /// The share of windows whose numbers and addresses are spelled out.
    pub spell_numbers: f64,
    /// The share of windows that hold a few whole sentences, read as a text of their own.
    pub short_texts: f64,
    /// The probability that a word is dropped.
    pub drop_words: f64,
    /// The probability that a random word is inserted before a word.
    pub insert_words: f64,
    /// The probability that a word is replaced by a random word.
    pub replace_words: f64,
}
