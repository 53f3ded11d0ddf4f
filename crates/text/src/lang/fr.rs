//! French.

use super::{SpokenMark::*, *};

pub const RULES: LanguageRules = LanguageRules {
    tag: "fr",
    names: WordList("fra fre french français"),
    abbreviations: WordList("mme mmes mlle mlles mgr MM c.-à-d"),
    abbreviations_before_numbers: WordList("Art chap Doc fig No pp tél Vol"),
    one_letter_words: WordList("a à y"),
    sentence_starters: WordList("Nous Je Il Ce Mais"),
    spaced_marks: "?!:;",
    closes_up_dashes: true,
    elisions: WordList("l d c j m n s t qu jusqu lorsqu puisqu"),
    name_particles: WordList("au aux de des du en et la le les lès sous sur"),
    openers: WordList(
        "allez attends attendez bon bonjour bonsoir écoute écoutez enfin merci non oui peut-être \
         regarde regardez voilà",
    ),
    fillers: WordList("euh euhh euhm heu hum hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "virgule",
        percent: "pour cent",
        currencies: &[
            Currency { before: "", after: "\u{a0}€", one: "euro", many: "euros" },
            Currency { before: "", after: "\u{a0}$", one: "dollar", many: "dollars" },
        ],
        ..NumberWords::NONE
    },
    forms: FORMS,
    ..LanguageRules::GENERIC
};

const NUMERALS: Numerals = Numerals {
    small: WordList(
        "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze \
             quinze seize dix-sept dix-huit dix-neuf",
    ),
    tens: WordList(
        "vingt trente quarante cinquante soixante soixante-dix quatre-vingts \
             quatre-vingt-dix",
    ),
    compose: |say, number| match number {
        71 => "soixante et onze".into(),
        ..70 if number % 10 == 1 => say.followed(say.ten(number), " et ", 1),
        ..70 => say.followed(say.ten(number), "-", number % 10),
        70..80 => say.followed("soixante", "-", number % 20),
        80..100 => say.followed("quatre-vingt", "-", number % 20),
        200..1000 if number % 100 == 0 => say.scaled(number, 100, " cents", ""),
        100..1000 => say.scaled(number, 100, " cent", " "),
        _ => say.scaled(number, 1000, " mille", " "),
    },
    hundred_in_years: None,
};

const EDITING: EditingWords = EditingWords {
    determiners: WordList(
        "le la les un une des du au aux ce cet cette ces mon ma mes ta tes sa ses notre nos \
         votre vos leurs chaque",
    ),
    prepositions: WordList(
        "à après avant avec chez contre dans de depuis dès en entre malgré par parmi pendant \
         pour sans selon sous sur vers",
    ),
    conjunctions: WordList("et mais ou donc car que si quand parce alors"),
    doubtful_fillers: WordList::NONE,
    doubled_answers: WordList("hum hmm"),
    reply_openers: WordList("non pas jamais oui je"),
    stutters: WordList(
        "je tu il ils on le la les une des du de au aux ce cette ces et mais ou que qui dans \
         sur par à c'est j'ai",
    ),
    opening_stutters: WordList("elle elles ça pour avec"),
    set_phrases: &[
        (WordList("de"), WordList("gaulle")),
        (
            WordList("point points"),
            WordList(
                "de du des d'un d'une d'entrée d'honneur d'appui d'orgue commun communs fort \
                 faible important essentiel sur par",
            ),
        ),
        (
            WordList("quel tel à premier deuxième troisième dernier même autre bon seul ne n'est"),
            WordList("point"),
        ),
        (WordList("de à en sur ces"), WordList("deux")),
        (WordList("sans avec"), WordList("virgule")),
    ],
    spoken_marks: &[
        ("virgule", Mark(",")),
        ("point|point final", Mark(".")),
        ("point d'interrogation", Mark("?")),
        ("point d'exclamation", Mark("!")),
        ("deux points|deux-points", Mark(":")),
        ("point-virgule|point virgule", Mark(";")),
        ("tiret", Mark("-")),
        ("ouvrez les guillemets|ouvrir les guillemets", Opening("«\u{a0}")),
        ("fermez les guillemets|fermer les guillemets", Closing("\u{a0}»")),
        ("ouvrez la parenthèse|ouvrir la parenthèse", Opening("(")),
        ("fermez la parenthèse|fermer la parenthèse", Closing(")")),
        ("à la ligne|nouvelle ligne", Break("\n")),
        ("nouveau paragraphe", Break("\n\n")),
    ],
    topic_openers: WordList(
        "alors bon maintenant enfin ensuite premièrement deuxièmement d'abord voilà oui \
         monsieur madame mes merci quant aujourd'hui",
    ),
    topic_continuers: WordList(
        "et ou car parce il ils elle elles c'est ce cela ça cette ces celui-ci celle-ci puis",
    ),
};

const FORMS: WrittenForms = WrittenForms {
    thousands_separator: "\u{a0}",
    percent_sign: "\u{a0}%",
    ordinal_endings: &[("ème", "e"), ("ère", "re")],
    multipliers: &[
        (WordList("cent cents"), 100),
        (WordList("mille mil"), 1000),
        (WordList("million millions"), 1_000_000),
        (WordList("milliard milliards"), 1_000_000_000),
    ],
    not_numerals: WordList("uns unes neufs milles mils"),
    tens: Tens::Vigesimal,
    and: "et",
    other_points: WordList("point"),
    other_percents: &["pourcent", "pourcents", "pour-cent"],
    cents: WordList("centime centimes"),
    before_cents: WordList("et"),
    articles: WordList("un une"),
    more_determiners: WordList("son leur quel"),
    more_function_words: WordList(
        "a au-delà c c'est comme comment elle elles est il ils j je ne nous on ont où pas \
         plus pourquoi puis qui se sont tu vous y ça",
    ),
    measures: WordList(
        "seconde minute heure jour semaine mois an année mètre kilomètre kilo gramme \
         litre tonne degré fois personne",
    ),
    plural_nouns: WordList("s x"),
    vague_counts: WordList("quelques plusieurs demi"),
    halves: WordList("demi demie quart"),
    fraction_cues: WordList("de du des partie"),
    range_links: WordList("à ou au voire jusqu'à"),
    between: WordList("entre"),
    idioms: &["mille mercis", "mille fois merci", "pour mille", "les cent pas"],
    dates: Dates {
        months: WordList(
            "janvier février mars avril mai juin juillet août septembre octobre novembre \
         décembre",
        ),
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("à vers dès jusqu'à est"),
        links: WordList("moins"),
        hour_words: WordList("heure heures"),
        separator: "\u{a0}h\u{a0}",
        ..Clock::NONE
    },
    word_letters: WordList("a y"),
    addresses: Addresses {
        symbols: &[
            (WordList("point"), '.'),
            (WordList("arobase arrobase"), '@'),
            (WordList("slash"), '/'),
            (WordList("tiret"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("fr be ch ca eu gouv"),
        doubtful_domains: WordList("net eu ca info"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
