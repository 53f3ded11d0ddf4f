//! Italian.

use super::{SpokenMark::*, *};

pub const RULES: LanguageRules = LanguageRules {
    tag: "it",
    names: WordList("ita italian italiano"),
    abbreviations: WordList("sig sigg dott ecc avv cav comm ing on ca nr mrd"),
    abbreviations_before_numbers: WordList("art artt cap doc fig pag par tab tel vol"),
    one_letter_words: WordList("a e è é o"),
    sentence_starters: WordList("Il Questo Ma"),
    closes_up_dashes: true,
    elisions: WordList("l d c m n s t un all dall dell nell sull quest quell"),
    polite_forms: WordList("lei sua suo sue suoi"),
    openers: WordList(
        "allora ascolta aspetta bene certo ciao comunque ecco forse grazie guarda senti",
    ),
    fillers: WordList("ehm ehmm eeh emm uhm mmm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "virgola",
        percent: "per cento",
        currencies: &[
            Currency { before: "", after: "\u{a0}€", one: "euro", many: "euro" },
            Currency { before: "", after: "\u{a0}$", one: "dollaro", many: "dollari" },
        ],
        scales: WordList("mila"),
    },
    forms: FORMS,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList(
        "il lo la i gli le un uno una del dello della dei degli delle al allo alla ai agli alle \
         dal dalla nel nello nella nei nelle sul sulla ogni",
    ),
    prepositions: WordList("a ad con contro da di dopo durante fra in per senza su tra verso"),
    conjunctions: WordList("e ed ma o perché che se quando quindi allora"),
    doubtful_fillers: WordList::NONE,
    doubled_answers: WordList("mmm"),
    reply_openers: WordList("no non mai sì io"),
    stutters: WordList(
        "il lo la i gli le un una del della dei al alla nel nella di da in con per a e ma o che \
         quando mi non",
    ),
    opening_stutters: WordList("io noi"),
    set_phrases: &[
        (WordList("di"), WordList("maio pietro")),
        (WordList("punto punti"), WordList("di del della da in per debole forte chiave fermo")),
        (
            WordList("questo quel che tal a primo secondo terzo ultimo stesso altro buon certo"),
            WordList("punto"),
        ),
        (WordList("di da in su questi quei"), WordList("due")),
        (WordList("senza con"), WordList("virgola")),
        (WordList("capo"), WordList("di del della dello dei")),
    ],
    spoken_marks: &[
        ("virgola", Mark(",")),
        ("punto", Mark(".")),
        ("punto interrogativo|punto di domanda", Mark("?")),
        ("punto esclamativo", Mark("!")),
        ("due punti", Mark(":")),
        ("punto e virgola", Mark(";")),
        ("trattino", Mark("-")),
        ("apri virgolette|aperte virgolette", Opening("«")),
        ("chiudi virgolette|chiuse virgolette", Closing("»")),
        ("apri parentesi|aperta parentesi", Opening("(")),
        ("chiudi parentesi|chiusa parentesi", Closing(")")),
        ("a capo|nuova riga", Break("\n")),
        ("nuovo paragrafo", Break("\n\n")),
    ],
    topic_openers: WordList(
        "allora ora adesso dunque bene infine innanzitutto primo secondo inoltre signor signora \
         grazie oggi sì senta",
    ),
    topic_continuers: WordList("e ed o perché è questo questa ciò lui lei loro cioè poi non"),
};

const FORMS: WrittenForms = WrittenForms {
    multipliers: &[
        (WordList("cento"), 100),
        (WordList("mila"), 1000),
        (WordList("milione milioni"), 1_000_000),
        (WordList("miliardo miliardi"), 1_000_000_000),
    ],
    homonyms: WordList("venti"),
    not_numerals: WordList("centesimi prima"),
    and: "e",
    other_points: WordList("punto"),
    other_percents: &["percento"],
    cents: WordList("centesimo centesimi"),
    before_cents: WordList("e"),
    articles: WordList("un uno una"),
    more_determiners: WordList("dai dalle questo questa quel quella mio mia suo sua nostro nostra"),
    more_function_words: WordList(
        "anche chi ci come cosa dove ha hanno ho io lei lui mi no noi non però più poi si \
         sono sì è",
    ),
    measures: WordList(
        "secondi minuti ore giorni settimane mesi anni metri chilometri chili grammi \
         litri tonnellate gradi volte persone",
    ),
    vague_counts: WordList("qualche diversi parecchi mezzo"),
    halves: WordList("mezzo mezza quarto"),
    fraction_cues: WordList("parte di del della dei delle"),
    range_links: WordList("a ai al alle o od oppure"),
    between: WordList("tra fra"),
    idioms: &["grazie mille", "mille grazie", "per mille"],
    dates: Dates {
        months: WordList(
            "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre \
         novembre dicembre",
        ),
        ..Dates::NONE
    },
    clock: Clock {
        cues: WordList("le alle dalle ore"),
        links: WordList("meno"),
        cues_suffice: true,
        parts_of_day: &["del mattino", "di mattina", "di sera"],
        ..Clock::NONE
    },
    word_letters: WordList("a e i o"),
    initialisms: WordList("ONU UE"),
    addresses: Addresses {
        symbols: &[
            (WordList("punto"), '.'),
            (WordList("chiocciola"), '@'),
            (WordList("slash barra"), '/'),
            (WordList("trattino"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("it ch eu"),
        ..Addresses::NONE
    },
    ..WrittenForms::NONE
};
