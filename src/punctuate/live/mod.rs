//! Punctuates a live recogniser's messages as they arrive.
//!
//! Each channel is one text. A final result is held until the words after it have decided its last
//! mark. A partial result gets provisional edits, and leaves no trace.

mod channel;
mod preview;
mod probe;
mod queue;

use std::{collections::BTreeMap, mem, sync::Arc, time::Instant};

use virgule_core::{
    error::Result,
    message::{Message, Setting},
    refuse,
};
use virgule_transcript::{
    ChannelSpeakers, EditList, Format, LiveResult, Transcript, Warnings, first_json_value,
    first_line_state,
};

use self::{
    channel::Channel,
    queue::{Queue, Waiting},
};
pub(crate) use self::{
    preview::Preview,
    probe::{Probe, probe},
};
use super::{
    edits::FinishedPiece,
    language::LanguageChooser,
    options::{Layout, Options},
    output::LocatedPiece,
    outputs::{BadRow, Sink},
    pipeline::Cut,
    whole_source::{NO_TIMES, source_edits},
};

/// The words of a partial result that decide the last mark of the final one before it. The first
/// word alone says little, and is the one that a recogniser most often takes back.
const DECIDING_WORDS: usize = 2;

/// A final result is let out when its channel has had no words for this long.
#[cfg(feature = "cli")]
const LONG_SILENCE: std::time::Duration = std::time::Duration::from_secs(5);

/// A result that starts this many seconds before the last word did is of another recording.
const MAX_STEP_BACK: f64 = 1.;

/// The most bytes in a message, and in all the messages that wait behind a final result.
const MAX_BYTES: usize = 4 << 20;

const MAX_CHANNELS: usize = 1000;

/// Prose is printed by sentences, so that channels do not cut into each other's. A sentence of
/// more pieces is printed in parts.
const MAX_SENTENCE: usize = 200;

type ChannelName = Option<Arc<str>>;

pub(crate) struct Live {
    languages: Arc<LanguageChooser>,
    options: Options,
    /// The start of a message whose end has not come.
    unread: String,
    lines_read: usize,
    lanes: BTreeMap<ChannelName, Lane>,
    queue: Queue,
    warnings: Warnings,
    speakers: ChannelSpeakers,
}

/// A channel, and all of it that has not gone out.
struct Lane {
    index: usize,
    channel: Channel,
    held: Option<Held>,
    /// For prose, the last partial result. It stands if nothing replaces it.
    partial: Option<LiveResult>,
    sentence: Vec<FinishedPiece>,
    heard_at: Instant,
}

/// A final result whose last mark is open.
struct Held {
    result: LiveResult,
    /// The number of its message in the queue, unless that has gone out.
    message: Option<usize>,
    /// Whether it is another form of a result that has been printed.
    is_repeat: bool,
}

impl Held {
    /// A partial result that nothing has replaced. Its message has gone out.
    fn of_partial(result: LiveResult) -> Self {
        Self { result, message: None, is_repeat: false }
    }
}

impl Live {
    pub(crate) fn new(languages: &Arc<LanguageChooser>, options: &Options, lines: usize) -> Self {
        Self {
            languages: languages.clone(),
            options: options.clone(),
            unread: String::new(),
            lines_read: lines,
            lanes: BTreeMap::new(),
            queue: Queue::default(),
            warnings: Warnings::default(),
            speakers: ChannelSpeakers::default(),
        }
    }

    pub(crate) fn push(&mut self, text: &str, sink: &mut Sink) -> Result<()> {
        let mut unread = mem::take(&mut self.unread) + text;
        let mut start = 0;
        while let Some(length) = self.message_length(&unread[start..]) {
            self.read(&unread[start..start + length], false, sink)?;
            start += length;
        }
        self.unread = unread.split_off(start);
        if self.unread.len() > MAX_BYTES {
            self.end(sink)?;
            refuse!("line {}: a live message is at most 4 MiB; mend it", self.lines_read + 1);
        }
        Ok(())
    }

    /// Lets out every final result, without forcing its last mark.
    pub(crate) fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        self.pause(|_| true, sink)
    }

    /// Lets out what is due while no message is to be had.
    #[cfg(feature = "cli")]
    pub(crate) fn wait(
        &mut self,
        patience: Option<std::time::Duration>,
        sink: &mut Sink,
    ) -> Result<()> {
        let patience = patience.unwrap_or(LONG_SILENCE);
        self.pause(|lane| lane.heard_at.elapsed() >= patience, sink)?;
        self.queue.print_by_channel(&self.options, sink)
    }

    pub(crate) fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        let rest = mem::take(&mut self.unread);
        self.read(&rest, true, sink)?;
        self.end(sink)
    }

    /// The bytes of the first message in `text` with the spaces around it, once it is complete.
    fn message_length(&self, text: &str) -> Option<usize> {
        if self.options.format == Format::Log {
            return first_line_state(text);
        }
        let end = first_json_value(text)?.end;
        let rest = text[end..].trim_start();
        // A message takes its line break along, since another channel's may be printed before it.
        (!rest.is_empty() || text[end..].contains(['\r', '\n'])).then_some(text.len() - rest.len())
    }

    fn read(&mut self, source: &str, is_last: bool, sink: &mut Sink) -> Result<()> {
        let line = self.lines_read + 1;
        self.lines_read += source.matches('\n').count();
        let results = match self.parse(source, line, is_last) {
            Ok(results) => results,
            Err(error) => {
                let outcome = sink.set_aside(BadRow::new(line, source, error)?);
                if outcome.is_err() {
                    self.end(sink)?;
                }
                return outcome;
            }
        };
        for warning in self.warnings.messages.drain(..) {
            sink.outputs.advise(vec![Message::new("warning: ").then(warning)]);
        }
        let message = self.queue.push(Waiting {
            source: source.into(),
            line,
            edits: Vec::new(),
            channels: results.iter().map(|result| result.channel.clone()).collect(),
            undecided: results.iter().filter(|result| !result.is_blank()).count(),
        });
        for result in results {
            self.with_lane(result.channel.clone(), |live, lane| {
                live.hear(lane, result, message, sink)
            })
            .map_err(|error| error.at(format_args!("line {line}")))?;
        }
        if self.queue.bytes() > MAX_BYTES {
            self.flush(sink)?;
        }
        self.queue.print_in_order(&self.options, sink)?;
        sink.hand_on()
    }

    fn parse(&mut self, source: &str, line: usize, is_last: bool) -> Result<Vec<LiveResult>> {
        if self.options.format != Format::Log {
            let shape = self.options.json_shape.as_ref();
            return LiveResult::from_json(source, shape, line - 1, &mut self.warnings);
        }
        let mut result = LiveResult::from_line(source)?;
        result.is_final |= is_last || source.ends_with('\r');
        Ok(vec![result])
    }

    fn with_lane(
        &mut self,
        name: ChannelName,
        work: impl FnOnce(&mut Self, &mut Lane) -> Result<()>,
    ) -> Result<()> {
        let mut lane = self.lanes.remove(&name).unwrap_or_else(|| Lane {
            index: self.lanes.len(),
            channel: Channel::new(&self.languages, &self.options),
            held: None,
            partial: None,
            sentence: Vec::new(),
            heard_at: Instant::now(),
        });
        if lane.index >= MAX_CHANNELS {
            refuse!("a live source has at most {MAX_CHANNELS} channels; split it");
        }
        let outcome = work(self, &mut lane);
        self.lanes.insert(name, lane);
        outcome
    }

    fn hear(
        &mut self,
        lane: &mut Lane,
        result: LiveResult,
        message: usize,
        sink: &mut Sink,
    ) -> Result<()> {
        if let Some(partial) = lane.partial.take()
            && (partial.name != result.name
                || (partial.turn.is_some() && !result.revises(&partial)))
        {
            if result.is_blank() && result.shares_turn_with(&partial) {
                lane.partial = Some(partial);
                return Ok(());
            }
            self.hold(lane, Held::of_partial(partial), sink)?;
        }
        if result.is_blank() {
            return Ok(());
        }
        lane.heard_at = Instant::now();

        let mut is_repeat = false;
        let last = lane.held.as_ref().map(|held| &held.result).or(lane.channel.last());
        if last.is_some_and(|last| result.revises(last)) {
            is_repeat = self.take_back_last(lane, sink)?;
        } else if last.is_some_and(|last| starts_again(last, &result)) {
            self.end_text(lane, sink)?;
        }

        if !result.is_final {
            return self.hear_partial(lane, result, message, sink);
        }
        if self.options.timestamps && !result.transcript.has_times() {
            refuse!(Setting::Layout => "{NO_TIMES}");
        }
        self.languages.observe(&format!("{} ", result.transcript.speech.text()));
        self.hold(lane, Held { result, message: Some(message), is_repeat }, sink)?;
        if self.options.lines {
            self.end_text(lane, sink)?;
        } else if self.options.lookahead == Some(0) {
            self.release(lane, None, Cut::Pause, sink)?;
        }
        Ok(())
    }

    fn hear_partial(
        &mut self,
        lane: &mut Lane,
        result: LiveResult,
        message: usize,
        sink: &mut Sink,
    ) -> Result<()> {
        let words = result.transcript.speech.text().split_whitespace().count();
        if words >= DECIDING_WORDS.min(self.options.lookahead.unwrap_or(usize::MAX)) {
            self.release(lane, Some(&result), Cut::MidText, sink)?;
        }
        if self.options.layout == Layout::Source {
            let edits = lane.channel.guess(lane.held.as_ref().map(|held| &held.result), &result)?;
            self.edit(message, &result, edits, sink);
        } else {
            self.queue.get(message).undecided -= 1;
            lane.partial = Some(result);
        }
        Ok(())
    }

    /// Drops the last final result, which the recogniser is sending anew. Returns whether its words
    /// have been printed.
    fn take_back_last(&mut self, lane: &mut Lane, sink: &mut Sink) -> Result<bool> {
        let Some(held) = lane.held.take() else {
            lane.channel.forget_last();
            return Ok(true);
        };
        if let Some(message) = held.message {
            self.edit(message, &held.result, lane.channel.guess(None, &held.result)?, sink);
        }
        Ok(held.is_repeat)
    }

    /// Holds a final result, whose words decide the one before it.
    fn hold(&mut self, lane: &mut Lane, held: Held, sink: &mut Sink) -> Result<()> {
        self.release(lane, Some(&held.result), Cut::MidText, sink)?;
        lane.held = Some(held);
        Ok(())
    }

    /// Decides the result that `lane` holds, if it holds one.
    fn release(
        &mut self,
        lane: &mut Lane,
        next: Option<&LiveResult>,
        cut: Cut,
        sink: &mut Sink,
    ) -> Result<()> {
        let Some(Held { result, message, is_repeat }) = lane.held.take() else { return Ok(()) };
        let name = result.channel.clone();
        let decision = lane.channel.decide(result, next, cut)?;
        sink.outputs.advise(decision.advice);
        if let Some((message, result)) = message.zip(lane.channel.last()) {
            self.edit(message, result, decision.edits, sink);
        }
        if self.options.layout == Layout::Source || is_repeat {
            return Ok(());
        }
        for mut finished in decision.pieces {
            let ends_sentence = finished.ends_sentence();
            finished.speaker = finished.speaker.or(name.clone());
            self.speakers.qualify(&mut finished.speaker, name.as_ref());
            lane.sentence.push(finished);
            if ends_sentence || lane.sentence.len() >= MAX_SENTENCE {
                lane.print_sentence(sink)?;
            }
        }
        Ok(())
    }

    /// Carries the `spoken` edits of a `result` to every copy of its words in its message.
    fn edit(&mut self, message: usize, result: &LiveResult, spoken: EditList, sink: &mut Sink) {
        let message = self.queue.get(message);
        let (edits, warnings) = source_edits(
            &result.transcript,
            &message.source,
            message.line - 1,
            spoken,
            &self.options,
        );
        message.edits.extend(edits.iter());
        message.undecided -= 1;
        if result.is_final {
            sink.outputs.advise(warnings);
        }
    }

    fn pause(&mut self, is_due: impl Fn(&Lane) -> bool, sink: &mut Sink) -> Result<()> {
        for name in self.names_where(is_due) {
            self.with_lane(name, |live, lane| {
                live.release(lane, None, Cut::Pause, sink)?;
                lane.print_sentence(sink)
            })?;
        }
        self.queue.print_in_order(&self.options, sink)
    }

    fn end_text(&mut self, lane: &mut Lane, sink: &mut Sink) -> Result<()> {
        if let Some(result) = lane.partial.take() {
            self.hold(lane, Held::of_partial(result), sink)?;
        }
        self.release(lane, None, Cut::EndOfText, sink)?;
        lane.channel.start_text();
        lane.print_sentence(sink)?;
        sink.end_document("", &EditList::default())
    }

    /// Ends every channel's text.
    fn end(&mut self, sink: &mut Sink) -> Result<()> {
        for name in self.names_where(|_| true) {
            self.with_lane(name, |live, lane| live.end_text(lane, sink))?;
        }
        self.languages.conclude();
        sink.outputs.advise(Vec::new());
        self.queue.print_in_order(&self.options, sink)?;
        sink.hand_on()
    }

    fn names_where(&self, is_wanted: impl Fn(&Lane) -> bool) -> Vec<ChannelName> {
        self.lanes
            .iter()
            .filter(|(_, lane)| is_wanted(lane))
            .map(|(name, _)| name.clone())
            .collect()
    }
}

impl Lane {
    fn print_sentence(&mut self, sink: &mut Sink) -> Result<()> {
        for finished in self.sentence.drain(..) {
            let piece = LocatedPiece { finished, source: 0..0, text: self.index };
            sink.located(&piece, 0, &Transcript::default())?;
        }
        Ok(())
    }
}

/// Whether `next`, which does not revise `last`, is of another recording: the name has changed, the
/// turn's number has come again, or the clock has gone back.
fn starts_again(last: &LiveResult, next: &LiveResult) -> bool {
    if last.name != next.name || next.shares_turn_with(last) {
        return true;
    }
    match (last.word_starts().last(), next.word_starts().first()) {
        (Some(last), Some(next)) => next + MAX_STEP_BACK < *last,
        _ => false,
    }
}
