//! The words that an editor of a transcript looks out for.

use super::word_list::WordList;

#[derive(Clone, Copy)]
pub struct EditingWords {
    /// Articles and possessives, which never stand without their noun.
    pub determiners: WordList,
    pub prepositions: WordList,
    pub conjunctions: WordList,
    /// Fillers that are words in another language.
    pub doubtful_fillers: WordList,
    /// Fillers that mean yes or no when they are said twice, and words that often come next then.
    pub doubled_answers: WordList,
    pub reply_openers: WordList,
    /// Words whose double is a slip, because they do not end a clause.
    pub stutters: WordList,
    /// Words whose double is a slip only at the start of a clause, unlike in `I saw it it was red`.
    pub opening_stutters: WordList,
    /// A word of the first list before one of the second means what it says, so that neither is a
    /// filler, a stutter or a spoken mark. `#` stands for a number in digits.
    pub set_phrases: &'static [(WordList, WordList)],
    /// Each spoken mark, with `|` between its names.
    pub spoken_marks: &'static [(&'static str, SpokenMark)],
    /// Words that tend to open a paragraph, and words that tend to carry one on.
    pub topic_openers: WordList,
    pub topic_continuers: WordList,
}

/// What a dictated command writes.
#[derive(Clone, Copy, PartialEq)]
pub enum SpokenMark {
    /// A mark that takes the place of the voted one.
    Mark(&'static str),
    /// A quote or a bracket before the next word.
    Opening(&'static str),
    /// A quote or a bracket after the last word.
    Closing(&'static str),
    /// One line break, or two for a paragraph.
    Break(&'static str),
}

impl EditingWords {
    pub const NONE: Self = Self {
        determiners: WordList::NONE,
        prepositions: WordList::NONE,
        conjunctions: WordList::NONE,
        doubtful_fillers: WordList::NONE,
        doubled_answers: WordList::NONE,
        reply_openers: WordList::NONE,
        stutters: WordList::NONE,
        opening_stutters: WordList::NONE,
        set_phrases: &[],
        spoken_marks: &[],
        topic_openers: WordList::NONE,
        topic_continuers: WordList::NONE,
    };

    /// Whether a reader needs the next word to make sense of `word`, so that no line ends with it.
    pub fn leans_forward(&self, word: &str) -> bool {
        self.determiners.contains(word) || self.prepositions.contains(word)
    }

    pub(crate) fn is_set_phrase(&self, first: &str, second: &str) -> bool {
        let has = |list: WordList, word: &str| {
            list.contains(if word.starts_with(char::is_numeric) { "#" } else { word })
                || word.rsplit_once('-').is_some_and(|(_, last)| list.contains(last))
        };
        self.set_phrases.iter().any(|&(firsts, seconds)| has(firsts, first) && has(seconds, second))
    }
}
