//! Spanish.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "es",
    names: WordList("spa spanish español castellano"),
    abbreviations: WordList("sra sras sres srta dra excmo núm pág"),
    abbreviations_before_numbers: WordList("art cap fig No tel vol"),
    one_letter_words: WordList("a o y"),
    sentence_starters: WordList("Es Esto Pero Yo Nosotros"),
    opening_marks: Some(QuestionWords {
        interrogatives: WordList(
            "adónde cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo dónde qué quién \
             quiénes",
        ),
        prepositions: WordList("a con de desde en hasta para por y"),
        tags: WordList("cierto eh no sabes sí vale verdad"),
    }),
    closes_up_dashes: true,
    fillers: WordList("em ehm mmm"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "coma",
        percent: "por ciento",
        ..NumberWords::NONE
    },
    ..LanguageRules::GENERIC
};

const HUNDREDS: WordList = WordList(
    "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos \
             ochocientos novecientos",
);

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce \
             quince dieciséis diecisiete dieciocho diecinueve veinte veintiuno veintidós \
             veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve",
    ),
    tens: WordList("veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa"),
    compose: |say, number| match number {
        ..100 => say.followed(say.ten(number), " y ", number % 10),
        100 => "cien".into(),
        _ => match HUNDREDS.nth(number / 100 - 1) {
            Some(hundreds) => say.followed(hundreds, " ", number % 100),
            None => say.scaled(number, 1000, " mil", " "),
        },
    },
    hundred_in_years: None,
};
