//! English.

use super::*;

pub const RULES: LanguageRules = LanguageRules {
    tag: "en",
    names: WordList("eng english"),
    abbreviations: WordList(
        "viz approx dept ca mme Gen Sen Rep Gov Capt Col Lt Sgt Rev Hon Mt Messrs",
    ),
    abbreviations_before_numbers: WordList(
        "Art Ch Chap Doc Eq Fig Figs No Nos Nr Op Para Ref Reg Sec Sect Tab Tel Vol pp Feb \
             Apr Aug Sep Sept Oct Nov Dec Jan Mar Jun Jul",
    ),
    sentence_starters: WordList("The This That These There They We He She It You But And In If So"),
    final_abbreviations: &[
        (WordList("etc."), EndsBefore::AnyCapitalBut(WordList::NONE)),
        (WordList("a.m. p.m."), EndsBefore::AnyCapitalBut(AFTER_A_TIME)),
        (WordList("u.s. u.k. d.c. inc. ltd. corp."), EndsBefore::Only(MORE_STARTERS)),
    ],
    always_capitalised: WordList("i i'm i'll i've i'd"),
    interjections: WordList("ah aha aw bye eh hey hi huh mhm oh ooh oops ugh wow yep yo yup"),
    fillers: WordList("hm hmm mm mmm uh uhm um umm"),
    numbers: NumberWords {
        grammar: Some(NumberGrammar::English),
        point: "point",
        percent: "percent",
        currencies: &[('$', "dollar", "dollars"), ('€', "euro", "euros"), ('£', "pound", "pounds")],
        scales: WordList("hundred thousand million billion trillion"),
        links: WordList("point oh"),
        plural_endings: &[("ties", "ty"), ("xes", "x"), ("'s", "")],
        plural_letter: Some('s'),
        centuries: &[(19., 100.), (20., 30.)],
    },
    ..LanguageRules::GENERIC
};

/// Words with a capital that carry on a sentence after a time of day.
const AFTER_A_TIME: WordList = WordList(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March \
             April May June July August September October November December Eastern Central \
             Mountain Pacific New London I",
);

/// After `Dr.` or an initial, these could be names.
const MORE_STARTERS: WordList = WordList(
    "What How Why When Where Then Now Because Those Our My Your Their His Her Is Are \
             Can Could Did Do Does Please",
);
