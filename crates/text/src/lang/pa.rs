//! Punjabi.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "pa",
    names: WordList("pan punjabi"),
    scripts: &[Script::Gurmukhi],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '।')]),
    ..LanguageRules::GENERIC
};
