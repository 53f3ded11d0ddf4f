//! A word with all that stands between it and the next. The pieces of a text add up to the text.

use std::{ops::Range, sync::Arc};

use super::{
    character::{is_mark, is_stop},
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

    /// Whether no later word is needed to decide this piece and those before it.
    pub fn ends_context(&self) -> bool {
        self.is_last || self.is_pause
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
