//! JSON Lines as a table, whose columns are the keys of its first records.

use std::{collections::BTreeMap, io::Read};

use serde_json::{Map, Value};
use virgule_core::{error::Result, message::Setting, refuse};

use crate::{
    columns::{Column, Columns},
    table::{Row, Table},
    text::TableText,
};

/// The number of records whose keys are the columns.
const SAMPLE_RECORDS: usize = 20;

struct Record {
    line: usize,
    /// Its values, with the keys of nested objects joined by dots.
    cells: Map<String, Value>,
}

pub struct JsonLines<R> {
    text: TableText<R>,
    columns: Columns,
    /// The first records, which have been taken from `text`.
    sample: Vec<Record>,
}

impl<R: Read> JsonLines<R> {
    pub fn open(mut text: TableText<R>) -> Result<Self> {
        let mut sample = Vec::new();
        while sample.len() < SAMPLE_RECORDS
            && let Some(record) = next_record(&mut text)?
        {
            sample.push(record);
        }
        let mut has_words = BTreeMap::<&String, bool>::new();
        for (name, value) in sample.iter().flat_map(|record| &record.cells) {
            *has_words.entry(name).or_default() |=
                words(value).is_some_and(|words| words.trim().contains(' '));
        }
        if has_words.is_empty() {
            refuse!("this table has no rows");
        }
        let columns = has_words
            .into_iter()
            .map(|(name, looks_like_text)| Column { name: name.clone(), looks_like_text });
        Ok(Self { text, columns: Columns(columns.collect()), sample })
    }

    fn row(&self, record: &Record, text: usize, source: Option<usize>) -> Result<Row> {
        let Record { line, cells } = record;
        let name = self.columns.name(text);
        let value = cells.get(name).unwrap_or(&Value::Null);
        let text = words(value);
        if text.is_none() && !value.is_null() {
            refuse!(Setting::Field => "line {line}: {name:?} is not text; name another field");
        }
        let source = match source.and_then(|source| cells.get(self.columns.name(source))) {
            None | Some(Value::Null) => None,
            Some(value) => words(value).or_else(|| Some(value.to_string())),
        };
        Ok(Row { line: *line, text, source })
    }
}

impl<R: Read> Table for JsonLines<R> {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn read(
        &mut self,
        text: usize,
        source: Option<usize>,
        take: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        for record in &self.sample {
            take(self.row(record, text, source)?)?;
        }
        while let Some(record) = next_record(&mut self.text)? {
            take(self.row(&record, text, source)?)?;
        }
        Ok(())
    }
}

fn next_record(text: &mut TableText<impl Read>) -> Result<Option<Record>> {
    loop {
        let length = match text.rest().find('\n') {
            Some(end) => end + 1,
            None if !text.has_ended => {
                text.read_more()?;
                continue;
            }
            None if text.rest().is_empty() => return Ok(None),
            None => text.rest().len(),
        };
        let line = text.line;
        let json = text.take(length).trim_start_matches('\u{feff}').trim();
        if json.is_empty() {
            continue;
        }
        // Python writes a missing value as `NaN`, which is not JSON.
        let without_nan = |_| serde_json::from_str(&json.replace("\": NaN", "\": null"));
        let Ok(object) = serde_json::from_str(json).or_else(without_nan) else {
            refuse!("line {line}: this is not a whole JSON object; give one on each line");
        };
        let mut cells = Map::new();
        flatten(object, "", &mut cells);
        return Ok(Some(Record { line, cells }));
    }
}

fn flatten(object: Map<String, Value>, prefix: &str, cells: &mut Map<String, Value>) {
    for (key, value) in object {
        match value {
            Value::Object(inner) => flatten(inner, &format!("{prefix}{key}."), cells),
            value => drop(cells.insert(format!("{prefix}{key}"), value)),
        }
    }
}

/// A string, or a list of strings joined by spaces.
fn words(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            Some(items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(" "))
        }
        _ => None,
    }
}
