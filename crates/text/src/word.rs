//! The word inside a run of characters between spaces, and the form in which a model sees it.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::{
    character::{is_alphanumeric, is_apostrophe, is_emoji, is_invisible, is_spoken_symbol},
    language::LanguageRules,
};

/// A word as training text has it: lower case, composed accents, plain apostrophes and hyphens,
/// no emoji and nothing invisible.
pub fn normalise(word: &str) -> String {
    LanguageRules::GENERIC.normalise(word)
}

impl LanguageRules {
    /// Like [`normalise`], with this language's small letters.
    pub fn normalise(&self, word: &str) -> String {
        let plain = |c| match c {
            '‐' | '‑' => '-',
            _ if is_apostrophe(c) => '\'',
            _ => c,
        };
        let kept = word.chars().filter(|&c| !is_invisible(c) && !is_emoji(c)).map(plain);
        kept.nfc().map(|c| self.paired_small_letter(c)).collect::<String>().to_lowercase()
    }

    /// The small letter that this language pairs with `letter`, or else `letter`.
    pub(super) fn paired_small_letter(&self, letter: char) -> char {
        self.letter_pairs.iter().find(|pair| pair.1 == letter).map_or(letter, |pair| pair.0)
    }
}

/// The range of the word in `token`, without the quotes and marks around it. It is `None` for an
/// emoji, a line of dashes or anything else that is not spoken.
pub(super) fn find_word(token: &str, language: &LanguageRules) -> Option<Range<usize>> {
    let belongs = |c| is_alphanumeric(c) || is_spoken_symbol(c);
    let mut start = token.find(belongs)?;
    let mut end = token.trim_end_matches(|c| !belongs(c)).len();
    let (before, core, after) = (&token[..start], &token[start..end], &token[end..]);
    let is_lone_symbol = core.chars().count() == 1 && core.starts_with(is_spoken_symbol);
    if !is_lone_symbol && !core.chars().any(|c| c.is_alphanumeric() && !is_emoji(c)) {
        return None;
    }
    // The leading sign is part of the word in `#topic`, `@ann`, `-5` and `.5`, but not in `...and`.
    if before.strip_suffix(['#', '@', '-', '.']).is_some_and(|rest| !rest.ends_with(['-', '.'])) {
        start -= 1;
    }
    if let Some(next) = after.chars().next() {
        let doubled = after[next.len_utf8()..].starts_with(next);
        let is_part = match next {
            '.' => is_abbreviation(core, language),
            '-' | '#' => true,
            _ => is_apostrophe(next) && !before.contains(['\'', '‘', '‚']),
        };
        if is_part && !doubled {
            end += next.len_utf8();
        }
    }
    Some(start..end)
}

/// Whether a stop after `word` belongs to it.
fn is_abbreviation(word: &str, language: &LanguageRules) -> bool {
    let is_ordinal = word.len() <= 2 && word.bytes().all(|b| b.is_ascii_digit());
    // In any language, `I` is more often a Roman numeral or a word than an initial.
    let is_word = word.eq_ignore_ascii_case("i") || language.one_letter_words.contains(word);
    language.abbreviates(word)
        || (is_initials(word) && !is_word)
        || (is_ordinal && language.ordinals_have_a_stop)
}

/// Whether `word` is single letters separated by full stops, such as `m`, `u.s` or `u.s.`.
pub(super) fn is_initials(word: &str) -> bool {
    let is_letter = |part: &str| {
        part.chars().count() == 1
            && part.starts_with(|c: char| c.is_lowercase() || c.is_uppercase())
    };
    word.split_terminator('.').all(is_letter)
}

/// Whether a capital could change what `word` points to: a link, a mail address, a file's name,
/// a handle or an identifier.
pub fn is_address(word: &str) -> bool {
    let has_extension = || {
        let is_name = |part: &str| part.chars().take_while(char::is_ascii_alphabetic).count() >= 2;
        word.split('.').skip(1).any(is_name)
    };
    word.contains(['@', '_', '\\'])
        || word.contains("://")
        || word.starts_with(['#', '/', '.'])
        || has_extension()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    fn word(token: &str) -> Option<&str> {
        find_word(token, &Language::new("en")).map(|range| &token[range])
    }

    #[test]
    fn a_word_keeps_what_belongs_to_it() {
        let whole = "3.5 1,200 20% $5 -5 .5 u.s. mr. e.g. c'est n'est-ce citizens' justiz- c++ c# \
                     at&t % #topic ann@example.org https://example.org/a?b=1 example.org/ \
                     cafe\u{301}";
        for token in whole.split(' ') {
            assert_eq!(word(token), Some(token));
        }
    }

    #[test]
    fn quotes_and_marks_are_not_part_of_a_word() {
        for token in ["no.", "\"no\"", "'no'", "«no»,", "...no", "no...", "no--", "no!🙂", "¿no?"]
        {
            assert_eq!(word(token), Some("no"), "{token}");
        }
        assert_eq!(word("2019."), Some("2019"));
        assert_eq!(word("etc.,"), Some("etc."));
        for token in ["🙂", "\u{97}", "===", "♪", "...", "\u{301}"] {
            assert_eq!(word(token), None, "{token}");
        }
    }

    #[test]
    fn only_german_ordinals_keep_their_stop() {
        assert_eq!(find_word("21.", &Language::new("de-CH")), Some(0..3));
        assert_eq!(find_word("2019.", &Language::new("German")), Some(0..4));
        assert_eq!(word("21."), Some("21"));
    }

    #[test]
    fn a_language_tells_its_abbreviations_from_its_words() {
        for (code, token, expected) in [
            ("es", "Sra.", "Sra."),
            ("en", "Gen.", "Gen."),
            ("en", "gen.", "gen"),
            ("it", "mio.", "mio"),
            ("de", "Mio.", "Mio."),
            ("nl", "u.", "u"),
            ("nl", "U.", "U."),
        ] {
            assert_eq!(&token[find_word(token, &Language::new(code)).unwrap()], expected);
        }
    }

    #[test]
    fn typed_text_is_normalised_to_training_text() {
        assert_eq!(normalise("L’E\u{301}tat"), "l'état");
        assert_eq!(normalise("Well\u{2011}kno\u{ad}wn👍🏽"), "well-known");
    }
}
