//! What the words beside a number say about it. A number that may be part of something larger stays
//! in words, and so does the rest of that.

use super::{
    Gap,
    number::{Kind, Number, Verdict},
    numeral::Numeral,
    speech::Speech,
    whole::room,
};

/// The most words between the ends of a range, as in `dai cinque fino ai diecimila`.
const LONGEST_LINK: usize = 3;

impl Speech<'_> {
    pub(super) fn weigh_neighbours(self, numbers: &mut [Number]) {
        for number in numbers.iter_mut() {
            if self.is_left_open(number) {
                number.verdict = Verdict::Doubtful;
            }
        }
        // In `twenty, thirty or forty thousand`, the multiplier reaches back to the first number.
        let mut is_shared = false;
        for second in (1..numbers.len()).rev() {
            let [first, second] = &mut numbers[second - 1..=second] else { continue };
            let goes_before = first.kind == Kind::Whole
                && first.value < second.value
                && self.is_range(first, second.words.start);
            is_shared = (is_shared && goes_before) || self.may_share_multiplier(first, second);
            if is_shared || self.may_be_one_number(first, second) {
                first.verdict = Verdict::Doubtful;
                second.verdict = Verdict::Doubtful;
            }
        }
        for second in 1..numbers.len() {
            let [first, second] = &mut numbers[second - 1..=second] else { continue };
            let opens_range = first.value < second.shown
                && second.kind != Kind::Year
                && second.shown < 1000
                && !self.is_article(first.words.start)
                && self.is_tight_range(first, second);
            match (first.verdict, second.verdict) {
                (Verdict::Small, Verdict::Written) if opens_range => {
                    first.verdict = Verdict::Written
                }
                (Verdict::Small, Verdict::Written) | (Verdict::Written, Verdict::Small)
                    if self.may_be_time_or_score(first, second) =>
                {
                    first.verdict = Verdict::Doubtful;
                    second.verdict = Verdict::Doubtful;
                }
                _ => {}
            }
        }
    }

    /// Whether words that are no numbers change its value: `several hundred`, `twelve and a half`,
    /// `point twenty five`. A letter beside it may make it a name, as in `seat twelve b`.
    fn is_left_open(self, number: &Number) -> bool {
        let forms = self.forms;
        let start = number.words.start;
        let end = number.words.end;
        let before = self.before(start);
        let is_vague = forms.vague_counts.iter().any(|count| before.ends_with(count))
            && (number.kind == Kind::Code
                || matches!(self.numeral(start), Some(Numeral::Multiplier(_)))
                || room(number.value) == number.value && number.value >= 100);
        let half = end + 1 + usize::from(self.is_article(end + 1));
        let has_half = number.kind == Kind::Whole
            && self.goes_on_with(end, forms.and)
            && forms.halves.contains(self.joined(half));
        let follows_point =
            before.eq_ignore_ascii_case(self.language.numbers.point) && !before.is_empty();
        let has_letter = matches!(number.kind, Kind::Whole | Kind::Code)
            && ((self.is_joined(end) && self.is_lone_letter(end))
                || (self.is_joined(start) && self.is_lone_letter(start - 1)));
        is_vague || has_half || follows_point || has_letter
    }

    fn is_lone_article(self, number: &Number) -> bool {
        number.words.len() == 1 && self.is_article(number.words.start)
    }

    /// Whether two numbers are linked as in `ten to five` or `cinq heures moins dix`.
    fn may_be_time_or_score(self, first: &Number, second: &Number) -> bool {
        let clock = &self.forms.clock;
        let is_linked = match self.between(first, second.words.start).as_deref() {
            Some(&[link]) => clock.links.contains(link) || self.is_tight_range(first, second),
            Some(&[hours, link]) if clock.hour_words.contains(hours) => clock.links.contains(link),
            Some(&[link, article]) => clock.links.contains(link) && clock.cues.contains(article),
            _ => false,
        };
        let is_part = |number: &Number| {
            number.kind == Kind::Whole && number.value < 60 && !self.is_lone_article(number)
        };
        is_linked && is_part(first) && is_part(second)
    }

    /// Whether `number` may be the cents of some money before it.
    fn may_be_cents(self, number: &Number) -> bool {
        number.kind == Kind::Whole && number.value < 100 && !self.has_measure(number.words.end)
    }

    /// The words between `first` and `end`, without fillers. It is `None` if they are many, or if a
    /// sentence ends there.
    fn between(&self, first: &Number, end: usize) -> Option<Vec<&str>> {
        let gaps = self.words.get(first.words.end - 1..end)?;
        if gaps.len() > 2 * LONGEST_LINK || gaps.iter().any(|word| word.gap == Gap::End) {
            return None;
        }
        let words = gaps[1..].iter().map(|word| word.text.as_str());
        let words: Vec<_> = words.filter(|word| !self.language.fillers.contains(word)).collect();
        (words.len() <= LONGEST_LINK).then_some(words)
    }

    /// Whether `first` and the number at `second` may be the ends of a range.
    pub(super) fn is_range(self, first: &Number, second: usize) -> bool {
        let is_link =
            |word: &&str| *word == self.forms.and || self.forms.range_links.contains(word);
        let Some(words) = self.between(first, second) else { return false };
        // In `five people and ten thousand dollars`, the first number is complete.
        let link = words.iter().find(|word| is_link(word) || !self.language.is_function_word(word));
        words.is_empty() || link.is_some_and(is_link)
    }

    fn is_tight_range(self, first: &Number, second: &Number) -> bool {
        let link = self.joined(first.words.end);
        let is_opened = self.forms.between.contains(self.before(first.words.start));
        first.words.end + 1 == second.words.start
            && (self.forms.range_links.contains(link) || (is_opened && link == self.forms.and))
    }

    /// Whether two numbers may be a time, a score, a code or one number that was not read as one.
    fn may_be_one_number(self, first: &Number, second: &Number) -> bool {
        let Some(between) = self.between(first, second.words.start) else { return false };
        let last = first.words.end - 1;
        let start = second.words.start;
        let is_bare = (first.words.end..=start).all(|at| self.is_joined(at));
        let is_open = matches!(first.kind, Kind::Whole | Kind::Year);
        let adds_up = is_open && second.value < room(first.value) && !self.is_lone_article(second);
        let multiplies = matches!(self.numeral(start), Some(Numeral::Multiplier(_)));
        match between[..] {
            [] if self.is_lone_article(first) => multiplies && is_bare,
            [] if self.is_lone_article(second) => false,
            [] if is_bare && last + 1 == start => self.are_confusable(first, second),
            // A comma or a filler is between them.
            [] => {
                let is_filled = last + 1 < start;
                (adds_up && (is_filled || room(first.value) > 10))
                    || (self.needs_count(start) && first.kind != Kind::Percentage)
                    || (is_filled && is_bare && self.are_confusable(first, second))
            }
            [link] if link == self.forms.and => {
                let may_be_time = first.value <= 24
                    && second.kind == Kind::Whole
                    && self.forms.clock.cues_suffice
                    && self.forms.clock.cues.contains(self.before(first.words.start));
                let has_cents = first.kind == Kind::Money
                    && self.may_be_cents(second)
                    && !self.is_lone_article(second)
                    && !self.has_plural(second.words.end);
                is_bare && (may_be_time || has_cents || (adds_up && second.kind != Kind::Ordinal))
            }
            [link] if self.forms.zeros.contains(link) => is_bare,
            [_] if self.may_open_cents(last + 1) => is_bare && self.may_be_cents(second),
            [_] => is_bare && self.point(first.words.end).is_some(),
            _ => false,
        }
    }

    /// Whether two numbers that follow each other directly are unclear.
    fn are_confusable(self, first: &Number, second: &Number) -> bool {
        let start = second.words.start;
        let ends_in_numeral = self.numeral(first.words.end - 1).is_some();
        match (first.kind, second.kind) {
            _ if self.has_measure(start) && second.words.len() == 1 => false,
            (Kind::Day, Kind::Year | Kind::Whole) => !first.rewrites[0].text.ends_with(','),
            // `The first twenty people` is clear.
            (Kind::Ordinal, Kind::Ordinal) => true,
            (Kind::Ordinal, _) => false,
            (_, Kind::Ordinal) => first.value < 100 || second.value >= 100,
            // In `dix pour cent mille`, the `cent` is part of the second number.
            (Kind::Percentage, _) => {
                ends_in_numeral
                    && (second.value < 100 || second.value.is_multiple_of(1000))
                    && second.kind != Kind::Percentage
            }
            (Kind::Money, _) => self.may_be_cents(second),
            _ => ends_in_numeral,
        }
    }

    /// Whether the multiplier of `second` may be meant for `first` too, as in `two or three hundred`.
    fn may_share_multiplier(self, first: &Number, second: &Number) -> bool {
        let shares = |multiplier: u64| {
            let mut most = second.shown / multiplier;
            // A range may fall, as in `from fifty to thirty thousand`.
            if multiplier == 1000 && most > 0 {
                most = most.max(999);
            }
            (1..=most).contains(&first.value)
                && second.shown.is_multiple_of(multiplier / 10)
                && (multiplier > 100 || second.shown < 10_000)
        };
        matches!(first.kind, Kind::Whole | Kind::Decimal)
            && !matches!(second.kind, Kind::Year | Kind::Ordinal)
            && [100, 1000].into_iter().any(shares)
            && if self.is_lone_article(first) {
                self.is_tight_range(first, second)
            } else {
                self.is_range(first, second.words.start)
            }
    }
}
