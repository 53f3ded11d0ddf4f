//! The names and phrases that a user has spelled.

use std::collections::BTreeMap;

use virgule_core::{error::Result, refuse};
use virgule_text::{Language, LanguageRules, TextKind, TextPiece, split};

/// The most words in a phrase, since a word waits until it is known whether it opens one.
const MAX_WORDS: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// The spellings of each phrase's words, by their normal forms with a space after each.
    phrases: BTreeMap<String, Vec<String>>,
    /// The number of words in the longest phrase.
    pub longest: usize,
}

impl Vocabulary {
    pub(crate) fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut vocabulary = Self::default();
        for (line, number) in lines.into_iter().zip(1..) {
            let phrase = line.as_ref().trim().trim_end_matches([',', ';']);
            let pieces = split(phrase, &Language::default(), TextKind::Prose)?;
            let words: Vec<_> = pieces.iter().filter(|piece| piece.word.is_some()).collect();
            if words.len() > MAX_WORDS || phrase.contains([',', ';', '\t', '\0']) {
                refuse!(
                    "line {number} of the vocabulary is not one phrase; give each a line of its \
                     own, with at most {MAX_WORDS} words and no comma, semicolon or tab"
                );
            }
            let key = words.iter().map(|piece| format!("{} ", key(piece))).collect();
            vocabulary.longest = vocabulary.longest.max(words.len());
            vocabulary
                .phrases
                .insert(key, words.iter().map(|piece| piece.spelling().into()).collect());
        }
        Ok(vocabulary)
    }

    /// The spellings of the longest phrase that `window` opens with. Its last word may have an `'s`.
    /// No phrase goes on past a piece that `divides`.
    pub(crate) fn find(
        &self,
        window: &[&TextPiece],
        divides: impl Fn(&TextPiece) -> bool,
    ) -> &[String] {
        let mut opening = String::new();
        let mut found = None;
        for piece in window.iter().take(self.longest) {
            let key = key(piece);
            if let Some(owner) = key.strip_suffix("'s") {
                found = self.phrases.get(&format!("{opening}{owner} ")).or(found);
            }
            opening.extend([&key, " "]);
            found = self.phrases.get(&opening).or(found);
            if divides(piece) {
                break;
            }
        }
        found.map_or(&[], Vec::as_slice)
    }
}

/// A word's normal form, without the stop that an abbreviation may or may not have. A vocabulary
/// names no language, so `i` is the same letter with a dot and without one.
fn key(piece: &TextPiece) -> String {
    let normal = piece.word.as_ref().map_or("", |word| word.normal.trim_end_matches('.'));
    normal.replace("i\u{307}", "i").replace('ı', "i")
}

/// Gives `word` the capitals of `spelling`, and changes nothing else in it.
pub(crate) fn respell(word: &str, spelling: &str, rules: &LanguageRules) -> String {
    let mut letters = spelling.chars();
    let small = |letter: char| rules.lower(&letter.to_string());
    word.chars()
        .map(|old| letters.next().filter(|&new| small(old) == small(new)).unwrap_or(old))
        .collect()
}
