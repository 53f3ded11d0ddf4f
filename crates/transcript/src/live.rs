//! Reads one message of a live recogniser, without those around it.

use std::{ops::Range, sync::Arc};

use virgule_core::error::Result;
use virgule_text::{NEW_SPEAKER, is_line_break};

use crate::{
    captions::log,
    format::Format,
    json::{self, JsonShape, Warnings},
    mapped_text::MappedText,
    revision::Hypothesis,
    source::{range_in, tokens},
    transcript::{Joint, Passage, Transcript},
};

/// What one message says about one channel.
pub struct LiveResult {
    /// The message's speech. [`Transcript::source_edits`] carries edits to all its copies.
    pub transcript: Transcript,
    /// Whether the words stand. Otherwise the channel's next result replaces them.
    pub is_final: bool,
    /// The channel or stream, if the message names one.
    pub channel: Option<Arc<str>>,
    /// The recogniser's number for the turn. A result never replaces one with another number.
    pub turn: Option<Arc<str>>,
    /// The name of the recording, if the message has one.
    pub name: Option<Arc<str>>,
}

/// How Vosk prints a final result when it is not asked for its words' times.
const VOSK_TEXT: [&str; 3] = ["{", "\"text\"", ":"];

impl LiveResult {
    /// Whether a JSON `value` is one that only a live recogniser writes.
    pub fn is_message(value: &str, shape: Option<&JsonShape>) -> bool {
        let is_vosks = || value.split_whitespace().take(3).eq(VOSK_TEXT) && !value.contains(',');
        match shape {
            None => json::is_message(value) || (is_vosks() && value.contains(['\r', '\n'])),
            Some(JsonShape::Dialect(dialect)) => dialect.has_messages() && value.starts_with('{'),
            Some(JsonShape::Field(_)) => false,
        }
    }

    /// Whether a log that begins with `start` is of a live recogniser.
    pub fn opens_log(start: &str) -> bool {
        log::is_live(start)
    }

    pub fn is_blank(&self) -> bool {
        self.transcript.speech.is_blank()
    }

    /// Whether both results have a turn number, and it is the same one in the same recording.
    pub fn shares_turn_with(&self, other: &Self) -> bool {
        self.turn.is_some() && self.turn == other.turn && self.name == other.name
    }

    /// Whether this is a new form of an `earlier` result of its turn, even if that was final.
    pub fn revises(&self, earlier: &Self) -> bool {
        self.shares_turn_with(earlier) && self.hypothesis().revises(&earlier.hypothesis())
    }

    fn hypothesis(&self) -> Hypothesis<'_> {
        let text = self.transcript.speech.text();
        let time = self.transcript.time_of(range_in(text, text.trim()));
        Hypothesis { text, time, is_partial: !self.is_final }
    }

    /// Adds the speech from the offset `from` on to `text`, with its times and speakers, and returns
    /// its place there. The source of that part of `text` is this result's speech.
    pub fn append_to(&self, text: &mut Transcript, from: usize) -> Result<Range<usize>> {
        let speech = self.transcript.speech.text();
        let mut place: Option<Range<usize>> = None;
        let mut last_end = from;
        for token in speech[from..].split_whitespace() {
            let token = range_in(speech, token);
            let opens_line =
                place.is_none() || speech[last_end..token.start].contains(is_line_break);
            let start = if opens_line { token.start } else { last_end };
            let view = MappedText::of(speech, start..token.end);
            let word_time = self.transcript.word_time_at(token.start);
            let mut after = speech[token.end..].chars().take_while(|c| c.is_whitespace());
            let added = text.add(Passage {
                joint: if opens_line { Joint::Line } else { Joint::Space },
                time: if word_time.is_none() {
                    self.transcript.time_of(token.clone())
                } else {
                    None
                },
                speaker: self.transcript.speaker_at(token.start).cloned(),
                hands_over: after.any(|c| c == NEW_SPEAKER),
                ..Passage::of_word(view, word_time)
            })?;
            place = Some(place.map_or(added.start, |place| place.start)..added.end);
            last_end = token.end;
        }
        let end = text.speech.text().len();
        Ok(place.unwrap_or(end..end))
    }

    /// Reads a JSON value. Final results come first, and a message about the session has none.
    pub fn from_json(
        message: &str,
        shape: Option<&JsonShape>,
        lines_before: usize,
        warnings: &mut Warnings,
    ) -> Result<Vec<Self>> {
        if let Some(JsonShape::Field(_)) = shape {
            let transcript = Transcript::read(message, Format::Json, shape, lines_before)?;
            return Ok(vec![Self::of_one_stream(transcript, true)]);
        }
        let mut results = Vec::new();
        for speech in json::read_message(message, shape, lines_before, warnings)? {
            let mut result = Self {
                transcript: Transcript::default(),
                is_final: !speech.is_partial,
                channel: speech.channel.clone(),
                turn: speech.turn.clone(),
                name: speech.name.clone(),
            };
            result.transcript.set_language(speech.language.clone());
            speech.add_to(&mut result.transcript)?;
            result.transcript.end_text();
            results.push(result);
        }
        Ok(results)
    }

    /// Reads one state of a line that a recogniser redraws, with the line break or the code that
    /// ends it. It is final if it ends in a line feed.
    pub fn from_line(line: &str) -> Result<Self> {
        let shown = line.trim_end_matches('\r').trim_end_matches(log::ERASE_LINE);
        let transcript = Transcript::read(shown, Format::Log, None, 0)?;
        Ok(Self::of_one_stream(transcript, line.ends_with('\n')))
    }

    fn of_one_stream(transcript: Transcript, is_final: bool) -> Self {
        Self { transcript, is_final, channel: None, turn: None, name: None }
    }

    /// When each word starts, if it has a time.
    pub fn word_starts(&self) -> Vec<f64> {
        let words = tokens(self.transcript.speech.text()).into_iter();
        words.filter_map(|word| Some(self.transcript.time_of(word)?.start)).collect()
    }
}
