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
    fillers: WordList("ehm ehmm eeh emm uhm mmm hmm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "virgola",
        percent: "per cento",
        ..NumberWords::NONE
    },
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
    determiners: WordList("il lo la i gli le un uno una del dello della dei degli delle al allo alla ai agli alle \
         dal dalla nel nello nella nei nelle sul sulla ogni"),
    prepositions: WordList("a ad con contro da di dopo durante fra in per senza su tra verso"),
    conjunctions: WordList("e ed ma o perché che se quando quindi allora"),
    doubtful_fillers: WordList::NONE,
    stutters: WordList("il lo la i gli le un una del della dei al alla nel nella di da in con per a e ma o che \
         quando mi non"),
    opening_stutters: WordList("io noi"),
    set_phrases: &[
        (WordList("di"), WordList("maio pietro")),
        (WordList("punto punti"), WordList("di del della da in per debole forte chiave fermo")),
        (WordList("questo quel che tal a primo secondo terzo ultimo stesso altro buon certo"), WordList("punto")),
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
    topic_openers: WordList("allora ora adesso dunque bene infine innanzitutto primo secondo inoltre signor signora \
         grazie oggi sì senta"),
    topic_continuers: WordList("e ed o perché è questo questa ciò lui lei loro cioè poi non"),
};
