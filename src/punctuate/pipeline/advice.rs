//! Warnings and hints for input whose result may not be what the user expects.

use std::mem;

use virgule_core::message::{Message, Setting};
use virgule_text::TextPiece;
use virgule_transcript::Format;

use crate::punctuate::options::Options;

/// Hints are given after this many words, or at the end of a shorter source.
const SAMPLE: usize = 200;

/// The most warnings that are kept, since nobody would read more.
const MAX_WARNINGS: usize = 100;

#[derive(Default)]
pub(crate) struct Advice {
    messages: Vec<Message>,
    may_recase: bool,
    may_repunctuate: bool,
    /// Whether speakers' names were asked for, and none has been found so far.
    pub lacks_speakers: bool,
    words: usize,
    all_caps: usize,
    marked: usize,
}

impl Advice {
    pub(crate) fn new(options: &Options) -> Self {
        let mut advice = Self {
            may_recase: !options.recase && !options.no_case,
            may_repunctuate: !options.repunctuate,
            lacks_speakers: options.speakers,
            ..Self::default()
        };
        let format = options.format;
        if options.lookahead.is_some() && format != Format::Text && !format.has_records() {
            advice.warn(
                Message::new("this format is read whole, so a lookahead does nothing")
                    .hint(Setting::Lookahead)
                    .then("; for live output give plain text, or JSON Lines")
                    .hint(Setting::Format.to("jsonl")),
            );
        }
        advice
    }

    pub(crate) fn warn(&mut self, message: Message) {
        let message = Message::new("warning: ").then(message);
        if self.messages.len() < MAX_WARNINGS && !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub(crate) fn observe(&mut self, piece: &TextPiece) {
        let Some(word) = &piece.word else { return };
        let spelling = piece.spelling();
        self.words += 1;
        self.marked += usize::from(!word.marks.is_empty());
        self.all_caps += usize::from(
            spelling.contains(char::is_uppercase) && !spelling.contains(char::is_lowercase),
        );
        if self.words == SAMPLE {
            self.conclude();
        }
    }

    /// Adds the hints that apply to the words seen so far. Later calls add nothing.
    pub(crate) fn conclude(&mut self) {
        if mem::take(&mut self.may_recase)
            && self.all_caps >= 3
            && self.all_caps * 4 >= self.words * 3
        {
            let hint =
                "hint: this is in ALL CAPS, and capitals stay; recasing gives it ordinary case";
            self.messages.push(Message::new(hint).hint(Setting::Recase));
        }
        if mem::take(&mut self.may_repunctuate)
            && self.marked >= 2
            && self.marked * 20 >= self.words
        {
            let hint = "hint: this has marks already, and they stay; repunctuating replaces them";
            self.messages.push(Message::new(hint).hint(Setting::Repunctuate));
        }
    }

    /// Adds the advice that has to wait for the end of the source.
    pub(crate) fn finish(&mut self) {
        self.conclude();
        if mem::take(&mut self.lacks_speakers) && self.words > 0 {
            self.warn(Message::new("no speaker's name was found in this, so none is written"));
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Message> {
        mem::take(&mut self.messages)
    }
}
