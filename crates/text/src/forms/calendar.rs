//! Years, days of the month and times of day.

use std::ops::Range;

use super::{
    number::{Kind, Number},
    numeral::Numeral,
    speech::Speech,
    whole::Whole,
};

/// The most words in a year, as in `two thousand and twenty five`.
const LONGEST_YEAR: usize = 5;

impl Speech<'_> {
    /// A year that is said in two halves, or a decade such as `nineteen nineties`.
    pub(super) fn year(self, at: usize, previous: Option<&Number>) -> Option<Number> {
        let century = self.century(at)?;
        if let Some(Numeral::Plural(decade @ 10..100)) = self.joined_numeral(at + 1) {
            let year = century * 100 + decade;
            let is_decade = decade.is_multiple_of(10) && !self.text(at + 1).ends_with("ths");
            let rewrite = self.rewrite(at..at + 2, format!("{year}s"));
            return (is_decade && century > 15).then(|| Number::new(Kind::Year, year + 1, rewrite));
        }
        let Whole { value: half, end, .. } = self.two_digits(at + 1)?;
        let follows_date = previous.is_some_and(|previous| match previous.kind {
            Kind::Day => previous.words.end + 2 >= at,
            Kind::Year => self.is_range(previous, at),
            _ => false,
        });
        let has_cue = follows_date || self.has_date_cue(at);
        // `Twenty thirty people` are about twenty five.
        let may_be_rough = half == century + 1 && century < 20
            || (half > century && half <= 2 * century + 10 && half.is_multiple_of(5));
        // `Nineteen twelve inch pizzas` are nineteen.
        let may_count = !self.ends_phrase(end) && self.has_plural(end + 1) && !self.has_plural(end);
        let may_be_price = matches!(half, 95 | 99)
            && (self.is_article(end) || self.forms.measures.contains(self.joined(end + 1)));
        let may_be_time = half < 60 && self.forms.clock.cues.contains(self.before(at));
        let is_recent = century == 19 || (century == 20 && half < 30);
        let is_doubtful = if has_cue {
            self.has_plural(end) && (may_be_rough || (end > at + 2 && half % 10 > 1))
        } else {
            !is_recent || may_be_rough || may_count || may_be_price || may_be_time
        };
        // In `twenty twenty one of them left`, the last word opens the clause.
        let ends_early =
            half % 10 == 1 && end > at + 2 && self.goes_on_with(end, self.forms.dates.of);
        if is_doubtful || ends_early || self.has_measure(end) || self.point(end).is_some() {
            return None;
        }
        let year = century * 100 + half;
        Some(Number::new(Kind::Year, year, self.rewrite(at..end, year.to_string())))
    }

    /// The first half of a year. An earlier one than 13 is more likely an hour.
    fn century(self, at: usize) -> Option<u64> {
        match self.numeral(at)? {
            Numeral::Cardinal(century @ 13..=20) if self.forms.dates.is_english_style => {
                Some(century)
            }
            _ => None,
        }
    }

    /// The second half of a year or of a time: `oh five`, or a number from 10 to 99.
    pub(super) fn two_digits(self, at: usize) -> Option<Whole> {
        let is_zero = self.forms.zeros.contains(self.joined(at))
            || self.joined_numeral(at) == Some(Numeral::Cardinal(0));
        let start = at + usize::from(is_zero);
        let whole = self.below_hundred(start)?;
        let fits = if is_zero { (1..10).contains(&whole.value) } else { whole.value >= 10 };
        (fits && self.is_joined(start) && whole.ordinal.is_none()).then_some(whole)
    }

    /// Whether a word such as `in`, `June` or `end of` stands before `at`.
    fn has_date_cue(self, at: usize) -> bool {
        let dates = &self.forms.dates;
        let before = self.before(at);
        let cue =
            if !before.is_empty() && before == dates.of { self.before(at - 1) } else { before };
        dates.cues.contains(cue) || dates.months.contains(cue)
    }

    /// Whether a year, a day or a time ends before `end`. A year needs a cue, unless the word at `end`
    /// `may_be_title`.
    pub(super) fn ends_date(self, end: usize, may_be_title: bool) -> bool {
        let is_date = |start: usize| {
            let value = match self.numeral(start) {
                Some(Numeral::Digits(value)) if start + 1 == end => Some(value),
                _ => self.whole(start).filter(|whole| whole.end == end).map(|whole| whole.value),
            };
            let has_halves = self.century(start).is_some_and(|century| century >= 19)
                && self.two_digits(start + 1).is_some_and(|half| half.end == end);
            let is_year = has_halves || matches!(value, Some(1901..=1999 | 2001..2100));
            let is_day = matches!(value, Some(1..=31))
                && self.forms.dates.is_english_style
                && self.forms.dates.months.contains(self.before(start));
            let is_time = value.is_some() && self.text(start).contains(':');
            (is_year && self.has_date_cue(start))
                || (may_be_title && (is_year || is_day || is_time))
        };
        (end.saturating_sub(LONGEST_YEAR)..end).any(is_date)
    }

    /// Whether a whole number may be a year, which has no separator.
    pub(super) fn may_be_year(self, words: Range<usize>, value: u64) -> bool {
        let is_round = value.is_multiple_of(100);
        (1000..2100).contains(&value)
            && !self.has_measure(words.end)
            && ((value > 2000 && !is_round)
                || (!self.has_plural(words.end)
                    && (value == 2000 || value == 1900 || self.has_date_cue(words.start))))
    }

    /// The day in `the third of May`, `le trois mai` or `May third`.
    pub(super) fn day(self, at: usize) -> Option<Number> {
        let dates = &self.forms.dates;
        let day = self.below_hundred(at).filter(|day| (1..=31).contains(&day.value))?;
        let with_ending = format!("{}{}", day.value, day.ordinal.unwrap_or_default());
        let has_of = self.goes_on_with(day.end, dates.of);
        let precedes_month = dates.months.contains(self.joined(day.end + usize::from(has_of)));
        let text = if !dates.is_english_style {
            let is_article = self.is_article(at) && day.end == at + 1;
            // Only the first day is an ordinal, unless all are: `quarta de maio` is a Wednesday.
            let is_day =
                day.ordinal.is_none() || day.value == 1 || self.language.ordinals_have_a_stop;
            (precedes_month && is_day && !is_article).then_some(with_ending)?
        } else if precedes_month && has_of {
            day.ordinal.and(Some(with_ending))?
        } else {
            self.day_after_month(at, day)?
        };
        Some(Number::new(Kind::Day, day.value, self.rewrite(at..day.end, text)))
    }

    fn day_after_month(self, at: usize, day: Whole) -> Option<String> {
        let dates = &self.forms.dates;
        let has_article = self.language.is_definite(self.before(at));
        let month = at - usize::from(has_article);
        if !dates.months.contains(self.before(month)) {
            return None;
        }
        let has_year = self.is_joined(day.end)
            && (self.century(day.end).is_some() && self.two_digits(day.end + 1).is_some()
                || self.whole(day.end).is_some_and(|year| (1900..2100).contains(&year.value)));
        // Neither `you may first ask` nor `in June first quarter sales` has a day.
        let stands_alone = !self.is_joined(day.end)
            || (self.ends_phrase(day.end) && (day.value > 2 || self.has_date_cue(month - 1)));
        let is_day = day.ordinal.is_some()
            && !self.has_measure(day.end)
            && (stands_alone || (day.value > 9 && day.value % 10 != 2));
        if !has_year && !is_day {
            return None;
        }
        let ending = if has_article { day.ordinal? } else { "" };
        Some(format!("{}{ending}{}", day.value, if has_year { "," } else { "" }))
    }

    /// A time of day. It needs a word that tells it from two numbers, a price or a code.
    pub(super) fn time(self, at: usize) -> Option<Number> {
        let clock = &self.forms.clock;
        let hour =
            self.below_hundred(at).filter(|hour| hour.value <= 24 && hour.ordinal.is_none())?;
        let has_hour_word = clock.hour_words.contains(self.joined(hour.end));
        let has_cue = clock.cues.contains(self.before(at));
        let mut text = hour.value.to_string();
        let mut end = hour.end;
        let minutes = self.minutes(hour.end + usize::from(has_hour_word), has_hour_word);
        if let Some(minutes) = minutes {
            text = format!("{text}{}{:02}", clock.separator, minutes.value);
            text += if has_hour_word { clock.ending } else { "" };
            end = minutes.end;
        }
        let meridiem = clock.meridiems.iter().find_map(|&(spoken, written)| {
            Some(self.rewrite(end..self.phrase(end, spoken)?, written))
        });
        let meridiem = meridiem.filter(|_| self.is_joined(end) && hour.value <= 12);
        let is_time = match minutes {
            _ if meridiem.is_some() => true,
            None => has_hour_word && has_cue && !self.is_article(at),
            Some(_) if self.has_measure(end) => false,
            Some(_) if has_hour_word => !self.has_plural(end),
            Some(_) => {
                let is_range = at >= 2 && self.forms.between.contains(self.text(at - 2));
                let has_part_of_day = self.is_joined(end)
                    && clock.parts_of_day.iter().any(|part| self.phrase(end, part).is_some());
                !is_range
                    && (has_part_of_day || (clock.cues_suffice && has_cue && self.ends_phrase(end)))
            }
        };
        if !is_time {
            return None;
        }
        let mut number = Number::new(Kind::Time, hour.value, self.rewrite(at..end, text));
        if let Some(meridiem) = meridiem {
            number.words.end = meridiem.words.end;
            number.rewrites.push(meridiem);
        }
        Some(number)
    }

    /// The minutes that start at `at`, after an hour.
    fn minutes(self, at: usize, has_hour_word: bool) -> Option<Whole> {
        let has_link = self.forms.clock.cues_suffice && self.goes_on_with(at, self.forms.and);
        let at = at + usize::from(has_link);
        let mut minutes = self.two_digits(at);
        if minutes.is_none() && (has_hour_word || has_link) && self.is_joined(at) {
            minutes = self.below_hundred(at).filter(|few| few.value == 5 && few.ordinal.is_none());
        }
        minutes.filter(|minutes| minutes.value < 60)
    }
}
