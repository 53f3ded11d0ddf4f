//! What every kind of table can do.

use virgule_core::error::Result;

use crate::columns::Columns;

/// The bytes of rows that make a batch.
pub(crate) const BATCH_BYTES: usize = 1 << 18;

/// The cells of a row that were asked for. Each is `None` if it is null.
#[derive(Debug, PartialEq)]
pub struct Row {
    /// The line on which the row starts or, in Parquet, its number. Both count from 1.
    pub line: usize,
    pub text: Option<String>,
    pub source: Option<String>,
}

pub trait Table {
    fn columns(&self) -> &Columns;

    /// The number of lines above the header that are not blank.
    fn title_lines(&self) -> usize {
        0
    }

    /// Gives each row to `take`, with its cells in the columns that have these indices.
    fn read(
        &mut self,
        text: usize,
        source: Option<usize>,
        take: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()>;
}

/// Rows that follow each other.
#[derive(Default)]
pub struct Batch {
    pub rows: Vec<Row>,
    /// About how many of the file's bytes they take up.
    pub file_bytes: u64,
}

/// A column of strings that is made from a column of text.
pub struct NewColumn<'a> {
    pub name: &'a str,
    /// The index of the column of text.
    pub text: usize,
    /// Returns one cell for each row.
    pub fill: &'a mut dyn FnMut(&Batch) -> Result<Vec<Option<String>>>,
}

pub trait AddColumn: Table {
    /// Passes the bytes of the whole table to `write`, with `column` after the others.
    fn add_column(
        &mut self,
        column: NewColumn,
        write: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()>;
}
