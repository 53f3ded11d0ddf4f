//! Splits text into words as it arrives. The result does not depend on how the input is chunked.

use std::{borrow::Cow, mem, ops::Range, sync::Arc};

use super::{
    aside::{SoundCue, bleep, may_open_bleep},
    character::{is_closer, is_dash, is_invisible, is_line_break, is_mark, is_no_break_space},
    error::{Result, TextError},
    escape::{ESCAPE, mask, unescape},
    language::Language,
    opening::{LineContext, LineOpening, speaker_name},
    piece::{TextPiece, WordSpan, WrittenMark, find_marks},
    script::RunningScript,
    word::find_word,
};

/// Stands for a change of speaker that a format records outside its text.
pub const NEW_SPEAKER: char = '\u{2029}';

/// The most bytes that the input may have without a space.
const MAX_TOKEN: usize = 1 << 20;

/// A piece is cut at this many bytes, so that endless input with no word in it still flows through.
pub(super) const MAX_PIECE: usize = 1 << 16;

/// What whisper.cpp writes where another speaker takes over.
const TURN_TOKEN: &str = "[SPEAKER_TURN]";

/// The word that the members read in place of a bleep.
const BLEEP: &str = "bleep";

/// What a [`Splitter`] emits as it reads.
#[expect(clippy::large_enum_variant, reason = "half of all events are pieces, and none is kept")]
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
    is_live: bool,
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
    script: RunningScript,
    line_has_speech: bool,
    has_speech: bool,
    has_label: bool,
    /// Whether another speaker has taken over since the last word.
    has_new_speaker: bool,
    /// The name in the last label, unless somebody without a name has taken over since.
    speaker: Option<Arc<str>>,
    /// Whether an earlier line had words after the time that it opened with.
    has_timed_line: bool,
}

/// What a text holds besides speech.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TextKind {
    /// Like `Transcript`, as recognisers and meeting programs write it: it may also have bleeps,
    /// character references, colour codes, short times, and names of any shape.
    #[default]
    Recognised,
    /// The text may have cues, times and speaker labels.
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

/// Refuses `text` if a [`Splitter`] would. `line_of` gives the line of an offset in `text`.
pub fn check_token_lengths(text: &str, line_of: impl FnOnce(usize) -> usize) -> Result<()> {
    match text.split(char::is_whitespace).find(|token| token.len() > MAX_TOKEN) {
        Some(token) => Err(no_space(line_of(token.as_ptr().addr() - text.as_ptr().addr()))),
        None => Ok(()),
    }
}

fn no_space(line: usize) -> TextError {
    TextError::new(format!(
        "line {line}: over 1 MiB without a space; give text whose words are set apart"
    ))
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

    /// Pauses at each blank line and change of speaker, as [`Self::pause`] does.
    pub fn live(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    /// Sets the offset of the next text. The previous text must have ended.
    pub fn start_text_at(&mut self, offset: usize) {
        self.piece.start = offset;
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        for c in text.chars() {
            let is_space = c.is_whitespace() || (self.token.is_empty() && is_invisible(c));
            let is_in_token = self.is_recognised()
                && (c == ESCAPE || (matches!(c, ' ' | '\u{a0}') && may_open_bleep(&self.token)));
            if is_space && !is_in_token {
                self.end_token(is_line_break(c));
                if self.held.is_empty() { self.space(c) } else { self.held.push(c) }
            } else {
                self.token.push(c);
            }
            self.newlines += usize::from(c == '\n');
            if self.token.len() > MAX_TOKEN {
                return Err(no_space(self.newlines + 1));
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

    /// Emits all that has been pushed, although the text may go on. A token that no space has ended
    /// is held, since the rest of it may still come.
    pub fn pause(&mut self) {
        self.accept("", true);
        self.piece.is_pause = true;
        self.cut();
    }

    pub fn take(&mut self) -> Vec<SplitEvent> {
        mem::take(&mut self.events)
    }

    fn is_recognised(&self) -> bool {
        self.text_kind == TextKind::Recognised
    }

    fn end_token(&mut self, line_ends: bool) {
        let token = mem::take(&mut self.token);
        if token.starts_with('[') && bleep(&token).is_none() {
            // The token may hold the spaces of what began like a bleep.
            self.accept_all(&token, line_ends);
        } else {
            self.accept(&token, line_ends);
        }
    }

    /// Takes the tokens of a part of a line one by one.
    fn accept_all(&mut self, text: &str, line_ends: bool) {
        for part in text.split_inclusive(char::is_whitespace) {
            let token = part.trim_end();
            self.accept(token, false);
            let target = if self.held.is_empty() { &mut self.piece.text } else { &mut self.held };
            *target += &part[token.len()..];
        }
        self.accept("", line_ends);
    }

    /// Reads a token, or holds it back while its line may be opening with a label or a time.
    fn accept(&mut self, token: &str, line_ends: bool) {
        let is_bracketed_name = self.is_recognised()
            && token.strip_prefix('[').is_some_and(|name| name.starts_with(char::is_alphabetic));
        let may_open = self.state.cue.is_none()
            && (token.starts_with(char::is_alphanumeric) || is_bracketed_name);
        if self.held.is_empty()
            && (self.state.line_has_speech || !may_open || self.text_kind == TextKind::Prose)
        {
            return self.read(token);
        }
        let line_ends = line_ends || self.held.len() > MAX_PIECE;
        if token.is_empty() && !line_ends {
            return;
        }
        let held = mem::take(&mut self.held) + token;
        let context = LineContext {
            line_ends,
            is_recognised: self.is_recognised(),
            times_are_speech: self.times_are_speech,
            has_label: self.state.has_label,
            has_speech: self.state.has_speech,
            has_timed_line: self.state.has_timed_line,
        };
        match LineOpening::of(&held, context) {
            LineOpening::Undecided => self.held = held,
            LineOpening::Time(length) => {
                self.state.has_timed_line |= !line_ends;
                self.piece.text += &held[..length];
                self.accept_all(&held[length..], line_ends);
            }
            LineOpening::Label
                if self.text_kind != TextKind::Subtitles || !held.contains(char::is_lowercase) =>
            {
                self.state.has_label = true;
                self.label(&held);
            }
            LineOpening::Label | LineOpening::Speech => {
                let (first, rest) =
                    held.split_at(held.find(char::is_whitespace).unwrap_or(held.len()));
                self.read(first);
                self.accept_all(rest, line_ends);
            }
        }
    }

    fn space(&mut self, c: char) {
        let mut ends_blank_line = false;
        if is_line_break(c) {
            ends_blank_line =
                c == '\n' && self.piece.text.trim_end_matches([' ', '\r']).ends_with('\n');
            if c == NEW_SPEAKER || ends_blank_line {
                self.state.cue = None;
            }
            self.start_line();
        }
        if c == NEW_SPEAKER {
            self.turn("");
        }
        self.piece.text.push(c);
        self.piece.is_pause = self.is_live
            && self.piece.word.is_some()
            && (ends_blank_line || !self.piece.turns.is_empty());
        if is_line_break(c) && self.each_line_is_a_text {
            self.end_text();
        } else if self.piece.text.len() > MAX_PIECE || self.piece.is_pause {
            self.cut();
        }
    }

    fn read(&mut self, written: &str) {
        let masked = if self.is_recognised() { mask(written) } else { Cow::Borrowed(written) };
        let mut at = 0;
        while at < written.len() {
            let end = at + self.read_part(&masked[at..], &written[at..]);
            // A word is stored as it was written. Any other part was stored with its mask.
            if let Some(before) = self.piece.text.strip_suffix(&masked[at..end]) {
                self.piece.text.replace_range(before.len().., &written[at..end]);
            }
            at = end;
        }
    }

    /// Reads one cue, word or run of symbols from the front of `token`, and returns its length.
    /// `written` is the token before its escapes were masked.
    fn read_part(&mut self, token: &str, written: &str) -> usize {
        let may_bleep = self.is_recognised()
            && self.state.cue.is_none()
            && (self.state.line_has_speech || token.starts_with('['));
        if may_bleep && let Some(length) = bleep(token) {
            self.word(token, written, 0..length, BLEEP.into());
            return token.len();
        }
        let has_cues = self.text_kind != TextKind::Prose;
        if has_cues && token.starts_with(TURN_TOKEN) {
            self.start_line();
            self.piece.repeated_labels.push(self.line_start..self.line_start + TURN_TOKEN.len());
            self.turn(TURN_TOKEN);
            return TURN_TOKEN.len();
        }
        if has_cues && let Some(cue) = self.state.cue.or_else(|| SoundCue::opened_by(token)) {
            let (length, rest_of_cue) = cue.read(token);
            self.state.cue = rest_of_cue;
            if &token[length..] == ":" && !self.state.line_has_speech {
                if token.starts_with('[') {
                    self.label(token)
                } else {
                    self.turn(token)
                }
                return token.len();
            }
            self.piece.text += &token[..length];
            return length;
        }
        let token = match SoundCue::start_within(token) {
            Some(start) if has_cues => &token[..start],
            _ => token,
        };
        let prefix =
            |class: fn(char) -> bool| &token[..token.len() - token.trim_start_matches(class).len()];
        let arrows = prefix(|c| c == '>');
        let dashes = prefix(is_dash);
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
        } else if let Some(range) = find_word(token, self.language.of_word(token)) {
            let marks = &token[..prefix(is_mark).len().min(range.start)];
            if marks.is_empty() {
                let spelling = &written[range.clone()];
                let plain = if self.is_recognised() { unescape(spelling) } else { spelling.into() };
                self.word(token, &written[..token.len()], range, self.language.normalise(&plain));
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

    fn word(&mut self, token: &str, written: &str, range: Range<usize>, normal: String) {
        if let Some(last) = &mut self.piece.word {
            let (before, gap) = self.piece.text.split_at(last.range.end);
            last.number_continues = before.ends_with(char::is_numeric)
                && gap.chars().all(is_no_break_space)
                && token.starts_with(char::is_numeric);
        }
        self.cut();
        self.events.push(SplitEvent::Word {
            normal: normal.clone(),
            offset: self.piece.start + range.start,
            changes_speaker: mem::take(&mut self.state.has_new_speaker),
        });
        let local_marks = self.state.script.marks_after(&normal, &self.language);
        let marks = find_marks(token, range.end, local_marks);
        self.piece.word = Some(WordSpan {
            range,
            normal,
            slot: token.len(),
            marks,
            local_marks,
            number_continues: false,
            given_mark: None,
            correction: None,
        });
        self.piece.speaker.clone_from(&self.state.speaker);
        self.piece.text += written;
        self.state.has_speech = true;
        self.state.line_has_speech = true;
        if self.eager {
            self.cut();
        }
    }

    /// Reads marks and closing quotes that stand apart from their word, as they do in French.
    fn punctuation(&mut self, token: &str, is_fixed: bool) {
        let TextPiece { text, word, turns, .. } = &mut self.piece;
        let gap = text.trim_end().len();
        let start = text.len();
        *text += token;
        let Some(word) = word else { return };
        if !turns.is_empty() {
            return;
        }
        if token.starts_with(is_closer) && gap == word.end() && !is_fixed {
            word.slot = text.len();
        }
        for WrittenMark { mut range, .. } in find_marks(text, start, word.local_marks) {
            if range == (start..text.len()) {
                range.start = gap;
            }
            word.marks.push(WrittenMark { range, is_fixed });
        }
    }

    fn start_line(&mut self) {
        self.line_start = self.piece.text.len();
        self.state.line_has_speech = false;
    }

    /// Reads a label with a name. Meeting programs write the same one on every line of a turn.
    fn label(&mut self, label: &str) {
        let name = speaker_name(label);
        let start = self.piece.text.len() + label.find(name).unwrap_or(0);
        self.piece.speaker_names.push(start..start + name.len());
        if self.is_recognised() && self.state.speaker.as_deref() == Some(name) {
            let start = self.piece.text.len();
            self.piece.repeated_labels.push(start..start + label.len());
            self.piece.text += label;
        } else {
            self.turn(label);
            self.state.speaker = Some(name.into());
        }
    }

    fn turn(&mut self, label: &str) {
        self.state.speaker = None;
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
        if !piece.text.is_empty() || piece.ends_context() {
            self.events.push(SplitEvent::Piece(piece));
        }
    }
}
