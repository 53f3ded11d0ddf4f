//! Reads a recogniser's JSON by the description of its dialect, or one field of any JSON.

mod dialect;
mod document;
mod layer;
mod path;
mod record;
mod speakers;
mod speech;
mod times;
mod unread;

use std::{collections::BTreeMap, mem, slice, sync::Arc};

pub use dialect::Dialect;
use dialect::{BUILT_IN, RecordKind};
use document::{Document, Node};
use record::Record;
pub(super) use speakers::speaker_fields;
use speech::Speech;
pub use unread::Warnings;
use virgule_core::{error::Result, message::Setting};

use crate::{
    format::Format,
    source::excerpt,
    speaker::ChannelSpeakers,
    transcript::{Passage, Transcript},
};

/// Seconds by which a message's time may go back before it is taken to open another recording.
const MAX_STEP_BACK: f64 = 10.;

/// What the user says about where JSON keeps its speech.
#[derive(Debug, Clone)]
pub enum JsonShape {
    /// This field of each record is a text of its own. Dots in it lead into objects and arrays.
    Field(String),
    Dialect(Arc<Dialect>),
}

pub(super) fn read(
    source: &str,
    format: Format,
    shape: Option<&JsonShape>,
    lines_before: usize,
) -> Result<Transcript> {
    let document = Document::parse(source, lines_before)?;
    if let Some(JsonShape::Field(field)) = shape {
        let mut transcript = Transcript::default();
        document.roots().try_for_each(|root| read_field(root, field, &mut transcript))?;
        return Ok(transcript);
    }
    let dialects = dialects(shape);
    let mut reader =
        Reader { dialects, records_stand_alone: format == Format::JsonLines, ..Reader::default() };
    document.roots().try_for_each(|root| reader.read(root))?;
    reader.end_recording()?;
    reader.transcript.unread = reader.warnings.messages;
    Ok(reader.transcript)
}

fn dialects(shape: Option<&JsonShape>) -> &[Dialect] {
    match shape {
        Some(JsonShape::Dialect(dialect)) => slice::from_ref(dialect),
        _ => &BUILT_IN,
    }
}

/// The speech in one message of a live recogniser.
pub(super) fn read_message(
    message: &str,
    shape: Option<&JsonShape>,
    lines_before: usize,
    warnings: &mut Warnings,
) -> Result<Vec<Speech>> {
    let document = Document::parse(message, lines_before)?;
    let mut speeches = Vec::new();
    for root in document.roots() {
        let record =
            Record::identify(root, dialects(shape)).ok_or_else(|| unread::unknown_record(root))?;
        speeches.extend(record.read(warnings)?.into_iter().flatten());
    }
    Ok(speeches)
}

/// Whether `line` is a message of a live recogniser.
pub(super) fn is_message(line: &str) -> bool {
    let Ok(document) = Document::parse(line, 0) else { return false };
    let record = document.roots().next().and_then(|root| Record::identify(root, &BUILT_IN));
    record.is_some_and(|record| record.dialect.has_messages())
}

/// Puts records together into recordings.
#[derive(Default)]
struct Reader<'a> {
    dialects: &'a [Dialect],
    records_stand_alone: bool,
    transcript: Transcript,
    warnings: Warnings,
    /// The speech of each channel that has not been added to the transcript yet.
    channels: BTreeMap<Option<Arc<str>>, Vec<Speech>>,
    /// The name of the current recording, and whether the transcript has counted it.
    name: Option<Arc<str>>,
    is_counted: bool,
}

impl Reader<'_> {
    fn read(&mut self, node: Node) -> Result<()> {
        let Some(record) = Record::identify(node, self.dialects) else {
            if !node.is_array() {
                return Err(unread::unknown_record(node));
            }
            // An array holds the records of one recording, or several recordings.
            self.end_recording()?;
            node.children().try_for_each(|item| self.read(item))?;
            return self.end_recording();
        };
        let kind = record.dialect.records;
        for (speeches, &recording) in
            record.read(&mut self.warnings)?.into_iter().zip(&record.recordings)
        {
            let name = record.dialect.name.names(recording).next();
            let starts_again = kind == RecordKind::Messages
                && speeches.iter().any(|speech| self.goes_back(speech));
            if kind == RecordKind::Recordings || starts_again || name != self.name {
                self.end_recording()?;
            }
            self.name = name;
            speeches.into_iter().try_for_each(|speech| self.push(speech))?;
            if kind == RecordKind::Recordings {
                self.end_recording()?;
            } else if self.records_stand_alone {
                self.end_texts()?;
            }
        }
        Ok(())
    }

    fn goes_back(&self, speech: &Speech) -> bool {
        let before =
            self.channels.get(&speech.channel).and_then(|speeches| speeches.last()?.start());
        before.zip(speech.start()).is_some_and(|(before, now)| now < before - MAX_STEP_BACK)
    }

    /// Adds `speech` to its channel, in place of an earlier result for the same words. So a partial
    /// result stands only if nothing replaces it.
    fn push(&mut self, speech: Speech) -> Result<()> {
        if speech.is_partial && self.records_stand_alone {
            return Ok(());
        }
        let speeches = self.channels.entry(speech.channel.clone()).or_default();
        if let Some(before) = speeches.last().filter(|before| before.turn == speech.turn) {
            if speech.turn.is_none() {
                speeches.pop_if(|before| before.is_partial);
            } else if speech.hypothesis().revises(&before.hypothesis()) {
                speeches.pop();
            } else if speech.words.is_empty() {
                return Ok(());
            } else {
                self.end_recording()?;
            }
        }
        self.channels.entry(speech.channel.clone()).or_default().push(speech);
        Ok(())
    }

    fn end_recording(&mut self) -> Result<()> {
        self.end_texts()?;
        self.is_counted = false;
        Ok(())
    }

    fn end_texts(&mut self) -> Result<()> {
        let channels = mem::take(&mut self.channels);
        let has_several = channels.keys().flatten().count() > 1;
        let mut speakers = ChannelSpeakers::default();
        for (channel, mut speeches) in channels {
            speeches.retain(|speech| !speech.words.is_empty());
            let Some(first) = speeches.first_mut() else { continue };
            // A recording with several channels has a speaker on each, unless it names them.
            if has_several && first.words[0].speaker.is_none() {
                first.words[0].speaker = channel.clone();
            }
            for word in speeches.iter_mut().flat_map(|speech| &mut speech.words) {
                speakers.qualify(&mut word.speaker, channel.as_ref());
            }
            if !mem::replace(&mut self.is_counted, true) {
                self.transcript.recordings += 1;
            }
            self.transcript
                .set_language(speeches.iter().find_map(|speech| speech.language.clone()));
            speeches.into_iter().try_for_each(|speech| speech.add_to(&mut self.transcript))?;
            self.transcript.end_text();
        }
        Ok(())
    }
}

fn read_field(record: Node, field: &str, transcript: &mut Transcript) -> Result<()> {
    if record.is_array() {
        return record.children().try_for_each(|item| read_field(item, field, transcript));
    }
    if !record.is_object() {
        let problem = format!("{} is not an object; name another format", record.summary());
        return Err(record.error(problem).hint(Setting::Format));
    }
    let nested = || field.split('.').try_fold(record, Node::get);
    let remedy = "name the field that holds the text";
    let Some(value) = record.get(field).or_else(nested) else {
        let problem = format!("this record has no {field:?}, only {}; {remedy}", record.summary());
        return Err(record.error(problem).hint(Setting::Field));
    };
    if !value.is_string() && !value.is_null() {
        let problem = format!("{} is not a string; {remedy}", excerpt(value.raw()));
        return Err(value.error(problem).hint(Setting::Field));
    }
    transcript.add(Passage { view: value.text(), ..Passage::default() })?;
    transcript.end_text();
    Ok(())
}
