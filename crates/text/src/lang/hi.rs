//! Hindi.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "hi",
    names: WordList("hin hindi"),
    scripts: &[Script::Devanagari],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '।')]),
    abbreviations: WordList("डॉ प्रो"),
    ..LanguageRules::GENERIC
};
