//! Armenian. Its question mark stands inside a word, so a question ends in the stop.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "hy",
    names: WordList("hye arm armenian"),
    scripts: &[Script::Armenian],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '։'), ('?', '։')]),
    ..LanguageRules::GENERIC
};
