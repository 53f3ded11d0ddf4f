//! Writes frames as CSV or Parquet.

use std::{io::Write, path::Path};

use polars::{
    io::{csv, parquet},
    prelude::{Column, CsvWriter, DataFrame, ParquetWriter, PolarsResult, Schema, SerWriter},
};

#[derive(Clone, Copy, PartialEq)]
pub enum TableFormat {
    Csv,
    Parquet,
}

impl TableFormat {
    /// The format that the extension of `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// It works on the caller's thread, because a forked process cannot use polars' pool.
pub enum FrameWriter<W: Write> {
    Csv { writer: csv::write::BatchedWriter<W>, needs_apostrophe: fn(&str) -> bool },
    Parquet(Box<parquet::write::BatchedWriter<W>>),
}

impl<W: Write> FrameWriter<W> {
    /// `needs_apostrophe` says which cells of a CSV get one in front, which keeps them text.
    pub fn new(
        out: W,
        format: TableFormat,
        schema: &Schema,
        needs_apostrophe: fn(&str) -> bool,
    ) -> PolarsResult<Self> {
        Ok(match format {
            TableFormat::Csv => {
                let writer = CsvWriter::new(out).n_threads(1).batched(schema)?;
                Self::Csv { writer, needs_apostrophe }
            }
            TableFormat::Parquet => {
                Self::Parquet(ParquetWriter::new(out).set_parallel(false).batched(schema)?.into())
            }
        })
    }

    pub fn write(&mut self, mut frame: DataFrame) -> PolarsResult<()> {
        match self {
            Self::Csv { writer, needs_apostrophe } => {
                let columns = frame.apply_columns(|column| escaped(column, *needs_apostrophe));
                writer.write_batch(&DataFrame::new(frame.height(), columns)?)
            }
            Self::Parquet(writer) => writer.write_batch(frame.rechunk_mut()),
        }
    }

    pub fn finish(self) -> PolarsResult<()> {
        match self {
            Self::Csv { mut writer, .. } => writer.finish(),
            Self::Parquet(writer) => writer.finish().map(drop),
        }
    }
}

/// Whether a spreadsheet would read `text` as a formula. A lone `-` is text there as it stands.
pub fn is_formula(text: &str) -> bool {
    text != "-" && text.trim_start().starts_with(['=', '+', '-', '@'])
}

fn escaped(column: &Column, needs_apostrophe: fn(&str) -> bool) -> Column {
    let escape = |text: &str, is_needed| if is_needed { format!("'{text}") } else { text.into() };
    let name = escape(column.name(), is_formula(column.name())).into();
    let Some(cells) = column.try_str() else { return column.clone().with_name(name) };
    let cells = cells.iter().map(|cell| cell.map(|text| escape(text, needs_apostrophe(text))));
    Column::new(name, cells.collect::<Vec<_>>())
}
