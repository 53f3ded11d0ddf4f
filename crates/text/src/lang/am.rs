//! Amharic.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "am",
    names: WordList("amh amharic"),
    scripts: &[Script::Ethiopic],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('.', '።'), (',', '፣'), (';', '፤'), (':', '፦')]),
    ..LanguageRules::GENERIC
};
