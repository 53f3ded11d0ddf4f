//! Joins number words into a whole number.

use super::{Bond, numeral::Numeral, speech::Speech};
use crate::language::Tens;

/// A multiplier of this much or more stays a word at the end of a number, as in `250 million`.
pub(super) const LARGE: u64 = 1_000_000;

const LIMIT: u64 = 1_000_000_000_000_000;

#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub value: u64,
    /// The index of the word after it.
    pub end: usize,
    /// The ending that is written after it, if it is an ordinal.
    pub ordinal: Option<&'static str>,
}

/// What a number can be followed by without a carry: under 100 after 300, and nothing after 7.
pub(super) fn room(value: u64) -> u64 {
    let mut room = 1;
    while value > 0 && value.is_multiple_of(room * 10) {
        room *= 10;
    }
    room
}

impl Speech<'_> {
    /// The longest whole number that starts at `at`.
    pub(super) fn whole(self, at: usize) -> Option<Whole> {
        let whole = self.below(at, LIMIT)?;
        // In `one hundred and two hundred`, the `two` belongs to the second number.
        if let Some(Numeral::Multiplier(_)) = self.joined_numeral(whole.end)
            && let Some(link) = (at..whole.end).rfind(|&at| self.text(at) == self.forms.and)
            && self.numeral(link - 1).is_some_and(|before| before.value() >= 100)
            && self.below_hundred(link + 1).is_some_and(|count| count.end == whole.end)
        {
            return Speech { words: &self.words[..link], ..self }.below(at, LIMIT);
        }
        Some(whole)
    }

    fn below(self, at: usize, limit: u64) -> Option<Whole> {
        let mut whole = self.below_hundred(at).or_else(|| self.one_word(at))?;
        if whole.value >= limit {
            return None;
        }
        // After its tens or units, a number can only be multiplied.
        let mut is_complete = whole.value < 100;
        while whole.ordinal.is_none() {
            if let Some(product) = self.multiplied(whole).filter(|product| product.value < limit) {
                whole = product;
                is_complete = false;
            } else if !is_complete && let Some(rest) = self.rest(whole) {
                whole = Whole { value: whole.value + rest.value, ..rest };
                is_complete = true;
            } else {
                break;
            }
        }
        Some(whole)
    }

    fn multiplied(self, count: Whole) -> Option<Whole> {
        let Some(Numeral::Multiplier(multiplier)) = self.joined_numeral(count.end) else {
            return None;
        };
        let fits = match multiplier {
            100 => count.value <= self.forms.most_hundreds && !count.value.is_multiple_of(10),
            _ => count.value < multiplier && count.value > 0,
        };
        let value = count.value.checked_mul(multiplier)?;
        fits.then_some(Whole { value, end: count.end + 1, ordinal: None })
    }

    /// What is added to the hundreds or thousands of `head`.
    fn rest(self, head: Whole) -> Option<Whole> {
        let room = match self.numeral(head.end - 1)? {
            Numeral::Multiplier(multiplier) => multiplier,
            last => room(last.value()).min(if last.value() < LARGE { 1000 } else { LARGE }),
        };
        let has_link =
            self.forms.has_and_after_hundreds && self.goes_on_with(head.end, self.forms.and);
        let at = head.end + usize::from(has_link);
        if room < 100 || !self.is_joined(at) || self.needs_count(at) {
            return None;
        }
        let rest = self.below(at, room)?;
        // `Two thousand and two hundred people` may be two numbers, unless all parts are linked so.
        let is_apart = has_link && rest.value >= 100 && self.forms.tens != Tens::Linked;
        (rest.value > 0 && !is_apart).then_some(rest)
    }

    /// Whether the word is a multiplier that is no number by itself, as `million` is.
    pub(super) fn needs_count(self, at: usize) -> bool {
        matches!(self.numeral(at), Some(Numeral::Multiplier(value))
            if value >= LARGE || self.language.numbers.scales.contains(self.text(at)))
    }

    fn one_word(self, at: usize) -> Option<Whole> {
        let (value, ordinal) = match self.numeral(at)? {
            Numeral::Cardinal(value) | Numeral::Multiplier(value) => (value, None),
            Numeral::Ordinal(value, ending) => (value, Some(ending)),
            Numeral::Plural(_) | Numeral::Unclear(_) | Numeral::Digits(_) => return None,
        };
        Some(Whole { value, end: at + 1, ordinal })
    }

    pub(super) fn below_hundred(self, at: usize) -> Option<Whole> {
        let mut whole = self.one_word(at).filter(|whole| whole.value < 100)?;
        while whole.ordinal.is_none() {
            let has_link = self.goes_on_with(whole.end, self.forms.and);
            let at = whole.end + usize::from(has_link);
            let Some(next) = self.one_word(at).filter(|_| self.is_joined(at)) else { break };
            let Some(value) = add_tens(self.forms.tens, whole.value, has_link, next) else { break };
            whole = Whole { value, ..next };
        }
        Some(whole)
    }

    /// How closely the word at `at` is tied to the next, which is in the same whole number.
    pub(super) fn bond_in_number(self, at: usize) -> Bond {
        let starts_anew = self.numeral(at).is_some()
            && !self.needs_count(at + 1)
            && self.percent(at + 1).is_none()
            && (self.numeral(at + 1).is_some() || self.text(at + 1) == self.forms.and);
        if starts_anew { Bond::Likely } else { Bond::Firm }
    }
}

/// The number under a hundred that `first` and `second` make together, if they make one.
fn add_tens(tens: Tens, first: u64, has_link: bool, second: Whole) -> Option<u64> {
    let is_ten = |value: u64| (20..100).contains(&value) && value.is_multiple_of(10);
    let is_unit = |value: u64| (1..10).contains(&value);
    let Whole { value: second, ordinal, .. } = second;
    let adds_up = match tens {
        Tens::Plain => !has_link && is_ten(first) && is_unit(second),
        Tens::Linked => has_link && is_ten(first) && is_unit(second) && ordinal.is_none(),
        Tens::UnitsFirst => has_link && is_unit(first) && is_ten(second),
        Tens::Vigesimal => match (first, second) {
            (4, 20) if !has_link => return Some(80),
            (80, 1..20) | (10, 7..10) | (60, 10 | 12..20) => !has_link,
            (60, 11) => true,
            _ => is_ten(first) && is_unit(second) && has_link == (second == 1),
        },
    };
    adds_up.then_some(first + second)
}
