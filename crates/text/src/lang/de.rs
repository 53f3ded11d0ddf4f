//! German.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "de",
    names: WordList("deu ger german deutsch"),
    abbreviations: WordList("bzw usw nr ca vgl ggf evtl inkl mio mrd abs d.h bspw hr sog"),
    abbreviations_before_numbers: WordList(
        "Abb Anl Art Az Bd Dok Fig Kap Nrn Tab Tel Ziff Feb Aug Sept Okt Nov Dez",
    ),
    ordinals_have_a_stop: true,
    sentence_starters: WordList("Der Die Das Wir Ich Es"),
    suspends_compounds: true,
    endings_after_a_colon: WordList("in innen"),
    fillers: WordList("äh ähm öhm hm hmm"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "Komma",
        percent: "Prozent",
        ..NumberWords::NONE
    },
    ..LanguageRules::GENERIC
};

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn \
             vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn",
    ),
    tens: WordList("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"),
    compose: |say, number| match number {
        ..100 if number % 10 == 1 => format!("einund{}", say.ten(number)),
        ..100 => say.cardinal(number % 10) + "und" + say.ten(number),
        100..1000 => say.scaled(number, 100, "hundert", ""),
        _ => say.scaled(number, 1000, "tausend", ""),
    },
    hundred_in_years: Some("hundert"),
};
