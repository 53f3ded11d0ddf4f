//! Removes and rewrites words before a model reads them: fillers, stutters, spoken marks and the
//! corrections of a vocabulary.
//!
//! A removed word becomes part of what follows the word before it, so all offsets stay the same.
//! The [`Ledger`] keeps the text as it was, and the changes that are owed to it.

mod clean;
mod dictation;
mod ledger;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::{mem, ops::Range, sync::Arc};

use self::vocabulary::Correction;
pub use self::{
    ledger::{Change, Changes, Ledger, RewriteKind, Rewriting},
    vocabulary::{Vocabulary, respell},
};
use crate::{
    language::{Language, SpokenMark},
    piece::{GivenMark, TextPiece},
    split::{MAX_PIECE, SplitEvent},
};

/// The pieces from a word on that tell what it is: a spoken mark of three words, and one more.
const AHEAD: usize = 4;

/// The pieces before a word that may still change: a repeated phrase, and the word before it.
const BEHIND: usize = 2 * clean::MAX_REPEATED;

/// What a [`Reviser`] may do.
#[derive(Clone, Default)]
pub struct Revisions {
    pub clean: bool,
    pub dictation: bool,
    pub vocabulary: Arc<Vocabulary>,
    /// Whether a removed word's capital stays unused, and does not go to the next word.
    pub no_case: bool,
}

impl Revisions {
    pub fn are_wanted(&self) -> bool {
        self.clean || self.dictation || self.vocabulary.rewrites()
    }
}

/// Takes a splitter's events, and gives those of the revised text.
#[derive(Default)]
pub struct Reviser {
    revisions: Revisions,
    pub ledger: Ledger,
    /// Whether the text's language was chosen on too few words. A common word of that language
    /// settles it.
    pub doubts_language: bool,
    held: Vec<TextPiece>,
    /// How many of `held` have been looked at, and stay.
    kept: usize,
    /// The offset at which the last phrase of the vocabulary ends. Its words are never removed.
    listed_until: usize,
    /// Whether the text has marks, and so has capitals that the members will not add to.
    has_marks: bool,
    has_speech: bool,
    has_new_speaker: bool,
}

impl Reviser {
    pub fn new(revisions: Revisions) -> Self {
        Self { revisions, ..Self::default() }
    }

    pub fn revise(&mut self, events: Vec<SplitEvent>, language: &Language) -> Vec<SplitEvent> {
        let Revisions { clean, dictation, vocabulary, .. } = &self.revisions;
        let mut ahead = vocabulary.reach().max(if *clean || *dictation { AHEAD } else { 1 });
        if *clean && vocabulary.reach() > 1 {
            // A filler inside a phrase is told by the words after it too.
            ahead = vocabulary.reach() + AHEAD;
        }
        let behind = if *clean { BEHIND } else { usize::from(*dictation) };
        let mut revised = Vec::new();
        for event in events {
            let SplitEvent::Piece(piece) = event else { continue };
            let ends_context = piece.ends_context();
            self.admit(piece, language);
            while self.held.len() - self.kept >= if ends_context { 1 } else { ahead } {
                self.examine(language);
            }
            let due = self.kept.saturating_sub(if ends_context { 0 } else { behind });
            self.release(due, &mut revised);
        }
        revised
    }

    fn admit(&mut self, piece: TextPiece, language: &Language) {
        self.ledger.record(&piece);
        for name in &piece.speaker_names {
            if let Some(new) = self.revisions.vocabulary.rename(&piece.text[name.clone()]) {
                let range = piece.in_text(name.clone());
                self.ledger.change(range.clone(), new);
                self.ledger.list(RewriteKind::Speaker, range, new);
            }
        }
        self.has_marks |= piece.word.as_ref().is_some_and(|word| !word.marks.is_empty());
        self.doubts_language = self.doubts_language && !clean::is_common(piece.normal(), language);
        self.held.push(piece);
    }

    fn release(&mut self, count: usize, revised: &mut Vec<SplitEvent>) {
        self.kept -= count;
        for piece in self.held.drain(..count) {
            if let Some(word) = &piece.word {
                revised.push(SplitEvent::Word {
                    normal: word.normal.clone(),
                    offset: piece.start + word.range.start,
                    changes_speaker: mem::take(&mut self.has_new_speaker),
                });
                self.has_speech = true;
            }
            self.has_new_speaker |= self.has_speech && !piece.turns.is_empty();
            if piece.is_last {
                self.has_marks = false;
                self.has_speech = false;
                self.has_new_speaker = false;
            }
            revised.push(SplitEvent::Piece(piece));
        }
    }

    /// Keeps, removes or corrects the first piece that has not been looked at.
    fn examine(&mut self, language: &Language) {
        let at = self.kept;
        let vocabulary = self.revisions.vocabulary.clone();
        let words: Vec<_> = self.held[at..].iter().collect();
        let listed = vocabulary.find(&words, |piece| !piece.runs_on()).len();
        if let Some(filler) = self.filler_in_phrase(language) {
            self.remove_filler(filler, language);
        } else if let Some(corrections) = vocabulary.correct(&self.held[at..], listed) {
            self.correct(corrections, language);
        } else if listed > 0 {
            self.kept += listed;
            self.listed_until = self.held[self.kept - 1].end();
        } else if self.revisions.dictation
            && let Some((count, mark)) = dictation::find(&self.held, at, language)
        {
            self.dictate(at..at + count, mark, language);
        } else if self.is_filler(at, language) {
            self.remove_filler(at, language);
        } else {
            self.kept += 1;
            if self.revisions.clean
                && let Some(slip) = clean::stutter_before(&self.held, at, language)
                && self.held[slip.start].start >= self.listed_until
            {
                self.kept -= slip.len();
                self.take_out(slip, RewriteKind::Repeat, language);
            }
        }
    }

    fn is_filler(&self, at: usize, language: &Language) -> bool {
        self.revisions.clean && clean::is_filler(&self.held, at, language, self.doubts_language)
    }

    /// A filler that interrupts the next words, if those start a phrase of the vocabulary.
    fn filler_in_phrase(&self, language: &Language) -> Option<usize> {
        let vocabulary = &self.revisions.vocabulary;
        let start = self.kept;
        let end = self.held.len().min(start + vocabulary.reach());
        let filler = (start + 1..end).find(|&at| self.is_filler(at, language))?;
        let interrupts = vocabulary.starts_with(&self.held[start..filler])
            && !vocabulary.starts_with(&self.held[start..=filler]);
        let opens_phrase =
            self.held.get(filler..filler + 2).is_some_and(|pair| vocabulary.starts_with(pair));
        (interrupts && !opens_phrase && !vocabulary.lists(&self.held[filler])).then_some(filler)
    }

    fn correct(&mut self, corrections: Vec<Correction>, language: &Language) {
        let mut corrections = corrections.into_iter().peekable();
        while let Some(Correction { words, spelling }) = corrections.next() {
            let rest: Vec<_> = self.held.drain(self.kept + 1..self.kept + words).collect();
            let piece = &mut self.held[self.kept];
            rest.into_iter().for_each(|next| piece.join(next));
            if let Some(word) = &mut piece.word {
                word.normal = language.normalise(&spelling);
                word.correction = Some(spelling);
                if corrections.peek().is_some() {
                    word.given_mark = Some(GivenMark::Written(String::new()));
                }
            }
            self.listed_until = piece.end();
            self.kept += 1;
        }
    }

    /// Removes a filler. A sentence's end after it goes to the word before. Where it stood between
    /// two commas, the members say whether one is needed.
    fn remove_filler(&mut self, at: usize, language: &Language) {
        let filler = &self.held[at];
        let written = filler.written_marks().to_string();
        let has_stop = filler.has_stop();
        let before = at.checked_sub(1).filter(|&before| self.held[before].takes_mark());
        match before {
            Some(before) if has_stop && !self.held[before].has_stop() => {
                self.give_mark(before, GivenMark::Written(written));
            }
            Some(before) if written == "," && self.held[before].written_marks() == "," => {
                self.give_mark(before, GivenMark::CommaIfVoted);
            }
            _ => {}
        }
        self.take_out(at..at + 1, RewriteKind::Filler, language);
    }

    /// Removes some pieces' words, as if they had not been said.
    fn take_out(&mut self, pieces: Range<usize>, kind: RewriteKind, language: &Language) {
        let opens_sentence = pieces.start.checked_sub(1).is_none_or(|before| {
            let before = &self.held[before];
            !before.takes_mark() || before.has_stop()
        });
        if opens_sentence && self.held[pieces.start].spelling().starts_with(char::is_uppercase) {
            self.capitalise(pieces.end, language);
        }
        self.list(pieces.clone(), kind, "");
        for piece in &mut self.held[pieces.clone()] {
            // With spaces in its place, the words around it can still be one number.
            let end = piece.word.as_ref().map_or(0, |word| word.end());
            piece.text.replace_range(..end, &" ".repeat(end));
        }
        self.remove(pieces);
    }

    fn dictate(&mut self, pieces: Range<usize>, spoken: SpokenMark, language: &Language) {
        let start = self.held[pieces.start].start;
        let before = pieces.start.checked_sub(1).filter(|&before| self.held[before].takes_mark());
        let written = match (spoken, before) {
            (SpokenMark::Opening(sign), _) => {
                self.ledger.open(start, sign);
                sign
            }
            (SpokenMark::Mark(symbol), Some(before)) => {
                self.give_mark(before, GivenMark::Written(symbol.into()));
                symbol
            }
            (SpokenMark::Closing(sign), Some(before)) => {
                let piece = &mut self.held[before];
                match piece.word.as_mut().map(|word| (&mut word.given_mark, word.slot)) {
                    Some((Some(GivenMark::Written(marks)), _)) => *marks += sign,
                    Some((_, slot)) => self.ledger.close(piece.start + slot, sign),
                    None => {}
                }
                sign
            }
            (SpokenMark::Break(breaks), _) => {
                if let Some(word) = before.and_then(|before| self.held[before].word.as_mut()) {
                    word.given_mark.get_or_insert(GivenMark::SentenceEnd);
                }
                breaks
            }
            // No word is there to take the mark, so the words stay.
            (SpokenMark::Mark(_) | SpokenMark::Closing(_), None) => {
                self.kept += pieces.len();
                return;
            }
        };
        if self.has_marks && before.is_some_and(|before| self.held[before].has_stop()) {
            self.capitalise(pieces.end, language);
        }
        self.list(pieces.clone(), RewriteKind::Dictation, written);
        self.remove(pieces);
    }

    /// Puts `mark` in place of the marks that a piece has.
    fn give_mark(&mut self, at: usize, mark: GivenMark) {
        let TextPiece { start, text, word: Some(word), .. } = &mut self.held[at] else { return };
        for written in word.marks.drain(..) {
            self.ledger.change(*start + written.range.start..*start + written.range.end, "");
            text.replace_range(written.range.clone(), &" ".repeat(written.range.len()));
        }
        if text[word.range.end..word.slot].trim().is_empty() {
            word.slot = word.range.end;
        }
        word.given_mark = Some(mark);
    }

    fn capitalise(&mut self, at: usize, language: &Language) {
        let Some(piece) = self.held.get_mut(at) else { return };
        let Some(word) = &piece.word else { return };
        let spelling = piece.spelling();
        let capitalised = language.of_word(spelling).capitalise_first_word(spelling);
        if self.revisions.no_case || capitalised.len() != spelling.len() {
            return;
        }
        for ((offset, old), new) in spelling.char_indices().zip(capitalised.chars()) {
            if old != new {
                let start = piece.start + word.range.start + offset;
                self.ledger.change(start..start + old.len_utf8(), new);
            }
        }
        piece.text.replace_range(word.range.clone(), &capitalised);
    }

    fn list(&mut self, pieces: Range<usize>, kind: RewriteKind, after: &str) {
        let start = self.held[pieces.start].word_range().start;
        self.ledger.list(kind, start..self.held[pieces.end - 1].word_range().end, after);
    }

    /// Deletes the words of some pieces with their marks, and gives the rest to the piece before.
    fn remove(&mut self, pieces: Range<usize>) {
        let at = pieces.start;
        let removed: Vec<_> = self.held.drain(pieces).collect();
        let mut rest = TextPiece { start: removed[0].start, ..TextPiece::default() };
        for mut piece in removed {
            let end = piece.word.take().map_or(0, |word| word.end());
            self.ledger.change(piece.in_text(0..end), "");
            rest.append(piece);
        }
        match self.held[..at].last_mut() {
            Some(before) if before.text.len() < MAX_PIECE => before.append(rest),
            _ => {
                self.held.insert(at, rest);
                self.kept += 1;
            }
        }
    }
}
