//! Splits a record into its cells, as RFC 4180 has it.
//!
//! The `csv` crate mends a stray quote in silence, and so swallows the rows after it. To find one
//! takes the same scan as to split the cells. This parser refuses it in CSV. Between tabs it is a
//! character like any other, as in Common Voice's tables.

use virgule_core::{error::Result, refuse};

pub(super) const LINE_BREAKS: [char; 2] = ['\r', '\n'];

pub(super) struct Record {
    pub cells: Vec<String>,
    /// Its bytes, with its line break.
    pub length: usize,
}

impl Record {
    /// Reads the first record of `text`. It is `None` if there is none, or if more of it may follow
    /// because `text` is not `all` that is left.
    pub(super) fn parse(text: &str, separator: char, is_all: bool) -> Result<Option<Self>> {
        let mut cells = Vec::new();
        let mut rest = text.trim_start_matches('\u{feff}');
        loop {
            let Some((cell, after)) = first_cell(rest, separator, is_all)? else { return Ok(None) };
            cells.push(cell);
            if let Some(next) = after.strip_prefix(separator) {
                rest = next;
                continue;
            }
            let after = after.strip_prefix('\r').unwrap_or(after);
            if text.is_empty() || (after.is_empty() && !is_all) {
                return Ok(None);
            }
            let after = after.strip_prefix('\n').unwrap_or(after);
            return Ok(Some(Self { cells, length: text.len() - after.len() }));
        }
    }

    /// The number of cells up to the last that is not blank.
    pub(super) fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }
}

/// Returns the cell and the text after it, or `None` if its closing quote may yet come.
fn first_cell(text: &str, separator: char, is_all: bool) -> Result<Option<(String, &str)>> {
    let ends = [separator, '\r', '\n'];
    if let Some(inside) = text.trim_start_matches(' ').strip_prefix('"') {
        if let Some(end) = closing_quote(inside) {
            let cell = &inside[..end];
            let after = inside[end + 1..].trim_start_matches(' ');
            let spans_rows = separator == '\t' && cell.contains('\t') && cell.contains(LINE_BREAKS);
            if (after.is_empty() || after.starts_with(ends)) && !spans_rows {
                return Ok(Some((cell.replace("\"\"", "\""), after)));
            }
        } else if !is_all {
            return Ok(None);
        }
        if separator != '\t' {
            refuse!(
                "a cell opens with a quote, and does not end with one; close it, and double each \
                 quote inside it"
            );
        }
    }
    let (cell, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
    Ok(Some((cell.into(), after)))
}

/// The offset of the first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut offset = text.find('"')?;
    while text[offset + 1..].starts_with('"') {
        offset += 2;
        offset += text[offset..].find('"')?;
    }
    Some(offset)
}

/// Writes `cell`, in quotes if it needs them.
pub(super) fn quoted(cell: &str, separator: char) -> String {
    if cell.contains([separator, '"', '\r', '\n']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell.into()
    }
}
