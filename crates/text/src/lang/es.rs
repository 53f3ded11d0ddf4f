//! Spanish.

use super::{SpokenMark::*, *};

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
    openers: WordList(
        "bien bueno claro entonces escucha espera gracias hola mira mire oye quizá vale vamos \
         venga",
    ),
    fillers: WordList("eh ehh ehm em emm mmm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "coma",
        percent: "por ciento",
        currencies: &[Currency { before: "", after: "\u{a0}€", one: "euro", many: "euros" }],
        ..NumberWords::NONE
    },
    forms: FORMS,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList(
        "el la los las un una unos unas al del mi mis tu tus su sus nuestro nuestra cada otro \
         otra",
    ),
    prepositions: WordList(
        "a ante bajo con contra de desde durante en entre hacia hasta para por según sin sobre \
         tras",
    ),
    conjunctions: WordList("y e pero o porque que si cuando pues entonces"),
    doubtful_fillers: WordList("em"),
    doubled_answers: WordList("mmm"),
    reply_openers: WordList("no nunca nada sí yo"),
    stutters: WordList(
        "el la los las una al del de en con por a y pero o que porque cuando se me mi su",
    ),
    opening_stutters: WordList("yo"),
    set_phrases: &[
        (WordList("punto puntos"), WordList("de del por en débil fuerte clave medio")),
        (
            WordList("este ese aquel qué tal a en primer segundo tercer último mismo buen cierto"),
            WordList("punto"),
        ),
        (WordList("en de del que se no sin"), WordList("coma")),
        (WordList("coma"), WordList("inducido profundo etílico diabético")),
        (WordList("de en estos esos"), WordList("dos")),
        (WordList("la"), WordList("land")),
    ],
    spoken_marks: &[
        ("coma", Mark(",")),
        ("punto|punto final|punto y seguido", Mark(".")),
        ("signo de interrogación|cerrar interrogación", Mark("?")),
        ("signo de exclamación|cerrar exclamación", Mark("!")),
        ("dos puntos", Mark(":")),
        ("punto y coma", Mark(";")),
        ("abrir interrogación", Opening("")),
        ("abrir exclamación", Opening("¡")),
        ("abrir comillas", Opening("«")),
        ("cerrar comillas", Closing("»")),
        ("abrir paréntesis", Opening("(")),
        ("cerrar paréntesis", Closing(")")),
        ("nueva línea", Break("\n")),
        ("punto y aparte|nuevo párrafo", Break("\n\n")),
    ],
    topic_openers: WordList(
        "bueno ahora entonces bien primero segundo finalmente además también señor señora \
         señorías gracias muchas hoy sí",
    ),
    topic_continuers: WordList("y o porque es eso esto esa ese él ella ellos ni no sino"),
};

const FORMS: WrittenForms = WrittenForms {
    thousands_separator: "\u{a0}",
    percent_sign: "\u{a0}%",
    ordinal_endings: &[("º", ".º"), ("ª", ".ª")],
    multipliers: &[
        (WordList("mil"), 1000),
        (WordList("millón millones"), 1_000_000),
        (WordList("billón billones"), 1_000_000_000_000),
    ],
    more_numerals: &[(WordList("veintiún"), 21)],
    homonyms: WordList("ciento"),
    not_numerals: WordList(
        "unos unas unes miles cientos centavo centavos onces doces quinces veintes",
    ),
    tens: Tens::Linked,
    and: "y",
    other_points: WordList("punto"),
    other_percents: &["por cien", "porciento"],
    cents: WordList("céntimo céntimos centavo centavos"),
    before_cents: WordList("con y"),
    articles: WordList("un una"),
    more_determiners: WordList("este esta estos estas ese esa algún qué"),
    more_function_words: WordList(
        "ahora aquí como cómo donde dónde entre era es eso esto está fue ha han hay le lo \
         me más no nos se sin sobre son sí también ya yo él",
    ),
    measures: WordList(
        "segundos minuto hora día semana mes meses año metro kilómetro kilo gramo litro \
         tonelada grado veces persona peso dólares",
    ),
    plural_nouns: WordList("s"),
    vague_counts: WordList("varios varias cuantos pocos medio"),
    halves: WordList("medio media cuarto"),
    fraction_cues: WordList("parte de del"),
    range_links: WordList("a al o u hasta"),
    between: WordList("entre"),
    idioms: &["mil gracias", "por mil", "mil perdones"],
    dates: Dates {
        months: WordList(
            "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre \
         diciembre",
        ),
        of: "de",
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("las"),
        links: WordList("menos"),
        cues_suffice: true,
        parts_of_day: &["de la mañana", "de la tarde", "de la noche"],
        ..Clock::NONE
    },
    word_letters: WordList("a e o u y"),
    initialisms: WordList("DNI ONG ONU UE ADN"),
    addresses: Addresses {
        symbols: &[
            (WordList("punto"), '.'),
            (WordList("arroba"), '@'),
            (WordList("barra diagonal"), '/'),
            (WordList("guion guión"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("es mx ar co cl eu gob"),
        doubtful_domains: WordList("es"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
