//! Urdu.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "ur",
    names: WordList("urd urdu"),
    scripts: &[Script::Arabic],
    local_marks: LocalMarks(&[('.', '۔'), (',', '،'), ('?', '؟'), (';', '؛')]),
    ..LanguageRules::GENERIC
};
