//! How a language says its numbers.

use super::word_list::WordList;

#[derive(Clone, Copy)]
pub struct NumberWords {
    pub grammar: Option<NumberGrammar>,
    /// The words for a decimal separator and for `%`, with their capitals.
    pub point: &'static str,
    pub percent: &'static str,
    pub currencies: &'static [Currency],
    /// Words that need a count before them, which may be an article, as in `a hundred`.
    pub scales: WordList,
}

impl NumberWords {
    pub const NONE: Self =
        Self { grammar: None, point: "", percent: "", currencies: &[], scales: WordList::NONE };
}

pub struct Currency {
    /// What is written before an amount, and what after it. One of them is the symbol.
    pub before: &'static str,
    pub after: &'static str,
    /// Its name for one unit, and for any other amount.
    pub one: &'static str,
    pub many: &'static str,
}

#[derive(Clone, Copy)]
pub enum NumberGrammar {
    /// That of the crate `num2words`, with ordinals, years, codes, times and addresses.
    English,
    Composed(Numerals),
}

/// The words for the whole numbers under a million.
#[derive(Clone, Copy)]
pub struct Numerals {
    /// From zero to at least nineteen.
    pub small: WordList,
    /// From twenty to ninety.
    pub tens: WordList,
    /// Says any number that those lists lack.
    pub compose: fn(&Self, u32) -> String,
    /// The word for a hundred, if the years from 1100 to 1999 are counted in hundreds.
    pub hundred_in_years: Option<&'static str>,
}

impl Numerals {
    pub fn cardinal(&self, number: u32) -> String {
        match self.small.nth(number) {
            Some(word) => word.into(),
            None if number < 100 && number.is_multiple_of(10) => self.ten(number).into(),
            None => (self.compose)(self, number),
        }
    }

    /// The word for the tens of a number from 20 to 99.
    pub fn ten(&self, number: u32) -> &'static str {
        self.tens.nth(number / 10 - 2).expect("the number is under 100")
    }

    /// Says how many times `scale` goes into `number` unless that is once, then the scale's `name`,
    /// then any remainder after `joint`.
    pub fn scaled(&self, number: u32, scale: u32, name: &str, joint: &str) -> String {
        let head = match number / scale {
            1 => name.trim_start().into(),
            count => self.cardinal(count) + name,
        };
        self.followed(&head, joint, number % scale)
    }

    /// Says `head` and, unless `rest` is zero, `joint` and `rest`.
    pub fn followed(&self, head: &str, joint: &str, rest: u32) -> String {
        if rest == 0 { head.into() } else { format!("{head}{joint}{}", self.cardinal(rest)) }
    }
}
