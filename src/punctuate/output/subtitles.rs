//! Lays out the spoken text as SRT or WebVTT, in cues that are cut anew.

use std::{fmt::Write, mem, ops::Range};

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::{is_mark, is_no_break_space};
use virgule_transcript::{Transcript, composed_length, range_in};

use super::cue_breaks::{self, Boundary, CueWord, MAX_SECONDS, MIN_SECONDS};
use crate::punctuate::{edits::FinishedPiece, options::CueSize};

/// No cue spans a silence of this many seconds.
const LONG_SILENCE: f64 = 2.;

/// The most seconds that a word is taken to last. Some captions let a word run until the next one
/// starts, however long the silence between them.
const MAX_WORD_SECONDS: f64 = 2.5;

/// The most characters that a viewer reads in a second.
const READING_SPEED: f64 = 20.;

/// The characters a second at which words are shown that have had to wait for another speaker's.
const CATCHING_UP: f64 = 40.;

/// Times that go back by more seconds than this are not those of one recording.
const MAX_STEP_BACK: f64 = 10.;

/// Later times are not a recording's, and would overflow as milliseconds.
const LATEST: f64 = 1e10;

/// After this many words the cues so far are written, at the end of a sentence if one comes soon.
const BATCH: usize = 1000;

#[derive(Default)]
pub(crate) struct SubtitleWriter {
    is_webvtt: bool,
    size: CueSize,
    words: Vec<CueWord>,
    /// The name of their speaker, for WebVTT.
    voice: Option<String>,
    /// The time of the last word.
    last: Range<f64>,
    /// The number of cues that are written, and the millisecond at which the last one ends.
    written: usize,
    written_until: u64,
    is_cut_due: bool,
    /// Whether any of `words` is shown after it was spoken.
    is_late: bool,
}

impl SubtitleWriter {
    /// Starts a file in `out`.
    pub(crate) fn new(is_webvtt: bool, size: CueSize, out: &mut String) -> Self {
        if is_webvtt {
            *out += "WEBVTT\n\n";
        }
        Self { is_webvtt, size, ..Self::default() }
    }

    /// Adds a piece, after the `name` of its speaker if that is to be shown.
    pub(crate) fn print(
        &mut self,
        finished: &FinishedPiece,
        name: Option<String>,
        transcript: &Transcript,
        out: &mut String,
    ) -> Result<()> {
        let FinishedPiece { piece, word_edit, time, language, .. } = finished;
        let text = &piece.text;
        let mut at = 0;
        if let (Some(word), Some(word_edit)) = (&piece.word, word_edit) {
            if let Some(name) = &name
                && !self.is_webvtt
            {
                for part in format!("{name}:").split(' ') {
                    let instant = time.as_ref().map(|time| time.start..time.start);
                    self.add(part, instant, Boundary::None, out)?;
                }
            }
            if let Some(name) = &name
                && self.is_webvtt
                && self.holds_only_label(name)
            {
                self.words.clear();
            }
            at = finished.token_end();
            let shown = finished.shown(0..at);
            let has_mark = shown.trim_end_matches(|c: char| !c.is_alphanumeric() && !is_mark(c));
            let boundary = if word_edit.ends_sentence {
                Boundary::Sentence
            } else if has_mark.ends_with(is_mark) && !piece.spelling().ends_with('.') {
                Boundary::Clause
            } else if word_edit.is_inside_phrase || word.number_continues {
                Boundary::None
            } else if language.editing.leans_forward(&word.normal) {
                Boundary::Lean
            } else {
                Boundary::Word
            };
            self.add(&shown, time.clone(), boundary, out)?;
            if self.is_webvtt {
                self.voice = name;
            }
        }
        let mut turns = piece.turns.iter().peekable();
        for token in text[at..].split_whitespace() {
            let range = range_in(text, token);
            while turns.next_if(|&&turn| turn <= range.start).is_some() {
                self.cut();
            }
            let closes = token.ends_with([']', ')', '}', '>', '♪']) && !token.ends_with(">>");
            let boundary = if closes { Boundary::Clause } else { Boundary::None };
            let time = transcript.time_of(piece.in_text(range.clone()));
            self.add(&finished.shown(range), time, boundary, out)?;
        }
        self.is_cut_due |= turns.next().is_some() || finished.dictated_break().is_some();
        Ok(())
    }

    /// Whether all that waits is a label such as `[Ann]:`, which the voice's tag would repeat.
    fn holds_only_label(&self, name: &str) -> bool {
        if self.voice.is_some() || self.words.len() != name.split(' ').count() {
            return false;
        }
        let parts: Vec<_> = self.words.iter().map(|word| word.text.as_str()).collect();
        let label = parts.join(" ");
        label != name && label.trim_matches(['[', ']', '(', ')', ':']) == name
    }

    /// Makes the next word start a cue.
    pub(crate) fn cut(&mut self) {
        self.is_cut_due = true;
    }

    pub(crate) fn finish(&mut self, out: &mut String) {
        self.write_cues(2. * LATEST, out);
    }

    fn add(
        &mut self,
        text: &str,
        time: Option<Range<f64>>,
        boundary: Boundary,
        out: &mut String,
    ) -> Result<()> {
        let parts = text.split(|c: char| c.is_whitespace() && !is_no_break_space(c));
        let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let text = text.replace(['\u{feff}', '\0'], "");
        if text.is_empty() {
            return Ok(());
        }
        let time = time.filter(|time| time.start.is_finite() && time.end.is_finite());
        let time = time.unwrap_or(self.last.end..self.last.end);
        if time.start < self.last.start - MAX_STEP_BACK {
            refuse!(Setting::Layout =>
                "the times go back from {:.0} s to {:.0} s; subtitles need the speech of one \
                 recording, in order",
                self.last.start,
                time.start
            );
        }
        let is_late = time.start < self.last.start;
        let start = time.start.clamp(self.last.start, LATEST);
        let limit = MAX_WORD_SECONDS * text.split(' ').count() as f64;
        let time = start..time.end.clamp(start, start + limit);
        let ends_sentence =
            self.words.last().is_some_and(|last| last.boundary == Boundary::Sentence);
        let is_full = self.words.len() >= if ends_sentence { BATCH } else { 2 * BATCH };
        if mem::take(&mut self.is_cut_due) || is_full || start - self.last.end >= LONG_SILENCE {
            self.write_cues(start, out);
        }
        self.is_late |= is_late || millis(start) < self.written_until;
        self.last = time.clone();
        self.words.push(CueWord { length: composed_length(&text), text, time, boundary });
        Ok(())
    }

    /// Writes the words so far. The word after them starts at `next`.
    fn write_cues(&mut self, next: f64, out: &mut String) {
        let words = cue_breaks::bind(mem::take(&mut self.words), self.size);
        let voice = self.voice.take().map(|name| format!("<v {}>", self.escape(&name)));
        let is_late = mem::take(&mut self.is_late);
        for cue in cue_breaks::cues(&words, self.size) {
            let start = words[cue.start].time.start;
            // A cue stays into the silence after it until it can be read. One millisecond more
            // makes up for the rounding of its times.
            let length = cue_breaks::length(&words[cue.clone()]);
            let end = words[cue.end - 1].time.end.max(start + length as f64 / READING_SPEED + 1e-3);
            let next = words.get(cue.end).map_or(next, |word| word.time.start);
            let end = end.clamp(start + MIN_SECONDS, start + MAX_SECONDS).min(next);
            let start = millis(start).max(self.written_until);
            let least = if is_late { (length as f64 / CATCHING_UP).min(MAX_SECONDS) } else { 1e-3 };
            self.written_until = millis(end).max(start + millis(least));
            self.written += 1;
            if !self.is_webvtt {
                let _ = writeln!(out, "{}", self.written);
            }
            let _ = writeln!(out, "{} --> {}", self.clock(start), self.clock(self.written_until));
            *out += voice.as_deref().unwrap_or_default();
            for line in cue_breaks::lines(&words[cue], self.size) {
                let line: Vec<_> = line.iter().map(|word| word.text.as_str()).collect();
                *out += &self.escape(&line.join(" "));
                out.push('\n');
            }
            out.push('\n');
        }
    }

    fn clock(&self, millis: u64) -> String {
        let separator = if self.is_webvtt { '.' } else { ',' };
        let seconds = millis / 1000;
        let minutes = seconds / 60 % 60;
        let hours = seconds / 3600;
        format!("{hours:02}:{minutes:02}:{:02}{separator}{:03}", seconds % 60, millis % 1000)
    }

    /// Keeps text from being read as a tag, a style code or a line of times. SRT has no escapes, so
    /// there an invisible word joiner breaks up what a player would look for.
    fn escape(&self, text: &str) -> String {
        let text = if self.is_webvtt {
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            text.replace('<', "<\u{2060}").replace("->", "-\u{2060}>")
        };
        text.replace('\\', "\\\u{2060}").replace('{', "{\u{2060}")
    }
}

fn millis(seconds: f64) -> u64 {
    (seconds * 1e3).round() as u64
}
