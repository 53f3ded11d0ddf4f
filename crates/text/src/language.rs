//! A text's language, as far as splitting and typography depend on it.

use std::fmt;

/// Other names under which recognisers and subtitle files give a language.
const ALIASES: [(&str, &[&str]); 7] = [
    ("en", &["eng", "english"]),
    ("de", &["deu", "ger", "german", "deutsch"]),
    ("fr", &["fra", "fre", "french", "français"]),
    ("it", &["ita", "italian", "italiano"]),
    ("es", &["spa", "spanish", "español", "castellano"]),
    ("pt", &["por", "portuguese", "português"]),
    ("nl", &["nld", "dut", "dutch", "nederlands", "flemish"]),
];

/// English greetings and fillers that are short enough to pass for acronyms.
const INTERJECTIONS: &[&str] = &[
    "ah", "aha", "aw", "bye", "eh", "hey", "hi", "hm", "hmm", "huh", "mhm", "mm", "mmm", "oh",
    "ooh", "oops", "ugh", "uh", "uhm", "um", "umm", "wow", "yep", "yo", "yup",
];

/// A language's code with no region, such as `en`. The default is an unknown language.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(String);

impl Language {
    /// Reads `en`, `en-GB`, `EN_us` and `English` alike.
    pub fn new(name: &str) -> Self {
        let name = name.trim().split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let code = ALIASES.iter().find(|(_, aliases)| aliases.contains(&name.as_str()));
        Self(code.map_or(name, |(code, _)| code.to_string()))
    }

    /// The code, which is empty for an unknown language.
    pub fn code(&self) -> &str {
        &self.0
    }

    /// Whether a question opens with `¿`, and an exclamation with `¡`.
    pub fn has_opening_marks(&self) -> bool {
        self.0 == "es"
    }

    /// Whether `word` is an ordinary word here, although with a stop it looks like an initial or
    /// like another language's abbreviation.
    pub fn is_no_abbreviation(&self, word: &str) -> bool {
        let words: &[&str] = match self.code() {
            "es" => &["a", "o", "y", "mio"],
            "fr" => &["a", "à", "y"],
            "it" => &["a", "e", "è", "é", "o", "mio"],
            "nl" => &["u"],
            "pt" => &["a", "à", "e", "é", "o", "ca"],
            _ => &[],
        };
        words.contains(&word)
    }

    /// Whether `word`, in its normal form, is an abbreviation here that seldom ends a sentence.
    pub fn abbreviates(&self, word: &str) -> bool {
        let words: &[&str] = match self.code() {
            "de" => &["bspw", "hr", "sog"],
            "es" => &["dra", "excmo", "núm", "pág", "sra", "sres", "srta"],
            "fr" => &["mgr", "mlles", "mmes"],
            "it" => &["cav", "comm", "ing", "on", "sigg"],
            "nl" => &["bijv", "blz", "dhr", "drs", "mej", "mevr"],
            "pt" => &["dra", "exmo", "snr", "snra", "sra", "srs"],
            _ => &[],
        };
        words.contains(&word)
    }

    /// Whether a hyphen at the edge of a word is always a dash, as in `-inciso-`. Elsewhere it can
    /// stand for a part of a compound, or mark a word that breaks off.
    pub fn closes_up_dashes(&self) -> bool {
        matches!(self.code(), "es" | "fr" | "it" | "pt")
    }

    /// Whether `word` is the English pronoun, which has a capital wherever it stands.
    pub fn always_capitalises(&self, word: &str) -> bool {
        self.0 == "en" && matches!(word, "i" | "i'm" | "i'll" | "i've" | "i'd")
    }

    /// Whether `word` is an interjection such as `hi` or `hmm`, which nearly always comes first.
    pub fn is_interjection(&self, word: &str) -> bool {
        self.0 == "en" && INTERJECTIONS.contains(&word)
    }

    /// Whether `word` after an apostrophe is what is left of an article or a pronoun, as in Dutch
    /// `'s avonds`. It never takes a capital.
    pub fn is_clitic(&self, word: &str) -> bool {
        self.0 == "nl" && matches!(word, "k" | "m" | "n" | "r" | "s" | "t")
    }

    /// Whether the stop of `3. Mai` is part of the number.
    pub fn writes_ordinals_with_a_stop(&self) -> bool {
        self.0 == "de"
    }

    /// Whether a final hyphen stands for the rest of a compound, as in `Justiz-, Innen- und
    /// Außenpolitik`. Elsewhere it is a dash after a word that breaks off.
    pub fn suspends_compounds(&self) -> bool {
        matches!(self.code(), "de" | "nl")
    }

    /// The space that the language's typography puts before `symbol`. It is a no-break space, so
    /// that no line starts with the mark.
    pub fn space_before(&self, symbol: &str) -> &'static str {
        if self.0 == "fr" && matches!(symbol, "?" | "!" | ":" | ";") { "\u{a0}" } else { "" }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.escape_debug())
    }
}
