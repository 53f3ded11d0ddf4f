//! Decides which words go into a lexicon, from how often each is spelled in each way.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use super::{Entry, Lexicon};
use crate::{Case, Language, LanguageRules, normalise};

/// A lexicon keeps this many words at most, and none that is longer than this many bytes.
pub(super) const MAX_WORDS: usize = 20_000;
const MAX_WORDS_IN_ALL_LANGUAGES: usize = 30_000;
const MAX_BYTES: usize = 40;

/// What it takes for a word to have its capitals in any context.
struct Threshold {
    /// The fewest times that the spelling must occur.
    count: u64,
    /// How many capitalised occurrences it takes to outweigh one in lower case.
    per_lower_case: u64,
}

/// Any ordinary word can be part of a name, so one initial capital needs more evidence than a
/// spelling such as `JSON`, which writers also type in lower case out of haste.
const INITIAL_CAPITAL: Threshold = Threshold { count: 5, per_lower_case: 30 };
const INNER_CAPITAL: Threshold = Threshold { count: 2, per_lower_case: 4 };

/// How often each word is spelled in each way inside a sentence.
#[derive(Default)]
pub struct SpellingCounts {
    words: HashMap<(Language, String), WordCounts>,
}

#[derive(Default)]
struct WordCounts {
    /// The count of each spelling that has a capital.
    spellings: BTreeMap<String, u64>,
    /// For each corpus, the counts in lower case and with a capital.
    by_corpus: BTreeMap<usize, [u64; 2]>,
}

impl SpellingCounts {
    /// Records that the corpus with this index has `spelling` `count` times. What is counted for
    /// the unknown language will hold in every language.
    pub fn add(&mut self, corpus: usize, language: &Language, spelling: &str, count: u64) {
        let counts = self.words.entry((language.clone(), normalise(spelling))).or_default();
        let has_capital = spelling.contains(char::is_uppercase);
        counts.by_corpus.entry(corpus).or_default()[usize::from(has_capital)] += count;
        if has_capital {
            *counts.spellings.entry(spelling.replace('’', "'")).or_default() += count;
        }
    }

    /// Builds the lexicon of the most frequent words. An `earlier` lexicon keeps the words that
    /// these counts have too seldom to judge.
    pub fn learn(&self, earlier: &Lexicon) -> Lexicon {
        let learnt = self.words.iter().filter_map(|((language, word), counts)| {
            Some((counts.totals()[1], language, word, counts.entry(word)?))
        });
        let mut entries: Vec<_> = learnt.collect();
        let is_judged = |language: &Language, word: &String| {
            self.words.get(&(language.clone(), word.clone())).is_some_and(|counts| {
                counts.entry(word).is_some()
                    || counts.totals().iter().sum::<u64>() >= INITIAL_CAPITAL.count
            })
        };
        for (language, word, entry) in earlier.entries() {
            if !is_judged(language, word) {
                entries.push((INNER_CAPITAL.count, language, word, entry.clone()));
            }
        }
        let is_by_language =
            entries.iter().any(|(_, language, ..)| **language != Language::default());
        // With several languages the room is tight, so it goes first to what no head can spell.
        entries.sort_by_cached_key(|&(count, language, word, ref entry)| {
            let can_wait = is_by_language && fits_a_pattern(word, &entry.spelling);
            (can_wait, Reverse(count), word, language)
        });
        entries.truncate(if is_by_language { MAX_WORDS_IN_ALL_LANGUAGES } else { MAX_WORDS });
        let mut lexicon = Lexicon::default();
        for (_, language, word, entry) in entries {
            lexicon.insert(language, word, entry);
        }
        lexicon
    }
}

fn fits_a_pattern(word: &str, spelling: &str) -> bool {
    Case::of(spelling).apply(word) == spelling
}

impl WordCounts {
    /// The counts in lower case and with a capital.
    fn totals(&self) -> [u64; 2] {
        [0, 1].map(|column| self.by_corpus.values().map(|counts| counts[column]).sum())
    }

    fn entry(&self, word: &str) -> Option<Entry> {
        let (spelling, &count) = self.spellings.iter().max_by_key(|(_, count)| **count)?;
        let [lower, capitalised] = self.totals();
        let has_inner_capital = spelling.chars().skip(1).any(char::is_uppercase);
        let threshold = if has_inner_capital { INNER_CAPITAL } else { INITIAL_CAPITAL };
        let copied = LanguageRules::GENERIC.copy_capitals(word, spelling);
        let is_usable = word.len() <= MAX_BYTES && copied.as_ref() == Some(spelling);
        if !is_usable || count < threshold.count || 2 * count <= capitalised {
            return None;
        }
        // A parliament's `Commission` must not outvote the `commission` of a smaller corpus.
        let is_ordinary_somewhere =
            self.by_corpus.values().any(|&[lower, capitalised]| lower > capitalised.max(1));
        let always = lower * threshold.per_lower_case <= capitalised && !is_ordinary_somewhere;
        (always || !fits_a_pattern(word, spelling))
            .then(|| Entry { spelling: spelling.clone(), always })
    }
}
