//! The words that the augmentations change.

use std::{borrow::Cow, iter::Peekable, vec};

use virgule_text::{Case, Label, spoken::is_digits};

/// A word of a training window, with its gold labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::training) struct GoldWord<'a> {
    pub text: Cow<'a, str>,
    pub mark: Label,
    /// `None` where the text does not label the marks before its words.
    pub mark_before: Option<Label>,
    pub ends_sentence: bool,
    pub case: Option<Case>,
}

impl GoldWord<'_> {
    /// Appends `spoken`, the words that say this one. The first of them takes its mark before, and
    /// the last its mark after.
    pub(super) fn say_as<'a>(&self, spoken: impl Iterator<Item = &'a str>, words: &mut Vec<Self>) {
        let first = words.len();
        words.extend(spoken.filter(|part| !part.is_empty()).map(|part| Self {
            text: part.to_owned().into(),
            mark_before: self.mark_before.map(|_| Label::NONE),
            case: Some(Case::Lower),
            ..Self::default()
        }));
        words[first].mark_before = self.mark_before;
        let last = words.last_mut().expect("a spoken form has a word");
        last.mark = self.mark;
        last.ends_sentence = self.ends_sentence;
    }

    pub(super) fn is_bare(&self) -> bool {
        self.mark == Label::NONE && !self.ends_sentence
    }

    /// Joins the next word to this one after `separator` if it is a group of three digits, as some
    /// corpora write `10 000`. Returns whether it did.
    pub(super) fn take_group(
        &mut self,
        words: &mut Peekable<vec::IntoIter<Self>>,
        separator: char,
    ) -> bool {
        let is_group =
            |next: &Self| self.is_bare() && next.text.len() == 3 && is_digits(&next.text);
        let Some(group) = words.next_if(is_group) else { return false };
        let text = format!("{}{separator}{}", self.text, group.text).into();
        *self = Self { text, mark_before: self.mark_before, ..group };
        true
    }
}
