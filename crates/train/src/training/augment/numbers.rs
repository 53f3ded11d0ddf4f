//! Spells out numbers, and English addresses, as a speech recogniser writes them.

use std::{iter::Peekable, vec};

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_text::{
    Case, Label, Language, NumberGrammar, NumberWords,
    spoken::{composed, english, is_digits},
};

use super::GoldWord;

type Rest<'a> = Peekable<vec::IntoIter<GoldWord<'a>>>;

/// Replaces each number and address by its spoken words. The first of those takes its mark before,
/// and the last its mark after.
pub(super) fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    language: &Language,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    let numbers = &language.numbers;
    let Some(grammar) = &numbers.grammar else { return words };
    let mut result = Vec::new();
    let mut rest = words.into_iter().peekable();
    while let Some(mut word) = rest.next() {
        let first = result.len();
        match grammar {
            NumberGrammar::English => {
                let spoken = say_in_english(&mut word, &mut rest, numbers, random);
                let parts = spoken.iter().flat_map(|spoken| spoken.split([' ', '-']));
                result.extend(parts.filter_map(|part| word.part(part.into(), Case::Lower)));
            }
            NumberGrammar::Composed(numerals) => {
                if word.text.len() <= 3 && is_digits(&word.text) {
                    word.take_group(&mut rest, '.');
                }
                let spoken = composed::spoken_form(&word.text, numbers, numerals);
                let parts = spoken.iter().flat_map(|spoken| spoken.split(' '));
                result.extend(
                    parts.filter_map(|part| word.part(part.to_lowercase(), Case::of(part))),
                );
            }
        }
        if let Some(last) = result[first..].last_mut() {
            last.mark = word.mark;
            last.ends_sentence = word.ends_sentence;
            result[first].mark_before = word.mark_before;
        } else {
            result.push(word);
        }
    }
    result
}

/// `word` takes in those of the `rest` that belong to the same number.
fn say_in_english<'a>(
    word: &mut GoldWord<'a>,
    rest: &mut Rest<'a>,
    numbers: &NumberWords,
    random: &mut ChaCha8Rng,
) -> Option<String> {
    let is_currency = |c| numbers.currencies.iter().any(|known| known.before.starts_with(c));
    let head = word.text.trim_start_matches(is_currency);
    if head.len() <= 3 && is_digits(head) && !head.starts_with('0') {
        while word.take_group(rest, ',') {}
    }
    let next = rest.peek().map(|next| &*next.text);
    let scale = next.filter(|next| word.is_bare() && numbers.scales.contains(next));
    let choose = &mut |chance| random.random_bool(chance);
    let money = english::money(&word.text, scale, numbers, choose);
    if money.is_some() && scale.is_some() {
        *word = rest.next().expect("the scale is the next word");
    }
    money.or_else(|| english::spoken_form(&word.text, numbers, choose))
}

impl GoldWord<'_> {
    /// One of the words that say this one, as yet without marks.
    fn part(&self, text: String, case: Case) -> Option<Self> {
        let mark_before = self.mark_before.map(|_| Label::NONE);
        (!text.is_empty()).then(|| Self {
            text: text.into(),
            mark_before,
            case: Some(case),
            ..Self::default()
        })
    }

    fn is_bare(&self) -> bool {
        self.mark == Label::NONE && !self.ends_sentence
    }

    /// Joins the next word to this one after `separator` if it is a group of three digits, as some
    /// corpora write `10 000`. Returns whether it did.
    fn take_group(&mut self, words: &mut Peekable<vec::IntoIter<Self>>, separator: char) -> bool {
        let is_group =
            |next: &Self| self.is_bare() && next.text.len() == 3 && is_digits(&next.text);
        let Some(group) = words.next_if(is_group) else { return false };
        let text = format!("{}{separator}{}", self.text, group.text).into();
        *self = Self { text, mark_before: self.mark_before, ..group };
        true
    }
}
