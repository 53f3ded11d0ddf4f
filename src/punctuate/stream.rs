//! Punctuates input that arrives over time.

use std::{fmt, mem, sync::Arc};

use virgule_core::{error::Result, message::Message, monitor::Monitor, refuse};
use virgule_transcript::{Format, Transcript};

use super::{
    edited_source::EditedSource,
    language::LanguageChooser,
    options::Options,
    output::{Printer, Sink},
    pipeline::{Pipeline, Scheduler},
    voters::Voters,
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
    languages: Arc<LanguageChooser>,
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
    /// Whether a batch of records has had any advice of its own.
    has_advised: bool,
    /// Where a format that is read whole shows its progress, and under what label.
    progress: Option<(Monitor, String)>,
}

impl Stream {
    pub(crate) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        let is_plain = options.format == Format::Text;
        let languages = LanguageChooser::new(voters, options);
        Ok(Self {
            options: options.clone(),
            printer: Printer::new(options, &**voters),
            pipeline: is_plain.then(|| Pipeline::new(&languages, options)).transpose()?,
            languages,
            has_advised: false,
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
        collected(|sink| self.push_into(text, sink)).map(|(output, ())| output)
    }

    /// Pushes a text to each of several streams, and returns what [`push`](Self::push) would return
    /// for each, in order. Streams of plain text that come from one [`Punctuator`](crate::Punctuator)
    /// or its clones share their batches, which is faster than pushing to them in turn. An error in
    /// one stream does not affect the others.
    #[must_use]
    pub fn push_all<'a>(
        pushes: impl IntoIterator<Item = (&'a mut Self, impl AsRef<str>)>,
    ) -> Vec<Result<String>> {
        let mut pushes: Vec<_> = pushes.into_iter().collect();
        let (mut schedulers, mut failures) = (Vec::new(), Vec::new());
        for (stream, text) in &mut pushes {
            let scheduled = stream.pipeline.as_mut().map(|pipeline| {
                pipeline.push(text.as_ref());
                pipeline.schedule(None).inspect(|_| stream.languages.observe(text.as_ref()))
            });
            failures.push(scheduled.transpose().map(|own| schedulers.extend(own)));
        }
        Scheduler::run_together(schedulers);
        let print = |((stream, text), failure): ((&mut Self, _), Result<()>)| {
            failure?;
            stream.push(if stream.pipeline.is_some() { "" } else { AsRef::as_ref(&text) })
        };
        pushes.into_iter().zip(failures).map(print).collect()
    }

    /// Returns the words that are waiting for more context, as if the text ended here. Call it when
    /// the speaker has stopped. A word that has no space after it yet may be unfinished, so it
    /// goes on waiting. The stream can be pushed to afterwards.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn flush(&mut self) -> Result<String> {
        collected(|sink| self.flush_into(sink)).map(|(output, ())| output)
    }

    pub(crate) fn push_into(&mut self, text: &str, sink: Sink) -> Result<()> {
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.push(text);
            pipeline.schedule(None)?;
            self.languages.observe(text);
            self.print_finished()?;
        } else if self.options.format.has_records() {
            for line in text.split_inclusive('\n') {
                self.hold(line)?;
                let is_due = self.options.lookahead.is_some() || self.unread.len() >= BATCH;
                if is_due && line.ends_with('\n') {
                    self.read_held(self.unread.len(), sink)?;
                }
            }
        } else {
            self.hold(text)?;
        }
        sink(self.printer.take())
    }

    pub(crate) fn flush_into(&mut self, sink: Sink) -> Result<()> {
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.pause();
            self.print_finished()?;
        } else if self.options.format.has_records()
            && let Some(end) = self.unread.rfind('\n')
        {
            self.read_held(end + 1, sink)?;
        }
        sink(self.printer.take())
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
        let (rest, messages) = collected(|sink| self.finish_into(sink))?;
        Ok((rest, messages.iter().map(Message::to_string).collect()))
    }

    /// Shows a bar while a format that is read whole is punctuated.
    #[cfg(feature = "cli")]
    pub(crate) fn show_progress(&mut self, monitor: &Monitor, label: &str) {
        self.progress = Some((monitor.clone(), label.into()));
    }

    /// The same as [`Self::advice`], with its hints.
    #[cfg(feature = "cli")]
    pub(crate) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// All warnings and hints so far, as in [`Punctuated::advice`](crate::Punctuated::advice).
    pub fn advice(&self) -> &[String] {
        &self.advice
    }

    pub(crate) fn finish_into(mut self, sink: Sink) -> Result<Vec<Message>> {
        match &mut self.pipeline {
            Some(pipeline) => {
                pipeline.end_text();
                pipeline.schedule(None)?;
                self.languages.conclude();
                self.print_finished()?;
            }
            None => self.read_held(self.unread.len(), sink)?,
        }
        if let Some(mut pipeline) = self.pipeline.take() {
            pipeline.advice.finish();
            self.advise(pipeline.advice.take());
        }
        sink(self.printer.finish())?;
        Ok(self.messages)
    }

    /// Prints the pieces of plain text that are finished.
    fn print_finished(&mut self) -> Result<()> {
        let Some(pipeline) = &mut self.pipeline else { return Ok(()) };
        pipeline.take_finished(None)?.iter().for_each(|finished| self.printer.piece(finished));
        let messages = pipeline.advice.take();
        self.advise(messages);
        Ok(())
    }

    fn hold(&mut self, text: &str) -> Result<()> {
        if self.unread.len() + text.len() > MAX_DOCUMENT {
            refuse!("this format is read whole, up to 128 MiB; split the file");
        }
        self.unread += text;
        Ok(())
    }

    /// Punctuates the first `length` bytes that are held.
    fn read_held(&mut self, length: usize, sink: Sink) -> Result<()> {
        let rest = self.unread.split_off(length);
        let source = mem::replace(&mut self.unread, rest);
        let Self { languages, options, printer, bytes_read, .. } = self;
        let transcript =
            Transcript::read(&source, options.format, options.field.as_deref(), self.lines_read)?;
        let progress = self.progress.as_ref().map(|(monitor, label)| (monitor, label.as_str()));
        let print = |piece| printer.located(&piece, *bytes_read, &transcript, sink);
        let document =
            EditedSource::punctuate(&source, &transcript, languages, options, progress, print)?;
        printer.end_document(&source, &document.edits, sink)?;
        self.bytes_read += source.len();
        self.lines_read += source.matches('\n').count();
        // Only the first batch that has any advice contributes, so that an endless stream of
        // records does not repeat it.
        let messages = if self.has_advised { Vec::new() } else { document.advice };
        self.has_advised |= !messages.is_empty();
        self.advise(messages);
        Ok(())
    }

    /// Adds `more`, after anything that is new about the language.
    fn advise(&mut self, more: Vec<Message>) {
        let messages = [self.languages.take_messages(), more].concat();
        self.advice.extend(messages.iter().map(Message::to_string));
        self.messages.extend(messages);
    }
}

/// Returns all that `write` passes to its sink, with its result.
pub(crate) fn collected<T>(write: impl FnOnce(Sink) -> Result<T>) -> Result<(String, T)> {
    let mut output = String::new();
    let result = write(&mut |part| {
        output += &part;
        Ok(())
    })?;
    Ok((output, result))
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("options", &self.options).finish_non_exhaustive()
    }
}
