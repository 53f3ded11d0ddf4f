//! A word with all that stands between it and the next. The pieces of a text add up to the text.

use std::{ops::Range, sync::Arc};

use super::{
    character::{is_line_break, is_mark, is_one_space, is_stop},
    language::LocalMarks,
};

/// A word and all the text that follows it, up to the next word.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TextPiece {
    /// The offset of `text` in what was split. All other offsets count from here.
    pub start: usize,
    pub text: String,
    /// The piece's word, or `None` for the piece that comes before a text's first word.
    pub word: Option<WordSpan>,
    /// The offsets at which another speaker takes over.
    pub turns: Vec<usize>,
    /// The name in the speaker's label that the word comes under.
    pub speaker: Option<Arc<str>>,
    /// The labels that only name again the one who is already speaking.
    pub repeated_labels: Vec<Range<usize>>,
    /// The name in each speaker's label.
    pub speaker_names: Vec<Range<usize>>,
    /// Whether live input pauses here, so that the words so far must not wait for more.
    pub is_pause: bool,
    /// Whether the text ends here.
    pub is_last: bool,
}

/// The position of a word in its [`TextPiece`], with its normal form and its existing marks.
#[derive(Debug, Clone, PartialEq)]
pub struct WordSpan {
    /// The word without the quotes and marks around it.
    pub range: Range<usize>,
    /// The word's normal form, which is what a model sees.
    pub normal: String,
    /// The offset at which a new mark is inserted, which is after any closing quotes.
    pub slot: usize,
    /// The marks that it has already.
    pub marks: Vec<WrittenMark>,
    /// The forms that marks have in the script of the text around it.
    pub local_marks: LocalMarks,
    /// Whether the next word carries on the same number, as in `10 000` with a no-break space.
    pub number_continues: bool,
    /// What follows the word whatever the members say, because of words that were removed.
    pub given_mark: Option<GivenMark>,
    /// What a vocabulary writes in the word's place.
    pub correction: Option<String>,
}

/// A mark that is settled before the vote.
#[derive(Debug, Clone, PartialEq)]
pub enum GivenMark {
    /// These marks, of which there may be none.
    Written(String),
    /// A comma if the members choose any mark, and otherwise none.
    CommaIfVoted,
    /// The most probable mark that ends a sentence.
    SentenceEnd,
}

/// A run of punctuation that the input already has.
#[derive(Debug, Clone, PartialEq)]
pub struct WrittenMark {
    /// The bytes of the mark, including the space before it if there is one.
    pub range: Range<usize>,
    /// Whether taking it out would join two words or two lines.
    pub is_fixed: bool,
}

impl TextPiece {
    /// The word as it is written.
    pub fn spelling(&self) -> &str {
        self.word.as_ref().map_or("", |word| &self.text[word.range.clone()])
    }

    /// The word's normal form.
    pub fn normal(&self) -> &str {
        self.word.as_ref().map_or("", |word| &word.normal)
    }

    /// The offset at which the piece ends in what was split.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Where a `range` of the piece lies in what was split.
    pub fn in_text(&self, range: Range<usize>) -> Range<usize> {
        self.start + range.start..self.start + range.end
    }

    /// The range of the word, or else of the whole piece, in what was split.
    pub fn word_range(&self) -> Range<usize> {
        self.in_text(self.word.as_ref().map_or(0..self.text.len(), |word| word.range.clone()))
    }

    /// Adds the `next` piece's text to what follows the word.
    pub fn append(&mut self, next: Self) {
        let shift = self.text.len();
        let moved = |range: Range<usize>| range.start + shift..range.end + shift;
        self.text += &next.text;
        self.turns.extend(next.turns.iter().map(|turn| turn + shift));
        self.repeated_labels.extend(next.repeated_labels.into_iter().map(moved));
        self.speaker_names.extend(next.speaker_names.into_iter().map(moved));
        self.is_pause = next.is_pause;
        self.is_last = next.is_last;
    }

    /// Makes one word of this piece's and the `next` one's, with the marks of the latter.
    pub fn join(&mut self, mut next: Self) {
        let shift = self.text.len();
        if let (Some(word), Some(mut last)) = (&mut self.word, next.word.take()) {
            last.range = word.range.start..last.range.end + shift;
            last.slot += shift;
            for mark in &mut last.marks {
                mark.range = mark.range.start + shift..mark.range.end + shift;
            }
            *word = last;
        }
        self.append(next);
    }

    /// Whether nothing but spaces stands between the word and the same speaker's next one.
    pub(crate) fn runs_on(&self) -> bool {
        let is_bare = |word: &WordSpan| {
            self.text[word.range.end..word.end()].trim().is_empty()
                && word.given_mark.as_ref().is_none_or(|mark| *mark == GivenMark::CommaIfVoted)
        };
        self.word.as_ref().is_some_and(is_bare) && self.is_followed_by_spaces()
    }

    /// Whether only spaces and at most one line break follow the word's quotes and marks.
    pub(crate) fn is_followed_by_spaces(&self) -> bool {
        let rest = &self.text[self.word.as_ref().map_or(0, WordSpan::end)..];
        is_one_space(rest) && self.turns.is_empty()
    }

    /// All that stands after the word, up to the end of its quotes and marks.
    pub(crate) fn written_marks(&self) -> &str {
        self.word.as_ref().map_or("", |word| self.text[word.range.end..word.end()].trim())
    }

    /// Whether the word has nothing around it but marks, which can go with it.
    pub(crate) fn is_removable(&self) -> bool {
        self.word.as_ref().is_some_and(|word| {
            word.range.start == 0
                && !self.text[..word.end()].contains(is_line_break)
                && self.written_marks().chars().all(|c| is_mark(c) || c.is_whitespace())
        })
    }

    /// Whether the word can get the mark of the word after it.
    pub(crate) fn takes_mark(&self) -> bool {
        let is_free = |word: &WordSpan| word.marks.iter().all(|mark| !mark.is_fixed);
        self.word.as_ref().is_some_and(is_free) && self.turns.is_empty()
    }

    /// Whether a mark that is written or given surely ends the sentence.
    pub(crate) fn has_stop(&self) -> bool {
        let Some(word) = &self.word else { return false };
        match &word.given_mark {
            Some(GivenMark::Written(marks)) => marks.contains(is_stop),
            Some(GivenMark::SentenceEnd) => true,
            Some(GivenMark::CommaIfVoted) | None => {
                word.marks.iter().any(|mark| self.ends_sentence(mark) == Some(true))
            }
        }
    }

    /// Whether no later word is needed to decide this piece and those before it.
    pub fn ends_context(&self) -> bool {
        self.is_last || self.is_pause
    }

    /// Whether no later word goes on from this one, because its context or its turn ends.
    pub fn is_cut_off(&self) -> bool {
        self.ends_context() || !self.turns.is_empty()
    }

    /// Whether `mark` ends a sentence. It is `None` for an ellipsis and for `"why?" he asked`,
    /// where that depends on the words that follow.
    pub fn ends_sentence(&self, mark: &WrittenMark) -> Option<bool> {
        let word = self.word.as_ref()?;
        let written = self.text[mark.range.clone()].chars();
        let symbols: String = written.map(|c| word.local_marks.latin_form(c)).collect();
        let is_quoted = mark.range.end < word.slot;
        let is_open = symbols.contains("..")
            || symbols.contains('…')
            || (is_quoted && !symbols.ends_with('.'));
        let ends = symbols.contains(is_stop) || symbols.contains('…');
        if ends && is_open { None } else { Some(ends) }
    }
}

impl WordSpan {
    /// Where its quotes and marks end, and the next sentence could begin.
    pub fn end(&self) -> usize {
        self.marks.last().map_or(0, |mark| mark.range.end).max(self.slot)
    }
}

/// The runs of marks in `text` from the offset `from` on.
pub(super) fn find_marks(text: &str, from: usize, local_marks: LocalMarks) -> Vec<WrittenMark> {
    let mut marks: Vec<WrittenMark> = Vec::new();
    for (offset, symbol) in text[from..].match_indices(|c| is_mark(local_marks.latin_form(c))) {
        let range = from + offset..from + offset + symbol.len();
        match marks.last_mut() {
            Some(last) if last.range.end == range.start => last.range.end = range.end,
            _ => marks.push(WrittenMark { range, is_fixed: false }),
        }
    }
    marks
}
