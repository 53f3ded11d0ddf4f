//! The spellings that a member has learnt from cased text, such as `GitHub` and `API`.
//!
//! A casing head chooses among a few patterns, and has to guess at words that it has seldom seen.
//! A lexicon knows each word's own capitals, and leaves the words that depend on their context,
//! such as `us` and `apple`, to the head. A lexicon of several languages keeps them apart, since
//! `Kind` has its capital only in German.

mod learn;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use learn::SpellingCounts;
use serde::{Deserialize, Serialize};

use crate::{Case, Language, normalise};

/// For each language, a spelling for each of some words, which are in their normal form. The words
/// of the unknown language hold in every language.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredLexicon", into = "StoredLexicon")]
pub struct Lexicon(BTreeMap<Language, BTreeMap<String, Entry>>);

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    spelling: String,
    /// Whether the word has this spelling in any context, or only where a head capitalises it.
    always: bool,
}

/// A lexicon as a checkpoint stores it.
#[derive(Default, Serialize, Deserialize)]
struct StoredLexicon {
    #[serde(flatten)]
    in_any_language: StoredSpellings,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    languages: BTreeMap<String, StoredSpellings>,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredSpellings {
    always: Vec<String>,
    when_capitalised: Vec<String>,
}

impl Lexicon {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any of its words belongs to one language only.
    pub fn is_by_language(&self) -> bool {
        self.0.keys().any(|language| *language != Language::default())
    }

    /// The spellings that hold in any context.
    pub fn fixed_spellings(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(.., entry)| entry.always).map(|(.., entry)| entry.spelling.as_str())
    }

    /// Joins several lexicons. Where they disagree about a word, the earlier one counts.
    pub fn joined<'a>(lexicons: impl DoubleEndedIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for (language, word, entry) in lexicons.rev().flat_map(Self::entries) {
            joined.insert(language, word, entry.clone());
        }
        joined
    }

    /// Returns `word` with its capitals inside a sentence, where a casing head predicts `case`.
    /// Only the case of letters changes. As with [`Case::apply`], an address or a word that has a
    /// capital already is left as it is.
    pub fn apply(&self, word: &str, case: Case, language: &Language) -> String {
        let rules = language.of_word(word);
        let by_head = rules.apply_case(word, case);
        if self.is_empty() || word.contains(char::is_uppercase) {
            return by_head;
        }
        let normal = normalise(word);
        let spelling = self.spelling(&normal, case, language).or_else(|| {
            // The parts of `GitHub-based` are looked up one by one.
            let parts = normal.split('-').zip(by_head.split('-'));
            let parts = parts.map(|(part, cased)| {
                self.spelling(part, Case::Lower, language).unwrap_or(cased.into())
            });
            Some(parts.collect::<Vec<_>>().join("-"))
        });
        spelling.and_then(|spelling| rules.copy_capitals(word, &spelling)).unwrap_or(by_head)
    }

    /// The spelling of a word, also where it is a possessive or follows an elided article.
    fn spelling(&self, normal: &str, case: Case, language: &Language) -> Option<String> {
        let find = |word: &str| Some(self.entry(word, case, language)?.spelling.as_str());
        let possessive = || Some(format!("{}'s", find(normal.strip_suffix("'s")?)?));
        let elided = || {
            let (article, stem) = language.split_elision(normal);
            Some(format!("{article}{}", find(stem)?))
        };
        find(normal).map(String::from).or_else(possessive).or_else(elided)
    }

    fn entry(&self, word: &str, case: Case, language: &Language) -> Option<&Entry> {
        let any = Language::default();
        let find = |language| self.0.get(language)?.get(word);
        let known = find(language).or_else(|| find(&any));
        if case == Case::Lower {
            known.filter(|entry| entry.always)
        } else if *language == any {
            // In a text of no known language, any language may say where the head's capitals go.
            self.0.values().find_map(|words| words.get(word))
        } else {
            known
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&Language, &String, &Entry)> {
        self.0.iter().flat_map(|(language, words)| {
            words.iter().map(move |(word, entry)| (language, word, entry))
        })
    }

    fn insert(&mut self, language: &Language, word: &str, entry: Entry) {
        self.0.entry(language.clone()).or_default().insert(word.into(), entry);
    }
}

impl From<StoredLexicon> for Lexicon {
    fn from(StoredLexicon { in_any_language, languages }: StoredLexicon) -> Self {
        let languages = languages.into_iter().chain([(String::new(), in_any_language)]);
        let mut lexicon = Self::default();
        for (code, stored) in languages {
            let language = Language::new(&code);
            for (spellings, always) in [(stored.when_capitalised, false), (stored.always, true)] {
                for spelling in spellings {
                    lexicon.insert(&language, &normalise(&spelling), Entry { spelling, always });
                }
            }
        }
        lexicon
    }
}

impl From<Lexicon> for StoredLexicon {
    fn from(lexicon: Lexicon) -> Self {
        let mut stored = Self::default();
        for (language, _, entry) in lexicon.entries() {
            let spellings = match language.code() {
                "" => &mut stored.in_any_language,
                code => stored.languages.entry(code.into()).or_default(),
            };
            let StoredSpellings { always, when_capitalised } = spellings;
            if entry.always { always } else { when_capitalised }.push(entry.spelling.clone());
        }
        stored
    }
}
