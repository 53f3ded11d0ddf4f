//! The form in which each file of `lang/` says what is known of its language.

use icu_properties::props::Script;

use super::{
    editing::EditingWords, forms::WrittenForms, numbers::NumberWords, word_list::WordList,
};

/// Abbreviations that text in any language may have.
const INTERNATIONAL: WordList =
    WordList("mr mrs ms dr prof st jr sr vs etc cf inc ltd corp ph.d e.g i.e");

/// All that is known of a language. A file sets what differs from [`Self::GENERIC`].
#[derive(Clone, Copy)]
pub struct LanguageRules {
    /// The code, such as `fr`, or the code with a region, such as `fr-ca`.
    pub tag: &'static str,
    /// Other names that files and detectors give it, starting with its code of three letters.
    pub names: WordList,
    pub scripts: &'static [Script],
    /// Whether text in its scripts follows these rules when its own language is not known.
    pub stands_for_its_scripts: bool,

    /// Words whose full stop is part of them. None may be an ordinary word too.
    pub abbreviations: WordList,
    /// Words that are abbreviations only before a number, as in `Fig. 2`.
    pub abbreviations_before_numbers: WordList,
    /// Words that would pass for an initial before a full stop.
    pub one_letter_words: WordList,
    /// Whether the stop of `3. Mai` is part of the number.
    pub ordinals_have_a_stop: bool,
    /// Words whose capital shows that the abbreviation before them has ended a sentence.
    pub sentence_starters: WordList,
    /// Abbreviations that end a sentence before other words too.
    pub final_abbreviations: &'static [(WordList, EndsBefore)],

    pub local_marks: LocalMarks,
    /// The marks that have a no-break space before them.
    pub spaced_marks: &'static str,
    /// Set if a question opens with `¿`, and an exclamation with `¡`.
    pub opening_marks: Option<QuestionWords>,
    /// Whether a hyphen at the edge of a word is always a dash, as in `-inciso-`.
    pub closes_up_dashes: bool,
    /// Whether a final hyphen stands for the rest of a compound, as in `Justiz-, Innen- und`.
    pub suspends_compounds: bool,
    /// Endings that a colon joins to their word, as in `Bürger:innen`.
    pub endings_after_a_colon: WordList,

    /// Each small letter with its capital, where Unicode pairs them otherwise.
    pub letter_pairs: &'static [(char, char)],
    /// Each small letter with the form that it has only in a word that is all in capitals.
    pub in_all_capitals: &'static [(char, char)],
    /// Two letters that take their capital together.
    pub digraphs: WordList,
    /// Whether an ending after an apostrophe stays small, as in `ABD'de`.
    pub endings_stay_small: bool,
    /// Words that have a capital wherever they stand.
    pub always_capitalised: WordList,
    /// Words that lose their vowel before the next one, which keeps its case, as in `l'Europe`.
    pub elisions: WordList,
    /// Words that never take a capital after an apostrophe, as in `'s Avonds`.
    pub clitics: WordList,
    /// Words that stay small inside a name, as in `Aix-en-Provence`.
    pub name_particles: WordList,
    /// Words besides its function words that often open a sentence, and are seldom a name.
    pub openers: WordList,
    /// Pronouns that have a capital when they address somebody politely.
    pub polite_forms: WordList,

    /// Greetings and exclamations that are short enough to pass for acronyms.
    pub interjections: WordList,
    /// Sounds of hesitation, which mean nothing else.
    pub fillers: WordList,
    pub editing: EditingWords,
    pub numbers: NumberWords,
    pub forms: WrittenForms,
}

/// The words before which an abbreviation's stop also ends a sentence.
pub enum EndsBefore {
    Only(WordList),
    AnyCapitalBut(WordList),
}

/// The words that show where a question starts.
#[derive(Clone, Copy)]
pub struct QuestionWords {
    pub interrogatives: WordList,
    /// Words that can stand before an interrogative, as in `por qué`.
    pub prepositions: WordList,
    /// Words that make a question of the statement before them.
    pub tags: WordList,
}

/// Each Latin mark with the form that a script gives it. Of several forms, the first is written.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LocalMarks(pub &'static [(char, char)]);

impl LocalMarks {
    pub fn local_form(self, latin: char) -> char {
        self.0.iter().find(|pair| pair.0 == latin).map_or(latin, |pair| pair.1)
    }

    pub fn latin_form(self, written: char) -> char {
        self.0.iter().find(|pair| pair.1 == written).map_or(written, |pair| pair.0)
    }
}

impl LanguageRules {
    /// The rules for a language that has no file, or is not known. Stored runs of version 0.1 read
    /// their text with these abbreviations and elisions, so those two lists must stay as they are.
    pub const GENERIC: Self = Self {
        tag: "",
        names: WordList::NONE,
        scripts: &[Script::Latin],
        stands_for_its_scripts: false,
        abbreviations: WordList(
            "viz approx dept bzw usw nr ca vgl ggf evtl inkl mio mrd abs d.h mme mlle c.-à-d sig \
             dott ecc avv",
        ),
        abbreviations_before_numbers: WordList("Art Fig No Tab Vol"),
        one_letter_words: WordList::NONE,
        ordinals_have_a_stop: false,
        sentence_starters: WordList::NONE,
        final_abbreviations: &[],
        local_marks: LocalMarks(&[]),
        spaced_marks: "",
        opening_marks: None,
        closes_up_dashes: false,
        suspends_compounds: false,
        endings_after_a_colon: WordList::NONE,
        letter_pairs: &[],
        in_all_capitals: &[],
        digraphs: WordList::NONE,
        endings_stay_small: false,
        always_capitalised: WordList::NONE,
        elisions: WordList(
            "l d c j m n s t qu jusqu lorsqu puisqu un all dall dell nell sull quest quell",
        ),
        clitics: WordList::NONE,
        name_particles: WordList::NONE,
        openers: WordList::NONE,
        polite_forms: WordList::NONE,
        interjections: WordList::NONE,
        fillers: WordList::NONE,
        editing: EditingWords::NONE,
        numbers: NumberWords::NONE,
        forms: WrittenForms::NONE,
    };

    /// Whether `word`, as it is written but without its last stop, is a listed abbreviation.
    pub fn abbreviates(&self, word: &str) -> bool {
        self.abbreviations.has_spelling(word) || INTERNATIONAL.has_spelling(word)
    }

    pub fn has_opening_marks(&self) -> bool {
        self.opening_marks.is_some()
    }

    /// Whether a capital on `word` nearly always means that it opens a sentence.
    pub fn is_no_name(&self, word: &str) -> bool {
        let stem = word.split('\'').next().unwrap_or(word);
        let is_common = self.openers.contains(stem)
            || self.is_function_word(stem)
            || self.is_interjection(stem);
        is_common && !self.polite_forms.contains(stem)
    }

    /// Whether `word` is a definite article, a demonstrative or a possessive.
    pub(crate) fn is_definite(&self, word: &str) -> bool {
        (self.editing.determiners.contains(word) || self.forms.more_determiners.contains(word))
            && !self.forms.articles.contains(word)
    }

    pub(crate) fn is_function_word(&self, word: &str) -> bool {
        self.is_definite(word)
            || self.forms.articles.contains(word)
            || self.forms.more_function_words.contains(word)
            || self.editing.prepositions.contains(word)
            || self.editing.conjunctions.contains(word)
    }

    /// Whether `word` is one such as `hi`, `hmm` or `uh-huh`, which nearly always comes first.
    pub fn is_interjection(&self, word: &str) -> bool {
        word.split('-').all(|part| self.interjections.contains(part) || self.fillers.contains(part))
    }
}
