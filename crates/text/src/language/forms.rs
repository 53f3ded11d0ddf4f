//! The words that a language says its numbers, times and addresses with, and how it writes them.

use super::word_list::WordList;

#[derive(Clone, Copy)]
pub struct WrittenForms {
    pub thousands_separator: &'static str,
    /// The smallest number that has that separator.
    pub smallest_grouped: u64,
    pub decimal_separator: char,
    /// The sign, with any space before it.
    pub percent_sign: &'static str,
    /// Each ending that the crate `text2num` gives an ordinal, with the one that is written.
    pub ordinal_endings: &'static [(&'static str, &'static str)],

    /// The words that multiply the count before them, with their values.
    pub multipliers: &'static [(WordList, u64)],
    /// Number words that `text2num` lacks, with their values.
    pub more_numerals: &'static [(WordList, u64)],
    /// Words that `text2num` mistakes for numbers.
    pub not_numerals: WordList,
    /// Number words that also mean something else, as `venti` means winds.
    pub homonyms: WordList,
    /// Each ending of a plural such as `eighties`, with that of its singular.
    pub plural_numerals: &'static [(&'static str, &'static str)],
    /// Words that mean zero only inside a number, as in `nineteen oh five`.
    pub zeros: WordList,
    pub tens: Tens,
    pub and: &'static str,
    /// Whether `and` may follow the hundreds or thousands of a number.
    pub has_and_after_hundreds: bool,
    /// The largest count of hundreds, as in `forty five hundred`.
    pub most_hundreds: u64,
    /// Words for a decimal separator that is written as a full stop, whatever the usual one is.
    pub other_points: WordList,
    pub other_percents: &'static [&'static str],
    /// Names for the hundredth part of a currency, and the words that may stand before their count.
    pub cents: WordList,
    pub before_cents: WordList,

    /// Indefinite articles. In most languages they also mean one.
    pub articles: WordList,
    /// Demonstratives and other determiners that `EditingWords` lacks.
    pub more_determiners: WordList,
    /// Pronouns, auxiliaries and other words that no number counts, which `EditingWords` lacks.
    pub more_function_words: WordList,
    /// What numbers commonly measure.
    pub measures: WordList,
    /// The endings by which a plural noun can be told.
    pub plural_nouns: WordList,
    /// Words that leave the value of the next number open, as in `several hundred`.
    pub vague_counts: WordList,
    /// The words for a half, as in `twelve and a half`.
    pub halves: WordList,
    /// Words after which an ordinal may be a fraction, as in `the tenth of it`.
    pub fraction_cues: WordList,
    /// Words besides `and` that join the ends of a range.
    pub range_links: WordList,
    /// Words that open a range whose ends are joined by `and`.
    pub between: WordList,
    /// Phrases whose number words stay words.
    pub idioms: &'static [&'static str],
    /// Phrases that have a written form of their own.
    pub phrases: &'static [(&'static str, &'static str)],

    pub dates: Dates,
    pub clock: Clock,
    /// Letters that are words too.
    pub word_letters: WordList,
    /// Spelled words, as they are written, that have stops or start or end with such a letter.
    pub initialisms: WordList,
    pub addresses: Addresses,
}

/// How the tens of a number are joined to its units.
#[derive(Clone, Copy, PartialEq)]
pub enum Tens {
    /// `twenty one`
    Plain,
    /// `treinta y uno`
    Linked,
    /// `een en twintig`
    UnitsFirst,
    /// `vingt et un`, `vingt deux`, `quatre vingt douze`
    Vigesimal,
}

#[derive(Clone, Copy)]
pub struct Dates {
    pub months: WordList,
    /// The word between a day and its month.
    pub of: &'static str,
    /// Whether the day may follow its month, and a year is said in two halves.
    pub is_english_style: bool,
    /// Words that a year or a month often follows.
    pub cues: WordList,
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// Words that a time of day often follows.
    pub cues: WordList,
    /// Whether a cue is enough to tell a time from a price or a code.
    pub cues_suffice: bool,
    /// Words that are said between the hours and the minutes.
    pub hour_words: WordList,
    /// Words that count minutes from or towards an hour, as in `ten past five`.
    pub links: WordList,
    /// What is written between the hours and the minutes.
    pub separator: &'static str,
    /// What is written after the minutes in place of an hour word.
    pub ending: &'static str,
    /// Phrases that follow only an hour or its minutes, with their written forms.
    pub meridiems: &'static [(&'static str, &'static str)],
    /// Phrases after which two numbers are hours and minutes.
    pub parts_of_day: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Addresses {
    /// The words for each symbol.
    pub symbols: &'static [(WordList, char)],
    /// The top-level domains that its speakers use, besides the international ones.
    pub domains: WordList,
    /// Domains that also follow the word for a dot in ordinary speech.
    pub doubtful_domains: WordList,
    /// Words that a mail address often follows.
    pub mail_cues: WordList,
    /// Words that show the domain before them to be an adjective, as in `dot com bubble`.
    pub not_before: WordList,
}

impl WrittenForms {
    pub const NONE: Self = Self {
        thousands_separator: ".",
        smallest_grouped: 10_000,
        decimal_separator: ',',
        percent_sign: "%",
        ordinal_endings: &[],
        multipliers: &[],
        more_numerals: &[],
        not_numerals: WordList::NONE,
        homonyms: WordList::NONE,
        plural_numerals: &[],
        zeros: WordList::NONE,
        tens: Tens::Plain,
        and: "",
        has_and_after_hundreds: false,
        most_hundreds: 19,
        other_points: WordList::NONE,
        other_percents: &[],
        cents: WordList::NONE,
        before_cents: WordList::NONE,
        articles: WordList::NONE,
        more_determiners: WordList::NONE,
        more_function_words: WordList::NONE,
        measures: WordList::NONE,
        plural_nouns: WordList::NONE,
        vague_counts: WordList::NONE,
        halves: WordList::NONE,
        fraction_cues: WordList::NONE,
        range_links: WordList::NONE,
        between: WordList::NONE,
        idioms: &[],
        phrases: &[],
        dates: Dates::NONE,
        clock: Clock::NONE,
        word_letters: WordList::NONE,
        initialisms: WordList::NONE,
        addresses: Addresses::NONE,
    };
}

impl Dates {
    pub const NONE: Self =
        Self { months: WordList::NONE, of: "", is_english_style: false, cues: WordList::NONE };
}

impl Clock {
    pub const NONE: Self = Self {
        cues: WordList::NONE,
        cues_suffice: false,
        hour_words: WordList::NONE,
        links: WordList::NONE,
        separator: ":",
        ending: "",
        meridiems: &[],
        parts_of_day: &[],
    };
}

impl Addresses {
    pub const NONE: Self = Self {
        symbols: &[],
        domains: WordList::NONE,
        doubtful_domains: WordList::NONE,
        mail_cues: WordList::NONE,
        not_before: WordList::NONE,
    };
}
