//! Portuguese.

use super::{SpokenMark::*, *};

pub const RULES: LanguageRules = LanguageRules {
    tag: "pt",
    names: WordList("por portuguese português"),
    abbreviations: WordList("sra srs snr snra dra exmo"),
    abbreviations_before_numbers: WordList("art cap fig pág tel vol"),
    one_letter_words: WordList("a à e é o"),
    sentence_starters: WordList("Eu Isto Mas Nós"),
    closes_up_dashes: true,
    fillers: WordList("ahn ãh ãhn éh ehm hum humm hmm"),
    editing: EDITING,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList("o a os as um uma uns umas do da dos das no na nas ao aos à às pelo pela meu minha seu \
         sua nosso nossa cada outro outra"),
    prepositions: WordList("após até com contra de desde durante em entre para perante por sem sob sobre"),
    conjunctions: WordList("e mas ou porque que se quando pois então"),
    doubtful_fillers: WordList::NONE,
    stutters: WordList("o os uma do da dos das no na ao de em com por e mas ou porque quando eu"),
    opening_stutters: WordList("ele ela eles nós você"),
    set_phrases: &[
        (WordList("ponto pontos"), WordList("de do da por em fraco forte alto")),
        (WordList("este esse aquele neste nesse desse que tal primeiro segundo terceiro último \
                 mesmo bom certo em"), WordList("ponto")),
        (WordList("de em estes esses"), WordList("dois")),
        (WordList("sem com"), WordList("vírgula")),
        (WordList("sou fui que"), WordList("eu")),
    ],
    spoken_marks: &[
        ("vírgula", Mark(",")),
        ("ponto|ponto final", Mark(".")),
        ("ponto de interrogação", Mark("?")),
        ("ponto de exclamação", Mark("!")),
        ("dois pontos|dois-pontos", Mark(":")),
        ("ponto e vírgula", Mark(";")),
        ("travessão", Mark("-")),
        ("abre aspas|abrir aspas", Opening("\"")),
        ("fecha aspas|fechar aspas", Closing("\"")),
        ("abre parênteses|abrir parênteses", Opening("(")),
        ("fecha parênteses|fechar parênteses", Closing(")")),
        ("nova linha", Break("\n")),
        ("novo parágrafo", Break("\n\n")),
    ],
    topic_openers: WordList("bom agora então bem primeiro segundo finalmente além senhor senhora obrigado obrigada \
         hoje sim olha"),
    topic_continuers: WordList("e ou porque é isso isto esse essa ele ela eles nem não"),
};
