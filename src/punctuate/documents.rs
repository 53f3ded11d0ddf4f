//! Holds a source that is not plain text until it can be read: whole, or in batches of rows.

use std::{mem, sync::Arc};

use virgule_core::{
    error::{Reason, Result},
    message::Setting,
    refuse,
};

use super::{
    language::LanguageChooser,
    live::{self, Probe},
    options::{Layout, Options},
    outputs::{BadRow, Sink},
    whole_source::WholeSource,
};

/// The size limit in bytes for a format that has to be read whole.
const MAX_DOCUMENT: usize = 128 << 20;

/// The bytes of rows that share the members' batches.
pub(crate) const BATCH: usize = 1 << 18;

pub(crate) struct Documents {
    languages: Arc<LanguageChooser>,
    options: Options,
    pub unread: String,
    /// The number of bytes and lines that came before `unread`.
    bytes_read: usize,
    pub lines_read: usize,
    /// While the source may yet be a live recogniser's, the bytes of `unread` that have not told.
    probed: Option<usize>,
    /// Whether a NUL stands for a byte that is not UTF-8.
    pub has_marked_bytes: bool,
}

impl Documents {
    pub(crate) fn new(languages: &Arc<LanguageChooser>, options: &Options) -> Self {
        Self {
            languages: languages.clone(),
            options: options.clone(),
            unread: String::new(),
            bytes_read: 0,
            lines_read: 0,
            probed: Some(0),
            has_marked_bytes: false,
        }
    }

    pub(crate) fn hold(&mut self, text: &str) -> Result<()> {
        if self.unread.len() + text.len() > MAX_DOCUMENT {
            refuse!("this format is read whole, up to 128 MiB; split the file");
        }
        self.unread += text;
        Ok(())
    }

    /// Whether what is held has turned out to be the messages of a live recogniser.
    pub(crate) fn is_live(&mut self) -> bool {
        let Some(probed) = self.probed else { return false };
        match live::probe(&self.unread, probed, &self.options) {
            Probe::Live => return true,
            Probe::NotLive => self.probed = None,
            Probe::SilentUntil(offset) => self.probed = Some(offset),
        }
        false
    }

    /// Reads the rows that are held, if they fill a batch or must not wait.
    pub(crate) fn read_due(&mut self, sink: &mut Sink) -> Result<()> {
        if self.options.lookahead.is_some() || self.unread.len() >= BATCH {
            self.read_complete_rows(sink)?;
        }
        Ok(())
    }

    pub(crate) fn read_complete_rows(&mut self, sink: &mut Sink) -> Result<()> {
        if self.has_rows()
            && let Some(end) = self.unread[..self.probed.unwrap_or(self.unread.len())].rfind('\n')
        {
            let rest = self.unread.split_off(end + 1);
            let rows = mem::replace(&mut self.unread, rest);
            self.probed = self.probed.map(|probed| probed - rows.len());
            self.read_rows(&rows, sink)?;
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        let source = mem::take(&mut self.unread);
        if self.has_rows() {
            return self.read_rows(&source, sink);
        }
        let shown = sink.outputs.shown.clone();
        let (edits, advice) = self
            .read(&source)?
            .punctuate(shown.as_ref(), |piece, transcript| sink.located(&piece, 0, transcript))?;
        sink.end_document(&source, &edits)?;
        sink.outputs.advise(advice);
        Ok(())
    }

    /// Subtitles are of one recording, so all the rows are needed for them.
    fn has_rows(&self) -> bool {
        self.options.format.has_records() && !self.options.layout.is_subtitles()
    }

    fn read<'a>(&'a self, source: &'a str) -> Result<WholeSource<'a>> {
        if self.has_marked_bytes && source.contains('\0') {
            refuse!(Setting::Encoding => "this is not UTF-8 text; mend it, or name its encoding");
        }
        WholeSource::read(source, self.lines_read, self.languages.clone(), &self.options)
    }

    /// Prints all of `rows` or, if that fails, each half of them in turn, down to the row at fault.
    fn read_rows(&mut self, rows: &str, sink: &mut Sink) -> Result<()> {
        let mut pieces = Vec::new();
        let result = self.read(rows).and_then(|whole| {
            let transcript = whole.transcript.clone();
            let (edits, advice) = whole.punctuate(None, |piece, _| {
                if self.options.layout != Layout::Source {
                    pieces.push(piece);
                }
                Ok(())
            })?;
            Ok((transcript, edits, advice))
        });
        match result {
            Ok((transcript, edits, advice)) => {
                for piece in &pieces {
                    sink.located(piece, self.bytes_read, &transcript)?;
                }
                sink.end_document(rows, &edits)?;
                sink.outputs.advise(advice);
                sink.hand_on()?;
            }
            Err(error) if matches!(error.reason(), Reason::Cancelled | Reason::Network) => {
                return Err(error);
            }
            Err(error) => {
                if let Some((first, second)) = halves(rows) {
                    self.read_rows(first, sink)?;
                    return self.read_rows(second, sink);
                }
                sink.set_aside(BadRow::new(self.lines_read + 1, rows, error)?)?;
            }
        }
        self.bytes_read += rows.len();
        self.lines_read += rows.matches('\n').count();
        Ok(())
    }
}

/// Divides `rows` near their middle, unless there is only one.
fn halves(rows: &str) -> Option<(&str, &str)> {
    let ends: Vec<_> = rows.match_indices('\n').map(|(offset, _)| offset + 1).collect();
    let inner = ends.strip_suffix(&[rows.len()]).unwrap_or(&ends);
    Some(rows.split_at(*inner.get(inner.len() / 2)?))
}
