//! The messages that wait for a final result's last mark, and so keep their order.

use std::collections::BTreeMap;

use virgule_core::error::Result;
use virgule_transcript::{Edit, EditList, rename_speakers};

use super::ChannelName;
use crate::punctuate::{
    options::{Layout, Options},
    out_field,
    outputs::Sink,
};

#[derive(Default)]
pub(super) struct Queue {
    /// The messages, by their numbers.
    messages: BTreeMap<usize, Waiting>,
    bytes: usize,
}

pub(super) struct Waiting {
    pub source: String,
    pub line: usize,
    pub edits: Vec<Edit>,
    /// The channels that it has results for. A message about the session has none.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub channels: Vec<ChannelName>,
    /// How many of its results have yet to get their edits.
    pub undecided: usize,
}

impl Queue {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a message, and returns a number that no other waiting message has.
    pub(super) fn push(&mut self, message: Waiting) -> usize {
        let number = self.messages.last_key_value().map_or(0, |(last, _)| last + 1);
        self.bytes += message.source.len();
        self.messages.insert(number, message);
        number
    }

    pub(super) fn get(&mut self, number: usize) -> &mut Waiting {
        self.messages.get_mut(&number).expect("an undecided message is waiting")
    }

    /// Prints the messages before the first that is undecided.
    pub(super) fn print_in_order(&mut self, options: &Options, sink: &mut Sink) -> Result<()> {
        while let Some((&number, Waiting { undecided: 0, .. })) = self.messages.first_key_value() {
            self.print(number, options, sink)?;
        }
        Ok(())
    }

    /// Also prints the messages that wait only for those of other channels.
    #[cfg(feature = "cli")]
    pub(super) fn print_by_channel(&mut self, options: &Options, sink: &mut Sink) -> Result<()> {
        let mut blocked = std::collections::BTreeSet::new();
        let mut ready = Vec::new();
        for (&number, message) in &self.messages {
            let is_behind = message.channels.iter().any(|channel| blocked.contains(channel))
                || (message.channels.is_empty() && !blocked.is_empty());
            if is_behind || message.undecided > 0 {
                blocked.extend(&message.channels);
            } else {
                ready.push(number);
            }
        }
        ready.into_iter().try_for_each(|number| self.print(number, options, sink))
    }

    fn print(&mut self, number: usize, options: &Options, sink: &mut Sink) -> Result<()> {
        let Some(mut message) = self.messages.remove(&number) else { return Ok(()) };
        self.bytes -= message.source.len();
        if options.layout != Layout::Source {
            return Ok(());
        }
        message.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut edits = EditList::default();
        message.edits.into_iter().for_each(|edit| edits.push(edit));
        let edits = rename_speakers(&message.source, options.format, edits, &options.vocabulary)?;
        let edits = out_field::redirect(&message.source, edits, message.line - 1, options)?;
        sink.end_document(&message.source, &edits)
    }
}
