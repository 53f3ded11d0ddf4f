//! The names, phrases and corrections that a user has spelled.

use std::collections::BTreeMap;

use crate::{
    error::{Result, TextError},
    language::{Language, LanguageRules},
    piece::TextPiece,
    split::{TextKind, split},
    word::normalise,
};

/// The most words in a phrase, since a word waits until it is known whether it opens one.
const MAX_WORDS: usize = 16;

/// Stands between what a recogniser writes and what is to come out.
const ARROW: &str = "=>";

/// The maps of words are keyed by their normal forms, with a space after each.
#[derive(Debug, Default)]
pub struct Vocabulary {
    /// The spellings of each phrase's words.
    phrases: BTreeMap<String, Vec<String>>,
    corrections: BTreeMap<String, Vec<Correction>>,
    /// The speakers' new names, by their old ones in small letters.
    speakers: BTreeMap<String, String>,
    /// The number of words in the longest phrase, and in the longest that is corrected.
    pub longest: usize,
    longest_corrected: usize,
}

/// What is written for some words.
#[derive(Debug, Clone)]
pub(super) struct Correction {
    pub words: usize,
    pub spelling: String,
}

impl Vocabulary {
    pub fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut vocabulary = Self::default();
        for (line, number) in lines.into_iter().zip(1..) {
            let line = line.as_ref().trim_start_matches('\u{feff}').trim();
            let added = match line.split_once(ARROW) {
                Some((heard, written)) => vocabulary.add_correction(heard.trim(), written.trim()),
                None => vocabulary.add_phrase(line.trim_end_matches([',', ';'])),
            };
            added.map_err(|e| TextError::new(format!("line {number} of the vocabulary {e}")))?;
        }
        // A line of the vocabulary wins over another line's variant.
        for (key, corrections) in vocabulary.phrases.values().flat_map(|phrase| variants(phrase)) {
            if !vocabulary.phrases.contains_key(&key) {
                vocabulary.corrections.entry(key).or_insert(corrections);
            }
        }
        let lengths = vocabulary.corrections.keys().map(|key| key.matches(' ').count());
        vocabulary.longest_corrected = lengths.max().unwrap_or(0).min(MAX_WORDS);
        Ok(vocabulary)
    }

    fn add_phrase(&mut self, phrase: &str) -> Result<()> {
        let words = words_of(phrase)?;
        let spellings = words.iter().map(|piece| piece.spelling().into()).collect();
        self.longest = self.longest.max(words.len());
        self.phrases.insert(phrase_key(words.iter().map(TextPiece::normal)), spellings);
        Ok(())
    }

    fn add_correction(&mut self, heard: &str, written: &str) -> Result<()> {
        let is_filled = |side: &str| side.contains(|c: char| !c.is_whitespace() && c != ':');
        if !is_filled(heard) || !is_filled(written) || written.contains(ARROW) {
            return Err(TextError::new(format!(
                "is not a correction; write the words, one `{ARROW}`, and what they become"
            )));
        }
        let tokens: Vec<_> = written.split_whitespace().collect();
        let name = tokens.join(" ");
        let old_name = heard.trim_end_matches(':').trim_end().to_lowercase();
        self.speakers.insert(old_name, name.trim_end_matches(':').into());
        if heard.ends_with(':') {
            return Ok(());
        }
        let words = words_of(heard)?;
        let corrections = if words.len() == tokens.len() {
            tokens.iter().map(|&token| Correction { words: 1, spelling: token.into() }).collect()
        } else {
            vec![Correction { words: words.len(), spelling: name }]
        };
        self.corrections.insert(phrase_key(words.iter().map(TextPiece::normal)), corrections);
        Ok(())
    }

    /// Whether it changes more than capitals.
    pub fn rewrites(&self) -> bool {
        !self.corrections.is_empty() || self.renames_speakers()
    }

    /// The most words that it looks at.
    pub(super) fn reach(&self) -> usize {
        self.longest.max(self.longest_corrected)
    }

    pub fn renames_speakers(&self) -> bool {
        !self.speakers.is_empty()
    }

    /// Whether some phrase or correction starts with the words of `pieces`.
    pub(super) fn starts_with(&self, pieces: &[TextPiece]) -> bool {
        let start = phrase_key(pieces.iter().map(TextPiece::normal));
        has_key_from(&self.phrases, &start) || has_key_from(&self.corrections, &start)
    }

    /// Whether the piece's word by itself is a phrase, or is corrected.
    pub(super) fn lists(&self, piece: &TextPiece) -> bool {
        let key = phrase_key([piece.normal()].into_iter());
        self.phrases.contains_key(&key) || self.corrections.contains_key(&key)
    }

    /// The new name of a speaker. One whom a recogniser calls `0` is also `Speaker 0`.
    pub fn rename(&self, speaker: &str) -> Option<&str> {
        let name = speaker.to_lowercase();
        let renamed = self.speakers.get(&name).or(self.speakers.get(&format!("speaker {name}")));
        renamed.map(String::as_str)
    }

    /// The spellings of the longest phrase that `window` opens with. Its last word may have an `'s`.
    /// No phrase goes on past a piece that `divides`.
    pub fn find(&self, window: &[&TextPiece], divides: impl Fn(&TextPiece) -> bool) -> &[String] {
        let window = window.iter().copied().take(self.longest);
        longest_match(&self.phrases, window, divides).map_or(&[], |found| found.value)
    }

    /// The longest correction that `pieces` open with, unless it has under `fewest` words.
    pub(super) fn correct(&self, pieces: &[TextPiece], fewest: usize) -> Option<Vec<Correction>> {
        let is_quoted = |piece: &TextPiece| piece.word.as_ref().is_none_or(|w| w.range.start > 0);
        let unquoted = pieces[1..].iter().take_while(|piece| !is_quoted(piece)).count();
        let window = pieces[..=unquoted].iter().take(self.longest_corrected);
        let found = longest_match(&self.corrections, window, |piece| !piece.runs_on())?;
        let mut corrections = found.value.clone();
        corrections.last_mut()?.spelling += found.ending;
        let words: usize = corrections.iter().map(|correction| correction.words).sum();
        (words >= fewest).then_some(corrections)
    }
}

fn has_key_from<T>(map: &BTreeMap<String, T>, start: &str) -> bool {
    map.range(start.to_string()..).next().is_some_and(|(key, _)| key.starts_with(start))
}

/// What a map has for some words.
struct Match<'m, 'p, T> {
    value: &'m T,
    /// The `'s` that the last word has beyond the key, as it is written.
    ending: &'p str,
}

fn longest_match<'m, 'p, T>(
    map: &'m BTreeMap<String, T>,
    window: impl Iterator<Item = &'p TextPiece>,
    divides: impl Fn(&TextPiece) -> bool,
) -> Option<Match<'m, 'p, T>> {
    let mut opening = String::new();
    let mut found = None;
    for piece in window.take_while(|piece| piece.word.is_some()) {
        let key = word_key(piece.normal());
        if let Some(owner) = key.strip_suffix("'s")
            && let Some(value) = map.get(&format!("{opening}{owner} "))
            && let Some((apostrophe, _)) = piece.spelling().char_indices().nth_back(1)
        {
            found = Some(Match { value, ending: &piece.spelling()[apostrophe..] });
        }
        opening.extend([&key, " "]);
        if let Some(value) = map.get(&opening) {
            found = Some(Match { value, ending: "" });
        }
        if divides(piece) {
            break;
        }
    }
    found
}

/// The pieces of a phrase's words. It may have a comma only inside a number.
fn words_of(phrase: &str) -> Result<Vec<TextPiece>> {
    let mut words = split(phrase, &Language::default(), TextKind::Prose)?;
    words.retain(|piece| piece.word.is_some());
    let is_list = phrase.match_indices(',').any(|(at, _)| {
        !(phrase[..at].ends_with(char::is_numeric)
            && phrase[at + 1..].starts_with(char::is_numeric))
    });
    if words.len() > MAX_WORDS || is_list || phrase.contains([';', '\t', '\0']) {
        return Err(TextError::new(format!(
            "is not one phrase; give each a line of its own, with at most {MAX_WORDS} words and \
             no comma, semicolon or tab"
        )));
    }
    Ok(words)
}

/// The keys under which a recogniser may write a phrase, each with its corrections.
fn variants(spellings: &[String]) -> Vec<(String, Vec<Correction>)> {
    let mut variants = Vec::new();
    for joint in ["", " ", "-"] {
        for spells_letters in [false, true] {
            let mut key = String::new();
            let mut corrections = Vec::new();
            for spelling in spellings {
                let heard = heard_as(spelling, joint, spells_letters);
                key += &phrase_key(heard.split(' '));
                let words = heard.split(' ').count();
                corrections.push(Correction { words, spelling: spelling.clone() });
            }
            variants.push((key, corrections));
        }
    }
    variants
}

/// How a recogniser may write `spelling`: with `joint` between its parts, and perhaps with the
/// letters of an acronym apart. `ChatGPT` may be `chat gpt` or `chat g p t`.
fn heard_as(spelling: &str, joint: &str, spells_letters: bool) -> String {
    let letters: Vec<_> = spelling.chars().collect();
    let mut parts = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let before = letters[..at].last().copied().unwrap_or(' ');
        let after = letters.get(at + 1).copied().unwrap_or(' ');
        let is_hyphen =
            letter == '-' && before.is_alphabetic() && (after.is_uppercase() || after.is_numeric());
        // The `s` of `PDFs` starts no part, and `A4` is not `a 4`.
        let opens_word = after.is_lowercase() && at + 2 < letters.len();
        // Nor is `iPhone` the words `i phone`.
        let is_seam = (letter.is_uppercase() && before.is_lowercase() && at > 1)
            || (letter.is_uppercase() && before.is_uppercase() && opens_word)
            || (letter.is_numeric() && before.is_alphabetic() && at > 1);
        if is_hyphen || is_seam {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut()
            && !is_hyphen
        {
            part.push(letter);
        }
    }
    let heard = |part: &String| {
        if spells_letters && part.chars().all(char::is_uppercase) {
            part.chars().map(String::from).collect::<Vec<_>>().join(" ")
        } else {
            part.clone()
        }
    };
    normalise(&parts.iter().map(heard).collect::<Vec<_>>().join(joint))
}

fn phrase_key<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| word_key(word) + " ").collect()
}

/// A word's normal form, without the stop that an abbreviation may or may not have. A vocabulary
/// names no language, so `i` is the same letter with a dot and without one.
fn word_key(normal: &str) -> String {
    normal.trim_end_matches('.').replace("i\u{307}", "i").replace('ı', "i")
}

/// Gives `word` the capitals of `spelling`, and changes nothing else in it.
pub fn respell(word: &str, spelling: &str, rules: &LanguageRules) -> String {
    let mut letters = spelling.chars();
    let small = |letter: char| rules.lower(&letter.to_string());
    word.chars()
        .map(|old| letters.next().filter(|&new| small(old) == small(new)).unwrap_or(old))
        .collect()
}
