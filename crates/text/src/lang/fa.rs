//! Persian.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "fa",
    names: WordList("pes fas per persian farsi"),
    stands_for_its_scripts: false,
    ..ar::RULES
};
