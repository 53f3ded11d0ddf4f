//! French.

use super::*;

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
    fillers: WordList("euh heu hum"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::Composed(NUMERALS)),
        point: "virgule",
        percent: "pour cent",
        ..NumberWords::NONE
    },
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
