//! The ensembles that are compiled into the program. No other crate depends on their weights.

use std::collections::BTreeSet;

use virgule_core::built_in::{BuiltIn, BuiltIns};
use virgule_text::Language;

const ENGLISH: &[&str] = &["en"];
const SEVEN: &[&str] = &["de", "en", "es", "fr", "it", "nl", "pt"];

static ENSEMBLES: &[BuiltIn] = &[
    BuiltIn { name: "en", languages: ENGLISH, files: virgule_en::FILES },
    BuiltIn { name: "en-best", languages: ENGLISH, files: virgule_en_best::FILES },
    BuiltIn { name: "en-fast", languages: ENGLISH, files: virgule_en_fast::FILES },
    BuiltIn { name: "multilingual", languages: SEVEN, files: virgule_multilingual::FILES },
    BuiltIn {
        name: "multilingual-best",
        languages: SEVEN,
        files: virgule_multilingual_best::FILES,
    },
];

pub static BUILT_INS: BuiltIns = BuiltIns(ENSEMBLES);

/// The default ensemble for a language, given by its code. `None` means English.
pub(crate) fn for_language(code: Option<&str>) -> &'static str {
    if code.is_none_or(|code| ENGLISH.contains(&code)) { "en" } else { "multilingual" }
}

/// The languages that the built-ins were trained on.
pub(crate) fn languages() -> BTreeSet<Language> {
    ENSEMBLES
        .iter()
        .flat_map(|ensemble| ensemble.languages)
        .map(|code| Language::new(code))
        .collect()
}
