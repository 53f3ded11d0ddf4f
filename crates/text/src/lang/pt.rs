//! Portuguese.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "pt",
    names: WordList("por portuguese português"),
    abbreviations: WordList("sra srs snr snra dra exmo"),
    abbreviations_before_numbers: WordList("art cap fig pág tel vol"),
    one_letter_words: WordList("a à e é o"),
    sentence_starters: WordList("Eu Isto Mas Nós"),
    closes_up_dashes: true,
    fillers: WordList("ahn hum"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "vírgula",
        percent: "por cento",
        ..NumberWords::NONE
    },
    ..LanguageRules::GENERIC
};

const HUNDREDS: WordList = WordList(
    "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos \
             novecentos",
);

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "zero um dois três quatro cinco seis sete oito nove dez onze doze treze catorze \
             quinze dezasseis dezassete dezoito dezanove",
    ),
    tens: WordList("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa"),
    compose: |say, number| match number {
        ..100 => say.followed(say.ten(number), " e ", number % 10),
        100 => "cem".into(),
        _ => match HUNDREDS.nth(number / 100 - 1) {
            Some(hundreds) => say.followed(hundreds, " e ", number % 100),
            None if number % 1000 < 100 || number % 100 == 0 => {
                say.scaled(number, 1000, " mil", " e ")
            }
            None => say.scaled(number, 1000, " mil", " "),
        },
    },
    hundred_in_years: None,
};
