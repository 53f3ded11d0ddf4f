//! Finds the spoken words that have a written form: numbers, money, dates, times of day, spelled
//! letters and addresses. Where words can be read in two ways, they stay words.

mod address;
mod amount;
mod calendar;
mod letters;
mod neighbours;
mod number;
mod numeral;
mod speech;
#[cfg(test)]
mod tests;
mod unit;
mod whole;

use std::ops::Range;

pub(crate) use self::numeral::{Numeral, NumeralReader};
use self::speech::Speech;
use crate::{Language, TextPiece, character::is_apostrophe};

/// How many words on each side of a word can bear on its form.
pub const FORM_CONTEXT: usize = 12;

/// Reads the words of one language.
pub struct FormFinder {
    language: Language,
    /// This is `None` for a language whose number words are not known.
    numerals: Option<NumeralReader>,
}

/// A word as a [`FormFinder`] has read it.
pub struct SpokenWord {
    /// Its normal form, without an elided article before a number.
    text: String,
    /// The length of that article in its spelling, as in `l'ottanta`.
    elided: usize,
    numeral: Option<Numeral>,
    /// Whether a quote or a bracket opens before it.
    is_set_off: bool,
    gap: Gap,
    /// Whether it is a number, a letter or a word for a symbol. Every form has such a word.
    pub may_be_in_form: bool,
    /// Whether it and the next word are parts of one name, which an address writes without spaces.
    pub is_inside_name: bool,
}

/// What follows a word.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gap {
    Space,
    Mark,
    /// The end of a sentence, of a turn, or of what is known of the text.
    End,
}

/// Words that belong together.
#[derive(Debug, PartialEq)]
pub struct Form {
    pub words: Range<usize>,
    /// This is empty if the words stay as they are.
    pub rewrites: Vec<Rewrite>,
    kind: FormKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum FormKind {
    /// A number whose words could also be two numbers.
    Divisible,
    Letters,
    Address,
    Other,
}

/// One written word in place of some spoken ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Rewrite {
    pub words: Range<usize>,
    /// How many bytes of the first word's spelling stay before the text.
    pub kept: usize,
    /// It has no spaces but no-break ones.
    pub text: String,
}

/// What the form that a word is in means for its mark and its capitals.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WordRole {
    pub bond: Bond,
    pub is_unit: bool,
    pub is_spelled_letter: bool,
}

/// How closely a word is tied to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Bond {
    #[default]
    None,
    /// They seem to be one number, but a sentence could end between them, as in `twenty one day`.
    Likely,
    Firm,
}

impl Form {
    pub fn is_address(&self) -> bool {
        self.kind == FormKind::Address
    }
}

impl Gap {
    /// What the source has after the piece's word.
    pub fn after(piece: &TextPiece) -> Self {
        if piece.word.is_none() || piece.has_stop() || piece.is_cut_off() {
            Self::End
        } else if piece.runs_on() {
            Self::Space
        } else {
            Self::Mark
        }
    }
}

impl FormFinder {
    pub fn new(language: &Language) -> Self {
        Self { language: language.clone(), numerals: NumeralReader::new(language) }
    }

    pub fn language(&self) -> &Language {
        &self.language
    }

    /// Whether it finds any forms in this language.
    pub fn knows_numbers(&self) -> bool {
        self.numerals.is_some()
    }

    /// Reads the word of `piece`, which `gap` follows.
    pub fn read(&self, piece: &TextPiece, gap: Gap) -> SpokenWord {
        let normal = piece.normal();
        let (article, stem) = self.language.split_elision(normal);
        let numeral = Numeral::in_digits(stem).or_else(|| self.numerals.as_ref()?.read(stem));
        let text = if numeral.is_some() { stem } else { normal };
        let mut elided = 0;
        if numeral.is_some() && !article.is_empty() {
            let spelling = piece.spelling();
            let after = spelling.split_once(is_apostrophe);
            elided = after.map_or(0, |(_, rest)| spelling.len() - rest.len());
        }
        let is_symbol = self.language.forms.addresses.symbol(text).is_some();
        SpokenWord {
            text: text.into(),
            elided,
            numeral,
            is_set_off: piece.word.as_ref().is_none_or(|word| word.range.start > 0),
            gap,
            may_be_in_form: numeral.is_some() || is_symbol || letters::letter(text).is_some(),
            is_inside_name: false,
        }
    }

    /// The forms among `words`, in order.
    pub fn find(&self, words: &[SpokenWord]) -> Vec<Form> {
        if !self.knows_numbers() {
            return Vec::new();
        }
        let speech = self.speech(words);
        let mut forms = Vec::new();
        let mut numbers = Vec::new();
        let mut at = 0;
        while at < words.len() {
            if let Some(form) = speech.address(at).or_else(|| speech.fixed_phrase(at)) {
                at = form.words.end;
                forms.push(form);
            } else if let Some(end) = speech.idiom(at) {
                at = end;
            } else if let Some(number) = speech.number(at, numbers.last()) {
                at = number.words.end;
                numbers.push(number);
            } else if let Some(form) = speech.letters(at) {
                at = form.words.end;
                forms.push(form);
            } else {
                at += 1;
            }
        }
        speech.weigh_neighbours(&mut numbers);
        forms.extend(numbers.into_iter().map(Form::from));
        forms.sort_by_key(|form| form.words.start);
        forms
    }

    /// The role of the word at `index`.
    pub fn role(&self, words: &[SpokenWord], index: usize) -> WordRole {
        let near = &words[index.saturating_sub(2)..words.len().min(index + 2)];
        if !near.iter().any(|word| word.may_be_in_form) {
            return WordRole::default();
        }
        let speech = self.speech(words);
        let forms = self.find(words);
        let form = forms.iter().find(|form| form.words.contains(&index));
        let is_spelled_letter = form.is_some_and(|form| form.kind == FormKind::Letters);
        let bond = match form.filter(|form| index + 1 < form.words.end) {
            Some(form) if form.kind == FormKind::Divisible => speech.bond_in_number(index),
            Some(_) => Bond::Firm,
            None if speech.numeral(index + 1).is_none() && speech.is_unit(index + 1) => Bond::Firm,
            None if speech.may_open_cents(index) => Bond::Likely,
            None => Bond::None,
        };
        WordRole { bond, is_unit: !is_spelled_letter && speech.is_unit(index), is_spelled_letter }
    }

    fn speech<'a>(&'a self, words: &'a [SpokenWord]) -> Speech<'a> {
        Speech { words, language: &self.language, forms: &self.language.forms }
    }
}
