//! Reads one message of a live recogniser, without those around it.

use std::{ops::Range, sync::Arc};

use virgule_core::error::Result;

use crate::{
    captions::log,
    format::Format,
    json::{self, JsonShape},
    source::tokens,
    transcript::Transcript,
};

/// What one message says about one channel.
pub struct LiveResult {
    /// The message's speech. [`Transcript::source_edits`] carries edits to all its copies.
    pub transcript: Transcript,
    /// Whether the words stand. Otherwise the channel's next result replaces them.
    pub is_final: bool,
    /// The channel or stream, if the message names one.
    pub channel: Option<Arc<str>>,
    /// The recogniser's number for the turn. A result replaces one with the same number even if
    /// that was final, and never replaces one with another number.
    pub turn: Option<Arc<str>>,
    /// Whether the recogniser says that the speaker has finished.
    pub ends_turn: bool,
}

pub struct LiveWord<'a> {
    pub text: &'a str,
    /// Its bytes in the message.
    pub place: Range<usize>,
    pub time: Option<Range<f64>>,
    pub speaker: Option<&'a str>,
}

impl LiveResult {
    /// Reads a JSON value. Final results come first, and a message about the session has none.
    pub fn from_json(message: &str, shape: Option<&JsonShape>) -> Result<Vec<Self>> {
        let dialect = match shape {
            None => None,
            Some(JsonShape::Dialect(dialect)) => Some(&**dialect),
            Some(JsonShape::Field(_)) => {
                let transcript = Transcript::read(message, Format::Json, shape, 0)?;
                return Ok(vec![Self::of_one_stream(transcript, true)]);
            }
        };
        let mut results = Vec::new();
        for speech in json::read_message(message, dialect)? {
            let mut result = Self {
                transcript: Transcript::default(),
                is_final: !speech.is_partial,
                channel: speech.channel.clone(),
                turn: speech.turn.clone(),
                ends_turn: speech.ends_turn,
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
        Self { transcript, is_final, channel: None, turn: None, ends_turn: false }
    }

    pub fn words(&self) -> Vec<LiveWord<'_>> {
        let speech = &self.transcript.speech;
        let word = |range: Range<usize>| LiveWord {
            text: &speech.text()[range.clone()],
            place: speech.locate(range.clone()),
            speaker: self.transcript.speaker_at(range.start).map(Arc::as_ref),
            time: self.transcript.time_of(range),
        };
        tokens(speech.text()).into_iter().map(word).collect()
    }
}
