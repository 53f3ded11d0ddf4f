//! Splits text into words as it arrives. The result does not depend on how the input is chunked.

use std::{mem, ops::Range};

use super::{
    Language,
    aside::{LineOpening, SoundCue},
    character::{is_closer, is_dash, is_invisible, is_line_break, is_mark, is_no_break_space},
    piece::{TextPiece, WordSpan, WrittenMark, find_marks},
    word::{find_word, normalise},
};
use crate::{error::Result, refuse};

/// Stands for a change of speaker that a format records outside its text.
pub const NEW_SPEAKER: char = '\u{2029}';

/// The most bytes that the input may have without a space.
const MAX_TOKEN: usize = 1 << 20;

/// A piece is cut at this many bytes, so that endless input with no word in it still flows through.
const MAX_PIECE: usize = 1 << 16;

/// What a [`Splitter`] emits as it reads.
pub enum SplitEvent {
    /// A word has arrived. Its piece follows when the next word arrives.
    Word {
        /// The word in its normal form.
        normal: String,
        /// The offset of its first letter in all the text that has been pushed.
        offset: usize,
        /// Whether another speaker has taken over since the word before.
        changes_speaker: bool,
    },
    Piece(TextPiece),
}

/// An incremental word splitter: push text into it, and take [`SplitEvent`]s out.
#[derive(Default)]
pub struct Splitter {
    pub language: Language,
    each_line_is_a_text: bool,
    times_are_speech: bool,
    eager: bool,
    text_kind: TextKind,
    events: Vec<SplitEvent>,
    piece: TextPiece,
    token: String,
    /// The start of a line, while it could be a speaker's label.
    held: String,
    /// Where in `piece` the line starts, and with it any turn that is announced on that line.
    line_start: usize,
    newlines: usize,
    state: SplitterState,
}

/// What the splitter has seen so far in the current text.
#[derive(Default)]
struct SplitterState {
    cue: Option<SoundCue>,
    line_has_speech: bool,
    has_speech: bool,
    has_label: bool,
    /// Whether another speaker has taken over since the last word.
    has_new_speaker: bool,
}

/// What a text holds besides speech.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TextKind {
    /// The text may have cues, times and speaker labels.
    #[default]
    Transcript,
    /// Like `Transcript`, but a speaker label must be in capitals, so `Listen:` is not one.
    Subtitles,
    /// The text is all speech.
    Prose,
}

/// The pieces of a whole text.
pub fn split(text: &str, language: &Language, text_kind: TextKind) -> Result<Vec<TextPiece>> {
    let mut splitter = Splitter { language: language.clone(), text_kind, ..Splitter::default() };
    splitter.push(text)?;
    splitter.end_text();
    let pieces = splitter.events.into_iter().filter_map(|event| match event {
        SplitEvent::Piece(piece) => Some(piece),
        SplitEvent::Word { .. } => None,
    });
    Ok(pieces.collect())
}

impl Splitter {
    /// Set this for a format that stores its times outside the text, so that a line such as
    /// `At 12:30` is not taken for a speaker label.
    pub fn times_are_speech(self, times_are_speech: bool) -> Self {
        Self { times_are_speech, ..self }
    }

    pub fn each_line_is_a_text(self, each_line_is_a_text: bool) -> Self {
        Self { each_line_is_a_text, ..self }
    }

    /// Emits a word's piece at once, without waiting for a mark that may follow after a space.
    pub fn eager(self, eager: bool) -> Self {
        Self { eager, ..self }
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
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
    pub fn end_text(&mut self) {
        self.end_token(true);
        self.piece.is_last = true;
        self.cut();
        self.state = SplitterState::default();
    }

    pub fn take(&mut self) -> Vec<SplitEvent> {
        mem::take(&mut self.events)
    }

    fn end_token(&mut self, line_ends: bool) {
        let token = mem::take(&mut self.token);
        let is_plain = self.state.cue.is_none() && token.starts_with(char::is_alphanumeric);
        if self.held.is_empty()
            && (self.state.line_has_speech || !is_plain || self.text_kind == TextKind::Prose)
        {
            return self.read(&token);
        }
        let line_ends = line_ends || self.held.len() > MAX_PIECE;
        if token.is_empty() && !line_ends {
            return;
        }
        let held = mem::take(&mut self.held) + &token;
        let in_dialogue = self.state.has_label || !self.state.has_speech;
        match LineOpening::of(&held, line_ends, in_dialogue, self.times_are_speech) {
            LineOpening::Undecided => self.held = held,
            LineOpening::Time => self.piece.text += &held,
            LineOpening::Label
                if self.text_kind == TextKind::Transcript || !held.contains(char::is_lowercase) =>
            {
                self.state.has_label = true;
                self.turn(&held);
            }
            LineOpening::Label | LineOpening::Speech => {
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
            self.state.cue.take_if(|_| c == NEW_SPEAKER || (c == '\n' && is_blank_line));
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

    /// Reads one cue, word or run of symbols from the front of `token`, and returns its length.
    fn read_part(&mut self, token: &str) -> usize {
        let has_cues = self.text_kind != TextKind::Prose;
        if let Some(cue) =
            self.state.cue.or_else(|| SoundCue::opened_by(token).filter(|_| has_cues))
        {
            let length;
            (length, self.state.cue) = cue.read(token);
            if &token[length..] == ":" && !self.state.line_has_speech {
                self.turn(token);
                return token.len();
            }
            self.piece.text += &token[..length];
            return length;
        }
        let token =
            &token[..SoundCue::start_within(token).filter(|_| has_cues).unwrap_or(token.len())];
        let prefix =
            |class: fn(char) -> bool| &token[..token.len() - token.trim_start_matches(class).len()];
        let (arrows, dashes, marks) = (prefix(|c| c == '>'), prefix(is_dash), prefix(is_mark));
        let is_minus = token[dashes.len()..].starts_with(char::is_numeric);
        if arrows.len() >= 2 {
            if self.state.line_has_speech {
                self.start_line();
            }
            self.turn(arrows);
            arrows.len()
        } else if !dashes.is_empty() && !self.state.line_has_speech && !is_minus && has_cues {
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
                self.punctuation(token, !self.state.line_has_speech || !is_only_marks);
            } else {
                self.piece.text += token;
            }
            token.len()
        }
    }

    fn word(&mut self, token: &str, range: Range<usize>) {
        if let Some(last) = &mut self.piece.word {
            let (before, gap) = self.piece.text.split_at(last.range.end);
            last.number_continues = before.ends_with(char::is_numeric)
                && gap.chars().all(is_no_break_space)
                && token.starts_with(char::is_numeric);
        }
        self.cut();
        let normal = normalise(&token[range.clone()]);
        self.events.push(SplitEvent::Word {
            normal: normal.clone(),
            offset: self.piece.start + range.start,
            changes_speaker: mem::take(&mut self.state.has_new_speaker),
        });
        let marks = find_marks(token, range.end);
        self.piece.word =
            Some(WordSpan { range, normal, slot: token.len(), marks, number_continues: false });
        self.piece.text += token;
        (self.state.has_speech, self.state.line_has_speech) = (true, true);
        if self.eager {
            self.cut();
        }
    }

    /// Reads marks and closing quotes that stand apart from their word, as they do in French.
    fn punctuation(&mut self, token: &str, is_fixed: bool) {
        let TextPiece { text, word, turns, .. } = &mut self.piece;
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
        (self.line_start, self.state.line_has_speech) = (self.piece.text.len(), false);
    }

    fn turn(&mut self, label: &str) {
        let turn = self.line_start.max(self.piece.word.as_ref().map_or(0, WordSpan::end));
        if self.piece.turns.last() != Some(&turn) {
            self.piece.turns.push(turn);
        }
        self.state.has_new_speaker = self.state.has_speech;
        self.piece.text += label;
    }

    fn cut(&mut self) {
        let next =
            TextPiece { start: self.piece.start + self.piece.text.len(), ..TextPiece::default() };
        let piece = mem::replace(&mut self.piece, next);
        self.line_start = 0;
        if !piece.text.is_empty() || piece.is_last {
            self.events.push(SplitEvent::Piece(piece));
        }
    }
}
