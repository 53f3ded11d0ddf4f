//! Spells out English numbers and addresses as a speech recogniser writes them.

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_text::{
    NumberWords,
    spoken::{english, is_digits},
};

use super::gold_word::GoldWord;

/// Replaces each number and address by its spoken words. The last of those takes its mark.
pub(super) fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    numbers: &NumberWords,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    let mut result = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        let head = word.text.trim_start_matches(|c| {
            numbers.currencies.iter().any(|known| known.before.starts_with(c))
        });
        if head.len() <= 3 && is_digits(head) && !head.starts_with('0') {
            while word.take_group(&mut words, ',') {}
        }
        let next = words.peek().map(|next| &*next.text);
        let scale = next.filter(|next| word.is_bare() && numbers.scales.contains(next));
        let choose = &mut |chance| random.random_bool(chance);
        let money = english::money(&word.text, scale, numbers, choose);
        if money.is_some() && scale.is_some() {
            word = words.next().expect("the scale is the next word");
        }
        let Some(spoken) = money.or_else(|| english::spoken_form(&word.text, numbers, choose))
        else {
            result.push(word);
            continue;
        };
        word.say_as(spoken.split([' ', '-']), &mut result);
    }
    result
}
