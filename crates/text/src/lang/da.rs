//! Danish, of which only the numbers are known.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "da",
    names: WordList("dan danish dansk"),
    numbers: NumberWords { point: "komma", percent: "procent", ..NumberWords::NONE },
    forms: FORMS,
    ..LanguageRules::GENERIC
};

const FORMS: WrittenForms = WrittenForms {
    percent_sign: "\u{a0}%",
    multipliers: &[
        (WordList("hundrede"), 100),
        (WordList("tusind tusinde"), 1000),
        (WordList("million millioner"), 1_000_000),
        (WordList("milliard milliarder"), 1_000_000_000),
    ],
    tens: Tens::UnitsFirst,
    and: "og",
    has_and_after_hundreds: true,
    articles: WordList("en et"),
    more_determiners: WordList("den det de"),
    vague_counts: WordList("par flere nogle mange halv halvt"),
    halves: WordList("halv halvt"),
    range_links: WordList("til eller"),
    between: WordList("mellem"),
    word_letters: WordList("i"),
    ..WrittenForms::NONE
};
