//! The value of a single word. The crate `text2num` reads it, which splits compounds such as
//! `zweihundertsechs`. Its reading of longer phrases is too willing, so `whole.rs` joins the words.

use text2num::{LangInterpreter, get_interpreter_for, lang::MorphologicalMarker};

use crate::{
    Language,
    language::{WordList, WrittenForms},
};

/// No number word has more bytes than this.
const LONGEST_WORD: usize = 100;

/// No word stands for more than this, so that sums and products of a few cannot overflow.
const LARGEST_VALUE: u64 = 1_000_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Numeral {
    Cardinal(u64),
    /// `hundred`, `million`
    Multiplier(u64),
    /// This has the ending that is written after its digits.
    Ordinal(u64, &'static str),
    /// `eighties`, `thirds`
    Plural(u64),
    /// A word that ends in this number and is not one: `deux-trois`, or `zwei-` before `bis`.
    Unclear(u64),
    /// A word that starts with these digits already.
    Digits(u64),
}

impl Numeral {
    pub(crate) fn in_digits(word: &str) -> Option<Self> {
        let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let digits = word.split(|c: char| !c.is_ascii_digit()).next()?;
        if digits.is_empty() {
            return None;
        }
        Some(Self::Digits(digits.parse().unwrap_or(u64::MAX).min(LARGEST_VALUE)))
    }

    pub(super) fn value(self) -> u64 {
        match self {
            Self::Cardinal(value)
            | Self::Multiplier(value)
            | Self::Ordinal(value, _)
            | Self::Plural(value)
            | Self::Unclear(value)
            | Self::Digits(value) => value,
        }
    }
}

pub(crate) struct NumeralReader {
    interpreter: text2num::Language,
    forms: WrittenForms,
}

impl NumeralReader {
    pub(crate) fn new(language: &Language) -> Option<Self> {
        Some(Self { interpreter: get_interpreter_for(language.code())?, forms: language.forms })
    }

    pub(crate) fn read(&self, word: &str) -> Option<Numeral> {
        if word.len() > LONGEST_WORD || self.forms.not_numerals.contains(word) {
            return None;
        }
        let as_plural = |(plural, singular): &(&str, &str)| {
            let singular = format!("{}{singular}", word.strip_suffix(plural)?);
            Some(Numeral::Plural(self.read_singular(&singular)?.value()))
        };
        self.forms
            .plural_numerals
            .iter()
            .find_map(as_plural)
            .or_else(|| self.read_singular(word))
            .or_else(|| self.read_hyphenated(word))
    }

    fn read_hyphenated(&self, word: &str) -> Option<Numeral> {
        let (first, _) = word.split_once('-')?;
        let last = word.trim_end_matches('-').rsplit('-').next()?;
        self.read_singular(first)?;
        Some(Numeral::Unclear(self.read_singular(last)?.value()))
    }

    fn read_singular(&self, word: &str) -> Option<Numeral> {
        let listed = |table: &[(WordList, u64)]| {
            table.iter().find(|(words, _)| words.contains(word)).map(|&(_, value)| value)
        };
        if let Some(value) = listed(self.forms.multipliers) {
            return Some(Numeral::Multiplier(value));
        } else if let Some(value) = listed(self.forms.more_numerals) {
            return Some(Numeral::Cardinal(value));
        }
        let read = self.interpreter.exec_group([word].into_iter()).ok()?;
        let digits = read.to_string();
        let value: u64 = digits.parse().ok()?;
        if value > LARGEST_VALUE || value.to_string() != digits {
            return None;
        }
        match read.marker {
            MorphologicalMarker::None => Some(Numeral::Cardinal(value)),
            MorphologicalMarker::Fraction(_) => Some(Numeral::Plural(value)),
            MorphologicalMarker::Ordinal(ending) if value > 1 && ending.ends_with(['s', 'ˢ']) => {
                Some(Numeral::Plural(value))
            }
            MorphologicalMarker::Ordinal(ending) => {
                let written = self.forms.ordinal_endings.iter().find(|pair| pair.0 == ending);
                Some(Numeral::Ordinal(value, written.map_or(ending, |pair| pair.1)))
            }
        }
    }
}
