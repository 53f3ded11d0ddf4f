//! Input that arrives over time.

use std::{fmt, mem, sync::Arc};

use super::{Options, document::Document, flow::Flow, printer::Printer, voters::Voters};
use crate::{
    error::{Result, refuse},
    transcript::{Format, Transcript},
};

/// The most bytes of a format that has to be read whole.
const MAX_DOCUMENT: usize = 128 << 20;

/// Records are read in batches of this size, so that a fault in a small file leaves no output.
const BATCH: usize = 1 << 20;

/// Punctuates a source as it arrives. Made by [`Punctuator::stream`](crate::Punctuator::stream).
///
/// What [`push`](Self::push) and [`finish`](Self::finish) return adds up to the output for the whole
/// source, however it is cut. Plain text, JSON Lines and Kaldi text pass through in constant
/// memory. Other formats come out when they are finished.
pub struct Stream {
    voters: Arc<dyn Voters>,
    options: Options,
    printer: Printer,
    /// Only for plain text. In other formats, each document gets its own.
    flow: Option<Flow>,
    unread: String,
    /// What came before `unread`.
    bytes_read: usize,
    lines_read: usize,
    advice: Vec<String>,
    progress_label: Option<String>,
}

impl Stream {
    pub(super) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        let is_plain = options.format == Format::Text;
        Ok(Self {
            voters: voters.clone(),
            options: options.clone(),
            printer: Printer::new(options.layout, &**voters),
            flow: is_plain.then(|| Flow::new(voters, options)).transpose()?,
            unread: String::new(),
            bytes_read: 0,
            lines_read: 0,
            advice: Vec::new(),
            progress_label: None,
        })
    }

    /// Adds `text`, which may stop in the middle of a word, and returns the output that is due.
    /// A word has arrived once a space follows it.
    ///
    /// # Errors
    /// If the source is not of its format or is past a size limit.
    pub fn push(&mut self, text: &str) -> Result<String> {
        if let Some(flow) = &mut self.flow {
            flow.push(text)?;
            flow.settle()?.iter().for_each(|settled| self.printer.piece(settled));
            self.advice.extend(flow.advice.take());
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

    /// Ends the source, and returns the rest of the output.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish(self) -> Result<String> {
        Ok(self.finish_with_advice()?.0)
    }

    /// Shows a bar while a format that is read whole is punctuated.
    pub(super) fn show_progress(&mut self, label: &str) {
        self.progress_label = Some(label.into());
    }

    /// All warnings and hints so far, as in [`Punctuated::advice`](crate::Punctuated::advice).
    pub fn advice(&self) -> &[String] {
        &self.advice
    }

    pub(super) fn finish_with_advice(mut self) -> Result<(String, Vec<String>)> {
        match self.flow.take() {
            Some(mut flow) => {
                flow.end_text();
                flow.settle()?.iter().for_each(|settled| self.printer.piece(settled));
                self.conclude(flow);
            }
            None => self.read_held()?,
        }
        Ok((self.printer.finish(), self.advice))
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
        let mut flow = Flow::new(&self.voters, &self.options)?;
        let label = self.progress_label.as_deref();
        let document = Document::punctuate(&source, *format, &transcript, &mut flow, label)?;
        self.printer.document(&source, self.bytes_read, &document);
        self.bytes_read += source.len();
        self.lines_read += source.matches('\n').count();
        self.conclude(flow);
        Ok(())
    }

    /// Advice comes from the first batch that has any, so that endless records give it once.
    fn conclude(&mut self, mut flow: Flow) {
        flow.advice.conclude();
        if self.advice.is_empty() || self.options.format == Format::Text {
            self.advice.extend(flow.advice.take());
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("options", &self.options).finish_non_exhaustive()
    }
}
