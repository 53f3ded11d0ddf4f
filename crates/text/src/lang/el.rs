//! Greek, whose question mark looks like a semicolon.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "el",
    names: WordList("ell gre greek ελληνικά"),
    scripts: &[Script::Greek],
    stands_for_its_scripts: true,
    local_marks: LocalMarks(&[('?', ';'), ('?', '\u{37e}'), (';', '\u{b7}'), (';', '\u{387}')]),
    abbreviations: WordList("βλ δηλ κλπ κτλ σελ"),
    one_letter_words: WordList("ή"),
    sentence_starters: WordList("Αλλά Αυτό Δεν Η Ο Το"),
    in_all_capitals: &[
        ('ς', 'Σ'),
        ('ά', 'Α'),
        ('έ', 'Ε'),
        ('ή', 'Η'),
        ('ί', 'Ι'),
        ('ό', 'Ο'),
        ('ύ', 'Υ'),
        ('ώ', 'Ω'),
        ('ΐ', 'Ϊ'),
        ('ΰ', 'Ϋ'),
    ],
    ..LanguageRules::GENERIC
};
