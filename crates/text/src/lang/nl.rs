//! Dutch.

use super::{SpokenMark::*, *};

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
    polite_forms: WordList("u uw"),
    openers: WordList(
        "dank eigenlijk goed hallo kijk kom luister misschien natuurlijk nee nou oké precies \
         wacht zeg",
    ),
    fillers: WordList("eh ehh ehm euh euhm uh uhh uhm hm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "komma",
        percent: "procent",
        currencies: &[
            Currency { before: "€\u{a0}", after: "", one: "euro", many: "euro" },
            Currency { before: "$\u{a0}", after: "", one: "dollar", many: "dollar" },
        ],
        ..NumberWords::NONE
    },
    forms: FORMS,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList("de het een mijn jouw onze elke ieder iedere"),
    prepositions: WordList(
        "aan achter bij door in met na naar naast om onder op over per sinds te tegen tijdens \
         tot tussen uit van vanaf volgens voor zonder",
    ),
    conjunctions: WordList("en maar of want omdat als dat dus toen"),
    doubtful_fillers: WordList::NONE,
    doubled_answers: WordList("uh hm"),
    reply_openers: WordList("nee niet nooit ja ik"),
    stutters: WordList("de ik we wij hij en maar want omdat met naar onze mijn"),
    opening_stutters: WordList("dit jij"),
    set_phrases: &[
        (WordList("ben was heb dan als ook"), WordList("ik")),
        (WordList("zijn waren hebben dan als ook"), WordList("we wij")),
        (WordList("er daar hier waar"), WordList("naar")),
        (
            WordList(
                "dit dat welk geen belangrijk belangrijke eerste tweede derde laatste volgende \
                 ander goed op",
            ),
            WordList("punt"),
        ),
        (WordList("punt"), WordList("van # één twee drie")),
        (WordList("zonder met"), WordList("komma")),
    ],
    spoken_marks: &[
        ("komma", Mark(",")),
        ("punt", Mark(".")),
        ("vraagteken", Mark("?")),
        ("uitroepteken", Mark("!")),
        ("dubbele punt|dubbelepunt", Mark(":")),
        ("puntkomma", Mark(";")),
        ("gedachtestreepje", Mark("-")),
        ("aanhalingstekens openen", Opening("\"")),
        ("aanhalingstekens sluiten", Closing("\"")),
        ("haakje openen", Opening("(")),
        ("haakje sluiten", Closing(")")),
        ("nieuwe regel", Break("\n")),
        ("nieuwe alinea|nieuwe paragraaf", Break("\n\n")),
    ],
    topic_openers: WordList(
        "nou nu goed ja ten tenslotte allereerst verder vervolgens voorzitter mijnheer mevrouw \
         dank vandaag",
    ),
    topic_continuers: WordList(
        "en of want omdat dat die dit deze het hij zij ze daar daarom daarmee niet",
    ),
};

const FORMS: WrittenForms = WrittenForms {
    multipliers: &[
        (WordList("honderd"), 100),
        (WordList("duizend"), 1000),
        (WordList("miljoen"), 1_000_000),
        (WordList("miljard"), 1_000_000_000),
        (WordList("biljoen"), 1_000_000_000_000),
    ],
    tens: Tens::UnitsFirst,
    and: "en",
    most_hundreds: 99,
    other_points: WordList("punt"),
    other_percents: &["percent"],
    cents: WordList("cent"),
    before_cents: WordList("en"),
    articles: WordList("een"),
    more_determiners: WordList("deze die dit dat zijn haar ons hun"),
    more_function_words: WordList(
        "al daar dan er hebben heeft hier hij hoe ik is ja je niet nog nu ook u waar \
         waarom was wat we wie wij wordt ze zij zo",
    ),
    measures: WordList(
        "seconden minuten uur dagen weken maanden jaar meter kilometer kilo gram liter \
         ton graden keer mensen personen",
    ),
    vague_counts: WordList("paar enkele enige meerdere vele half halve"),
    halves: WordList("half halve"),
    fraction_cues: WordList("deel van"),
    range_links: WordList("tot of à naar"),
    between: WordList("tussen"),
    dates: Dates {
        months: WordList(
            "januari februari maart april mei juni juli augustus september oktober november \
         december",
        ),
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("om vanaf rond"),
        links: WordList("voor over"),
        hour_words: WordList("uur"),
        separator: ".",
        ending: "\u{a0}uur",
        ..Clock::NONE
    },
    word_letters: WordList("u"),
    addresses: Addresses {
        symbols: &[
            (WordList("punt dot"), '.'),
            (WordList("apenstaartje apenstaart at"), '@'),
            (WordList("slash"), '/'),
            (WordList("streepje"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("nl be eu"),
        doubtful_domains: WordList("net"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
