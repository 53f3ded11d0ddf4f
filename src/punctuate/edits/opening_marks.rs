//! Gives each Spanish question its `¿`, so that neither mark of the pair is put in without the
//! other.
//!
//! A sentence is held until it ends. If it ends in `?`, the `¿` goes where the vote finds it most
//! likely. Live words cannot be held, so there the `¿` is decided first and the end follows it.

use std::collections::VecDeque;

use virgule_text::{Label, SentenceWord, TextPiece, is_question_word, opening_position};
use virgule_transcript::Edit;

use super::{
    finished_piece::FinishedPiece,
    rules::{EditRules, WordEdit},
};

/// The most pieces that are held, so that a sentence that never ends still flows through.
const MAX_HELD: usize = 200;

/// The probability at which live input gets an opening mark.
const LIKELY: f32 = 0.5;

pub(crate) struct OpeningMarks {
    is_live: bool,
    /// Whether a word goes out before it is known that another follows, which could end its pair.
    is_eager: bool,
    /// The pieces of the current sentence.
    held: VecDeque<FinishedPiece>,
    open: Option<OpenPair>,
    /// The mark that the source has opened and has not yet closed itself.
    awaited: Option<Label>,
    opens_clause: bool,
}

/// An opening mark that has yet to be closed.
#[derive(Clone, Copy)]
struct OpenPair {
    mark: Label,
    is_in_source: bool,
}

impl OpeningMarks {
    pub(crate) fn new(lookahead: Option<usize>) -> Self {
        Self {
            is_live: lookahead.is_some(),
            is_eager: lookahead == Some(0),
            held: VecDeque::new(),
            open: None,
            awaited: None,
            opens_clause: true,
        }
    }

    /// Takes the next piece, and adds to `out` the pieces that no later word can change.
    pub(crate) fn push(
        &mut self,
        mut finished: FinishedPiece,
        rules: &EditRules,
        out: &mut Vec<FinishedPiece>,
    ) {
        if !rules.language.has_opening_marks() {
            return out.push(finished);
        }
        let piece = &finished.piece;
        let word = piece.word.as_ref().map_or(0..0, |word| word.range.clone());
        let opened_in = |text: &str| text.chars().find_map(|c| rules.marks.opened_by(c));
        let before = opened_in(&piece.text[..word.start]);
        let after = opened_in(&piece.text[word.end..]);
        self.awaited = before.or(self.awaited);
        if !rules.repunctuates() {
            self.open_in_source(before);
        }
        if self.is_live && self.open.is_none() {
            self.open_ahead(&mut finished, rules);
        }

        let piece = &finished.piece;
        let edit = finished.word_edit.as_ref();
        let is_paired = |&mark: &Label| rules.marks.opening_form(mark).is_some();
        let mut unopened = None;
        let mut closes_inside = false;
        // Marks between letters always stay, as in `vienes?—preguntó`. Those of a link are no marks.
        let is_link = piece.spelling().contains(['/', '=']);
        for c in piece.spelling().chars().filter(|c| !is_link && !c.is_alphanumeric()) {
            self.open_in_source(rules.marks.opened_by(c));
            let closes = |&mark: &Label| rules.marks.symbol(mark).starts_with(c);
            if let Some(mark) = rules.marks.iter().filter(is_paired).find(closes) {
                unopened = unopened.or(self.close_in_source(mark));
                closes_inside = true;
            }
        }
        let written = edit
            .and_then(|edit| Some(edit.mark).filter(|&mark| rules.would_write(piece, edit, mark)));
        let kept = rules.marks.iter().filter(is_paired).find(|&mark| rules.keeps_mark(piece, mark));
        let closing = written.filter(is_paired);
        let ends = piece.is_cut_off()
            || kept.is_some()
            || closing.is_some()
            || edit.is_some_and(|edit| edit.ends_sentence);
        if edit.is_some() || ends {
            self.opens_clause = ends
                || written.is_some_and(|mark| mark != Label::NONE)
                || piece.word.as_ref().is_some_and(|word| !word.marks.is_empty());
        }
        unopened = unopened.or(kept.and_then(|mark| self.close_in_source(mark)));
        if piece.is_last {
            self.awaited = None;
        }
        let ended = if ends { self.open.take() } else { None };
        match ended {
            Some(open) => close(&mut finished, open, rules),
            // The start of this question has gone out already, or lies inside the word.
            None if closing.is_some() && (self.is_live || closes_inside) => {
                let stop = Some(rules.marks.stop()).filter(|&stop| rules.allows(stop));
                set_mark(&mut finished, stop.unwrap_or(Label::NONE), rules);
            }
            None => unopened = unopened.or(closing),
        }
        self.held.push_back(finished);
        if let Some(mark) = unopened {
            self.open_held(mark);
        }
        self.open_in_source(after);
        let kept = if ends || closes_inside || self.is_live { 0 } else { MAX_HELD };
        out.extend(self.held.drain(..self.held.len().saturating_sub(kept)));
    }

    /// Takes note of an opening mark that the source keeps.
    fn open_in_source(&mut self, mark: Option<Label>) {
        self.open = self.open.or(mark.map(|mark| OpenPair { mark, is_in_source: true }));
        self.awaited = mark.or(self.awaited);
    }

    /// Takes note of a closing mark that the source keeps. Returns it if it must be opened again,
    /// because the source's own opening mark was removed or has been closed already.
    fn close_in_source(&mut self, mark: Label) -> Option<Label> {
        let is_open = self.open.take_if(|open| open.mark == mark).is_some();
        let awaited = self.awaited.take_if(|awaited| *awaited == mark);
        if is_open { None } else { awaited }
    }

    /// Puts the opening form of `mark` before one of the held words.
    fn open_held(&mut self, mark: Label) {
        let mut sentence = Vec::new();
        let mut edits = Vec::new();
        let mut is_inside_phrase = false;
        for FinishedPiece { piece, word_edit, .. } in &mut self.held {
            let (Some(word), Some(edit)) = (&piece.word, word_edit) else { continue };
            // Only the first word of a name or a number can take the mark.
            let opens_phrase = !is_inside_phrase;
            is_inside_phrase = edit.is_inside_phrase || word.number_continues;
            if opens_phrase {
                sentence.push(SentenceWord {
                    text: &word.normal,
                    ends_clause: edit.mark != Label::NONE || !word.marks.is_empty(),
                    probability: edit.vote.openings.get(mark.index()).copied(),
                });
                edits.push(edit);
            }
        }
        edits[opening_position(&sentence)].mark_before = mark;
    }

    /// Opens a pair before a live word, whose sentence has not been seen to its end.
    fn open_ahead(&mut self, finished: &mut FinishedPiece, rules: &EditRules) {
        let piece = &finished.piece;
        let (Some(word), Some(edit)) = (&piece.word, &mut finished.word_edit) else { return };
        let opens = |&mark: &Label| {
            let is_whole_clause =
                self.opens_clause && edit.mark == mark && rules.would_write(piece, edit, mark);
            let asks = || {
                self.opens_clause
                    && rules.marks.symbol(mark) == "?"
                    && is_question_word(&word.normal)
            };
            let is_likely = edit
                .vote
                .openings
                .get(mark.index())
                .map_or_else(asks, |&probability| probability >= LIKELY);
            rules.marks.opening_form(mark).is_some()
                && rules.allows(mark)
                && (is_whole_clause || (is_likely && !self.is_eager))
        };
        if !edit.is_punctuated
            && let Some(mark) = rules.marks.iter().find(opens)
        {
            edit.mark_before = mark;
            self.open = Some(OpenPair { mark, is_in_source: false });
        }
    }
}

/// Ends an open pair after the piece's word. Where the source has both an opening mark and an end
/// of its own, they are left as they are.
fn close(finished: &mut FinishedPiece, open: OpenPair, rules: &EditRules) {
    let FinishedPiece { piece, word_edit, .. } = &*finished;
    let fits = |edit: &WordEdit| rules.would_write(piece, edit, open.mark);
    if word_edit.as_ref().is_some_and(fits) && rules.allows(open.mark) {
        set_mark(finished, open.mark, rules);
    } else if !open.is_in_source {
        let end = piece.word.as_ref().map_or(0, |word| word.range.end);
        finished.edits.push(Edit::new(end..end, rules.marks.symbol(open.mark)));
        finished.sort_edits();
    }
}

fn set_mark(finished: &mut FinishedPiece, mark: Label, rules: &EditRules) {
    if let (Some(word), Some(edit)) = (&finished.piece.word, &mut finished.word_edit) {
        edit.mark = mark;
        finished.edits = rules.edits(&finished.piece, word, edit);
    }
}

/// Adds the edits before the piece's word: its opening mark, and the removal of those that the
/// source has if its marks are replaced.
pub(crate) fn write_opening(finished: &mut FinishedPiece, rules: &EditRules) {
    let FinishedPiece {
        piece: TextPiece { text, word: Some(word), .. },
        word_edit: Some(edit),
        edits,
        ..
    } = finished
    else {
        return;
    };
    let mut opening = rules.marks.opening_form(edit.mark_before);
    if rules.repunctuates() && rules.language.has_opening_marks() {
        let written =
            text[..word.range.start].char_indices().filter(|(_, c)| matches!(c, '¿' | '¡'));
        // The `!` of `¡Ven!—dijo` stays even if the ensemble does not know that mark.
        let is_closed = |c| c == '¡' && text[word.range.clone()].contains('!');
        let stale = written
            .filter(|&(_, c)| opening.take_if(|opening| *opening == c).is_none() && !is_closed(c));
        edits.splice(..0, stale.map(|(at, c)| Edit::new(at..at + c.len_utf8(), "")));
    }
    finished.open_with(&opening.map(String::from).unwrap_or_default());
}
