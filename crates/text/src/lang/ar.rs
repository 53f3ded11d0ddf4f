//! Arabic, which shares its full stop with the Latin script.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "ar",
    names: WordList("ara arabic"),
    scripts: &[Script::Arabic],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[(',', '،'), ('?', '؟'), (';', '؛')]),
    ..LanguageRules::GENERIC
};
