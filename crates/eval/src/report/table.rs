//! A table is a polars data frame with a display format for each column.

use std::{collections::HashSet, ops::Range};

use polars::prelude::{AnyValue, Column, CsvWriter, DataFrame, SerWriter};
use virgule_core::error::{Error, Result};

use crate::metrics::{Estimate, Mean};

#[derive(Clone, Default)]
pub struct Table {
    frame: DataFrame,
    fields: Vec<Field>,
    /// Ranges of fields, whose highest value in each row is the best.
    rivals: Vec<Range<usize>>,
}

#[derive(Clone)]
struct Field {
    title: String,
    /// The index of the field's first column in the frame.
    column: usize,
    kind: ColumnKind,
    /// The index of the column that holds its standard deviation between seeds, if it has one.
    sd: Option<usize>,
    /// Whether its highest value is the best.
    is_ranked: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColumnKind {
    Text,
    Count,
    Ratio,
    /// A mean of counts.
    Mean,
    PValue,
    /// Three columns, shown as one: the value, and the ends of its interval.
    Estimate,
    /// Like `Estimate`, but shown with signs.
    Difference,
}

impl Table {
    pub fn text<S: AsRef<str>>(self, title: &str, cells: impl Iterator<Item = S>) -> Self {
        let cells: Vec<_> = cells.map(|cell| cell.as_ref().to_owned()).collect();
        self.field(title, ColumnKind::Text).column(Column::new(title.into(), cells))
    }

    pub(super) fn counts(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<u64>>>,
    ) -> Self {
        let cells: Vec<Option<u64>> = cells.map(Into::into).collect();
        self.field(title, ColumnKind::Count).column(Column::new(title.into(), cells))
    }

    pub(super) fn numbers(
        self,
        title: &str,
        kind: ColumnKind,
        cells: impl Iterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        let cells: Vec<Option<f64>> = cells.map(Into::into).collect();
        self.field(title, kind).column(Column::new(title.into(), cells))
    }

    pub(super) fn estimates(
        self,
        title: &str,
        kind: ColumnKind,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        let cells: Vec<Option<Estimate>> = cells.map(Into::into).collect();
        let part = |suffix: &str, of: fn(Estimate) -> f64| {
            let numbers: Vec<_> = cells.iter().map(|cell| cell.map(of)).collect();
            Column::new(format!("{title}{suffix}").into(), numbers)
        };
        self.field(title, kind)
            .column(part("", |estimate| estimate.value))
            .column(part(" low", |estimate| estimate.low))
            .column(part(" high", |estimate| estimate.high))
            .with_sd(cells.iter().map(|cell| cell.and_then(|own| own.sd)).collect())
    }

    /// Adds ratios that are shown without their intervals.
    pub(super) fn means(self, title: &str, cells: impl Iterator<Item = Option<Mean>>) -> Self {
        let cells: Vec<_> = cells.collect();
        self.numbers(title, ColumnKind::Ratio, cells.iter().map(|cell| cell.map(|own| own.value)))
            .with_sd(cells.iter().map(|cell| cell.and_then(|own| own.sd)).collect())
    }

    /// Says that the highest value of the last field is the best.
    pub(super) fn ranked(mut self) -> Self {
        self.fields.last_mut().expect("a field comes first").is_ranked = true;
        self
    }

    /// Says that in each row, the highest value of the last `fields` is the best.
    pub(super) fn ranked_across(mut self, fields: usize) -> Self {
        self.rivals.push(self.fields.len() - fields..self.fields.len());
        self
    }

    fn with_sd(mut self, cells: Vec<Option<f64>>) -> Self {
        if cells.iter().all(Option::is_none) {
            return self;
        }
        let field = self.fields.last_mut().expect("a field comes first");
        field.sd = Some(self.frame.width());
        let name = format!("{} sd", field.title);
        self.column(Column::new(name.into(), cells))
    }

    /// Stacks two tables for CSV output. Each table's rows stay under its own columns.
    pub(super) fn above(self, below: Self) -> Self {
        let padded = |frame: &DataFrame, rows: usize, shift: usize| -> Vec<_> {
            let pad = |column: &Column| {
                column.extend_constant(AnyValue::Null, rows).expect("a cell can be empty")
            };
            frame.columns().iter().map(|column| pad(column).shift(shift as i64)).collect()
        };
        let (ours, theirs) = (self.frame.height(), below.frame.height());
        let columns = [padded(&self.frame, theirs, 0), padded(&below.frame, ours, ours)].concat();
        columns.into_iter().fold(Self::default(), Self::column)
    }

    fn field(mut self, title: &str, kind: ColumnKind) -> Self {
        let (title, column) = (title.into(), self.frame.width());
        self.fields.push(Field { title, column, kind, sd: None, is_ranked: false });
        self
    }

    fn column(mut self, column: Column) -> Self {
        let columns = [self.frame.columns(), &[column]].concat();
        self.frame =
            DataFrame::new_infer_height(columns).expect("columns are alike in length, not in name");
        self
    }

    /// For each field, whether it holds text and not numbers.
    pub(super) fn is_text(&self) -> Vec<bool> {
        self.fields.iter().map(|field| field.kind == ColumnKind::Text).collect()
    }

    /// Returns the header and then the rows, formatted for display.
    pub(super) fn cells(&self) -> Vec<Vec<String>> {
        let header = self.fields.iter().map(|field| field.title.clone()).collect();
        let row = |row| self.fields.iter().map(|field| self.cell(field, row)).collect();
        [header].into_iter().chain((0..self.frame.height()).map(row)).collect()
    }

    /// The row and the field of each cell that is the best, as far as its shown digits tell.
    pub(super) fn best_cells(&self) -> HashSet<(usize, usize)> {
        let rows = || 0..self.frame.height();
        let ranked = (0..self.fields.len()).filter(|&field| self.fields[field].is_ranked);
        let down = ranked.map(|field| rows().map(|row| (row, field)).collect::<Vec<_>>());
        let across = self.rivals.iter().flat_map(|fields| {
            rows().map(|row| fields.clone().map(|field| (row, field)).collect::<Vec<_>>())
        });
        let shown = |&(row, field): &(usize, usize)| {
            let value = self.number(self.fields[field].column, row)?;
            format!("{value:.3}").replace('.', "").parse::<i64>().ok()
        };
        let best = |mut cells: Vec<_>| {
            let values = || cells.iter().filter_map(shown);
            let (least, most) = (values().min(), values().max());
            cells.retain(|cell| least != most && shown(cell) == most);
            cells
        };
        down.chain(across).flat_map(best).collect()
    }

    fn number(&self, column: usize, row: usize) -> Option<f64> {
        self.frame.columns()[column].get(row).ok()?.extract()
    }

    fn cell(&self, field: &Field, row: usize) -> String {
        let value = |part: usize| {
            self.frame.columns()[field.column + part].get(row).unwrap_or(AnyValue::Null)
        };
        let number = |part| value(part).extract::<f64>().unwrap_or_default();
        let digits = if field.kind == ColumnKind::Difference { 4 } else { 3 };
        let sd = field.sd.and_then(|column| self.number(column, row));
        let sd = sd.map(|sd| format!(" ± {sd:.digits$}")).unwrap_or_default();
        match field.kind {
            _ if value(0).is_null() => String::new(),
            ColumnKind::Text => value(0).str_value().into(),
            ColumnKind::Count => indicatif::HumanCount(number(0) as u64).to_string(),
            ColumnKind::PValue if number(0) < 0.001 => "<0.001".into(),
            ColumnKind::Ratio | ColumnKind::PValue => format!("{:.3}{sd}", number(0)),
            ColumnKind::Mean => format!("{:.1}", number(0)),
            ColumnKind::Estimate => {
                format!("{:.3}{sd} [{:.3}, {:.3}]", number(0), number(1), number(2))
            }
            ColumnKind::Difference => {
                format!("{:+.4}{sd} [{:+.4}, {:+.4}]", number(0), number(1), number(2))
            }
        }
    }

    /// Writes CSV with numbers at full precision, and text escaped so that a spreadsheet does not
    /// read it as a formula.
    pub(super) fn csv(&self) -> Result<String> {
        let escape_column = |column: &Column| {
            let name = escape_formula(column.name()).into();
            match column.str() {
                Ok(text) => Column::new(
                    name,
                    text.iter().map(|cell| cell.map(escape_formula)).collect::<Vec<_>>(),
                ),
                Err(_) => column.clone().with_name(name),
            }
        };
        let mut bytes = Vec::new();
        DataFrame::new_infer_height(self.frame.columns().iter().map(escape_column).collect())
            .and_then(|mut frame| CsvWriter::new(&mut bytes).finish(&mut frame))
            .map_err(Error::other)?;
        String::from_utf8(bytes).map_err(Error::other)
    }
}

/// Escapes text that a spreadsheet would read as a formula. A lone `-` is a label, so it is kept.
fn escape_formula(text: &str) -> String {
    let is_formula = text != "-" && text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
