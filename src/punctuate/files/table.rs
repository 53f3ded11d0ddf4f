//! Adds a column of punctuated text to a Parquet or CSV table.
//!
//! Each row passes through a stream as a record of JSON Lines, and so is batched, routed and set
//! aside as such a record is.

use std::{
    fs::File,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::json;
use virgule_core::{
    disk::SlowFile,
    encoding::Decoder,
    error::{Error, Reason, Result},
    message::Setting,
    monitor::Unit,
    refuse,
};
use virgule_table::{AddColumn, Batch, Csv, Fields, NewColumn, Parquet, TableFormat, TableText};
use virgule_transcript::{ChunkReader, Format, JsonShape};

use super::{
    job::{Job, LONG_FILE, Shared},
    naming,
    rejects::Rejects,
};
use crate::punctuate::{Layout, Options, Stream, outputs::Part};

/// The new column's name, unless the options give one.
const NEW_COLUMN: &str = "punctuated";

/// A table with one of these columns may hold the segments of one recording.
const START_COLUMNS: [&str; 2] = ["start", "start_time"];

/// A TSV is a CSV with another separator.
fn named_format(path: &Path) -> Option<TableFormat> {
    let is_tsv = path.extension()?.eq_ignore_ascii_case("tsv");
    if is_tsv { Some(TableFormat::Csv) } else { TableFormat::from_path(path) }
}

/// Whether a folder's file is a table to punctuate. A CSV beside transcripts often only lists them.
pub(super) fn is_taken_from_folder(path: &Path, options: &Options) -> bool {
    match named_format(path) {
        Some(TableFormat::Parquet) => true,
        Some(TableFormat::Csv) => names_column(options),
        None => false,
    }
}

fn names_column(options: &Options) -> bool {
    options.json_shape.is_some() || options.out_field.is_some()
}

/// Runs `job` if its input is a table.
pub(super) fn run(job: &Job, shared: &mut Shared) -> Option<Result<()>> {
    let path = job.input.as_deref().filter(|path| path.is_file())?;
    let kind = if Parquet::is_at(path) { TableFormat::Parquet } else { named_format(path)? };
    if kind == TableFormat::Csv && shared.reading.format.is_some() {
        return None;
    }
    let outcome = match open(path, kind, shared.options).transpose()? {
        Ok(mut table) => check_output(job, kind).and_then(|()| {
            add_column(&mut *table, path, job.paths.first().map(PathBuf::as_path), shared)
        }),
        Err(error) => Err(error),
    };
    Some(outcome.map_err(|error| match error.reason() {
        Reason::Unwritable | Reason::Cancelled => error,
        _ => error.at(path.display()),
    }))
}

fn fields(options: &Options) -> Result<Fields> {
    match &options.json_shape {
        Some(JsonShape::Field(name)) => Ok(Fields { text: Some(name.clone()), source: None }),
        Some(JsonShape::Dialect(_)) => {
            refuse!(Setting::Field => "a dialect is for JSON; name this table's column instead")
        }
        None => Ok(Fields::default()),
    }
}

/// Opens the table, unless it is a recogniser's, whose rows are the segments of one text.
fn open(path: &Path, kind: TableFormat, options: &Options) -> Result<Option<Box<dyn AddColumn>>> {
    let file = File::open(path).map_err(|e| Error::reading(path, e))?;
    if kind == TableFormat::Parquet {
        return Ok(Some(Box::new(Parquet::open(file)?)));
    }
    let reader = ChunkReader::with_decoder(file, Decoder::named(options.encoding));
    let text = TableText::new(reader, String::new())?;
    if !names_column(options) && Format::from_start(text.rest()) != Format::Text {
        return Ok(None);
    }
    Ok(Some(Box::new(Csv::open(text, path, &fields(options)?)?)))
}

fn check_output(job: &Job, kind: TableFormat) -> Result<()> {
    if job.layouts != [Layout::Source] {
        refuse!("a table can only take a new column; ask for no other layout");
    }
    let Some(out) = job.paths.first() else {
        if kind == TableFormat::Parquet {
            refuse!(Setting::Output => "Parquet cannot be printed; name a file for it");
        }
        return Ok(());
    };
    let names_other_format = match named_format(out) {
        Some(named) => named != kind,
        None => naming::named_layout(out).is_some() || Format::from_path(out).is_some(),
    };
    if names_other_format && job.follows_name {
        refuse!(Setting::Output =>
            "a table keeps its format; give {} the input's extension", out.display());
    }
    Ok(())
}

fn add_column(
    table: &mut dyn AddColumn,
    path: &Path,
    out: Option<&Path>,
    shared: &mut Shared,
) -> Result<()> {
    let Shared { punctuator, options, monitor, print, rejects, .. } = shared;
    if !names_column(options) && START_COLUMNS.iter().any(|name| table.columns().has(name)) {
        refuse!(Setting::Field =>
            "its rows have times, so a sentence may run across them; convert it to SRT or WebVTT, \
             or name the column to punctuate each row by itself"
        );
    }
    let new_name = options.out_field.as_deref().unwrap_or(NEW_COLUMN);
    if table.columns().has(new_name) {
        refuse!(Setting::OutField => "it has a column {new_name:?} already; choose another name");
    }
    let text = table.columns().text(&fields(options)?).map_err(|error| {
        error.then(", or have a file with no header read as text").hint(Setting::Format.to("text"))
    })?;

    let name = path.display().to_string();
    let mut of_records = options.clone().format(Format::JsonLines).field("text");
    of_records.out_field = None;
    let stream = punctuator.stream(&of_records)?.for_file(&[Layout::Source], monitor, &name);
    let mut rows = RowStream { stream, name: &name, line: 1, rejects, tally: Tally::default() };
    let size = path.metadata().map_or(0, |file| file.len());
    // A bar would be drawn over output that goes to the terminal.
    let shows_bar = size > LONG_FILE && (out.is_some() || !io::stdout().is_terminal());
    let bar = shows_bar.then(|| monitor.progress(&name, Unit::Bytes, 0, size));

    let mut file = out.map(SlowFile::create).transpose()?;
    let fill = &mut |batch: &Batch| {
        monitor.check_cancelled()?;
        let cells = rows.punctuate(batch)?;
        if let Some(bar) = &bar {
            bar.advance(batch.file_bytes, "");
        }
        Ok(cells)
    };
    table.add_column(NewColumn { name: new_name, text, fill }, &mut |bytes| match &mut file {
        Some(file) => file.write(bytes),
        None => print(bytes),
    })?;
    if let Tally { first_error: Some(error), has_text: false } = rows.tally {
        return Err(error.at("no row could be read"));
    }
    file.zip(out).map_or(Ok(()), |(file, out)| file.keep_as(out, monitor))
}

struct RowStream<'a> {
    stream: Stream,
    name: &'a str,
    /// The line that the stream has come to.
    line: usize,
    rejects: &'a mut Option<Rejects>,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    /// The error of the first row that was set aside.
    first_error: Option<Error>,
    /// Whether any row has been punctuated.
    has_text: bool,
}

#[derive(Deserialize)]
struct Record {
    text: Option<String>,
}

impl RowStream<'_> {
    /// Returns each row's new cell, which is null if its text is, or if it was set aside.
    fn punctuate(&mut self, batch: &Batch) -> Result<Vec<Option<String>>> {
        let mut records = String::new();
        for row in &batch.rows {
            // Blank lines put each record on its row's line, which is the one that messages name.
            records += &"\n".repeat(row.line - self.line);
            records += &format!("{}\n", json!({ "text": row.text }));
            self.line = row.line + 1;
        }

        let mut results = String::new();
        let outlet = &mut |part| {
            match (part, &mut *self.rejects) {
                (Part::Text(_, text), _) => results += &text,
                (Part::BadRow(row), Some(rejects)) => {
                    rejects.add(self.name, &row)?;
                    self.tally.first_error.get_or_insert(row.error);
                    results += "{}\n";
                }
                (Part::BadRow(row), None) => {
                    return Err(row.error.then("; or set bad rows aside").hint(Setting::Rejects));
                }
            }
            Ok(())
        };
        self.stream.push_into(&records, outlet)?;
        self.stream.flush_into(outlet)?;

        let records = serde_json::Deserializer::from_str(&results).into_iter::<Record>();
        let cells = records.map(|record| Ok(record.map_err(Error::other)?.text));
        let cells: Vec<_> = cells.collect::<Result<_>>()?;
        assert_eq!(cells.len(), batch.rows.len(), "a flush lets out every record");
        self.tally.has_text |= cells.iter().any(Option::is_some);
        Ok(cells)
    }
}
