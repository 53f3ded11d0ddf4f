//! Casing classes: the few patterns of capitals that nearly every word follows.

use super::{
    character::is_apostrophe,
    language::LanguageRules,
    mark::Label,
    word::{is_address, is_initials},
};

/// Which letters of a word are capitals inside a sentence. The commonest come first, and a
/// casing head has an output for each, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    /// `house`
    Lower,
    /// `Europe`, `l'Europe`
    Capital,
    /// `NATO`, `l'UE`
    Upper,
    /// `MEPs`, `EU's`
    Inflected,
    /// `Jean-Claude`
    EveryPart,
    /// `anti-American`
    LastPart,
    /// `EU-wide`
    UpperThenLower,
    /// `EU-Kommission`
    UpperThenCapital,
}

impl Case {
    pub const ALL: [Self; 8] = [
        Self::Lower,
        Self::Capital,
        Self::Upper,
        Self::Inflected,
        Self::EveryPart,
        Self::LastPart,
        Self::UpperThenLower,
        Self::UpperThenCapital,
    ];

    /// The class that a casing head means by `label`.
    pub fn from_label(label: Label) -> Self {
        Self::ALL[label.index()]
    }

    /// The class of `word` in an unknown language.
    pub fn of(word: &str) -> Self {
        LanguageRules::GENERIC.case_of(word)
    }

    /// Returns `word` with the capitals of this class in an unknown language.
    pub fn apply(self, word: &str) -> String {
        LanguageRules::GENERIC.apply_case(word, self)
    }
}

impl LanguageRules {
    /// The class that gives `word` its capitals, or the nearest one for the likes of `McDonald`.
    pub fn case_of(&self, word: &str) -> Case {
        if !word.contains(char::is_uppercase) {
            return Case::Lower;
        }
        let lower = self.lower(word);
        let nearest =
            if word.starts_with(char::is_uppercase) { Case::Capital } else { Case::Lower };
        Case::ALL.into_iter().find(|&case| self.apply_case(&lower, case) == word).unwrap_or(nearest)
    }

    /// Returns `word` with the capitals of `case`. An address, or a word that has a capital already,
    /// is left as it is.
    pub fn apply_case(&self, word: &str, mut case: Case) -> String {
        if case == Case::Lower || word.contains(char::is_uppercase) || is_address(word) {
            return word.into();
        }
        let (elided, stem) = self.split_elision(word);
        let parts: Vec<_> = stem.split('-').collect();
        let last = parts.len() - 1;
        let is_particle =
            |index| 0 < index && index < last && self.name_particles.contains(parts[index]);
        if case == Case::Capital && (0..last).any(is_particle) {
            case = Case::EveryPart;
        }
        let cased = parts.iter().enumerate().map(|(index, &part)| match case {
            Case::Upper => self.capitalise_all(part),
            Case::Inflected => {
                let root = part.strip_suffix('s').unwrap_or(part);
                self.capitalise_all(root) + &part[root.len()..]
            }
            Case::UpperThenLower | Case::UpperThenCapital if index == 0 => {
                self.capitalise_all(part)
            }
            Case::Capital if index == 0 => self.capitalise_first(part),
            Case::LastPart if index == last => self.capitalise_first(part),
            Case::EveryPart | Case::UpperThenCapital if !is_particle(index) => {
                self.capitalise_first(part)
            }
            _ => part.into(),
        });
        elided.to_string() + &cased.collect::<Vec<_>>().join("-")
    }

    /// Capitalises `word` as the first word of a sentence. `iPhone` and addresses stay as they are.
    pub fn capitalise_first_word(&self, word: &str) -> String {
        let has_capital = word.chars().take_while(|c| c.is_alphabetic()).any(char::is_uppercase);
        if has_capital || is_address(word) { word.into() } else { self.capitalise_first(word) }
    }

    /// Returns `word` with a capital wherever `spelling` has one. It is `None` for an address, and
    /// if the two differ in length.
    pub fn copy_capitals(&self, word: &str, spelling: &str) -> Option<String> {
        let is_all_capitals =
            !spelling.contains(char::is_lowercase) && spelling.chars().count() > 1;
        let copy = |(letter, model): (char, char)| match model.is_uppercase() {
            true => self.capital(letter, is_all_capitals),
            false => letter,
        };
        let fits = word.chars().count() == spelling.chars().count() && !is_address(word);
        fits.then(|| word.chars().zip(spelling.chars()).map(copy).collect())
    }

    /// Lower-cases `word` without changing its number of characters. An address stays as it is.
    pub fn lower(&self, word: &str) -> String {
        if is_address(word) {
            return word.into();
        }
        // The word is lower-cased as a whole, because a final sigma depends on its context. `İ` is
        // replaced first, because it would otherwise gain a combining dot.
        let paired: String = word.chars().map(|c| self.paired_small_letter(c)).collect();
        paired.replace('İ', "i").to_lowercase()
    }

    /// Splits `l'Europe` after its apostrophe. The first part is empty if there is no elision.
    pub(crate) fn split_elision<'a>(&self, word: &'a str) -> (&'a str, &'a str) {
        match word.split_once(is_apostrophe) {
            Some((short, rest)) if self.elisions.contains(short) && rest.len() > 1 => {
                word.split_at(word.len() - rest.len())
            }
            _ => ("", word),
        }
    }

    fn capitalise_first(&self, word: &str) -> String {
        // `U.s.` is never right, whereas `E.g.` is.
        if is_initials(word) && !word.strip_suffix('.').is_some_and(|stem| self.abbreviates(stem)) {
            return self.capitalise_all(word);
        }
        let digraph = self.digraphs.iter().find(|digraph| word.starts_with(digraph));
        let (first, rest) = word.split_at(digraph.map_or(word.ceil_char_boundary(1), str::len));
        self.capitalise_all(first) + rest
    }

    fn capitalise_all(&self, word: &str) -> String {
        let (stem, ending) = match word.find(is_apostrophe) {
            Some(at) if self.endings_stay_small => word.split_at(at),
            _ => (word, ""),
        };
        let is_all_capitals = stem.chars().count() > 1;
        stem.chars().map(|letter| self.capital(letter, is_all_capitals)).collect::<String>()
            + ending
    }

    /// The capital of `letter`, if the language lists one or if that is a single letter that
    /// lower-cases back to `letter`. Other letters, such as `ß` and `µ`, are returned unchanged.
    fn capital(&self, letter: char, is_all_capitals: bool) -> char {
        let special = if is_all_capitals { self.in_all_capitals } else { &[] };
        if let Some(pair) = special.iter().chain(self.letter_pairs).find(|pair| pair.0 == letter) {
            return pair.1;
        }
        // Georgian has capitals for headlines only.
        let is_georgian = ('\u{10d0}'..='\u{10ff}').contains(&letter);
        let mut capitals = letter.to_uppercase();
        match (capitals.next(), capitals.next()) {
            (Some(capital), None) if capital.to_lowercase().eq([letter]) && !is_georgian => capital,
            _ => letter,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    const GENERIC: LanguageRules = LanguageRules::GENERIC;

    #[test]
    fn each_class_restores_its_words() {
        let examples: [&[&str]; 8] = [
            &["house", "3.5", "c'est"],
            &["Europe", "l'Europe", "dell’Unione", "I'm", "Übung", "Europe-wide", "U.S."],
            &["NATO", "l'UE", "CO2", "PPE-DE"],
            &["MEPs", "EU's"],
            &["Jean-Claude"],
            &["anti-American"],
            &["EU-wide"],
            &["EU-Kommission"],
        ];
        for (case, words) in Case::ALL.into_iter().zip(examples) {
            for word in words {
                assert_eq!(Case::of(word), case, "{word}");
                assert_eq!(case.apply(&word.to_lowercase()), *word);
            }
        }
        assert_eq!([Case::of("McDonald"), Case::of("iPhone")], [Case::Capital, Case::Lower]);
    }

    #[test]
    fn a_language_spells_what_no_class_does() {
        let [fr, nl, en] = ["fr", "nl", "en"].map(Language::new);
        for case in [Case::Capital, Case::EveryPart] {
            assert_eq!(fr.apply_case("d'aix-en-provence", case), "d'Aix-en-Provence");
            assert_eq!(nl.apply_case("ijssel", case), "IJssel");
        }
        assert_eq!(fr.apply_case("arc-en-ciel", Case::Lower), "arc-en-ciel");
        assert_eq!(fr.apply_case("le-pen", Case::EveryPart), "Le-Pen");
        assert_eq!([nl, en].map(|language| language.capitalise_first_word("ijs")), ["IJs", "Ijs"]);
    }

    #[test]
    fn turkish_and_greek_capitals_go_both_ways() {
        for (code, small, case, cased) in [
            ("tr", "izmir'de", Case::Capital, "İzmir'de"),
            ("tr", "ısparta", Case::Capital, "Isparta"),
            ("tr", "itü'nün", Case::Upper, "İTÜ'nün"),
            ("tr", "ışık", Case::Upper, "IŞIK"),
            ("el", "οδος", Case::Upper, "ΟΔΟΣ"),
            ("el", "έλλη", Case::Capital, "Έλλη"),
        ] {
            let language = Language::new(code);
            assert_eq!(language.apply_case(small, case), cased);
            assert_eq!(language.case_of(cased), case);
            assert_eq!([language.lower(cased), language.normalise(cased)], [small; 2]);
        }
        assert_eq!(Language::new("el").apply_case("ελλάς", Case::Upper), "ΕΛΛΑΣ");
        assert_eq!(Language::new("tr").normalise("I\u{307}z"), "iz");
    }

    #[test]
    fn some_words_take_no_capital() {
        for word in ["iPhone", "ann@example.org", "www.example.org", "notes.txt", "ß", "µ", "ﬁ"]
        {
            assert_eq!(GENERIC.capitalise_first_word(word), word);
            assert_eq!(Case::Upper.apply(word), word);
        }
        assert_eq!(GENERIC.capitalise_first_word("l'Europe"), "L'Europe");
        assert_eq!(Case::Upper.apply("straße"), "STRAßE");
    }

    #[test]
    fn lowering_keeps_the_number_of_characters() {
        for c in ('\0'..=char::MAX).filter(|c| c.is_uppercase()) {
            assert_eq!(GENERIC.lower(&c.to_string()).chars().count(), 1, "{c}");
        }
        assert_eq!(GENERIC.lower("ΟΔΟΣ"), "οδος");
    }
}
