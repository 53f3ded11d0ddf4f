//! English.

use super::{SpokenMark::*, *};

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
    fillers: WordList("er erm hm hmm hmmm mm mmm uh uhh uhhh uhm um umm ummm"),
    editing: EDITING,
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

const EDITING: EditingWords = EditingWords {
    determiners: WordList("a an the my your our their its every another"),
    prepositions: WordList("about above across after against among around as at before behind below between by \
         despite during for from in into of on onto over per since than through throughout to \
         toward towards under until upon versus via with within without"),
    conjunctions: WordList("and but or so because if when that while although whether then"),
    doubtful_fillers: WordList("er um"),
    stutters: WordList("a an the my your our their its and but or if because when where which whether than as \
         i we they he she i'm i'll i've i'd we're we'll we've we'd you're you'll you've they're \
         they'll they've he's she's it's that's there's let's at by for from in into of on to \
         with just"),
    opening_stutters: WordList("you it this these those what who how why is are was were will would could should have \
         has so"),
    set_phrases: &[
        (WordList("uh"), WordList("huh oh")),
        (WordList("mm"), WordList("hm hmm")),
        (WordList("an the to in"), WordList("er")),
        (WordList("# one two three four five six seven eight nine ten eleven twelve fifteen \
                 twenty thirty forty fifty sixty seventy eighty ninety hundred few of per \
                 square"), WordList("mm")),
        (WordList("plan option class type grade vitamin series section exhibit appendix"), WordList("a")),
        (WordList("am do did was have can shall should will would nor than war phase part"), WordList("i")),
        (WordList("go goes going gone went come comes coming came carry carried move moved moving \
                 log logged sign signed hold put turn turned later early so now then working \
                 worked work rely count"), WordList("on")),
        (WordList("come comes coming came go went get got log logged sign signed check checked \
                 join joined fill filled plug plugged turn turned hand handed give gave bring \
                 brought move moved step stepped kick kicks kicked live lived believe \
                 interested involved it them him me are we're i'm"), WordList("in")),
        (WordList("look looks looking looked ask asked hoped hoping pay paid wait waiting waited \
                 work worked account accounted care cared stand stands"), WordList("for")),
        (WordList("talk talked talking speak spoke listen listened refer referred referring used \
                 want wanted have had need needed able forward"), WordList("to")),
        (WordList("look looks looking looked good"), WordList("at")),
        (WordList("deal dealt dealing work worked working begin start up"), WordList("with")),
        (WordList("come comes came coming are you're"), WordList("from")),
        (WordList("made aware think thought proud care rid"), WordList("of")),
        (WordList("go goes went stop stand"), WordList("by")),
        (WordList("that"), WordList("is was are were")),
        (WordList("of"), WordList("course")),
        (WordList("for"), WordList("example instance")),
        (WordList("at"), WordList("least")),
        (WordList("in"), WordList("fact")),
        (WordList("comma commas"), WordList("splice splices separated delimited key")),
        (WordList("oxford serial inverted missing extra"), WordList("comma")),
        (WordList("period"), WordList("of from between during ended ending ends was is has had drama dramas piece \
                 pieces costume furniture pain pains cramps")),
        (WordList("this that each any one which whole entire same given certain long longer short \
                 shorter brief extended difficult transition transitional grace trial notice \
                 waiting cooling-off time reporting accounting prior previous current \
                 comparable last first second third fourth next later early recovery incubation \
                 probation probationary holiday rest quiet menstrual missed late heavy her per \
                 day week month year hour minute war victorian medieval"), WordList("period")),
        (WordList("colon"), WordList("cancer cancers polyp polyps surgery resection cleanse screening wall is was")),
        (WordList("his her sigmoid ascending descending transverse proximal distal left right \
                 entire normal irritable of"), WordList("colon")),
        (WordList("dash"), WordList("of to off for cam board")),
        (WordList("to must mad quick meter metre yard"), WordList("dash")),
        (WordList("big huge real"), WordList("question")),
        (WordList("complete sudden"), WordList("full")),
        (WordList("brand whole entirely this that"), WordList("new")),
        (WordList("line paragraph"), WordList("of")),
    ],
    spoken_marks: &[
        ("comma", Mark(",")),
        ("full stop|period", Mark(".")),
        ("question mark", Mark("?")),
        ("exclamation mark|exclamation point", Mark("!")),
        ("colon", Mark(":")),
        ("semicolon|semi-colon|semi colon", Mark(";")),
        ("dash", Mark("-")),
        ("open quote|open quotes", Opening("\"")),
        ("close quote|close quotes|end quote", Closing("\"")),
        ("open bracket|open parenthesis|open paren", Opening("(")),
        ("close bracket|close parenthesis|close paren", Closing(")")),
        ("new line|newline", Break("\n")),
        ("new paragraph|next paragraph", Break("\n\n")),
    ],
    topic_openers: WordList("so now okay ok well alright anyway yeah yes next finally lastly first firstly second \
         secondly third another meanwhile however turning moving let let's thank thanks today \
         one"),
    topic_continuers: WordList("and or because it it's its they they're their he she his her that that's this these \
         those which then otherwise not"),
};
