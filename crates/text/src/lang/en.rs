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
    interjections: WordList("ah aha aw bye eh hey hi huh mhm nuh oh ooh oops ugh wow yep yo yup"),
    openers: WordList(
        "absolutely actually alright anyway anyone anything basically be believe bring call check \
         come cool definitely didn doesn don everybody everyone everything exactly find forget \
         get give go good got great guess hang hello help hold honestly imagine isn keep leave \
         let listen look make maybe never nice nobody nothing obviously ok okay please probably \
         put really remember right say see somebody someone something sometimes sorry start stop \
         sure take talk tell thank thanks think trust try use wait watch well yeah yes",
    ),
    fillers: WordList("er erm hm hmm hmmm mm mmm uh uhh uhhh uhm um umm ummm"),
    editing: EDITING,
    numbers: NumberWords {
        grammar: Some(NumberGrammar::English),
        point: "point",
        percent: "percent",
        currencies: &[
            Currency { before: "$", after: "", one: "dollar", many: "dollars" },
            Currency { before: "€", after: "", one: "euro", many: "euros" },
            Currency { before: "£", after: "", one: "pound", many: "pounds" },
        ],
        scales: WordList("hundred thousand million billion trillion"),
    },
    forms: FORMS,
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
    prepositions: WordList(
        "about above across after against among around as at before behind below between by \
         despite during for from in into of on onto over per since than through throughout to \
         toward towards under until upon versus via with within without",
    ),
    conjunctions: WordList("and but or so because if when that while although whether then"),
    doubtful_fillers: WordList("er um"),
    doubled_answers: WordList("uh mm"),
    reply_openers: WordList(
        "no nope not never nothing i i'm i've i'd he she they it it's that's don't",
    ),
    stutters: WordList(
        "a an the my your our their its and but or if because when where which whether than as \
         i we they he she i'm i'll i've i'd we're we'll we've we'd you're you'll you've they're \
         they'll they've he's she's it's that's there's let's at by for from in into of to \
         with just",
    ),
    opening_stutters: WordList(
        "you it this these those what who how why is are was were will would could should have \
         has so on",
    ),
    set_phrases: &[
        (WordList("uh"), WordList("huh oh")),
        (WordList("mm"), WordList("hm hmm mm")),
        (WordList("an the to in"), WordList("er")),
        (
            WordList(
                "# one two three four five six seven eight nine ten eleven twelve thirteen \
                 fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty \
                 sixty seventy eighty ninety hundred thousand few of per square",
            ),
            WordList("mm"),
        ),
        (
            WordList("plan option class type grade vitamin series section exhibit appendix"),
            WordList("a"),
        ),
        (
            WordList("am do did was have can shall should will would nor than war phase part"),
            WordList("i"),
        ),
        (
            WordList(
                "go goes going gone went come comes coming came carry carried move moved moving \
                 log logged sign signed hold put turn turned later early so now then working \
                 worked work rely count",
            ),
            WordList("on"),
        ),
        (
            WordList(
                "come comes coming came go went get got log logged sign signed check checked \
                 join joined fill filled plug plugged turn turned hand handed give gave bring \
                 brought move moved step stepped kick kicks kicked live lived believe \
                 interested involved it them him me are we're i'm",
            ),
            WordList("in"),
        ),
        (
            WordList(
                "look looks looking looked ask asked hoped hoping pay paid wait waiting waited \
                 work worked account accounted care cared stand stands",
            ),
            WordList("for"),
        ),
        (
            WordList(
                "talk talked talking speak spoke listen listened refer referred referring used \
                 want wanted have had need needed able forward it them",
            ),
            WordList("to"),
        ),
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
        (
            WordList("period"),
            WordList(
                "of from between during ended ending ends was is has had drama dramas piece \
                 pieces costume furniture pain pains cramps",
            ),
        ),
        (
            WordList(
                "this that each any one which whole entire same given certain long longer short \
                 shorter brief extended difficult transition transitional grace trial notice \
                 waiting cooling-off time reporting accounting prior previous current \
                 comparable last first second third fourth next later early recovery incubation \
                 probation probationary holiday rest quiet menstrual missed late heavy her per \
                 day week month year hour minute war victorian medieval",
            ),
            WordList("period"),
        ),
        (
            WordList("colon"),
            WordList("cancer cancers polyp polyps surgery resection cleanse screening wall is was"),
        ),
        (
            WordList(
                "his her sigmoid ascending descending transverse proximal distal left right \
                 entire normal irritable of",
            ),
            WordList("colon"),
        ),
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
    topic_openers: WordList(
        "so now okay ok well alright anyway yeah yes next finally lastly first firstly second \
         secondly third another meanwhile however turning moving let let's thank thanks today \
         one",
    ),
    topic_continuers: WordList(
        "and or because it it's its they they're their he she his her that that's this these \
         those which then otherwise not",
    ),
};

const FORMS: WrittenForms = WrittenForms {
    thousands_separator: ",",
    smallest_grouped: 1000,
    decimal_separator: '.',
    multipliers: &[
        (WordList("hundred"), 100),
        (WordList("thousand"), 1000),
        (WordList("million"), 1_000_000),
        (WordList("billion"), 1_000_000_000),
        (WordList("trillion"), 1_000_000_000_000),
    ],
    not_numerals: WordList("o os seconds"),
    plural_numerals: &[("ties", "ty"), ("xes", "x"), ("'s", ""), ("s", "")],
    zeros: WordList("oh o"),
    and: "and",
    has_and_after_hundreds: true,
    most_hundreds: 99,
    other_points: WordList("dot"),
    other_percents: &["per cent"],
    cents: WordList("cent cents pence"),
    before_cents: WordList("and"),
    articles: WordList("a an"),
    more_determiners: WordList("this that these those his her each some any no which"),
    more_function_words: WordList(
        "again ago all also are been both can could did do does even had has have he here \
         him how i is it just like me not now off only out plus she should still them \
         there they though too up us was we were what where whereas who why would yet you",
    ),
    measures: WordList(
        "second minute hour day week month year decade time inch inches foot feet yard \
         mile metre meter centimetre centimeter millimetre millimeter kilometre kilometer \
         acre ounce pound pounds gram kilo kilogram ton tonne stone litre liter gallon \
         pint watt volt amp degree bit byte gig megabyte gigabyte buck quid grand penny \
         people person men women children page word piece pack seat seater storey story \
         point basis",
    ),
    plural_nouns: WordList("s"),
    vague_counts: WordList("few several couple many half double triple"),
    halves: WordList("half quarter third"),
    fraction_cues: WordList("of part"),
    range_links: WordList("to or through till until versus maybe even"),
    between: WordList("between"),
    idioms: &[
        "first of all",
        "i for one",
        "one am i",
        "twenty twenty vision",
        "twenty twenty hindsight",
        "hindsight is twenty twenty",
    ],
    phrases: &[
        ("twenty four seven", "24/7"),
        ("fifty fifty", "50/50"),
        ("covid nineteen", "COVID-19"),
        ("c o two", "CO2"),
        ("ten q", "10-Q"),
        ("four oh one k", "401(k)"),
        ("q one", "Q1"),
        ("q two", "Q2"),
        ("q three", "Q3"),
        ("q four", "Q4"),
    ],
    dates: Dates {
        months: WordList(
            "january february march april may june july august september october november \
         december",
        ),
        of: "of",
        is_english_style: true,
        cues: WordList(
            "in on since by from until till before after during through year fiscal calendar \
         early late mid end ended start beginning half quarter spring summer autumn fall \
         winter circa",
        ),
    },
    clock: Clock {
        cues: WordList("at"),
        links: WordList("to past after till"),
        meridiems: &[
            ("a m", "a.m."),
            ("p m", "p.m."),
            ("am", "a.m."),
            ("pm", "p.m."),
            ("a m.", "a.m."),
            ("p m.", "p.m."),
            ("a.m.", "a.m."),
            ("p.m.", "p.m."),
        ],
        parts_of_day: &[
            "in the morning",
            "in the afternoon",
            "in the evening",
            "at night",
            "this morning",
            "this afternoon",
            "this evening",
            "tonight",
            "tomorrow",
            "eastern",
            "pacific",
            "o'clock",
        ],
        ..Clock::NONE
    },
    word_letters: WordList("a i"),
    initialisms: WordList(
        "U.S. U.K. D.C. AI ATM EPA FDA IOU IP IPO IQ IRS KPI LA MBA MRI NSA QA ROI UI",
    ),
    addresses: Addresses {
        symbols: &[
            (WordList("dot"), '.'),
            (WordList("at"), '@'),
            (WordList("slash"), '/'),
            (WordList("dash hyphen"), '-'),
            (WordList("underscore"), '_'),
        ],
        domains: WordList("co uk ca au nz ie de fr eu ai fm tv dev app"),
        doubtful_domains: WordList("net app dev"),
        mail_cues: WordList("email e-mail mail emails address write contact reach send"),
        not_before: WordList("bubble boom bust crash era days company companies domain domains"),
    },
    ..WrittenForms::NONE
};
