//! Punctuates input that arrives over time.

use std::{fmt, mem, sync::Arc};

use virgule_core::{error::Result, message::Message, monitor::Monitor, refuse};
use virgule_transcript::Format;

use super::{
    language::{LanguageChooser, Router},
    options::Options,
    output::{Printer, Sink},
    pipeline::{Pipeline, Scheduler},
    whole_source::WholeSource,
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
    advice: Vec<String>,
    /// Whether a batch of records has had any advice of its own.
    has_advised: bool,
    /// Where advice and progress are shown as they come, and the input's name there.
    pub(crate) shown: Option<(Monitor, String)>,
}

impl Stream {
    pub(crate) fn new(router: &Arc<Router>, options: &Options) -> Result<Self> {
        let is_plain = options.format == Format::Text;
        let languages = LanguageChooser::new(router, options);
        Ok(Self {
            options: options.clone(),
            printer: Printer::new(options, router),
            pipeline: is_plain.then(|| Pipeline::new(&languages, options, None)).transpose()?,
            languages,
            has_advised: false,
            unread: String::new(),
            bytes_read: 0,
            lines_read: 0,
            advice: Vec::new(),
            shown: None,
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
        let mut pushed = Vec::new();
        let mut schedulers = Vec::new();
        for (stream, text) in pushes {
            let rest = match stream.pipeline {
                Some(_) => stream.schedule(text.as_ref()).map(|()| String::new()),
                None => Ok(text.as_ref().into()),
            };
            pushed.push((stream, rest));
        }
        for (stream, rest) in &mut pushed {
            if let (Some(pipeline), Ok(_)) = (&mut stream.pipeline, rest) {
                schedulers.push(&mut pipeline.scheduler);
            }
        }
        Scheduler::run_together(schedulers);
        pushed.into_iter().map(|(stream, rest)| stream.push(&rest?)).collect()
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

    /// Passes plain text to the scheduler, without running the members.
    fn schedule(&mut self, text: &str) -> Result<()> {
        let Some(pipeline) = &mut self.pipeline else { return Ok(()) };
        pipeline.intake.push(text);
        pipeline.schedule()?;
        self.languages.observe(text);
        Ok(())
    }

    pub(crate) fn push_into(&mut self, text: &str, sink: Sink) -> Result<()> {
        if self.pipeline.is_some() {
            self.schedule(text)?;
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
            pipeline.intake.pause();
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
        collected(|sink| self.finish_into(sink))
    }

    /// All warnings and hints so far, as in [`Punctuated::advice`](crate::Punctuated::advice).
    pub fn advice(&self) -> &[String] {
        &self.advice
    }

    pub(crate) fn finish_into(mut self, sink: Sink) -> Result<Vec<String>> {
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.intake.end_text();
            let finished = pipeline.take_finished()?;
            finished.iter().for_each(|finished| self.printer.piece(finished));
            self.languages.conclude();
            pipeline.advice.finish();
            self.print_finished()?;
        } else {
            self.read_held(self.unread.len(), sink)?;
        }
        sink(self.printer.finish())?;
        Ok(self.advice)
    }

    /// Prints the pieces of plain text that are finished.
    fn print_finished(&mut self) -> Result<()> {
        let Some(pipeline) = &mut self.pipeline else { return Ok(()) };
        pipeline.take_finished()?.iter().for_each(|finished| self.printer.piece(finished));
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
        let whole =
            WholeSource::read(&source, self.lines_read, self.languages.clone(), &self.options)?;
        let (edits, advice) = whole.punctuate(self.shown.as_ref(), |piece, transcript| {
            self.printer.located(&piece, self.bytes_read, transcript, sink)
        })?;
        self.printer.end_document(&source, &edits, sink)?;
        self.bytes_read += source.len();
        self.lines_read += source.matches('\n').count();
        // Only the first batch that has any advice contributes, so that an endless stream of
        // records does not repeat it.
        let messages = if self.has_advised { Vec::new() } else { advice };
        self.has_advised |= !messages.is_empty();
        self.advise(messages);
        Ok(())
    }

    /// Adds `more`, after anything that is new about the language.
    fn advise(&mut self, more: Vec<Message>) {
        for message in self.languages.take_messages().into_iter().chain(more) {
            self.advice.push(message.to_string());
            if let Some((monitor, name)) = &self.shown {
                monitor.note(Message::new(name).then(": ").then(message));
            }
        }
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
