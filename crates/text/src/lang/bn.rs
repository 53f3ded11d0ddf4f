//! Bengali.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "bn",
    names: WordList("ben bengali"),
    scripts: &[Script::Bengali],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '।')]),
    ..LanguageRules::GENERIC
};
