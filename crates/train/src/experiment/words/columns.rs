//! The columns of the table of words, and one document's rows.

use polars::prelude::{Column, DataFrame, DataType, PolarsResult, Schema};
use virgule_core::prediction::Prediction;
use virgule_corpus::Document;
use virgule_table::is_formula;
use virgule_text::{Label, MarkSet};

/// What spreadsheets, pandas or polars read as a truth value, a number or a missing value.
const VALUES: [&str; 10] =
    ["true", "false", "inf", "infinity", "nan", "na", "n/a", "<na>", "none", "null"];

/// One document, with one seed's predictions for it.
pub(super) struct PredictedDocument<'a> {
    pub set: &'a str,
    pub seed: u64,
    pub source: &'a str,
    pub name: &'a str,
    pub document: &'a Document,
    pub is_labelled: bool,
    /// The labels, and which of them its set is scored on.
    pub marks: &'a MarkSet,
    pub systems: Vec<(&'a str, Prediction)>,
}

/// A system's name has no `.`, so none of its columns can take the name of another.
pub(super) fn schema(systems: &[&str], marks: &MarkSet) -> Schema {
    let mut schema = Schema::default();
    let mut add = |name: &str, kind| schema.insert(name.into(), kind);
    add("set", DataType::String);
    add("seed", DataType::UInt64);
    for name in ["source", "document", "word", "unlabelled_marks", "gold"] {
        add(name, DataType::String);
    }
    add("gold_end", DataType::Boolean);
    for system in systems {
        add(&format!("{system}.label"), DataType::String);
        add(&format!("{system}.end"), DataType::Boolean);
        for mark in marks.iter() {
            add(&format!("{system}.p({})", marks.symbol(mark)), DataType::Float32);
        }
    }
    schema
}

impl PredictedDocument<'_> {
    pub(super) fn rows(&self, schema: &Schema) -> PolarsResult<DataFrame> {
        let Self { document, marks, .. } = self;
        let as_scored = |labels: &[Label]| -> Vec<_> {
            labels.iter().map(|&label| marks.symbol(marks.as_labelled(label))).collect()
        };
        let unlabelled = marks.iter().filter(|&mark| !marks.is_labelled(mark));
        let unlabelled: String = unlabelled.map(|mark| marks.symbol(mark)).collect();

        // A column of one value fills every row, and one that is not given stays null.
        let mut rows = DataFrame::full_null(schema, document.len());
        rows.with_column(Column::new("set".into(), [self.set]))?;
        rows.with_column(Column::new("seed".into(), [self.seed]))?;
        rows.with_column(Column::new("source".into(), [self.source]))?;
        rows.with_column(Column::new("document".into(), [self.name]))?;
        rows.with_column(Column::new("word".into(), Vec::from_iter(document.words.iter())))?;
        if !unlabelled.is_empty() {
            rows.with_column(Column::new("unlabelled_marks".into(), [unlabelled]))?;
        }
        if self.is_labelled {
            rows.with_column(Column::new("gold".into(), as_scored(&document.marks)))?;
            rows.with_column(Column::new("gold_end".into(), &document.ends))?;
        }
        for (system, prediction) in &self.systems {
            let name = |column: &str| format!("{system}.{column}").into();
            let predicted = Document::of_prediction(document.words.clone(), prediction, marks);
            rows.with_column(Column::new(name("label"), as_scored(&predicted.marks)))?;
            rows.with_column(Column::new(name("end"), predicted.ends))?;
            let Some(probabilities) = &prediction.marks().probabilities else { continue };
            for mark in marks.iter() {
                let of_mark: Vec<_> =
                    probabilities.chunks(marks.len()).map(|word| word[mark.index()]).collect();
                let column = name(&format!("p({})", marks.symbol(mark)));
                rows.with_column(Column::new(column, of_mark))?;
            }
        }
        Ok(rows)
    }
}

/// Whether a reader of CSV could take `text` for anything but text. What passes for a number or a
/// date depends on the locale, so any digit counts, except in a file's name. Text that starts with
/// an apostrophe gets another, so that removing one always restores it.
pub(super) fn needs_apostrophe(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = extension.len() >= 3 && extension.chars().all(char::is_alphabetic);
    is_formula(text)
        || text.starts_with(['\'', '#'])
        || (text.contains(char::is_numeric) && !is_file)
        || VALUES.iter().any(|value| value.eq_ignore_ascii_case(text))
}
