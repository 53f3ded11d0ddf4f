//! Changes a training window's words so that they look like a speech recogniser's output.

mod noise;
mod numbers;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use itertools::Itertools;
use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_core::{error::Result, refuse};
use virgule_spec::Augmentation;
use virgule_text::{Case, Label, Language};

use self::numbers::spell_out;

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

/// Refuses an augmentation that cannot be applied to text in all of `languages`.
pub fn check_languages(augmentation: &Augmentation, languages: &[String]) -> Result<()> {
    let other = languages.iter().find(|name| Language::new(name).numbers.grammar.is_none());
    if augmentation.spell_numbers > 0.
        && let Some(language) = other
    {
        let known = Language::all_rules().iter().filter(|rules| rules.numbers.grammar.is_some());
        refuse!(
            "train.spell_numbers can spell only {}, and the corpus has `{language}`; take the key \
             out, or that language",
            known.map(|rules| rules.tag).join(", ")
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
        words = spell_out(words, language, random);
    }
    noise::misrecognise(words, augmentation, other_word, random)
}
