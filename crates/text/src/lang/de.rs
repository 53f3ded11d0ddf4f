//! German.

use super::{SpokenMark::*, *};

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
    polite_forms: WordList("ihre ihren"),
    openers: WordList(
        "bitte danke eigentlich genau gut hallo jetzt komm leider natürlich nein okay sag schau \
         vielleicht warte",
    ),
    fillers: WordList("äh ähh ähm ähmm ehm öh öhm hm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "Komma",
        percent: "Prozent",
        currencies: &[
            Currency { before: "", after: "\u{a0}€", one: "euro", many: "euro" },
            Currency { before: "", after: "\u{a0}$", one: "dollar", many: "dollar" },
        ],
        ..NumberWords::NONE
    },
    forms: FORMS,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList(
        "der die das den dem des ein eine einen einem einer eines kein keine keinen mein meine \
         meinen unser unsere unseren ihre ihren seine seinen jeder jede jeden",
    ),
    prepositions: WordList(
        "am an ans auf aus bei beim bis durch für gegen hinter im in ins mit nach neben ohne \
         seit über um unter vom von vor während wegen zu zum zur zwischen",
    ),
    conjunctions: WordList("und aber oder denn weil wenn dass ob als also"),
    doubtful_fillers: WordList::NONE,
    doubled_answers: WordList("äh hm"),
    reply_openers: WordList("nein nee nicht nie ja ich"),
    stutters: WordList(
        "ich wir und aber oder dass weil wenn ob eine einen einem im in am vom von für beim zum \
         zur",
    ),
    opening_stutters: WordList("er du man wie was"),
    set_phrases: &[
        (WordList("von"), WordList("der")),
        (WordList("bin war habe als wie auch"), WordList("ich")),
        (WordList("sind waren haben als wie auch"), WordList("wir")),
        (
            WordList(
                "diesem diesen dieser zum am im vom beim wichtiger wichtige wichtigen erster \
                 erste ersten zweiter zweite zweiten dritter dritte dritten letzter letzte \
                 letzten nächster nächste nächsten weiterer weiteren springende guter um",
            ),
            WordList("punkt"),
        ),
        (
            WordList("punkt"),
            WordList("# eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf für"),
        ),
        (WordList("ohne mit zum vom nach vor"), WordList("komma")),
    ],
    spoken_marks: &[
        ("komma|beistrich", Mark(",")),
        ("punkt", Mark(".")),
        ("fragezeichen", Mark("?")),
        ("ausrufezeichen|ausrufungszeichen", Mark("!")),
        ("doppelpunkt", Mark(":")),
        ("semikolon|strichpunkt", Mark(";")),
        ("gedankenstrich", Mark("-")),
        ("anführungszeichen auf|anführungszeichen unten", Opening("„")),
        ("anführungszeichen zu|anführungszeichen oben", Closing("“")),
        ("klammer auf", Opening("(")),
        ("klammer zu", Closing(")")),
        ("neue zeile", Break("\n")),
        ("neuer absatz", Break("\n\n")),
    ],
    topic_openers: WordList(
        "also nun jetzt gut ja erstens zweitens drittens zunächst schließlich abschließend \
         außerdem meine liebe sehr herr frau vielen zum",
    ),
    topic_continuers: WordList(
        "und oder denn weil das dies diese dieser er sie es da dann damit dabei dafür deshalb \
         nicht",
    ),
};

const FORMS: WrittenForms = WrittenForms {
    percent_sign: "\u{a0}%",
    multipliers: &[
        (WordList("hundert"), 100),
        (WordList("tausend"), 1000),
        (WordList("million millionen"), 1_000_000),
        (WordList("milliarde milliarden"), 1_000_000_000),
        (WordList("billion billionen"), 1_000_000_000_000),
    ],
    more_numerals: &[(WordList("eine einer"), 1)],
    tens: Tens::UnitsFirst,
    and: "und",
    other_points: WordList("punkt"),
    cents: WordList("cent"),
    before_cents: WordList("und"),
    articles: WordList("ein eine einer einen einem eines"),
    more_determiners: WordList(
        "am im vom zum zur beim dieser diese dieses diesen diesem meinem sein seinem",
    ),
    more_function_words: WordList(
        "ab auch da dann doch du er es haben hat hier ich ist ja man nicht noch nur pro \
         schon sind so uns war warum was wer werden wie wir wird wo",
    ),
    measures: WordList(
        "sekunden minuten stunden tage tagen wochen monate monaten jahre jahren meter \
         kilometer kilo gramm liter tonnen grad mal leute menschen personen",
    ),
    vague_counts: WordList(
        "paar einige einigen mehrere mehreren viele vielen etliche zig halb halbe",
    ),
    fraction_cues: WordList("teil"),
    range_links: WordList("bis oder auf"),
    between: WordList("zwischen"),
    idioms: &["tausend dank", "die elf"],
    dates: Dates {
        months: WordList(
            "januar jänner februar märz april mai juni juli august september oktober november \
         dezember",
        ),
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("um ab bis gegen von vor nach seit ist"),
        links: WordList("vor nach"),
        hour_words: WordList("uhr"),
        ending: "\u{a0}Uhr",
        ..Clock::NONE
    },
    addresses: Addresses {
        symbols: &[
            (WordList("punkt dot"), '.'),
            (WordList("at ät"), '@'),
            (WordList("slash schrägstrich"), '/'),
            (WordList("bindestrich minus"), '-'),
            (WordList("unterstrich"), '_'),
        ],
        domains: WordList("de ch eu"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
