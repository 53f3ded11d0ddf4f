//! Punctuates input that arrives over time.

use std::{fmt, mem, sync::Arc};

use virgule_core::{error::Result, message::Message, monitor::Monitor, refuse};
use virgule_transcript::{Format, Transcript};

use super::{
    Options, edited_source::EditedSource, pipeline::Pipeline, printer::Printer, voters::Voters,
};

/// The size limit in bytes for a format that has to be read whole.
const MAX_DOCUMENT: usize = 128 << 20;

/// Records are read in batches of this many bytes, so that an error in a small file leaves no
/// partial output.
const BATCH: usize = 1 << 20;

/// Punctuates a source as it arrives. Made by [`Punctuator::stream`](crate::Punctuator::stream).
///
/// Concatenating the results of [`push`](Self::push) and [`finish`](Self::finish) gives the output
/// for the whole source, however it is chunked. Plain text, JSON Lines and Kaldi text pass through
/// in constant memory. Other formats come out when they are finished.
pub struct Stream {
    voters: Arc<dyn Voters>,
    options: Options,
    printer: Printer,
    /// The pipeline for plain text. In other formats, each document gets its own pipeline.
    pipeline: Option<Pipeline>,
    unread: String,
    /// The number of bytes and lines that came before `unread`.
    bytes_read: usize,
    lines_read: usize,
    /// The advice so far, as structured messages with their hints and as plain strings.
    messages: Vec<Message>,
    advice: Vec<String>,
    /// Where a format that is read whole shows its progress, and under what label.
    progress: Option<(Monitor, String)>,
}

impl Stream {
    pub(super) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        let is_plain = options.format == Format::Text;
        Ok(Self {
            voters: voters.clone(),
            options: options.clone(),
            printer: Printer::new(options.layout, &**voters),
            pipeline: is_plain.then(|| Pipeline::new(voters, options)).transpose()?,
            unread: String::new(),
            bytes_read: 0,
            lines_read: 0,
            messages: Vec::new(),
            advice: Vec::new(),
            progress: None,
        })
    }

    /// Adds `text`, which may stop in the middle of a word, and returns the output that is due.
    /// A word has arrived once a space follows it.
    ///
    /// # Errors
    /// If the source is not of its format or is past a size limit.
    pub fn push(&mut self, text: &str) -> Result<String> {
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.push(text)?;
            pipeline.take_finished(None)?.iter().for_each(|finished| self.printer.piece(finished));
            let messages = pipeline.advice.take();
            self.advise(messages);
        } else if self.options.format.has_records() {
            for line in text.split_inclusive('\n') {
                self.hold(line)?;
                let is_due = self.options.lookahead.is_some() || self.unread.len() >= BATCH;
                if is_due && line.ends_with('\n') {
                    self.read_held()?;
                }
            }
        } else {
            self.hold(text)?;
        }
        Ok(self.printer.take())
    }

    /// Ends the source, and returns the rest of the output. The end can bring more warnings, which
    /// [`finish_with_advice`](Self::finish_with_advice) returns too.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish(self) -> Result<String> {
        Ok(self.finish_with_advice()?.0)
    }

    /// Like [`finish`](Self::finish), but also returns all the warnings and hints. For a format
    /// that is read whole, and for a short text, they are known only now.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish_with_advice(self) -> Result<(String, Vec<String>)> {
        let (rest, messages) = self.finish_with_messages()?;
        Ok((rest, messages.iter().map(Message::to_string).collect()))
    }

    /// Shows a bar while a format that is read whole is punctuated.
    #[cfg(feature = "cli")]
    pub(super) fn show_progress(&mut self, monitor: &Monitor, label: &str) {
        self.progress = Some((monitor.clone(), label.into()));
    }

    /// The same as [`Self::advice`], with its hints.
    #[cfg(feature = "cli")]
    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// All warnings and hints so far, as in [`Punctuated::advice`](crate::Punctuated::advice).
    pub fn advice(&self) -> &[String] {
        &self.advice
    }

    pub(super) fn finish_with_messages(mut self) -> Result<(String, Vec<Message>)> {
        match self.pipeline.take() {
            Some(mut pipeline) => {
                pipeline.end_text();
                pipeline
                    .take_finished(None)?
                    .iter()
                    .for_each(|finished| self.printer.piece(finished));
                self.conclude(pipeline);
            }
            None => self.read_held()?,
        }
        Ok((self.printer.finish(), self.messages))
    }

    fn hold(&mut self, text: &str) -> Result<()> {
        if self.unread.len() + text.len() > MAX_DOCUMENT {
            refuse!("this format is read whole, up to 128 MiB; split the file");
        }
        self.unread += text;
        Ok(())
    }

    fn read_held(&mut self) -> Result<()> {
        let source = mem::take(&mut self.unread);
        let Options { format, field, .. } = &self.options;
        let transcript = Transcript::read(&source, *format, field.as_deref(), self.lines_read)?;
        let mut pipeline = Pipeline::new(&self.voters, &self.options)?;
        let progress = self.progress.as_ref().map(|(monitor, label)| (monitor, label.as_str()));
        let document =
            EditedSource::punctuate(&source, *format, &transcript, &mut pipeline, progress)?;
        self.printer.document(&source, self.bytes_read, &document);
        self.bytes_read += source.len();
        self.lines_read += source.matches('\n').count();
        self.conclude(pipeline);
        Ok(())
    }

    /// Collects the pipeline's advice. Only the first batch that has any contributes, so that an
    /// endless stream of records does not repeat it.
    fn conclude(&mut self, mut pipeline: Pipeline) {
        pipeline.advice.conclude();
        if self.advice.is_empty() || self.options.format == Format::Text {
            self.advise(pipeline.advice.take());
        }
    }

    fn advise(&mut self, messages: Vec<Message>) {
        self.advice.extend(messages.iter().map(Message::to_string));
        self.messages.extend(messages);
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("options", &self.options).finish_non_exhaustive()
    }
}
