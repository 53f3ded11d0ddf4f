//! Italian.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "it",
    names: WordList("ita italian italiano"),
    abbreviations: WordList("sig sigg dott ecc avv cav comm ing on ca nr mrd"),
    abbreviations_before_numbers: WordList("art artt cap doc fig pag par tab tel vol"),
    one_letter_words: WordList("a e è é o"),
    sentence_starters: WordList("Il Questo Ma"),
    closes_up_dashes: true,
    elisions: WordList("l d c m n s t un all dall dell nell sull quest quell"),
    fillers: WordList("ehm mmm"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "virgola",
        percent: "per cento",
        ..NumberWords::NONE
    },
    ..LanguageRules::GENERIC
};

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici \
             quattordici quindici sedici diciassette diciotto diciannove",
    ),
    tens: WordList("venti trenta quaranta cinquanta sessanta settanta ottanta novanta"),
    compose: |say, number| match number {
        ..100 => match number % 10 {
            unit @ (1 | 8) => say.followed(say.ten(number).trim_end_matches(['a', 'i']), "", unit),
            3 => format!("{}tré", say.ten(number)),
            unit => say.followed(say.ten(number), "", unit),
        },
        100..1000 => say.scaled(number, 100, "cento", ""),
        1000..2000 => say.scaled(number, 1000, "mille", ""),
        _ => say.scaled(number, 1000, "mila", ""),
    },
    hundred_in_years: None,
};
