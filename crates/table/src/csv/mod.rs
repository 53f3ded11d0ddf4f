//! CSV and TSV. A new cell goes before its row's line break, so every other byte stays.

mod header;
mod record;

use std::{io::Read, mem, path::Path};

use virgule_core::{error::Result, refuse};

use self::{
    header::Header,
    record::{LINE_BREAKS, Record, quoted},
};
use crate::{
    columns::{Columns, Fields},
    frames::is_formula,
    table::{AddColumn, BATCH_BYTES, Batch, NewColumn, Row, Table},
    text::TableText,
};

pub struct Csv<R> {
    text: TableText<R>,
    separator: char,
    columns: Columns,
    /// The lines above the header, and the header, as they were written.
    title: String,
    header: String,
}

/// A record as it was written.
struct Line {
    number: usize,
    written: String,
    /// An empty line has none.
    cells: Option<Vec<String>>,
}

impl<R: Read> Csv<R> {
    pub fn open(mut text: TableText<R>, path: &Path, fields: &Fields) -> Result<Self> {
        let is_tsv = path.extension().is_some_and(|found| found.eq_ignore_ascii_case("tsv"));
        let usual = if is_tsv { '\t' } else { ',' };
        let Some(Header { separator, offset, columns, .. }) =
            Header::find(text.rest(), usual, fields)
        else {
            refuse!("this table has no header; name its columns on its first line");
        };
        let title = text.take(offset).into();
        let mut csv = Self { text, separator, columns, title, header: String::new() };
        if let Some(line) = csv.next_line()? {
            csv.header = line.written;
        }
        Ok(csv)
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        let number = self.text.line;
        let record = loop {
            let parsed = Record::parse(self.text.rest(), self.separator, self.text.has_ended);
            match parsed.map_err(|error| error.at(format_args!("line {number}")))? {
                Some(record) => break record,
                None if self.text.has_ended => return Ok(None),
                None => self.text.read_more()?,
            }
        };
        let written = self.text.take(record.length).to_owned();
        let found = record.cells.len();
        let due = self.columns.0.len();
        if found != due && record.width() > 0 {
            refuse!(
                "line {number}: this row has {found} cell(s), and the header has {due}; give it as \
                 many, and put quotes around a cell that holds {:?} or a line break",
                self.separator
            );
        }
        let is_row = found == due && (due > 1 || !written.trim().is_empty());
        Ok(Some(Line { number, written, cells: is_row.then_some(record.cells) }))
    }

    /// The next lines, and the rows among them. There are none at the end of the table.
    fn next_batch(&mut self, text: usize) -> Result<(Vec<Line>, Batch)> {
        let mut lines = Vec::new();
        let mut batch = Batch::default();
        while batch.file_bytes < BATCH_BYTES as u64
            && let Some(line) = self.next_line()?
        {
            batch.file_bytes += line.written.len() as u64;
            batch.rows.extend(line.row(text, None));
            lines.push(line);
        }
        Ok((lines, batch))
    }

    /// Whether `line` repeats the header, as it does where several files were joined.
    fn is_header(&self, line: &Line) -> bool {
        let names = self.columns.0.iter().map(|column| column.name.as_str());
        names.len() > 1 && line.cells.iter().flatten().map(|cell| cell.trim()).eq(names)
    }

    fn with_cell(&self, written: &str, cell: &str) -> String {
        let (cells, line_break) = written.split_at(written.trim_end_matches(LINE_BREAKS).len());
        format!("{cells}{}{}{line_break}", self.separator, quoted(cell, self.separator))
    }
}

impl Line {
    fn row(&self, text: usize, source: Option<usize>) -> Option<Row> {
        let cells = self.cells.as_ref()?;
        let cell = |index: usize| Some(cells[index].clone()).filter(|cell| !cell.is_empty());
        Some(Row { line: self.number, text: cell(text), source: source.and_then(cell) })
    }
}

impl<R: Read> Table for Csv<R> {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn title_lines(&self) -> usize {
        self.title.split(LINE_BREAKS).filter(|line| line.contains(char::is_alphanumeric)).count()
    }

    fn read(
        &mut self,
        text: usize,
        source: Option<usize>,
        take: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        while let Some(line) = self.next_line()? {
            if let Some(row) = line.row(text, source)
                && !self.is_header(&line)
            {
                take(row)?;
            }
        }
        Ok(())
    }
}

impl<R: Read> AddColumn for Csv<R> {
    fn add_column(
        &mut self,
        column: NewColumn,
        write: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut output = mem::take(&mut self.title) + &self.with_cell(&self.header, column.name);
        loop {
            let (lines, batch) = self.next_batch(column.text)?;
            let mut new_cells = (column.fill)(&batch)?.into_iter();
            for line in &lines {
                let Some(cells) = &line.cells else {
                    output += &line.written;
                    continue;
                };
                let mut cell = new_cells.next().flatten().unwrap_or_default();
                // Removing a row's first word must not make a formula of the rest.
                if is_formula(&cell) && !is_formula(&cells[column.text]) {
                    cell.insert(0, '\'');
                }
                output += &self.with_cell(&line.written, &cell);
            }
            write(&self.text.reader.restore(&mem::take(&mut output))?)?;
            if lines.is_empty() {
                return Ok(());
            }
        }
    }
}
