//! Turkish, in which `i` and `ı` are two letters.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "tr",
    names: WordList("tur turkish türkçe"),
    abbreviations: WordList("bkz doç örn sn vb Av"),
    one_letter_words: WordList("o"),
    sentence_starters: WordList("Ama Ben Biz Bu"),
    letter_pairs: &[('i', 'İ'), ('ı', 'I')],
    endings_stay_small: true,
    ..LanguageRules::GENERIC
};
