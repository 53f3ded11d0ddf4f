//! Marathi, which writes Devanagari with Latin marks.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "mr",
    names: WordList("mar marathi"),
    scripts: &[Script::Devanagari],
    ..LanguageRules::GENERIC
};
