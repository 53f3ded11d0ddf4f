//! Amounts: whole numbers and decimals, alone, as percentages and as money.

use super::{
    number::{Kind, Number, SMALLEST_ALONE, Verdict},
    numeral::Numeral,
    speech::Speech,
    whole::{LARGE, Whole},
};
use crate::language::{Currency, Tens};

/// An amount before its sign or its currency is known.
struct Amount {
    start: usize,
    /// The end of the words that the digits replace. A word such as `million` may follow them.
    digits_end: usize,
    end: usize,
    whole: u64,
    /// The decimals with their separator.
    decimals: String,
    /// The value of the words between `digits_end` and `end`.
    multiplier: u64,
    /// Whether it is a number only if a percent sign or a currency follows.
    needs_sign: bool,
}

impl<'a> Speech<'a> {
    /// The amount that starts at `at` with `whole`.
    pub(super) fn amount(self, at: usize, whole: Whole, previous: Option<&Number>) -> Number {
        let mut amount = self.with_decimals(at, whole);
        let is_one_word = whole.end == at + 1;
        let is_article = self.is_article(at);
        if amount.decimals.is_empty() {
            // `Een honderd jaar oud huis` has an article.
            let has_article = is_article && whole.end == at + 2;
            let is_homonym = is_one_word && self.forms.homonyms.contains(self.text(at));
            amount.needs_sign = has_article || (is_homonym && !self.has_measure(whole.end));
        } else if is_one_word && whole.value == 1 && amount.multiplier == 1 {
            // `At one point five people left` has no decimal.
            amount.needs_sign = self.forms.clock.cues.contains(self.before(at))
                || (is_article && self.forms.other_points.contains(self.text(at + 1)));
        }
        let mut number = self.with_sign(amount, previous);
        // `One million five hundred` is often short for 1,500,000.
        let may_be_short = whole.value > LARGE && (1..1000).contains(&(whole.value % LARGE));
        if may_be_short
            || self.may_count_things(at, whole)
            || self.needs_count(at)
            || self.has_doubtful_end(at, whole)
            || self.may_be_range(at, whole)
        {
            number.verdict = Verdict::Doubtful;
        }
        number
    }

    /// An amount such as `a hundred and ten` or `point five percent`.
    pub(super) fn amount_without_numeral(
        self,
        at: usize,
        previous: Option<&Number>,
    ) -> Option<Number> {
        self.joined_numeral(at + 1)?;
        if self.is_article(at) && self.needs_count(at + 1) {
            let whole = self.whole(at + 1).filter(|whole| whole.ordinal.is_none())?;
            return Some(self.amount(at, whole, previous));
        }
        let before = self.before(at);
        let is_noun = self.language.is_definite(before) || !self.language.is_function_word(before);
        if is_noun || !self.text(at).eq_ignore_ascii_case(self.language.numbers.point) {
            return None;
        }
        let mut amount = self.with_decimals(at, Whole { value: 0, end: at, ordinal: None });
        amount.needs_sign = amount.multiplier == 1;
        (!amount.decimals.is_empty()).then(|| self.with_sign(amount, previous))
    }

    /// Whether the first word may count what the rest describes: `twenty five dollar bills`.
    fn may_count_things(self, at: usize, whole: Whole) -> bool {
        let measure = self.joined(whole.end);
        let is_measure =
            self.forms.measures.contains(measure) || self.currency(whole.end).is_some();
        whole.end == at + 2
            && is_measure
            && !self.has_plural(whole.end)
            && self.has_plural(whole.end + 1)
            && self.forms.tens == Tens::Plain
    }

    /// Whether the last word may be the article of the next, as in `en deux mille un homme`.
    fn has_doubtful_end(self, at: usize, whole: Whole) -> bool {
        whole.end > at + 1
            && self.is_article(whole.end - 1)
            && !self.ends_phrase(whole.end)
            && !self.has_plural(whole.end)
            && !self.has_measure(whole.end)
            && self.point(whole.end).is_none()
    }

    /// Whether the number's `and` may be that of `between five hundred and two thousand`.
    fn may_be_range(self, at: usize, whole: Whole) -> bool {
        let is_opened =
            (at.saturating_sub(2)..at).any(|at| self.forms.between.contains(self.text(at)));
        let is_and = |at: usize| self.text(at) == self.forms.and;
        is_opened && (at..whole.end).any(is_and) && !(whole.end..whole.end + 3).any(is_and)
    }

    /// The decimal separator that the word at `at` stands for.
    pub(super) fn point(self, at: usize) -> Option<char> {
        if self.goes_on_with(at, self.language.numbers.point) {
            Some(self.forms.decimal_separator)
        } else {
            self.forms.other_points.contains(self.joined(at)).then_some('.')
        }
    }

    fn with_decimals(self, start: usize, whole: Whole) -> Amount {
        let mut amount = Amount {
            start,
            digits_end: whole.end,
            end: whole.end,
            whole: whole.value,
            decimals: String::new(),
            multiplier: 1,
            needs_sign: false,
        };
        // A version such as `one point two point three` has further parts. Only a part of one word
        // cannot be the end of one decimal and the start of another.
        while let Some(point) = self.point(amount.end)
            && let Some((digits, end)) = self.decimals(amount.end + 1)
            && (amount.decimals.is_empty() || (point == '.' && amount.end == whole.end + 2))
        {
            amount.decimals = format!("{}{point}{digits}", amount.decimals);
            amount.end = end;
        }
        if !amount.decimals.is_empty() {
            amount.digits_end = amount.end;
            while let Some(Numeral::Multiplier(multiplier @ 1000..)) =
                self.joined_numeral(amount.end)
                && multiplier > amount.multiplier
            {
                amount.multiplier = amount.multiplier.saturating_mul(multiplier);
                amount.end += 1;
            }
        } else if let Some(Numeral::Multiplier(multiplier @ LARGE..)) = self.numeral(whole.end - 1)
            && whole.end > start + 1
            && !(start..whole.end - 1)
                .any(|at| matches!(self.numeral(at), Some(Numeral::Multiplier(LARGE..))))
        {
            amount.whole /= multiplier;
            amount.multiplier = multiplier;
            amount.digits_end -= 1;
        }
        amount
    }

    /// The digits after a decimal separator, and their end. They are said one by one, or as a whole
    /// number after any zeros.
    fn decimals(self, at: usize) -> Option<(String, usize)> {
        if !self.is_joined(at) {
            return None;
        }
        let digits = self.digits(at);
        let zeros = digits.len() - digits.trim_start_matches('0').len();
        let rest = at + zeros;
        let is_thousands =
            |&end: &usize| matches!(self.numeral(end), Some(Numeral::Multiplier(1000..)));
        let end = (rest..self.words.len()).take(6).find(is_thousands).unwrap_or(self.words.len());
        match (Speech { words: &self.words[..end], ..self }).whole(rest) {
            Some(Whole { value: value @ 10..1000, end, ordinal: None }) if self.is_joined(rest) => {
                Some((format!("{}{value}", &digits[..zeros]), end))
            }
            _ if digits.is_empty() => None,
            _ => Some((digits.clone(), at + digits.len())),
        }
    }

    /// Where the words for `%` end, if they start at `at`.
    pub(super) fn percent(self, at: usize) -> Option<usize> {
        let mut phrases = self.forms.other_percents.iter().chain([&self.language.numbers.percent]);
        if self.is_joined(at) { phrases.find_map(|phrase| self.phrase(at, phrase)) } else { None }
    }

    pub(super) fn currency(self, at: usize) -> Option<&'a Currency> {
        let word = self.joined(at);
        self.language
            .numbers
            .currencies
            .iter()
            .find(|currency| word == currency.one || word == currency.many)
    }

    fn with_sign(self, amount: Amount, previous: Option<&Number>) -> Number {
        let Amount { start, digits_end, end, whole, multiplier, .. } = amount;
        let is_year =
            amount.decimals.is_empty() && multiplier == 1 && self.may_be_year(start..end, whole);
        let digits =
            if is_year { whole.to_string() } else { self.grouped(whole) } + &amount.decimals;
        let kind = if amount.decimals.is_empty() { Kind::Whole } else { Kind::Decimal };
        let mut number = Number::new(kind, whole, self.rewrite(start..digits_end, &digits));
        number.value = whole.saturating_mul(multiplier);
        number.words.end = end;

        // In `10 to $15 million`, the first number would seem to be no money.
        let ends_range = previous.is_some_and(|previous| {
            matches!(previous.kind, Kind::Whole | Kind::Decimal)
                && previous.value <= number.value
                && self.is_range(previous, start)
        });
        if let Some(end) = self.percent(end).filter(|_| multiplier == 1) {
            number.kind = Kind::Percentage;
            number.words.end = end;
            number.rewrites = vec![self.rewrite(start..end, digits + self.forms.percent_sign)];
        } else if !ends_range && let Some(money) = self.money(&amount) {
            number = Number { value: number.value, ..money };
        } else if amount.needs_sign {
            number.verdict = Verdict::Doubtful;
        } else if kind == Kind::Whole && number.value < SMALLEST_ALONE {
            number.verdict = Verdict::Small;
        }
        number
    }

    fn money(self, amount: &Amount) -> Option<Number> {
        let &Amount { start, digits_end, end, whole, multiplier, .. } = amount;
        let currency = self.currency(end)?;
        let Currency { before, after, .. } = currency;
        let digits = self.grouped(whole) + &amount.decimals;
        let is_article = self.is_article(start) && amount.decimals.is_empty();
        if multiplier > 1 {
            // A symbol that follows its amount is not written after a word.
            if before.is_empty()
                || end > digits_end + 1
                || is_article
                || self.is_also_a_measure(end)
            {
                return None;
            }
            let rewrite = self.rewrite(start..digits_end, format!("{before}{digits}"));
            let mut number = Number::new(Kind::Money, whole, rewrite);
            number.rewrites.push(self.rewrite(digits_end..end + 1, self.text(digits_end)));
            number.words.end = end + 1;
            return Some(number);
        }
        let (cents, last) = match self.cents(end + 1).filter(|_| amount.decimals.is_empty()) {
            Some(Whole { value, end, .. }) => {
                (format!("{}{value:02}", self.forms.decimal_separator), end)
            }
            None if self.is_also_a_measure(end) => return None,
            // The article of `a hundred dollar bill` must stay.
            None if is_article && self.text(end) == currency.one => return None,
            None => (String::new(), end + 1),
        };
        let rewrite = self.rewrite(start..last, format!("{before}{digits}{cents}{after}"));
        Some(Number::new(Kind::Money, whole, rewrite))
    }

    /// Whether the currency's name may be a weight, as `pounds` may.
    fn is_also_a_measure(self, at: usize) -> bool {
        self.forms.measures.contains(self.text(at))
    }

    /// The cents that follow the name of a currency, from `at` on.
    fn cents(self, at: usize) -> Option<Whole> {
        let has_link = self.forms.before_cents.contains(self.joined(at));
        let count = at + usize::from(has_link);
        let two_digits = self.two_digits(count);
        let cents =
            two_digits.or(self.below_hundred(count)).filter(|cents| cents.ordinal.is_none())?;
        if !self.is_joined(count) {
            None
        } else if self.forms.cents.contains(self.joined(cents.end)) {
            Some(Whole { end: cents.end + 1, ..cents })
        } else {
            // After `and`, a bare number may be the other end of a range.
            let opens_range = self.forms.range_links.contains(self.joined(cents.end))
                && self.joined_numeral(cents.end + 1).is_some();
            let is_bare = !self.goes_on_with(at, self.forms.and)
                && self.ends_phrase(cents.end)
                && !self.has_measure(cents.end)
                && !self.goes_on_with(cents.end, self.forms.dates.of)
                && !opens_range;
            if is_bare { two_digits } else { None }
        }
    }

    /// Whether the word at `at` names the currency of an amount whose cents may come next.
    pub(super) fn may_open_cents(self, at: usize) -> bool {
        self.currency(at).is_some()
            && self.follows_numeral(at)
            && matches!(self.joined_numeral(at + 1), Some(Numeral::Cardinal(..100)))
    }

    /// The digits of `value`, with the language's separator between its thousands.
    fn grouped(self, value: u64) -> String {
        if value < self.forms.smallest_grouped {
            return value.to_string();
        }
        let mut groups = format!("{:03}", value % 1000);
        let mut rest = value / 1000;
        while rest >= 1000 {
            groups = format!("{:03}{}{groups}", rest % 1000, self.forms.thousands_separator);
            rest /= 1000;
        }
        format!("{rest}{}{groups}", self.forms.thousands_separator)
    }
}
