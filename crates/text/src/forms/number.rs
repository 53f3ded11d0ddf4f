//! A number of any kind, and whether it is written in digits.

use std::ops::Range;

use super::{
    Form, FormKind, Rewrite,
    letters::letter,
    numeral::Numeral,
    speech::{Speech, steps},
    whole::Whole,
};

/// A smaller number stays a word where it stands alone, as in `no one` and `the first time`.
pub(super) const SMALLEST_ALONE: u64 = 10;

/// A longer run of digits is taken for counting.
const LONGEST_CODE: usize = 24;

pub(super) struct Number {
    pub words: Range<usize>,
    pub kind: Kind,
    /// Its value, without any decimals.
    pub value: u64,
    /// The value of its digits, which is less if a word such as `million` follows them.
    pub shown: u64,
    pub rewrites: Vec<Rewrite>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Whole,
    Decimal,
    Percentage,
    Money,
    Ordinal,
    Code,
    Year,
    Day,
    Time,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Written,
    /// It stays in words, unless it opens a range whose other end is written.
    Small,
    Doubtful,
}

impl Number {
    pub(super) fn new(kind: Kind, value: u64, rewrite: Rewrite) -> Self {
        Self {
            words: rewrite.words.clone(),
            kind,
            value,
            shown: value,
            rewrites: vec![rewrite],
            verdict: Verdict::Written,
        }
    }
}

impl From<Number> for Form {
    fn from(Number { words, kind, rewrites, verdict, .. }: Number) -> Self {
        Self {
            words,
            rewrites: if verdict == Verdict::Written { rewrites } else { Vec::new() },
            kind: match kind {
                Kind::Whole | Kind::Ordinal | Kind::Code | Kind::Year => FormKind::Divisible,
                _ => FormKind::Other,
            },
        }
    }
}

impl Speech<'_> {
    /// The number that starts at `at`. Every number word is in one, if only a doubtful one.
    pub(super) fn number(self, at: usize, previous: Option<&Number>) -> Option<Number> {
        let Some(numeral) = self.numeral(at) else {
            return self.amount_without_numeral(at, previous);
        };
        let number = self
            .time(at)
            .or_else(|| self.day(at))
            .or_else(|| self.year(at, previous))
            .or_else(|| self.code(at))
            .or_else(|| match self.whole(at)? {
                whole @ Whole { ordinal: Some(ending), .. } => {
                    Some(self.ordinal(at, whole, ending))
                }
                whole => Some(self.amount(at, whole, previous)),
            });
        let as_it_stands = || Number {
            verdict: Verdict::Doubtful,
            ..Number::new(Kind::Whole, numeral.value(), self.rewrite(at..at + 1, self.text(at)))
        };
        Some(number.unwrap_or_else(as_it_stands))
    }

    /// Most ordinals are also fractions, so one needs a determiner: `the tenth`, but not `a tenth`.
    fn ordinal(self, at: usize, whole: Whole, ending: &str) -> Number {
        let before = self.before(at);
        let is_determined = self.language.is_definite(before)
            || before.ends_with("'s")
            || self.words[at].elided > 0;
        // `The thirty second ad` may last thirty seconds, and `the hundredth of a second` is one.
        let last = self.text(whole.end - 1).rsplit('-').next().unwrap_or_default();
        let may_measure = whole.value > 20 && self.forms.measures.contains(last);
        let is_fraction = self.forms.fraction_cues.contains(self.joined(whole.end))
            || self.words.get(whole.end).is_some_and(|next| next.elided > 0);
        let counts = whole.end > at + 1 && self.has_plural(whole.end);
        let verdict = if !is_determined || may_measure || is_fraction || counts {
            Verdict::Doubtful
        } else if whole.value < SMALLEST_ALONE {
            Verdict::Small
        } else {
            Verdict::Written
        };
        let rewrite = self.rewrite(at..whole.end, format!("{}{ending}", whole.value));
        Number { verdict, ..Number::new(Kind::Ordinal, whole.value, rewrite) }
    }

    /// Three or more digits that are said one by one, as in a telephone number.
    fn code(self, at: usize) -> Option<Number> {
        self.numeral(at).filter(|numeral| matches!(numeral, Numeral::Cardinal(..10)))?;
        let digits = self.digits(at);
        let end = at + digits.len();
        if digits.len() < 3 {
            return None;
        }
        // Digits that rise are more often a list than a code.
        let rises = steps(&digits).all(|step| step > 0)
            || steps(&digits).all(|step| (0..=1).contains(&step));
        let is_counting = rises || steps(&digits).all(|step| step == -1);
        let is_rough_count = steps(&digits).all(|step| step >= 0) && self.has_plural(end);
        let may_be_time = digits.len() == 3
            && digits.as_bytes()[1] == b'0'
            && self.language.is_function_word(self.before(at))
            && !self.language.is_definite(self.before(at));
        // The `oh` of `oh two one` may be a zero, and the `one` of `q one` belongs to its letter.
        let before = self.before(at);
        let may_start_earlier = self.forms.zeros.contains(before)
            || (letter(before).is_some() && !self.language.is_function_word(before));
        let is_doubtful = is_counting
            || is_rough_count
            || may_be_time
            || may_start_earlier
            || self.has_measure(end)
            || self.is_article(end - 1)
            || digits.len() > LONGEST_CODE;
        let verdict = if is_doubtful { Verdict::Doubtful } else { Verdict::Written };
        // The words of a count are apart, so that commas may come between them.
        let end = if is_counting { at + 1 } else { end };
        Some(Number { verdict, ..Number::new(Kind::Code, 1, self.rewrite(at..end, digits)) })
    }

    /// The digits that are said one by one from `at` on.
    pub(super) fn digits(self, at: usize) -> String {
        let digit = |index: usize| match self.numeral(index) {
            _ if index > at && !self.is_joined(index) => None,
            Some(Numeral::Cardinal(value @ ..10)) => char::from_digit(value as u32, 10),
            _ => self.forms.zeros.contains(self.text(index)).then_some('0'),
        };
        (at..).map_while(digit).collect()
    }
}
