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
    openers: WordList(
        "agora bem bom claro então escuta espera obrigada obrigado olha olá talvez vamos veja",
    ),
    fillers: WordList("ahn ãh ãhn éh ehm hum humm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "vírgula",
        percent: "por cento",
        currencies: &[
            Currency { before: "", after: "\u{a0}€", one: "euro", many: "euros" },
            Currency { before: "R$\u{a0}", after: "", one: "real", many: "reais" },
        ],
        ..NumberWords::NONE
    },
    forms: FORMS,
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
    determiners: WordList(
        "o a os as um uma uns umas do da dos das no na nas ao aos à às pelo pela meu minha seu \
         sua nosso nossa cada outro outra",
    ),
    prepositions: WordList(
        "após até com contra de desde durante em entre para perante por sem sob sobre",
    ),
    conjunctions: WordList("e mas ou porque que se quando pois então"),
    doubtful_fillers: WordList::NONE,
    doubled_answers: WordList("ahn ãh ãhn hum"),
    reply_openers: WordList("não nunca nada sim eu"),
    stutters: WordList("o os uma do da dos das no na ao de em com por e mas ou porque quando eu"),
    opening_stutters: WordList("ele ela eles nós você"),
    set_phrases: &[
        (WordList("ponto pontos"), WordList("de do da por em fraco forte alto")),
        (
            WordList(
                "este esse aquele neste nesse desse que tal primeiro segundo terceiro último \
                 mesmo bom certo em",
            ),
            WordList("ponto"),
        ),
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
    topic_openers: WordList(
        "bom agora então bem primeiro segundo finalmente além senhor senhora obrigado obrigada \
         hoje sim olha",
    ),
    topic_continuers: WordList("e ou porque é isso isto esse essa ele ela eles nem não"),
};

const FORMS: WrittenForms = WrittenForms {
    ordinal_endings: &[("º", ".º"), ("ª", ".ª")],
    multipliers: &[
        (WordList("mil"), 1000),
        (WordList("milhão milhões"), 1_000_000),
        (WordList("bilhão bilhões"), 1_000_000_000),
        (WordList("bilião biliões trilhão trilhões"), 1_000_000_000_000),
    ],
    homonyms: WordList("cento"),
    not_numerals: WordList("umas centos mila milo"),
    tens: Tens::Linked,
    and: "e",
    has_and_after_hundreds: true,
    other_points: WordList("ponto"),
    other_percents: &["porcento"],
    cents: WordList("centavo centavos cêntimo cêntimos"),
    before_cents: WordList("e"),
    articles: WordList("um uma"),
    more_determiners: WordList("nos este esta esse essa neste nesse algum"),
    more_function_words: WordList(
        "aqui como ela ele eles era está eu foi há isso isto já mais me não nós onde sim \
         são também tem você é",
    ),
    measures: WordList(
        "segundos minuto hora dia semana mês meses ano metro quilómetro quilômetro quilo \
         grama litro tonelada grau vezes pessoa dólares",
    ),
    plural_nouns: WordList("s"),
    vague_counts: WordList("vários várias alguns poucos meio"),
    halves: WordList("meio meia quarto"),
    fraction_cues: WordList("parte de do da dos das"),
    range_links: WordList("a ao aos ou até para"),
    between: WordList("entre"),
    idioms: &["por mil", "mil desculpas"],
    dates: Dates {
        months: WordList(
            "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro \
         dezembro",
        ),
        of: "de",
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("às das"),
        links: WordList("para"),
        cues_suffice: true,
        hour_words: WordList("hora horas"),
        separator: "h",
        parts_of_day: &["da manhã", "da tarde", "da noite"],
        ..Clock::NONE
    },
    word_letters: WordList("a e o"),
    initialisms: WordList("EUA ONG ONU UE"),
    addresses: Addresses {
        symbols: &[
            (WordList("ponto"), '.'),
            (WordList("arroba"), '@'),
            (WordList("barra"), '/'),
            (WordList("hífen traço"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("pt br"),
        doubtful_domains: WordList("com"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
