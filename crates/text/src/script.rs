//! What follows from the script that a text is written in, whatever its language is said to be.

use icu_properties::props::Script;

use crate::{
    character::{is_unspaced, script_of},
    error::{Result, TextError},
    language::{Language, LocalMarks},
};

/// It takes this many words in another script to change the marks, so that a name does not.
const WORDS_TO_CHANGE: isize = 4;

/// This many letters of an unspaced script weigh as much as one spaced word.
const LETTERS_A_WORD: usize = 4;

/// A text that goes on may open with a name of this many letters in an unspaced script.
const LONGEST_NAME: usize = 24;

/// Follows the script of a text's latest words.
#[derive(Default)]
pub(crate) struct RunningScript {
    /// The latest script other than Latin.
    other: Option<Script>,
    /// By how many words that script is ahead of Latin.
    lead: isize,
}

impl RunningScript {
    /// Takes the next word, and returns the forms that the marks after it have.
    pub(crate) fn marks_after(&mut self, word: &str, language: &Language) -> LocalMarks {
        match script_of(word) {
            Some(Script::Latin) => self.lead -= 1,
            Some(script) => {
                self.other = Some(script);
                self.lead += 1 + (unspaced_letters(word) / LETTERS_A_WORD) as isize;
            }
            None => {}
        }
        self.lead = self.lead.clamp(-WORDS_TO_CHANGE, WORDS_TO_CHANGE);
        match self.other {
            Some(script) if self.lead >= 0 || language.scripts.contains(&script) => {
                language.in_script(script).local_marks
            }
            _ => LocalMarks::default(),
        }
    }
}

/// Refuses a text that is mostly in a script with no spaces, in which no words can be found.
#[derive(Default)]
pub struct SpacingCheck {
    unspaced_letters: usize,
    spaced_words: usize,
    example: String,
}

impl SpacingCheck {
    /// Checks a whole text.
    pub fn all<'a>(words: impl Iterator<Item = &'a str>) -> Result<()> {
        Self::of(words).verdict(0)
    }

    /// Checks the start of a text.
    pub fn start<'a>(words: impl Iterator<Item = &'a str>) -> Result<()> {
        Self::of(words).verdict(LONGEST_NAME)
    }

    fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut check = Self::default();
        words.for_each(|word| check.count(word));
        check
    }

    /// Takes the next word of a text that may end with it.
    pub fn push(&mut self, word: &str, is_last: bool) -> Result<()> {
        self.count(word);
        if is_last { std::mem::take(self).verdict(0) } else { self.verdict(LONGEST_NAME) }
    }

    fn count(&mut self, word: &str) {
        let letters = unspaced_letters(word);
        self.unspaced_letters += letters;
        self.spaced_words +=
            usize::from(word.contains(|c: char| c.is_alphabetic() && !is_unspaced(c)));
        if letters > 0 && self.example.is_empty() {
            self.example = word.chars().take(12).collect();
        }
    }

    fn verdict(&self, spare_letters: usize) -> Result<()> {
        if self.unspaced_letters <= LETTERS_A_WORD * self.spaced_words + spare_letters {
            return Ok(());
        }
        Err(TextError::new(format!(
            "{:?} is in a script that has no spaces between words, such as Chinese, Japanese or \
             Thai; Virgule cannot find its words, so leave this text out",
            self.example
        )))
    }
}

fn unspaced_letters(word: &str) -> usize {
    word.chars().filter(|&c| is_unspaced(c)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_no_unspaced_text() {
        let is_accepted = |text: &str| SpacingCheck::all(text.split(' ')).is_ok();
        for text in ["ask 王小明", "we flew to กรุงเทพมหานคร today", "오늘 날씨가 좋다", "12", ""]
        {
            assert!(is_accepted(text), "{text}");
        }
        for text in [
            "你好",
            "我 们 走 吧",
            "我们用 iPhone 拍照",
            "ありがとう",
            "ちょっと",
            "コーヒー",
            "วันนี้อากาศดี มาก",
        ] {
            assert!(!is_accepted(text), "{text}");
        }
    }
}
