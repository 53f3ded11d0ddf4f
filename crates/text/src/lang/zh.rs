//! Chinese. Only a passage inside a text with spaced words gets marks.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "zh",
    names: WordList("cmn zho chi chinese"),
    scripts: &[Script::Han],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '。'), (',', '，'), ('?', '？'), ('!', '！'), (':', '：')]),
    ..LanguageRules::GENERIC
};
