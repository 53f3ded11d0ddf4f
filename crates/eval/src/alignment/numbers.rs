//! Finds the numbers that the two texts have in different forms, such as `25%` and `twenty five
//! percent`.
//!
//! A number can be said in several ways, so it has no one normal form. Each number that a first
//! alignment found no equal for is looked for near its place in the other text, in all its forms.

use std::{cell::OnceCell, collections::HashSet, ops::Range};

use virgule_text::NumberWords;

/// How many words from its aligned place a number's other form may start.
const REACH: usize = 12;

/// One of the two texts.
struct Side<'a> {
    words: &'a [String],
    /// Whether each word was paired with an equal one.
    is_equal: Vec<bool>,
    /// Whether each word is part of a number that was found.
    is_taken: Vec<bool>,
    /// The place in the other text that each word was aligned to.
    places: Vec<usize>,
}

/// The words with which each text gives one number.
pub(super) struct SameNumber {
    pub reference: Range<usize>,
    pub hypothesis: Range<usize>,
}

/// `pairs` is the alignment of the words as they are written.
pub(super) fn find(
    reference: &[String],
    hypothesis: &[String],
    pairs: &[(usize, usize)],
    numbers: &NumberWords,
) -> Vec<SameNumber> {
    let mut ours = Side::new(reference, hypothesis, pairs.iter().copied());
    let mut theirs =
        Side::new(hypothesis, reference, pairs.iter().map(|&(row, column)| (column, row)));
    let finder = Finder { numbers, compounds: OnceCell::new() };
    let mut found = Vec::new();
    for (reference, hypothesis) in finder.find_written(&mut ours, &mut theirs) {
        found.push(SameNumber { reference, hypothesis });
    }
    for (hypothesis, reference) in finder.find_written(&mut theirs, &mut ours) {
        found.push(SameNumber { reference, hypothesis });
    }
    found
}

impl<'a> Side<'a> {
    fn new(
        words: &'a [String],
        others: &[String],
        pairs: impl Iterator<Item = (usize, usize)>,
    ) -> Self {
        let mut is_equal = vec![false; words.len()];
        let mut places = Vec::new();
        for (here, there) in pairs {
            is_equal[here] = words[here] == others[there];
            places.resize(here + 1, there);
        }
        places.resize(words.len(), others.len());
        Self { words, is_equal, is_taken: vec![false; words.len()], places }
    }

    fn is_free(&self, words: &Range<usize>) -> bool {
        !self.is_taken[words.clone()].contains(&true)
            && self.is_equal[words.clone()].contains(&false)
    }
}

struct Finder<'a> {
    numbers: &'a NumberWords,
    /// The letters of the numbers such as `twenty-five`, whose hyphen is a matter of spelling.
    compounds: OnceCell<HashSet<String>>,
}

impl Finder<'_> {
    /// Returns the words of each number that is written in `side`, and those that say it in `other`.
    fn find_written(&self, side: &mut Side, other: &mut Side) -> Vec<(Range<usize>, Range<usize>)> {
        let mut found = Vec::new();
        // Numbers come in the same order in both texts.
        let mut earliest = 0;
        for at in 0..side.words.len() {
            if side.is_equal[at] || side.is_taken[at] {
                continue;
            }
            let place = side.places[at];
            let starts =
                place.saturating_sub(REACH).max(earliest)..other.words.len().min(place + REACH);
            let mut candidates = Vec::new();
            for (length, reading) in self.readings_at(side.words, at) {
                for start in starts.clone() {
                    let said = self.words_saying(&reading, &other.words[start..]);
                    candidates.extend(said.map(|said| (at..at + length, start..start + said)));
                }
            }
            candidates.retain(|(written, said)| side.is_free(written) && other.is_free(said));
            let best = candidates.into_iter().min_by_key(|(written, said)| {
                (said.start, std::cmp::Reverse(written.len() + said.len()))
            });
            if let Some((written, said)) = best {
                side.is_taken[written.clone()].fill(true);
                other.is_taken[said.clone()].fill(true);
                earliest = said.end;
                found.push((written, said));
            }
        }
        found
    }

    /// The letters of each way to say the number at `words[at]`, with how many words that number has.
    fn readings_at(&self, words: &[String], at: usize) -> Vec<(usize, String)> {
        let word = &words[at];
        let mut readings: Vec<_> =
            self.readings(word).into_iter().map(|reading| (1, reading)).collect();
        if word.contains('-') && self.compounds().contains(&letters(word)) {
            readings.push((1, letters(word)));
        }
        if let Some(scale) = words.get(at + 1).filter(|next| self.numbers.scales.contains(next)) {
            let of_both = self.numbers.readings(word, Some(scale));
            readings.extend(of_both.iter().map(|reading| (2, letters(reading))));
        }
        readings
    }

    fn compounds(&self) -> &HashSet<String> {
        let spell = |number: u32| self.readings(&number.to_string());
        self.compounds.get_or_init(|| (21..100).flat_map(spell).collect())
    }

    fn readings(&self, word: &str) -> Vec<String> {
        self.numbers.readings(word, None).iter().map(|reading| letters(reading)).collect()
    }

    /// How many of the first `words` it takes to say the letters of `reading`, if they do. They may
    /// have digits too, as `25 percent` does.
    fn words_saying(&self, reading: &str, words: &[String]) -> Option<usize> {
        let (word, later) = words.split_first()?;
        let forms = self.readings(word).into_iter().chain([letters(word)]);
        forms.filter(|form| !form.is_empty()).find_map(|form| {
            let rest = reading.strip_prefix(&form)?;
            if rest.is_empty() {
                return Some(1);
            }
            let skipped = usize::from(self.numbers.is_optional(later.first()?));
            Some(1 + skipped + self.words_saying(rest, &later[skipped..])?)
        })
    }
}

/// Writers differ in which of a number's words they join.
fn letters(words: &str) -> String {
    words.replace([' ', '-'], "")
}
