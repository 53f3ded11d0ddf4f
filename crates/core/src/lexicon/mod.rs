//! The spellings that a member has learnt from cased text, such as `GitHub` and `API`.
//!
//! A casing head chooses among a few patterns, and has to guess at words that it has seldom seen.
//! A lexicon knows each word's own capitals, and leaves the words that depend on their context,
//! such as `us` and `apple`, to the head.

mod learn;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use learn::SpellingCounts;
use serde::{Deserialize, Serialize};

use crate::text::{Case, copy_capitals, normalise};

/// A spelling for each of some words, which are in their normal form.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredLexicon", into = "StoredLexicon")]
pub struct Lexicon(BTreeMap<String, Entry>);

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    spelling: String,
    /// Whether the word has this spelling in any context, or only where a head capitalises it.
    always: bool,
}

/// A lexicon as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
struct StoredLexicon {
    always: Vec<String>,
    when_capitalised: Vec<String>,
}

impl Lexicon {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Joins several lexicons. Where they disagree about a word, the earlier one counts.
    pub fn joined<'a>(lexicons: impl DoubleEndedIterator<Item = &'a Self>) -> Self {
        Self(lexicons.rev().flat_map(|lexicon| lexicon.0.clone()).collect())
    }

    /// Returns `word` with its capitals inside a sentence, where a casing head predicts `case`.
    /// Only the case of letters changes. As with [`Case::apply`], an address or a word that has a
    /// capital already is left as it is.
    pub fn apply(&self, word: &str, case: Case) -> String {
        let by_head = case.apply(word);
        if self.is_empty() || word.contains(char::is_uppercase) {
            return by_head;
        }
        let normal = normalise(word);
        let spelling = self.spelling(&normal, case).or_else(|| {
            // The parts of `GitHub-based` are looked up one by one.
            let parts = normal.split('-').zip(by_head.split('-'));
            let parts =
                parts.map(|(part, own)| self.spelling(part, Case::Lower).unwrap_or(own.into()));
            Some(parts.collect::<Vec<_>>().join("-"))
        });
        spelling.and_then(|spelling| copy_capitals(word, &spelling)).unwrap_or(by_head)
    }

    /// The spelling of a word, or of the word whose possessive it is.
    fn spelling(&self, normal: &str, case: Case) -> Option<String> {
        let find = |word: &str| self.0.get(word).filter(|own| own.always || case != Case::Lower);
        let possessive = || Some(format!("{}'s", find(normal.strip_suffix("'s")?)?.spelling));
        find(normal).map(|entry| entry.spelling.clone()).or_else(possessive)
    }
}

impl From<StoredLexicon> for Lexicon {
    fn from(StoredLexicon { always, when_capitalised }: StoredLexicon) -> Self {
        let entries = |spellings: Vec<String>, always| {
            let entry = move |spelling: String| (normalise(&spelling), Entry { spelling, always });
            spellings.into_iter().map(entry)
        };
        Self(entries(when_capitalised, false).chain(entries(always, true)).collect())
    }
}

impl From<Lexicon> for StoredLexicon {
    fn from(lexicon: Lexicon) -> Self {
        let spellings = |always| {
            let entries = lexicon.0.values().filter(|entry| entry.always == always);
            entries.map(|entry| entry.spelling.clone()).collect()
        };
        Self { always: spellings(true), when_capitalised: spellings(false) }
    }
}
