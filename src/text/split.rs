//! The one word splitter. It reads text as it arrives, and how the text is cut makes no difference.

use std::{mem, ops::Range};

use super::{
    Language,
    aside::{Cue, Opening},
    character::{is_closer, is_dash, is_invisible, is_line_break, is_mark, is_no_break_space},
    piece::{Piece, Word, WrittenMark, find_marks},
    word::{find_word, normalise},
};
use crate::error::{Result, refuse};

/// Stands for a change of speaker that a format records outside its text.
pub(crate) const NEW_SPEAKER: char = '\u{2029}';

/// The most bytes without a space.
const MAX_TOKEN: usize = 1 << 20;

/// A piece is cut here, so that endless input without a word is let through.
const MAX_PIECE: usize = 1 << 16;

pub(crate) enum Event {
    /// A word has arrived, in its normal form. Its piece follows when the next one arrives.
    Word(String),
    Piece(Piece),
}

#[derive(Default)]
pub(crate) struct Splitter {
    pub language: Language,
    each_line_is_a_text: bool,
    times_are_speech: bool,
    hasty: bool,
    genre: Genre,
    events: Vec<Event>,
    piece: Piece,
    token: String,
    /// The start of a line, while it could be a speaker's label.
    held: String,
    /// Where in `piece` the line starts, and with it any turn that is announced on that line.
    line_start: usize,
    newlines: usize,
    place: Place,
}

/// What has gone before in this text.
#[derive(Default)]
struct Place {
    cue: Option<Cue>,
    line_has_speech: bool,
    has_speech: bool,
    has_label: bool,
}

/// What a text holds besides speech.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Genre {
    /// Cues, times and speakers' labels.
    #[default]
    Transcript,
    /// The same, but a label is in capitals, so that `Listen:` is none.
    Subtitles,
    /// Nothing.
    Prose,
}

/// The pieces of a whole text.
pub(crate) fn split(text: &str, language: &Language, genre: Genre) -> Result<Vec<Piece>> {
    let mut splitter = Splitter { language: language.clone(), genre, ..Splitter::default() };
    splitter.push(text)?;
    splitter.end_text();
    let pieces = splitter.events.into_iter().filter_map(|event| match event {
        Event::Piece(piece) => Some(piece),
        Event::Word(_) => None,
    });
    Ok(pieces.collect())
}

impl Splitter {
    /// For a format that keeps its times apart, so that `At 12:30` on a line is no speaker's label.
    pub(crate) fn times_are_speech(self, times_are_speech: bool) -> Self {
        Self { times_are_speech, ..self }
    }

    pub(crate) fn each_line_is_a_text(self, each_line_is_a_text: bool) -> Self {
        Self { each_line_is_a_text, ..self }
    }

    /// Gives a word's piece at once, without waiting for a mark that may follow after a space.
    pub(crate) fn hasty(self, hasty: bool) -> Self {
        Self { hasty, ..self }
    }

    pub(crate) fn push(&mut self, text: &str) -> Result<()> {
        for c in text.chars() {
            if c.is_whitespace() || (self.token.is_empty() && is_invisible(c)) {
                self.end_token(is_line_break(c));
                if self.held.is_empty() { self.space(c) } else { self.held.push(c) }
            } else {
                self.token.push(c);
            }
            self.newlines += usize::from(c == '\n');
            if self.token.len() > MAX_TOKEN {
                refuse!(
                    "line {}: over 1 MiB without a space; give text whose words are set apart",
                    self.newlines + 1
                );
            }
        }
        Ok(())
    }

    /// Ends a text. Offsets carry on into the next.
    pub(crate) fn end_text(&mut self) {
        self.end_token(true);
        self.piece.is_last = true;
        self.cut();
        self.place = Place::default();
    }

    pub(crate) fn take(&mut self) -> Vec<Event> {
        mem::take(&mut self.events)
    }

    fn end_token(&mut self, line_ends: bool) {
        let token = mem::take(&mut self.token);
        let is_plain = self.place.cue.is_none() && token.starts_with(char::is_alphanumeric);
        if self.held.is_empty()
            && (self.place.line_has_speech || !is_plain || self.genre == Genre::Prose)
        {
            return self.read(&token);
        }
        let line_ends = line_ends || self.held.len() > MAX_PIECE;
        if token.is_empty() && !line_ends {
            return;
        }
        let held = mem::take(&mut self.held) + &token;
        let in_dialogue = self.place.has_label || !self.place.has_speech;
        match Opening::of(&held, line_ends, in_dialogue, self.times_are_speech) {
            Opening::Undecided => self.held = held,
            Opening::Time => self.piece.text += &held,
            Opening::Label
                if self.genre == Genre::Transcript || !held.contains(char::is_lowercase) =>
            {
                self.place.has_label = true;
                self.turn(&held);
            }
            Opening::Label | Opening::Speech => {
                for part in held.split_inclusive(char::is_whitespace) {
                    let token = part.trim_end();
                    self.read(token);
                    self.piece.text += &part[token.len()..];
                }
            }
        }
    }

    fn space(&mut self, c: char) {
        if is_line_break(c) {
            let is_blank_line = self.piece.text.trim_end_matches([' ', '\r']).ends_with('\n');
            self.place.cue.take_if(|_| c == NEW_SPEAKER || (c == '\n' && is_blank_line));
            self.start_line();
        }
        if c == NEW_SPEAKER {
            self.turn("");
        }
        self.piece.text.push(c);
        if is_line_break(c) && self.each_line_is_a_text {
            self.end_text();
        } else if self.piece.text.len() > MAX_PIECE {
            self.cut();
        }
    }

    fn read(&mut self, mut token: &str) {
        while !token.is_empty() {
            token = &token[self.read_part(token)..];
        }
    }

    /// Reads one thing from the front of `token`, and gives its length.
    fn read_part(&mut self, token: &str) -> usize {
        let has_cues = self.genre != Genre::Prose;
        if let Some(cue) = self.place.cue.or_else(|| Cue::opened_by(token).filter(|_| has_cues)) {
            let length;
            (length, self.place.cue) = cue.read(token);
            if &token[length..] == ":" && !self.place.line_has_speech {
                self.turn(token);
                return token.len();
            }
            self.piece.text += &token[..length];
            return length;
        }
        let token = &token[..Cue::start_within(token).filter(|_| has_cues).unwrap_or(token.len())];
        let prefix =
            |class: fn(char) -> bool| &token[..token.len() - token.trim_start_matches(class).len()];
        let (arrows, dashes, marks) = (prefix(|c| c == '>'), prefix(is_dash), prefix(is_mark));
        let is_minus = token[dashes.len()..].starts_with(char::is_numeric);
        if arrows.len() >= 2 {
            if self.place.line_has_speech {
                self.start_line();
            }
            self.turn(arrows);
            arrows.len()
        } else if !dashes.is_empty() && !self.place.line_has_speech && !is_minus && has_cues {
            self.turn(dashes);
            dashes.len()
        } else if let Some(range) = find_word(token, &self.language) {
            let marks = &marks[..marks.len().min(range.start)];
            if marks.is_empty() {
                self.word(token, range);
                return token.len();
            }
            self.punctuation(marks, true);
            marks.len()
        } else {
            let is_smiley = token.len() > 1 && token.starts_with([':', ';']);
            let is_only_marks = token.chars().all(|c| is_mark(c) || is_closer(c) || c == '"');
            if !is_smiley && (is_only_marks || token.contains(is_mark)) {
                self.punctuation(token, !self.place.line_has_speech || !is_only_marks);
            } else {
                self.piece.text += token;
            }
            token.len()
        }
    }

    fn word(&mut self, token: &str, range: Range<usize>) {
        if let Some(last) = &mut self.piece.word {
            let (before, gap) = self.piece.text.split_at(last.range.end);
            last.runs_on = before.ends_with(char::is_numeric)
                && gap.chars().all(is_no_break_space)
                && token.starts_with(char::is_numeric);
        }
        self.cut();
        let normal = normalise(&token[range.clone()]);
        self.events.push(Event::Word(normal.clone()));
        let marks = find_marks(token, range.end);
        self.piece.word = Some(Word { range, normal, slot: token.len(), marks, runs_on: false });
        self.piece.text += token;
        (self.place.has_speech, self.place.line_has_speech) = (true, true);
        if self.hasty {
            self.cut();
        }
    }

    /// Marks and closing quotes that stand apart from their word, as in French.
    fn punctuation(&mut self, token: &str, is_fixed: bool) {
        let Piece { text, word, turns, .. } = &mut self.piece;
        let (gap, start) = (text.trim_end().len(), text.len());
        *text += token;
        let Some(word) = word.as_mut().filter(|_| turns.is_empty()) else { return };
        if token.starts_with(is_closer) && gap == word.end() && !is_fixed {
            word.slot = text.len();
        }
        for WrittenMark { mut range, .. } in find_marks(text, start) {
            if range == (start..text.len()) {
                range.start = gap;
            }
            word.marks.push(WrittenMark { range, is_fixed });
        }
    }

    fn start_line(&mut self) {
        (self.line_start, self.place.line_has_speech) = (self.piece.text.len(), false);
    }

    fn turn(&mut self, label: &str) {
        let turn = self.line_start.max(self.piece.word.as_ref().map_or(0, Word::end));
        if self.piece.turns.last() != Some(&turn) {
            self.piece.turns.push(turn);
        }
        self.piece.text += label;
    }

    fn cut(&mut self) {
        let next = Piece { start: self.piece.start + self.piece.text.len(), ..Piece::default() };
        let piece = mem::replace(&mut self.piece, next);
        self.line_start = 0;
        if !piece.text.is_empty() || piece.is_last {
            self.events.push(Event::Piece(piece));
        }
    }
}
