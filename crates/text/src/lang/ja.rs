//! Japanese. Only a passage inside a text with spaced words gets marks.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "ja",
    names: WordList("jpn japanese"),
    scripts: &[Script::Hiragana, Script::Katakana],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '。'), (',', '、'), ('?', '？'), ('!', '！')]),
    ..LanguageRules::GENERIC
};
