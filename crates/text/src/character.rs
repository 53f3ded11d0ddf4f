//! The part that a character plays in running text.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{LineBreak, Script, SentenceTerminal, TerminalPunctuation},
};
use unicode_properties::{GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

pub fn is_no_break_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{202f}' | '\u{2007}')
}

/// Any punctuation that ends or divides a sentence, whether or not a model knows it.
pub fn is_mark(c: char) -> bool {
    is_dash(c)
        || matches!(c, '…' | '՝')
        || CodePointSetData::new::<TerminalPunctuation>().contains(c)
}

pub fn is_stop(c: char) -> bool {
    CodePointSetData::new::<SentenceTerminal>().contains(c)
}

pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‒' | '–' | '—' | '―')
}

pub(super) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | 'ʼ' | '´')
}

/// A quote or bracket that cannot open, even with a space on each side.
pub(super) fn is_closer(c: char) -> bool {
    "»›”)]}".contains(c)
}

/// A sign that is read aloud, as in `5 %` or `AT&T`.
pub fn is_spoken_symbol(c: char) -> bool {
    "%‰°&/+=−×§".contains(c) || c.general_category() == GeneralCategory::CurrencySymbol
}

/// A letter, a digit, or an accent that is written as a character of its own.
pub(super) fn is_alphanumeric(c: char) -> bool {
    c.is_alphanumeric()
        || (!c.is_ascii() && unicode_normalization::char::is_combining_mark(c) && !is_emoji(c))
}

/// Controls, soft hyphens, byte order and direction marks. The non-joiner is part of Persian
/// spelling, so it counts as visible.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control()
        || (!c.is_ascii() && c != '\u{200c}' && c.general_category() == GeneralCategory::Format)
}

/// The script of a word's first letter.
pub(super) fn script_of(word: &str) -> Option<Script> {
    let letters = word.chars().filter(|c| c.is_alphabetic());
    let mut scripts = letters.map(|letter| CodePointMapData::<Script>::new().get(letter));
    scripts.find(|&script| script != Script::Common && script != Script::Inherited)
}

/// A letter of a script that has no spaces between words, so that a line may break inside a run.
pub(super) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && c.is_alphabetic()
        && matches!(
            CodePointMapData::<LineBreak>::new().get(c),
            LineBreak::Ideographic
                | LineBreak::ComplexContext
                | LineBreak::ConditionalJapaneseStarter
        )
        && !matches!(CodePointMapData::<Script>::new().get(c), Script::Hangul | Script::Latin)
}

/// An emoji, or a part of one.
pub(super) fn is_emoji(c: char) -> bool {
    !c.is_ascii() && c.is_emoji_char_or_emoji_component()
}

/// Whether `text` is only spaces, with no blank line among them.
pub fn is_one_space(text: &str) -> bool {
    let line_breaks = text.matches(is_line_break).count() - text.matches("\r\n").count();
    text.trim().is_empty() && line_breaks < 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn korean_and_full_width_letters_are_of_spaced_scripts() {
        assert!("山かไ".chars().all(is_unspaced));
        assert!(!"한ㅋａ".chars().any(is_unspaced));
    }
}
