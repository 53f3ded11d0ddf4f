//! `[window]`: how much text a member sees at once when it predicts.

use serde::{Deserialize, Serialize};
use virgule_core::{error::Result, refuse};

use super::is_default;

/// The paper's overlap.
const OVERLAP: usize = 40;

/// The shortest and longest window, for training and prediction alike.
pub(super) const LENGTHS: std::ops::RangeInclusive<usize> = 8..=16_384;

const MAX_CLOSING_WORDS: usize = 64;

/// The number of special tokens that every model family adds to a window.
const SPECIAL_TOKENS: usize = 2;

/// The approximate number of sub-tokens per word for the task's languages in the usual
/// vocabularies.
pub const TOKENS_A_WORD: f64 = 1.25;

/// Window settings as a spec gives them. Any that are missing follow from the checkpoint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowSpec {
    pub length: Option<usize>,
    pub overlap: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stagger: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_words: Option<usize>,
}

/// Checked window settings, in sub-tokens. `length` includes the special ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct WindowSize {
    pub length: usize,
    pub overlap: usize,
    /// How much shorter a text's first window is, which shifts all later windows by as much.
    #[serde(skip_serializing_if = "is_default")]
    pub stagger: usize,
    /// How many of a text's first words are read again after its last one. With `None`, the member's
    /// kind of head decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_words: Option<usize>,
}

impl WindowSpec {
    pub(super) fn or(self, wider: Self) -> Self {
        Self {
            length: self.length.or(wider.length),
            overlap: self.overlap.or(wider.overlap),
            stagger: self.stagger.or(wider.stagger),
            closing_words: self.closing_words.or(wider.closing_words),
        }
    }

    /// The size for a member that was trained at `trained_length`.
    pub fn size(self, trained_length: usize) -> Result<WindowSize> {
        let length = self.length.unwrap_or(trained_length);
        if !LENGTHS.contains(&length) {
            refuse!(
                "a length of {length} is out of range; use {} to {}",
                LENGTHS.start(),
                LENGTHS.end()
            );
        }
        let room = length - SPECIAL_TOKENS;
        let overlap = self.overlap.unwrap_or(if room > OVERLAP { OVERLAP } else { room / 3 });
        if overlap >= room {
            refuse!(
                "an overlap of {overlap} fills a window of {length} ({room} sub-tokens of text); \
                 lower `overlap` or raise `length`"
            );
        }
        let stagger = self.stagger.unwrap_or(0);
        let stride = room - overlap;
        if stagger >= stride {
            refuse!(
                "these windows start {stride} sub-tokens apart, so `stagger` must be below that; \
                 {} puts the seams halfway between those of a member without it",
                stride / 2
            );
        }
        if self.closing_words.is_some_and(|words| words > MAX_CLOSING_WORDS) {
            refuse!("`closing_words` is at most {MAX_CLOSING_WORDS}; lower it");
        }
        Ok(WindowSize { length, overlap, stagger, closing_words: self.closing_words })
    }
}

impl WindowSize {
    /// The number of sub-tokens of text that fit in a window, not counting the special tokens.
    pub fn text_tokens(self) -> usize {
        self.length - SPECIAL_TOKENS
    }
}

impl From<WindowSize> for WindowSpec {
    fn from(size: WindowSize) -> Self {
        let stagger = Some(size.stagger).filter(|&stagger| stagger > 0);
        Self {
            length: Some(size.length),
            overlap: Some(size.overlap),
            stagger,
            closing_words: size.closing_words,
        }
    }
}
