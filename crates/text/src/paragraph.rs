//! Chooses the ends of sentences at which one speaker's text is cut into paragraphs.
//!
//! The weights of the opening word and of the shared words are those of a logistic regression on
//! the line breaks of English podcasts and interviews. Those of length and silence are chosen.

use std::collections::BTreeSet;

use crate::language::EditingWords;

/// A paragraph is longer only if a sentence without a colon or a semicolon is.
const MAX_WORDS: usize = 150;

/// A paragraph is shorter only if its speaker stops, or a long sentence follows.
const MIN_WORDS: usize = 40;

/// So few words at the end of a turn are no paragraph.
const SCRAP_WORDS: usize = 15;

/// The words on each side of a sentence's end whose topics are compared.
const WORDS_BEFORE: usize = 60;
const WORDS_AFTER: usize = 40;

/// Shorter words say little about the topic, and later letters are mostly endings.
const STEM_LETTERS: usize = 5;

const OPENER: f64 = 0.22;
const CONTINUER: f64 = -0.7;
const ALL_WORDS_SHARED: f64 = -1.66;
const EACH_WORD: f64 = 0.01;
const EACH_SECOND: f64 = 0.4;
const THRESHOLD: f64 = 0.55;

/// Where the next words are not known, a paragraph ends with the sentence that reaches this length.
const BLIND_WORDS: usize = 90;

/// The end of a sentence, with the normal forms of the words around it.
pub struct SentenceEnd<'a> {
    /// The words of the paragraph so far.
    pub before: &'a [String],
    /// The next words of the same turn, as far as they are known.
    pub after: &'a [&'a str],
    /// How many of those make up the next sentence.
    pub next_sentence: usize,
    /// The seconds until the next word.
    pub silence: f64,
}

impl SentenceEnd<'_> {
    /// More words after the end than these make no difference.
    pub const HORIZON: usize = MAX_WORDS;

    pub fn ends_paragraph(&self, language: &EditingWords) -> bool {
        let length = self.before.len();
        let Some(first) = self.after.first() else { return length >= BLIND_WORDS };
        if self.is_full() {
            return true;
        }
        if length < MIN_WORDS || self.after.len() < SCRAP_WORDS {
            return false;
        }
        let score = EACH_WORD * length as f64
            + EACH_SECOND * self.silence
            + OPENER * f64::from(language.topic_openers.contains(first))
            + CONTINUER * f64::from(language.topic_continuers.contains(first))
            + ALL_WORDS_SHARED * self.shared_words();
        score > THRESHOLD
    }

    /// Whether the paragraph ends here even if this is only a colon or a semicolon, because the words
    /// up to the next would make it too long.
    pub fn is_full(&self) -> bool {
        let length = self.before.len();
        length >= SCRAP_WORDS && length + self.next_sentence > MAX_WORDS
    }

    /// The share of the next words' stems that the last words have too.
    fn shared_words(&self) -> f64 {
        let before = stems(self.before.iter().rev().take(WORDS_BEFORE).map(String::as_str));
        let after = stems(self.after.iter().take(WORDS_AFTER).copied());
        after.intersection(&before).count() as f64 / after.len().max(1) as f64
    }
}

fn stems<'a>(words: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let stem = |word: &'a str| {
        let (offset, last) = word.char_indices().nth(STEM_LETTERS - 1)?;
        Some(&word[..offset + last.len_utf8()])
    };
    words.filter_map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    fn breaks(length: usize, first: &str, rest: &str, silence: f64) -> bool {
        let before = vec!["harbour".to_string(); length];
        let mut after = vec![rest; 30];
        after[0] = first;
        let end = SentenceEnd { before: &before, after: &after, next_sentence: 10, silence };
        end.ends_paragraph(&Language::new("en").editing)
    }

    #[test]
    fn topic_opening_word_silence_and_length_each_count() {
        assert!(breaks(70, "we", "budget", 0.));
        assert!(!breaks(70, "we", "harbours", 0.));
        assert!(!breaks(70, "and", "budget", 0.));
        assert!(breaks(70, "and", "budget", 1.8));
        assert!(!breaks(45, "we", "budget", 0.));
        assert!(breaks(45, "now", "budget", 0.));
        assert!(!breaks(30, "now", "budget", 1.8));
        assert!(breaks(141, "and", "harbours", 0.));
    }
}
