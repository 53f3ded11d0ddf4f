//! Punctuates input that arrives over time.

use std::{fmt, mem, sync::Arc};

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_transcript::Format;

use super::{
    documents::{BATCH, Documents},
    language::{LanguageChooser, Router},
    live::{Live, Preview},
    options::Options,
    outputs::{Outlet, Outputs, Part},
    pipeline::{Pipeline, Scheduler},
};

/// Punctuates a source as it arrives. Made by [`Punctuator::stream`](crate::Punctuator::stream).
///
/// Concatenating the results of [`push`](Self::push) and [`finish`](Self::finish) gives the output
/// for the whole source, however it is chunked. Plain text, JSON Lines, Kaldi text and a live
/// recogniser's messages pass through in constant memory. Other formats come out when they are
/// finished.
pub struct Stream {
    languages: Arc<LanguageChooser>,
    options: Options,
    reader: Reader,
    outputs: Outputs,
}

enum Reader {
    Text(Box<Pipeline>, Preview),
    Documents(Box<Documents>),
    Live(Box<Live>),
}

impl Stream {
    pub(crate) fn new(router: &Arc<Router>, options: &Options) -> Result<Self> {
        let languages = LanguageChooser::new(router, options);
        let reader = if options.format == Format::Text {
            Reader::Text(Box::new(Pipeline::new(&languages, options, None)?), Preview::default())
        } else {
            Reader::Documents(Box::new(Documents::new(&languages, options)))
        };
        let outputs = Outputs::new(&languages, options, &[options.layout]);
        Ok(Self { languages, options: options.clone(), reader, outputs })
    }

    /// Adds `text`, which may stop in the middle of a word, and returns the output that is due.
    /// A word has arrived once a space follows it.
    ///
    /// # Errors
    /// If the source is not of its format or is past a size limit.
    pub fn push(&mut self, text: &str) -> Result<String> {
        collected(|outlet| self.push_into(text, outlet)).map(|(output, ())| output)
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
            let rest = match stream.reader {
                Reader::Text(..) => stream.schedule(text.as_ref()).map(|()| String::new()),
                _ => Ok(text.as_ref().into()),
            };
            pushed.push((stream, rest));
        }
        for (stream, rest) in &mut pushed {
            if let (Reader::Text(pipeline, _), Ok(_)) = (&mut stream.reader, rest) {
                schedulers.push(&mut pipeline.scheduler);
            }
        }
        Scheduler::run_together(schedulers);
        pushed.into_iter().map(|(stream, rest)| stream.push(&rest?)).collect()
    }

    /// Returns the words that are waiting, and then a recogniser's `guess` at the next ones, with
    /// provisional marks and capitals and no last mark. Show it after the output so far, until the
    /// next call replaces it. The stream is not changed.
    ///
    /// # Errors
    /// If the stream is not of plain text, or as [`push`](Self::push).
    pub fn partial(&self, guess: &str) -> Result<String> {
        let Reader::Text(pipeline, preview) = &self.reader else {
            refuse!(Setting::Format => "a partial is plain text, and this stream is not; push it");
        };
        preview.show(guess, pipeline.language(), &self.languages, &self.options)
    }

    /// Returns the words that are waiting for more context. Call it when the speaker has stopped.
    /// The last of them ends a sentence only if the members find that it does. A word that has no
    /// space after it yet may be unfinished, so it goes on waiting. The stream can be pushed to
    /// afterwards.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn flush(&mut self) -> Result<String> {
        collected(|outlet| self.flush_into(outlet)).map(|(output, ())| output)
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
        collected(|outlet| self.finish_into(outlet))
    }

    /// All warnings and hints so far, as in [`Punctuated::advice`](crate::Punctuated::advice).
    pub fn advice(&self) -> &[String] {
        &self.outputs.advice
    }

    pub(crate) fn push_into(&mut self, mut text: &str, outlet: Outlet) -> Result<()> {
        while let Reader::Documents(documents) = &mut self.reader
            && !text.is_empty()
        {
            let (batch, rest) = text.split_at(text.ceil_char_boundary(BATCH));
            text = rest;
            documents.hold(batch)?;
            if documents.is_live() {
                let mut live = Live::new(&self.languages, &self.options, documents.lines_read);
                live.push(&mem::take(&mut documents.unread), &mut self.outputs.to(outlet))?;
                self.reader = Reader::Live(Box::new(live));
            } else {
                documents.read_due(&mut self.outputs.to(outlet))?;
            }
        }
        if let Reader::Live(live) = &mut self.reader {
            live.push(text, &mut self.outputs.to(outlet))?;
        }
        self.schedule(text)?;
        self.print_finished()?;
        self.outputs.to(outlet).hand_on()
    }

    pub(crate) fn flush_into(&mut self, outlet: Outlet) -> Result<()> {
        match &mut self.reader {
            Reader::Text(pipeline, _) => pipeline.intake.pause(),
            Reader::Documents(documents) => {
                documents.read_complete_rows(&mut self.outputs.to(outlet))?
            }
            Reader::Live(live) => live.flush(&mut self.outputs.to(outlet))?,
        }
        self.print_finished()?;
        self.outputs.to(outlet).hand_on()
    }

    pub(crate) fn finish_into(mut self, outlet: Outlet) -> Result<Vec<String>> {
        match &mut self.reader {
            Reader::Text(pipeline, _) => {
                pipeline.intake.end_text();
                for finished in pipeline.take_finished()? {
                    self.outputs.piece(&finished);
                }
                self.languages.conclude();
                pipeline.advice.finish();
                self.outputs.advise(pipeline.advice.take());
            }
            Reader::Documents(documents) => documents.finish(&mut self.outputs.to(outlet))?,
            Reader::Live(live) => live.finish(&mut self.outputs.to(outlet))?,
        }
        self.outputs.finish(outlet)
    }

    /// Passes plain text to the scheduler, without running the members.
    fn schedule(&mut self, text: &str) -> Result<()> {
        let Reader::Text(pipeline, preview) = &mut self.reader else { return Ok(()) };
        preview.push(text);
        pipeline.intake.push(text);
        pipeline.schedule()?;
        self.languages.observe(text);
        Ok(())
    }

    /// Prints the pieces of plain text that are finished.
    fn print_finished(&mut self) -> Result<()> {
        let Reader::Text(pipeline, preview) = &mut self.reader else { return Ok(()) };
        let pieces = pipeline.take_finished()?;
        for finished in &pieces {
            self.outputs.piece(finished);
        }
        preview.settle(&pieces);
        self.outputs.advise(pipeline.advice.take());
        Ok(())
    }
}

/// What only files and pipes need.
#[cfg(feature = "cli")]
impl Stream {
    /// Has a new stream print each of `layouts`, and show its advice under the input's `name`.
    pub(crate) fn for_file(
        mut self,
        layouts: &[super::Layout],
        monitor: &virgule_core::monitor::Monitor,
        name: &str,
    ) -> Self {
        self.outputs = Outputs::new(&self.languages, &self.options, layouts);
        self.outputs.shown = Some((monitor.clone(), name.into()));
        if let Reader::Documents(documents) = &mut self.reader {
            documents.has_marked_bytes = self.options.format.has_records();
        }
        self
    }

    /// Lets out what is due while a pipe has had nothing to give for the time of `silence`.
    pub(crate) fn wait(
        &mut self,
        silence: std::time::Duration,
        flush_after: Option<std::time::Duration>,
        outlet: Outlet,
    ) -> Result<()> {
        match &mut self.reader {
            Reader::Text(..) if flush_after.is_none_or(|patience| silence < patience) => Ok(()),
            Reader::Text(..) | Reader::Documents(_) => self.flush_into(outlet),
            Reader::Live(live) => {
                let sink = &mut self.outputs.to(outlet);
                live.wait(flush_after, sink)?;
                sink.hand_on()
            }
        }
    }
}

/// Returns all the text that `write` passes to its outlet, with its result. A bad row is an error.
fn collected<T>(write: impl FnOnce(Outlet) -> Result<T>) -> Result<(String, T)> {
    let mut output = String::new();
    let result = write(&mut |part| {
        match part {
            Part::Text(_, text) => output += &text,
            Part::BadRow(row) => return Err(row.error),
        }
        Ok(())
    })?;
    Ok((output, result))
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("options", &self.options).finish_non_exhaustive()
    }
}
