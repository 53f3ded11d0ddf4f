//! A text's language. All that is known of one is in its file in `lang/`.

mod editing;
mod forms;
mod numbers;
mod rules;
mod word_list;

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
};

pub use editing::{EditingWords, SpokenMark};
pub use forms::{Addresses, Clock, Dates, Tens, WrittenForms};
use icu_properties::props::Script;
pub use numbers::{Currency, NumberGrammar, NumberWords, Numerals};
pub use rules::{EndsBefore, LanguageRules, LocalMarks, QuestionWords};
pub use word_list::WordList;

use crate::character::script_of;

// This declares the modules of `lang/`, and lists their rules as `ALL`.
include!(concat!(env!("OUT_DIR"), "/lang.rs"));

/// A language's code with its rules. The default is an unknown language. A region refines the rules
/// but not the code, so `fr-CA` is equal to `fr`.
#[derive(Clone)]
pub struct Language {
    code: String,
    rules: &'static LanguageRules,
}

impl Language {
    /// Reads `en`, `en-GB`, `EN_us`, `eng` and `English` alike.
    pub fn new(name: &str) -> Self {
        let name = name.trim().to_lowercase();
        let mut subtags = name.split(['-', '_']);
        let name = subtags.next().unwrap_or_default();
        let is_named = |rules: &&LanguageRules| rules.tag == name || rules.names.contains(name);
        let Some(rules) = ALL.iter().find(is_named) else {
            let usual = isolang::Language::from_639_3(name).and_then(|iso| iso.to_639_1());
            return Self { code: usual.unwrap_or(name).into(), ..Self::default() };
        };
        let code = rules.tag;
        let regional = subtags.find_map(|region| {
            ALL.iter().find(|rules| rules.tag.split_once('-') == Some((code, region)))
        });
        Self { code: code.into(), rules: regional.unwrap_or(rules) }
    }

    /// A language that has no code, and follows `rules`.
    pub fn with_rules(rules: &'static LanguageRules) -> Self {
        Self { code: String::new(), rules }
    }

    /// The rules of every language and region that has a file.
    pub fn all_rules() -> &'static [LanguageRules] {
        ALL
    }

    /// The code, such as `en`, which is empty for an unknown language.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The rules for the letters of `word`, which may be in another script than this language's.
    pub fn of_word(&self, word: &str) -> &'static LanguageRules {
        script_of(word).map_or(self.rules, |script| self.in_script(script))
    }

    pub(crate) fn in_script(&self, script: Script) -> &'static LanguageRules {
        if self.scripts.contains(&script) {
            return self.rules;
        }
        let stands_for_it = |rules: &&LanguageRules| {
            rules.stands_for_its_scripts && rules.scripts.contains(&script)
        };
        ALL.iter().find(stands_for_it).unwrap_or(&LanguageRules::GENERIC)
    }
}

impl Default for Language {
    fn default() -> Self {
        Self::with_rules(&LanguageRules::GENERIC)
    }
}

impl Deref for Language {
    type Target = LanguageRules;

    fn deref(&self) -> &LanguageRules {
        self.rules
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Eq for Language {}

impl PartialOrd for Language {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Language {
    fn cmp(&self, other: &Self) -> Ordering {
        self.code.cmp(&other.code)
    }
}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.code.escape_debug())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.code.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_leads_to_its_own_file() {
        for rules in ALL {
            for name in rules.names.iter().chain([rules.tag]) {
                assert_eq!(Language::new(name).tag, rules.tag, "{name}");
            }
        }
        assert_eq!(Language::new("swe").code(), "sv");
        assert_eq!(Language::new("xx-YY").code(), "xx");
    }

    #[test]
    fn a_region_refines_its_language() {
        for name in ["fr-CA", "FRA_ca", "fr-Latn-CA"] {
            let language = Language::new(name);
            assert_eq!((language.code(), language.spaced_marks), ("fr", ":"));
            assert!(language.abbreviates("Mme"));
        }
        assert_eq!(Language::new("fr-BE").tag, "fr");
    }

    #[test]
    fn no_two_numbers_are_said_alike() {
        for rules in ALL {
            let Some(NumberGrammar::Composed(numerals)) = rules.numbers.grammar else { continue };
            let numbers = (0..2200).chain((2200..1_000_000).step_by(997));
            let said: std::collections::BTreeSet<_> =
                numbers.clone().map(|number| numerals.cardinal(number)).collect();
            assert_eq!(said.len(), numbers.count(), "{}", rules.tag);
        }
    }
}
