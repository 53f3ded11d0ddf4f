//! Words that are spelled letter by letter, as in `the f b i`.

use std::ops::Range;

use super::{
    Form, FormKind,
    speech::{Speech, steps},
    unit,
};
use crate::language::WordList;

/// Spelled words of any language that start or end with a letter that is also a word.
const INTERNATIONAL: WordList =
    WordList("ABC AMD API AWS CEO CFO CIA CPU CTO DNA EU FBI GPU IBM NBA RNA UFO UK URL USA USB");

/// A longer run is not one word.
const LONGEST: usize = 12;

/// The letter that `word` is. It may have the stop of its sentence.
pub(super) fn letter(word: &str) -> Option<char> {
    match word.as_bytes() {
        [letter @ b'a'..=b'z'] | [letter @ b'a'..=b'z', b'.'] => Some(char::from(*letter)),
        _ => None,
    }
}

impl Speech<'_> {
    /// The end of the single letters that start at `at`.
    pub(super) fn end_of_letters(self, at: usize) -> usize {
        let goes_on =
            |end: usize| end == at || (self.is_joined(end) && self.text(end - 1).len() == 1);
        let limit = at + LONGEST + 1;
        (at..limit).find(|&end| !goes_on(end) || letter(self.text(end)).is_none()).unwrap_or(limit)
    }

    /// Whether the word at `at` is a letter that is no word and no unit, and that is neither spelled
    /// with others nor stands between two numbers.
    pub(super) fn is_lone_letter(self, at: usize) -> bool {
        let is_letter = |word| letter(word).is_some() && !self.forms.word_letters.contains(word);
        let is_between_numbers = self.follows_numeral(at) && self.joined_numeral(at + 1).is_some();
        is_letter(self.text(at))
            && !is_letter(self.before(at))
            && !is_letter(self.joined(at + 1))
            && !self.is_unit(at)
            && !is_between_numbers
    }

    pub(super) fn spelled(self, words: Range<usize>) -> String {
        words.filter_map(|at| letter(self.text(at))).collect()
    }

    /// The spelled word that starts at `at`.
    pub(super) fn letters(self, at: usize) -> Option<Form> {
        let end = self.end_of_letters(at);
        if end < at + 2 {
            return None;
        }
        let is_word = |at: usize| self.forms.word_letters.contains(self.text(at));
        let is_determined = self.language.is_definite(self.before(at));
        // The last letters may be words, as in `the u s i think`.
        let sure_end = (at..end).rfind(|&at| !is_word(at)).map_or(at, |last| last + 1);
        let ends_clearly = !self.is_joined(end) || self.goes_on_with(end, self.forms.and);
        if sure_end > at || is_determined || ends_clearly || self.has_plural(end) {
            let mut ends = (sure_end.max(at + 2)..=end).rev();
            if let Some(form) = ends.find_map(|end| self.listed_initialism(at..end)) {
                return Some(form);
            }
        }
        if is_word(at) && !(is_determined && sure_end > at) {
            return None;
        }
        let last = if ends_clearly && sure_end > at + 1 { end } else { sure_end };
        let letters = self.spelled(at..last);
        let is_one_letter = steps(&letters).all(|step| step == 0);
        let is_stutter = is_one_letter && self.text(last).starts_with(&letters[..1]);
        if letters.len() < 2 || is_stutter {
            return None;
        } else if self.follows_amount(at) && unit::is_symbol(&letters) {
            return Some(self.form(at..last, letters + self.stop_before(last)));
        }
        let mut form = self.initialism(at..last, &letters.to_uppercase());
        // The `i` of `i n r` may be a letter, and `x y z` are three things.
        let before = self.before(at);
        let may_start_earlier = self.forms.word_letters.contains(before)
            && !self.is_article(at - 1)
            && !is_determined
            && before != self.forms.and;
        let is_list = is_one_letter || steps(&letters).all(|step| step == 1);
        if may_start_earlier || is_list || last < end || letters.len() > LONGEST {
            form.rewrites.clear();
        }
        Some(form)
    }

    fn listed_initialism(self, words: Range<usize>) -> Option<Form> {
        let letters = self.spelled(words.clone());
        let mut listed = self.forms.initialisms.iter().chain(INTERNATIONAL.iter());
        let written =
            listed.find(|written| written.replace('.', "").eq_ignore_ascii_case(&letters))?;
        Some(self.initialism(words, written))
    }

    fn initialism(self, words: Range<usize>, written: &str) -> Form {
        let stop = if written.ends_with('.') { "" } else { self.stop_before(words.end) };
        Form { kind: FormKind::Letters, ..self.form(words, format!("{written}{stop}")) }
    }

    /// The stop that the letter before `end` has taken from its sentence, if it has one.
    pub(super) fn stop_before(self, end: usize) -> &'static str {
        if self.text(end - 1).ends_with('.') { "." } else { "" }
    }
}
