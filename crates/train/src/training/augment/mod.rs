//! Changes a training window's words so that they look like a speech recogniser's output.

mod noise;
mod number_words;
mod numbers;

use std::borrow::Cow;

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_core::{error::Result, refuse};
use virgule_spec::Augmentation;
use virgule_text::{Case, Label, Language};

/// A word of a training window, with its gold labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct GoldWord<'a> {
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
    fn say_as<'a>(&self, spoken: impl Iterator<Item = &'a str>, words: &mut Vec<Self>) {
        let first = words.len();
        words.extend(spoken.filter(|part| !part.is_empty()).map(|part| Self {
            text: part.to_owned().into(),
            mark_before: self.mark_before.map(|_| Label::NONE),
            case: Some(Case::Lower),
            ..Self::default()
        }));
        words[first].mark_before = self.mark_before;
        let last = words.last_mut().expect("a spoken form has a word");
        (last.mark, last.ends_sentence) = (self.mark, self.ends_sentence);
    }
}

/// Refuses an augmentation that cannot be applied to text in all of `languages`.
pub fn check_languages(augmentation: &Augmentation, languages: &[String]) -> Result<()> {
    let is_known = |own: Language| own.code() == "en" || number_words::knows(&own);
    let other = languages.iter().find(|name| !is_known(Language::new(name)));
    if let Some(language) = other.filter(|_| augmentation.spell_numbers > 0.) {
        refuse!(
            "train.spell_numbers can spell only en, de, fr, it, es, pt and nl, and the corpus has \
             `{language}`; take the key out, or that language"
        );
    }
    Ok(())
}

/// Applies the augmentations that change words. `other_word` draws a word to insert or substitute.
pub(super) fn augment<'a>(
    mut words: Vec<GoldWord<'a>>,
    language: &Language,
    augmentation: &Augmentation,
    other_word: impl Fn(&mut ChaCha8Rng) -> GoldWord<'a>,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    if random.random_bool(augmentation.spell_numbers) {
        words = match language.code() {
            "en" => numbers::spell_out(words, random),
            _ => number_words::spell_out(words, language),
        };
    }
    noise::misrecognise(words, augmentation, other_word, random)
}

#[cfg(test)]
mod testing {
    use virgule_text::MarkSet;

    use super::*;

    /// Reads words that have their marks after a `|`, as in `well|, yes|.`.
    pub(super) fn read(text: &str) -> Vec<GoldWord<'_>> {
        let marks = MarkSet::default();
        let words = text.split(' ').map(|token| token.split_once('|').unwrap_or((token, "0")));
        words
            .map(|(text, symbol)| {
                let mark = marks.parse(symbol).unwrap();
                let ends_sentence = marks.ends_sentence(mark);
                let opened = text.strip_prefix('¿');
                let mark_before = Some(opened.and(marks.find("?")).unwrap_or_default());
                GoldWord {
                    text: opened.unwrap_or(text).into(),
                    mark,
                    mark_before,
                    ends_sentence,
                    case: Some(Case::Lower),
                }
            })
            .collect()
    }

    /// The inverse of [`read`].
    pub(super) fn write(words: &[GoldWord]) -> String {
        let marks = MarkSet::default();
        let token = |word: &GoldWord| {
            let opening = marks.opening_form(word.mark_before.expect("it stays labelled"));
            let mark = (word.mark != Label::NONE).then(|| format!("|{}", marks.symbol(word.mark)));
            format!("{}{}{}", String::from_iter(opening), word.text, mark.unwrap_or_default())
        };
        words.iter().map(token).collect::<Vec<_>>().join(" ")
    }
}
