//! Changes a training window's words so that they look like a speech recogniser's output.

mod noise;
mod numbers;

use std::borrow::Cow;

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_core::{
    error::Result,
    refuse,
    spec::Augmentation,
    text::{Case, Label, Language},
};

/// A word of a training window, with its gold labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct GoldWord<'a> {
    pub text: Cow<'a, str>,
    pub mark: Label,
    pub ends_sentence: bool,
    pub case: Option<Case>,
}

/// Refuses an augmentation that cannot be applied to text in all of `languages`.
pub fn check_languages(augmentation: &Augmentation, languages: &[String]) -> Result<()> {
    let other = languages.iter().find(|name| Language::new(name) != Language::new("en"));
    if let Some(language) = other.filter(|_| augmentation.spell_numbers > 0.) {
        refuse!(
            "train.spell_numbers can spell only English, and the corpus has `{language}`; take \
             the key out, or that language"
        );
    }
    Ok(())
}

/// Applies the augmentations that change words. `other_word` draws a word to insert or substitute.
pub(super) fn augment<'a>(
    mut words: Vec<GoldWord<'a>>,
    augmentation: &Augmentation,
    other_word: impl Fn(&mut ChaCha8Rng) -> GoldWord<'a>,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    if random.random_bool(augmentation.spell_numbers) {
        words = numbers::spell_out(words, random);
    }
    noise::misrecognise(words, augmentation, other_word, random)
}

#[cfg(test)]
mod testing {
    use virgule_core::text::MarkSet;

    use super::*;

    /// Reads words that have their marks after a `|`, as in `well|, yes|.`.
    pub(super) fn read(text: &str) -> Vec<GoldWord<'_>> {
        let marks = MarkSet::default();
        let words = text.split(' ').map(|token| token.split_once('|').unwrap_or((token, "0")));
        words
            .map(|(text, symbol)| {
                let mark = marks.parse(symbol).unwrap();
                let ends_sentence = marks.ends_sentence(mark);
                GoldWord { text: text.into(), mark, ends_sentence, case: Some(Case::Lower) }
            })
            .collect()
    }

    /// The inverse of [`read`].
    pub(super) fn write(words: &[GoldWord]) -> String {
        let token = |word: &GoldWord| match word.mark {
            Label::NONE => word.text.to_string(),
            mark => format!("{}|{}", word.text, MarkSet::default().symbol(mark)),
        };
        words.iter().map(token).collect::<Vec<_>>().join(" ")
    }
}
