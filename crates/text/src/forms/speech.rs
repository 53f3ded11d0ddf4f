//! A run of words, and the questions that every kind of form asks of it.

use std::ops::Range;

use super::{Form, FormKind, Gap, Rewrite, SpokenWord, numeral::Numeral};
use crate::language::{LanguageRules, WrittenForms};

#[derive(Clone, Copy)]
pub(super) struct Speech<'a> {
    pub words: &'a [SpokenWord],
    pub language: &'a LanguageRules,
    pub forms: &'a WrittenForms,
}

/// By how much each digit or letter of `text` is greater than the one before it.
pub(super) fn steps(text: &str) -> impl Iterator<Item = i8> {
    text.as_bytes().windows(2).map(|pair| pair[1] as i8 - pair[0] as i8)
}

impl<'a> Speech<'a> {
    pub(super) fn text(self, at: usize) -> &'a str {
        self.words.get(at).map_or("", |word| &word.text)
    }

    pub(super) fn numeral(self, at: usize) -> Option<Numeral> {
        self.words.get(at)?.numeral
    }

    /// Whether only a space stands between the word at `at` and the one before it.
    pub(super) fn is_joined(self, at: usize) -> bool {
        let Some(word) = self.words.get(at) else { return false };
        at > 0 && self.words[at - 1].gap == Gap::Space && !word.is_set_off && word.elided == 0
    }

    /// The word at `at`, or nothing if it is not joined to the one before it.
    pub(super) fn joined(self, at: usize) -> &'a str {
        if self.is_joined(at) { self.text(at) } else { "" }
    }

    pub(super) fn joined_numeral(self, at: usize) -> Option<Numeral> {
        if self.is_joined(at) { self.numeral(at) } else { None }
    }

    /// The word before the one at `at`, or nothing if the two are not joined.
    pub(super) fn before(self, at: usize) -> &'a str {
        if self.is_joined(at) { self.text(at - 1) } else { "" }
    }

    pub(super) fn follows_numeral(self, at: usize) -> bool {
        self.is_joined(at) && self.numeral(at - 1).is_some()
    }

    /// Whether the word at `at` is `word`, and is joined to the one before it.
    pub(super) fn goes_on_with(self, at: usize, word: &str) -> bool {
        self.is_joined(at) && self.text(at).eq_ignore_ascii_case(word)
    }

    /// Where `phrase` ends, if it starts at `at`.
    pub(super) fn phrase(self, at: usize, phrase: &str) -> Option<usize> {
        let mut words = phrase.split(' ');
        let first = words.next()?;
        let mut end = at + 1;
        if first.is_empty() || !self.text(at).eq_ignore_ascii_case(first) {
            return None;
        }
        for word in words {
            if !self.goes_on_with(end, word) {
                return None;
            }
            end += 1;
        }
        Some(end)
    }

    /// Whether what ends before `at` counts nothing, because a mark or a function word follows.
    pub(super) fn ends_phrase(self, at: usize) -> bool {
        !self.is_joined(at) || self.language.is_function_word(self.text(at))
    }

    pub(super) fn is_article(self, at: usize) -> bool {
        self.forms.articles.contains(self.text(at))
    }

    /// Whether the number before `at` goes on to say what it measures.
    pub(super) fn has_measure(self, at: usize) -> bool {
        let word = self.joined(at);
        let singular = word.strip_suffix('s').unwrap_or(word);
        self.forms.measures.contains(word)
            || self.forms.measures.contains(singular)
            || self.forms.cents.contains(word)
            || self.currency(at).is_some()
            || self.percent(at).is_some()
            || self.is_symbol(at)
    }

    /// Whether the words before `at` go on with what looks like a plural noun.
    pub(super) fn has_plural(self, at: usize) -> bool {
        let word = self.joined(at);
        self.forms.plural_nouns.iter().any(|ending| word.ends_with(ending))
            && !word.contains('\'')
            && !self.language.is_function_word(word)
    }

    pub(super) fn rewrite(self, words: Range<usize>, text: impl Into<String>) -> Rewrite {
        Rewrite { kept: self.words[words.start].elided, words, text: text.into() }
    }

    /// A form that is written as one word.
    pub(super) fn form(self, words: Range<usize>, text: impl Into<String>) -> Form {
        Form { rewrites: vec![self.rewrite(words.clone(), text)], words, kind: FormKind::Other }
    }

    /// A phrase such as `twenty four seven` that starts at `at` and is no part of a longer number.
    pub(super) fn fixed_phrase(self, at: usize) -> Option<Form> {
        self.forms.phrases.iter().find_map(|&(spoken, written)| {
            let end = self.phrase(at, spoken)?;
            let goes_on = self.joined_numeral(end).is_some() || self.has_measure(end);
            (!self.follows_numeral(at) && !goes_on).then(|| self.form(at..end, written))
        })
    }

    /// The end of an idiom that starts at `at`. The words for `%` are one where no number is before
    /// them, as in `quelques pour cent`.
    pub(super) fn idiom(self, at: usize) -> Option<usize> {
        let mut idioms = self.forms.idioms.iter().chain([&self.language.numbers.percent]);
        let end = idioms.find_map(|idiom| self.phrase(at, idiom))?;
        let is_in_number = (self.follows_numeral(at) && self.numeral(at).is_some())
            || (self.numeral(end - 1).is_some() && self.whole(end - 1)?.end > end);
        (!is_in_number).then_some(end)
    }
}
