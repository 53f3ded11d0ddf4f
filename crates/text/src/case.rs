//! Casing classes: the few patterns of capitals that nearly every word follows.

use super::{
    Language,
    character::is_apostrophe,
    word::{is_address, is_initials},
};
use crate::Label;

/// French and Italian words that lose their vowel before the next one, which keeps its own case.
const ELISIONS: &[&str] = &[
    "l", "d", "c", "j", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "un", "all", "dall",
    "dell", "nell", "sull", "quest", "quell",
];

/// The words that stay in lower case inside a French name, as in `Aix-en-Provence`.
const PARTICLES: &[&str] =
    &["au", "aux", "de", "des", "du", "en", "et", "la", "le", "les", "lès", "sous", "sur"];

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

    /// The class that gives `word` its capitals, or the nearest one for the likes of `McDonald`.
    pub fn of(word: &str) -> Self {
        if !word.contains(char::is_uppercase) {
            return Self::Lower;
        }
        let lower = lower(word);
        let nearest =
            if word.starts_with(char::is_uppercase) { Self::Capital } else { Self::Lower };
        Self::ALL.into_iter().find(|case| case.apply(&lower) == word).unwrap_or(nearest)
    }

    /// Returns `word` with the capitals of this class. An address, or a word that has a capital
    /// already, is left as it is.
    pub fn apply(self, word: &str) -> String {
        if self == Self::Lower || word.contains(char::is_uppercase) || is_address(word) {
            return word.into();
        }
        let (elided, stem) = word.split_at(elision(word));
        let last = stem.matches('-').count();
        let parts = stem.split('-').enumerate().map(|(index, part)| match self {
            Self::Upper => capitalise_all(part),
            Self::Inflected => {
                let root = part.strip_suffix('s').unwrap_or(part);
                capitalise_all(root) + &part[root.len()..]
            }
            Self::UpperThenLower | Self::UpperThenCapital if index == 0 => capitalise_all(part),
            Self::Capital if index == 0 => capitalise_first(part),
            Self::LastPart if index == last => capitalise_first(part),
            Self::EveryPart | Self::UpperThenCapital => capitalise_first(part),
            _ => part.into(),
        });
        elided.to_string() + &parts.collect::<Vec<_>>().join("-")
    }
}

impl Language {
    /// Like [`Case::apply`], with the capitals that this language writes differently from any of
    /// the classes: French `Aix-en-Provence` and Dutch `IJssel`.
    pub fn apply_case(&self, word: &str, case: Case) -> String {
        let cased = case.apply(word);
        if cased == word || !matches!(case, Case::Capital | Case::EveryPart) {
            return cased;
        }
        let parts: Vec<_> = word.split('-').collect();
        let is_particle = |index: usize| {
            self.code() == "fr"
                && (1..parts.len() - 1).contains(&index)
                && PARTICLES.contains(&parts[index])
        };
        if !(0..parts.len()).any(is_particle) {
            return self.capitalise_digraph(cased);
        }
        let every_part = Case::EveryPart.apply(word);
        let keep = |(index, cased)| if is_particle(index) { parts[index] } else { cased };
        every_part.split('-').enumerate().map(keep).collect::<Vec<_>>().join("-")
    }

    /// Like [`capitalise_first_word`], where Dutch `ij` counts as one letter.
    pub fn capitalise_first_word(&self, word: &str) -> String {
        let cased = capitalise_first_word(word);
        if cased == word { cased } else { self.capitalise_digraph(cased) }
    }

    fn capitalise_digraph(&self, word: String) -> String {
        match word.strip_prefix("Ij") {
            Some(rest) if self.code() == "nl" => format!("IJ{rest}"),
            _ => word,
        }
    }
}

/// Capitalises `word` as the first word of a sentence. `iPhone` and addresses stay as they are.
pub fn capitalise_first_word(word: &str) -> String {
    let has_inner_capital = word.chars().take_while(|c| c.is_alphabetic()).any(char::is_uppercase);
    if has_inner_capital || is_address(word) { word.into() } else { capitalise_first(word) }
}

/// Returns `word` with a capital wherever `spelling` has one. It is `None` for an address, and if
/// the two differ in length.
pub fn copy_capitals(word: &str, spelling: &str) -> Option<String> {
    let copy = |(own, model): (char, char)| {
        if model.is_uppercase() { capitalise_letter(own) } else { own }
    };
    let fits = word.chars().count() == spelling.chars().count() && !is_address(word);
    fits.then(|| word.chars().zip(spelling.chars()).map(copy).collect())
}

/// Lower-cases `word` without changing its number of characters. An address stays as it is.
pub fn lower(word: &str) -> String {
    if is_address(word) {
        return word.into();
    }
    // The word is lower-cased as a whole, because a final sigma depends on its context. `İ` is
    // replaced first, because it would otherwise gain a combining dot.
    word.replace('İ', "i").to_lowercase()
}

/// The length of the `l'` in `l'Europe`.
pub(crate) fn elision(word: &str) -> usize {
    match word.split_once(is_apostrophe) {
        Some((short, rest)) if ELISIONS.contains(&short) && rest.len() > 1 => {
            word.len() - rest.len()
        }
        _ => 0,
    }
}

fn capitalise_first(word: &str) -> String {
    // `U.s.` is never right, whereas `E.g.` is.
    if is_initials(word) && !matches!(word, "e.g." | "i.e." | "d.h.") {
        return capitalise_all(word);
    }
    let mut letters = word.chars();
    letters.next().map(capitalise_letter).into_iter().chain(letters).collect()
}

fn capitalise_all(word: &str) -> String {
    word.chars().map(capitalise_letter).collect()
}

/// Returns the capital of `letter` if that is a single letter that lower-cases back to `letter`.
/// Other letters, such as `ß` and `µ`, are returned unchanged.
fn capitalise_letter(letter: char) -> char {
    // Georgian has capitals for headlines only.
    let is_georgian = ('\u{10d0}'..='\u{10ff}').contains(&letter);
    let mut capitals = letter.to_uppercase();
    match (capitals.next(), capitals.next()) {
        (Some(capital), None) if capital.to_lowercase().eq([letter]) && !is_georgian => capital,
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!([nl, en].map(|own| own.capitalise_first_word("ijs")), ["IJs", "Ijs"]);
    }

    #[test]
    fn some_words_take_no_capital() {
        for word in ["iPhone", "ann@example.org", "www.example.org", "notes.txt", "ß", "µ", "ﬁ"]
        {
            assert_eq!(capitalise_first_word(word), word);
            assert_eq!(Case::Upper.apply(word), word);
        }
        assert_eq!(capitalise_first_word("l'Europe"), "L'Europe");
        assert_eq!(Case::Upper.apply("straße"), "STRAßE");
    }

    #[test]
    fn lowering_keeps_the_number_of_characters() {
        for c in ('\0'..=char::MAX).filter(|c| c.is_uppercase()) {
            assert_eq!(lower(&c.to_string()).chars().count(), 1, "{c}");
        }
        assert_eq!(lower("ΟΔΟΣ"), "οδος");
    }
}
