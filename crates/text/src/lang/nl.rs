//! Dutch.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "nl",
    names: WordList("nld dut dutch nederlands flemish"),
    abbreviations: WordList("nr ca evtl bijv blz dhr drs mej mevr"),
    abbreviations_before_numbers: WordList("art afb fig No tel"),
    one_letter_words: WordList("u"),
    sentence_starters: WordList("Het Wij Ik Dat Dit Maar"),
    suspends_compounds: true,
    digraphs: WordList("ij"),
    clitics: WordList("k m n r s t"),
    fillers: WordList("eh ehm uh uhm"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "komma",
        percent: "procent",
        ..NumberWords::NONE
    },
    ..LanguageRules::GENERIC
};

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien \
             vijftien zestien zeventien achttien negentien",
    ),
    tens: WordList("twintig dertig veertig vijftig zestig zeventig tachtig negentig"),
    compose: |say, number| match number {
        ..100 if matches!(number % 10, 2 | 3) => say.cardinal(number % 10) + "ën" + say.ten(number),
        ..100 => say.cardinal(number % 10) + "en" + say.ten(number),
        100..1000 => say.scaled(number, 100, "honderd", ""),
        _ => say.scaled(number, 1000, "duizend", " "),
    },
    hundred_in_years: Some("honderd"),
};
