//! Turns the vote on a word into edits: which mark the word can take, how the mark is spaced, and
//! which letters are capitalised.

use virgule_core::{
    error::Result,
    message::Setting,
    refuse,
    text::{
        Case, Label, Language, MarkSet, TextPiece, WordSpan, WrittenMark, capitalise_first_word,
        is_line_break, lower,
    },
};
use virgule_transcript::Edit;

use super::{Options, voters::WordVote};

/// The decision for one word, which also applies to every copy of that word.
#[derive(Debug, Clone)]
pub(super) struct WordEdit {
    pub vote: WordVote,
    /// The voted mark, or its replacement if that mark cannot be used.
    pub mark: Label,
    /// Whether the mark is inserted. False if the source already has a mark that is kept.
    inserts: bool,
    pub ends_sentence: bool,
    position: Position,
}

/// A word's position in its sentence, in the output and in the source.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    opens_sentence: bool,
    /// Whether the word may be capitalised only because of a full stop that has been removed.
    follows_removed_stop: bool,
}

impl Position {
    pub(super) const FIRST: Self = Self { opens_sentence: true, follows_removed_stop: false };
}

pub(super) struct EditRules {
    options: Options,
    pub language: Language,
    marks: MarkSet,
    allowed: Vec<Label>,
}

/// Returns the marks that `options` allows, including the label for no mark.
pub(super) fn allowed_marks(options: &Options, marks: &MarkSet) -> Result<Vec<Label>> {
    let Some(listed) = &options.marks else { return Ok(marks.iter().collect()) };
    let symbols: String = marks.iter().skip(1).map(|mark| marks.symbol(mark)).collect();
    if let Some(unknown) = listed.chars().find(|&c| !c.is_whitespace() && !symbols.contains(c)) {
        refuse!(Setting::Marks =>
            "the ensemble does not know the mark {unknown:?}; choose from {symbols:?}"
        );
    }
    Ok(marks.iter().filter(|&m| m == Label::NONE || listed.contains(marks.symbol(m))).collect())
}

impl EditRules {
    pub(super) fn new(options: &Options, marks: &MarkSet) -> Result<Self> {
        let (allowed, marks) = (allowed_marks(options, marks)?, marks.clone());
        Ok(Self { options: options.clone(), language: Language::default(), marks, allowed })
    }

    /// Decides the edit for the word at `position`, and advances `position` to the next word.
    pub(super) fn decide(
        &self,
        piece: &TextPiece,
        word: &WordSpan,
        vote: WordVote,
        position: &mut Position,
    ) -> WordEdit {
        let ends_turn = !piece.turns.is_empty();
        let mark = if word.number_continues { Label::NONE } else { self.choose(&vote, ends_turn) };
        let kept = word.marks.iter().rfind(|written| self.keeps(piece, written));
        let ends_sentence = ends_turn
            || kept
                .and_then(|written| piece.ends_sentence(written))
                .unwrap_or(self.marks.ends_sentence(mark));
        let had_stop = word.marks.last().is_some_and(|m| piece.ends_sentence(m) != Some(false));
        let next = Position {
            opens_sentence: ends_sentence,
            follows_removed_stop: had_stop && !ends_sentence && kept.is_none(),
        };
        let position = std::mem::replace(position, next);
        WordEdit { vote, mark, inserts: kept.is_none(), ends_sentence, position }
    }

    /// The edits of `piece`, in order. None lies beyond [`WordSpan::end`].
    pub(super) fn edits(
        &self,
        piece: &TextPiece,
        word: &WordSpan,
        word_edit: &WordEdit,
    ) -> Vec<Edit> {
        let spelling = piece.spelling();
        let cased = self.case(spelling, word, word_edit);
        let changed =
            spelling.char_indices().zip(cased.chars()).filter(|((_, old), new)| old != new);
        let mut edits: Vec<_> = changed
            .map(|((offset, old), new)| {
                let start = word.range.start + offset;
                Edit::new(start..start + old.len_utf8(), new)
            })
            .collect();

        let (kept, removed): (Vec<_>, Vec<_>) =
            word.marks.iter().partition(|m| self.keeps(piece, m));
        let text = if word_edit.inserts && kept.is_empty() {
            self.typeset(spelling, word_edit.mark)
        } else {
            String::new()
        };
        if matches!(removed[..], [only] if piece.text[only.range.clone()] == text) {
            return edits;
        }
        edits.extend(removed.iter().map(|m| Edit::new(m.range.clone(), "")));
        if !text.is_empty() {
            edits.push(Edit::new(word.slot..word.slot, text));
        }
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        edits
    }

    /// Returns the voted mark if it can be used. Otherwise returns the most probable allowed mark,
    /// preferring one that ends a sentence if the voted mark does or the speaker's turn ends.
    fn choose(&self, vote: &WordVote, ends_turn: bool) -> Label {
        // In the shared task's data a sentence can end in a colon, so a voted colon is kept.
        let voted = vote.ends.filter(|_| self.marks.symbol(vote.mark) != ":");
        let ends = ends_turn || voted.unwrap_or(self.marks.ends_sentence(vote.mark));
        let fits = |mark: Label| self.marks.ends_sentence(mark) == ends;
        let rank =
            |&mark: &Label| (fits(mark), mark == vote.mark, vote.probabilities[mark.index()]);
        // If the full stop is not allowed, a statement must not become a question instead.
        let has_stop = self.allowed.contains(&self.marks.stop());
        let is_usable =
            |&mark: &Label| has_stop || mark == vote.mark || !self.marks.ends_sentence(mark);
        let candidates = self.allowed.iter().copied().filter(is_usable);
        let best = candidates.reduce(|a, b| if rank(&b) > rank(&a) { b } else { a });
        best.unwrap_or(Label::NONE)
    }

    fn keeps(&self, piece: &TextPiece, written: &WrittenMark) -> bool {
        let text = &piece.text[written.range.clone()];
        let is_a_column =
            self.options.format.has_columns() && text.starts_with(char::is_whitespace);
        !self.options.repunctuate || written.is_fixed || is_a_column || text.contains(is_line_break)
    }

    /// Returns the text to insert for `mark` after `spelling`, including any space before it.
    fn typeset(&self, spelling: &str, mark: Label) -> String {
        let symbol = self.marks.symbol(mark);
        // The full stop in `B.` or `21.` may already be the one that ends the sentence.
        let is_in_doubt =
            |word: &str| word.chars().count() == 1 || word.ends_with(char::is_numeric);
        let is_second_mark = spelling
            .strip_suffix('.')
            .is_some_and(|word| symbol == "." || is_in_doubt(word))
            || (spelling.ends_with('-') && !(self.language.suspends_compounds() && symbol == ","));
        if mark == Label::NONE || is_second_mark {
            String::new()
        } else if self.options.format.has_columns() {
            symbol.into()
        } else if self.marks.has_space_before(mark) {
            format!(" {symbol}")
        } else {
            format!("{}{symbol}", self.language.space_before(symbol))
        }
    }

    /// Returns `spelling` with its capitals restored. The result has the same number of characters,
    /// and only letters differ.
    fn case(&self, spelling: &str, word: &WordSpan, word_edit: &WordEdit) -> String {
        if self.options.no_case {
            return spelling.into();
        }
        let is_all_caps = self.options.recase && !spelling.contains(char::is_lowercase);
        let only_opened_sentence = word_edit.position.follows_removed_stop
            && !spelling.chars().skip(1).any(char::is_uppercase);
        let plain =
            if is_all_caps || only_opened_sentence { lower(spelling) } else { spelling.into() };
        let case = match word_edit.vote.case {
            _ if self.language.always_capitalises(&word.normal) => Case::Capital,
            // A casing head is not trained on the first words of sentences, so its prediction for
            // an opening interjection is only a guess.
            _ if word_edit.position.opens_sentence
                && self.language.is_interjection(&word.normal) =>
            {
                Case::Lower
            }
            voted => voted.unwrap_or(Case::Lower),
        };
        let cased = case.apply(&plain);
        if word_edit.position.opens_sentence { capitalise_first_word(&cased) } else { cased }
    }
}
