//! Changes a training window's words so that they look like a speech recogniser's output.

mod english_numbers;
mod gold_word;
mod noise;
mod numerals;
#[cfg(test)]
mod tests;

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_core::{error::Result, refuse};
use virgule_spec::Augmentation;
use virgule_text::{Language, NumberGrammar};

pub(super) use self::gold_word::GoldWord;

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
            known.map(|rules| rules.tag).collect::<Vec<_>>().join(", ")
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

fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    language: &Language,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    let numbers = &language.numbers;
    match &numbers.grammar {
        Some(NumberGrammar::English) => english_numbers::spell_out(words, numbers, random),
        Some(NumberGrammar::Composed(numerals)) => numerals::spell_out(words, numbers, numerals),
        None => words,
    }
}
