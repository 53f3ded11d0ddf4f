//! Finds a table's separator and its header, which may stand below a title.

use std::cmp::Reverse;

use super::record::Record;
use crate::columns::{Column, Columns, Fields};

/// The header is among this many records, and so are the rows that show what a column holds.
const SAMPLE_RECORDS: usize = 40;

pub(super) struct Header {
    pub separator: char,
    /// The bytes above it.
    pub offset: usize,
    pub columns: Columns,
    names_text: bool,
    has_several_names: bool,
    is_as_wide_as_next: bool,
}

impl Header {
    /// Finds the likeliest header in the `start` of a table. A single column tells no separator,
    /// and then it is the `usual` one.
    pub(super) fn find(start: &str, usual: char, fields: &Fields) -> Option<Self> {
        let separators = ['|', ';', ',', '\t', usual].into_iter();
        separators.flat_map(|separator| Self::candidates(start, separator, fields)).max_by_key(
            |header| {
                (
                    header.names_text && header.has_several_names,
                    header.names_text,
                    header.has_several_names && header.is_as_wide_as_next,
                    Reverse(header.offset),
                    header.columns.0.len(),
                )
            },
        )
    }

    /// The records that are wider than all above them, apart from comments and a title that has
    /// separators in it.
    fn candidates(start: &str, separator: char, fields: &Fields) -> Vec<Self> {
        let mut offsets = Vec::new();
        let mut records = Vec::new();
        let mut offset = 0;
        while records.len() < SAMPLE_RECORDS
            && let Ok(Some(record)) = Record::parse(&start[offset..], separator, true)
        {
            let length = record.length;
            if record.width() > 0 {
                offsets.push(offset);
                records.push(record);
            }
            offset += length;
        }

        let mut candidates = Vec::new();
        let mut widest = 0;
        for (index, record) in records.iter().enumerate() {
            let is_below_title = index == 1 && is_names(record) && !is_names(&records[0]);
            if record.width() <= widest && !is_below_title {
                continue;
            }
            if !record.cells[0].starts_with('#') {
                widest = record.width();
            }
            let rows = &records[index + 1..];
            let is_as_wide_as_next =
                rows.first().is_some_and(|next| next.cells.len() == record.cells.len());
            // Otherwise a row with another separator in its text could pass for the header.
            if index > 0 && !is_as_wide_as_next {
                continue;
            }
            candidates.push(Self {
                separator,
                offset: offsets[index],
                columns: columns(record, rows),
                names_text: record.cells.iter().any(|name| fields.is_text(name)),
                has_several_names: record.width() > 1,
                is_as_wide_as_next,
            });
        }
        candidates
    }
}

fn is_name(cell: &str) -> bool {
    cell.trim().chars().all(|c| c.is_alphabetic() || c == '_')
}

fn is_names(record: &Record) -> bool {
    record.cells.iter().all(|cell| is_name(cell))
}

fn columns(header: &Record, rows: &[Record]) -> Columns {
    // A table with no header has an id or text in place of a name, and must not lose that row.
    let has_id = header.cells.iter().any(|name| name.contains(char::is_numeric));
    let column = |(index, name): (usize, &String)| {
        let mut cells = rows.iter().filter_map(|row| row.cells.get(index));
        let has_words =
            cells.any(|cell| cell.trim().contains(' ') && cell.contains(char::is_alphabetic));
        Column { name: name.trim().into(), looks_like_text: !has_id && is_name(name) && has_words }
    };
    Columns(header.cells.iter().enumerate().map(column).collect())
}
