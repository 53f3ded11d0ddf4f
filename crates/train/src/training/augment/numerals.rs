//! Spells out numbers with the numerals that a language's file gives.

use virgule_text::{
    Case, NumberWords, Numerals,
    spoken::{composed::spoken_form, is_digits},
};

use super::gold_word::GoldWord;

/// Replaces each number by its spoken words.
pub(super) fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    numbers: &NumberWords,
    numerals: &Numerals,
) -> Vec<GoldWord<'a>> {
    let mut result = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        if word.text.len() <= 3 && is_digits(&word.text) {
            word.take_group(&mut words, '.');
        }
        let Some(spoken) = spoken_form(&word.text, numbers, numerals) else {
            result.push(word);
            continue;
        };
        let first = result.len();
        word.say_as(spoken.to_lowercase().split(' '), &mut result);
        for (said, spelling) in result[first..].iter_mut().zip(spoken.split(' ')) {
            said.case = Some(Case::of(spelling));
        }
    }
    result
}
