//! Canadian French, which has a space only before a colon.

use super::*;

pub const RULES: LanguageRules =
    LanguageRules { tag: "fr-ca", names: WordList::NONE, spaced_marks: ":", ..fr::RULES };
