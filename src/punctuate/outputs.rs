//! Where a stream's results go: to a printer for each layout, and to the advice.

use std::{collections::HashSet, sync::Arc};

use virgule_core::{
    error::{Error, Reason, Result},
    message::Message,
    monitor::Monitor,
};
use virgule_transcript::{EditList, Transcript};

use super::{
    edits::FinishedPiece,
    language::LanguageChooser,
    options::{Layout, Options},
    output::{LocatedPiece, Printer},
};

/// The most messages that are kept for a caller. Those that are shown as they come have no limit.
const MAX_ADVICE: usize = 1000;

/// What a stream hands on. Only files have several layouts, or set rows aside.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) enum Part {
    /// More output in the layout that has this index.
    Text(usize, String),
    /// The stream goes on without this row, unless the outlet returns an error.
    BadRow(BadRow),
}

pub(crate) type Outlet<'a> = &'a mut dyn FnMut(Part) -> Result<()>;

#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct BadRow {
    pub line: usize,
    pub row: String,
    pub error: Error,
}

impl BadRow {
    /// Fails with `error` if that is not the row's fault.
    pub(crate) fn new(line: usize, row: &str, mut error: Error) -> Result<Self> {
        if !error.to_string().starts_with("line ") {
            error = error.at(format_args!("line {line}"));
        }
        if error.reason() != Reason::Invalid {
            return Err(error);
        }
        Ok(Self { line, row: row.trim_end_matches(['\r', '\n']).into(), error })
    }
}

pub(crate) struct Outputs {
    languages: Arc<LanguageChooser>,
    printers: Vec<Printer>,
    pub advice: Vec<String>,
    /// The messages that name no line, each of which is given once.
    given: HashSet<String>,
    /// Where advice and progress are shown as they come, and the input's name there.
    pub shown: Option<(Monitor, String)>,
}

impl Outputs {
    pub(crate) fn new(
        languages: &Arc<LanguageChooser>,
        options: &Options,
        layouts: &[Layout],
    ) -> Self {
        let printer = |&layout| Printer::new(&options.clone().layout(layout), &languages.router);
        Self {
            languages: languages.clone(),
            printers: layouts.iter().map(printer).collect(),
            advice: Vec::new(),
            given: HashSet::new(),
            shown: None,
        }
    }

    pub(crate) fn piece(&mut self, finished: &FinishedPiece) {
        for printer in &mut self.printers {
            printer.piece(finished);
        }
    }

    pub(crate) fn to<'a>(&'a mut self, outlet: Outlet<'a>) -> Sink<'a> {
        Sink { outputs: self, outlet }
    }

    /// Ends each layout, and returns the advice.
    pub(crate) fn finish(self, outlet: Outlet) -> Result<Vec<String>> {
        for (index, printer) in self.printers.into_iter().enumerate() {
            outlet(Part::Text(index, printer.finish()))?;
        }
        Ok(self.advice)
    }

    /// Adds `more`, after anything that is new about the language.
    pub(crate) fn advise(&mut self, more: Vec<Message>) {
        for message in self.languages.take_messages().into_iter().chain(more) {
            let text = message.to_string();
            if !text.starts_with("warning: line ") && !self.given.insert(text.clone()) {
                continue;
            }
            if let Some((monitor, name)) = &self.shown {
                monitor.note(Message::new(name).then(": ").then(message));
            } else if self.advice.len() < MAX_ADVICE {
                self.advice.push(text);
            } else if self.advice.len() == MAX_ADVICE {
                self.advice.push(format!("warning: only {MAX_ADVICE} warnings are listed"));
            }
        }
    }
}

/// A stream's outputs, with the outlet that takes them during one call.
pub(crate) struct Sink<'a> {
    pub outputs: &'a mut Outputs,
    outlet: Outlet<'a>,
}

impl Sink<'_> {
    pub(crate) fn located(
        &mut self,
        piece: &LocatedPiece,
        offset: usize,
        transcript: &Transcript,
    ) -> Result<()> {
        for (index, printer) in self.outputs.printers.iter_mut().enumerate() {
            let write = &mut |text| (self.outlet)(Part::Text(index, text));
            printer.located(piece, offset, transcript, write)?;
        }
        Ok(())
    }

    pub(crate) fn end_document(&mut self, source: &str, edits: &EditList) -> Result<()> {
        for (index, printer) in self.outputs.printers.iter_mut().enumerate() {
            printer
                .end_document(source, edits, &mut |text| (self.outlet)(Part::Text(index, text)))?;
        }
        Ok(())
    }

    /// Hands on all that has been printed.
    pub(crate) fn hand_on(&mut self) -> Result<()> {
        for (index, printer) in self.outputs.printers.iter_mut().enumerate() {
            (self.outlet)(Part::Text(index, printer.take()))?;
        }
        Ok(())
    }

    pub(crate) fn set_aside(&mut self, row: BadRow) -> Result<()> {
        (self.outlet)(Part::BadRow(row))
    }
}
