//! A table is named columns of cells, with a display format for each.

use std::{collections::HashSet, iter::repeat_n, ops::Range};

use virgule_core::{error::Result, refuse};
use virgule_eval::metrics::{Estimate, Mean};

#[derive(Clone, Default)]
pub struct Table {
    columns: Vec<Column>,
    fields: Vec<Field>,
    /// Ranges of fields, whose highest value in each row is the best.
    rivals: Vec<Range<usize>>,
}

/// A column as CSV has it.
#[derive(Clone)]
struct Column {
    name: String,
    cells: Vec<Option<Cell>>,
}

#[derive(Clone)]
enum Cell {
    Text(String),
    Count(u64),
    Number(f64),
}

/// One or more columns that are shown as one.
#[derive(Clone)]
struct Field {
    title: String,
    /// The index of the field's first column.
    column: usize,
    kind: ColumnKind,
    /// The index of the column that holds its standard deviation between seeds, if it has one.
    sd: Option<usize>,
    /// Whether its highest value is the best.
    is_ranked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ColumnKind {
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
        let cells = cells.map(|cell| Some(Cell::Text(cell.as_ref().into())));
        self.field(title, ColumnKind::Text).column(title, cells)
    }

    pub(super) fn counts(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<u64>>>,
    ) -> Self {
        let cells = cells.map(|cell| cell.into().map(Cell::Count));
        self.field(title, ColumnKind::Count).column(title, cells)
    }

    pub(super) fn ratios(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        self.numbers(title, ColumnKind::Ratio, cells)
    }

    pub(super) fn mean_counts(self, title: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        self.numbers(title, ColumnKind::Mean, cells)
    }

    pub(super) fn p_values(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        self.numbers(title, ColumnKind::PValue, cells)
    }

    pub(super) fn estimates(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        self.intervals(title, ColumnKind::Estimate, cells)
    }

    pub(super) fn differences(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        self.intervals(title, ColumnKind::Difference, cells)
    }

    fn numbers(
        self,
        title: &str,
        kind: ColumnKind,
        cells: impl Iterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        self.field(title, kind).column(title, cells.map(|cell| cell.into().map(Cell::Number)))
    }

    fn intervals(
        self,
        title: &str,
        kind: ColumnKind,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        let cells: Vec<Option<Estimate>> = cells.map(Into::into).collect();
        let part = |of: fn(Estimate) -> Option<f64>| {
            cells.iter().map(move |cell| cell.and_then(of).map(Cell::Number))
        };
        self.field(title, kind)
            .column(title, part(|estimate| Some(estimate.value)))
            .column(&format!("{title} low"), part(|estimate| estimate.low))
            .column(&format!("{title} high"), part(|estimate| estimate.high))
            .with_sd(cells.iter().map(|cell| cell.and_then(|estimate| estimate.sd)).collect())
    }

    /// Adds ratios that are shown without their intervals.
    pub(super) fn means(self, title: &str, cells: impl Iterator<Item = Option<Mean>>) -> Self {
        let cells: Vec<_> = cells.collect();
        self.numbers(title, ColumnKind::Ratio, cells.iter().map(|cell| cell.map(|mean| mean.value)))
            .with_sd(cells.iter().map(|cell| cell.and_then(|mean| mean.sd)).collect())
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
        field.sd = Some(self.columns.len());
        let name = format!("{} sd", field.title);
        self.column(&name, cells.into_iter().map(|cell| cell.map(Cell::Number)))
    }

    /// Adds a column of one figure for each of `seeds`, if there are several. A row of `values` is
    /// empty if it does not have the figure.
    pub(super) fn by_seed(mut self, title: &str, seeds: &[u64], values: &[&[f64]]) -> Self {
        if seeds.len() > 1 {
            for (index, seed) in seeds.iter().enumerate() {
                let cells = values.iter().map(|row| row.get(index).copied());
                self = self.ratios(&format!("{title} seed {seed}"), cells);
            }
        }
        self
    }

    /// Keeps the first field, and then those of these `titles` in their order.
    pub(super) fn select(&self, titles: &[String]) -> Result<Self> {
        let mut indices = vec![0];
        for title in titles {
            let Some(index) = self.fields.iter().position(|field| field.title == *title) else {
                let known: Vec<_> =
                    self.fields[1..].iter().map(|field| format!("'{}'", field.title)).collect();
                refuse!("there is no column '{title}'; choose from {}", known.join(" "));
            };
            indices.push(index);
        }
        let mut table = Self::default();
        for index in indices {
            let field = &self.fields[index];
            let end = self.fields.get(index + 1).map_or(self.columns.len(), |next| next.column);
            let column = table.columns.len();
            let sd = field.sd.map(|sd| column + sd - field.column);
            table.fields.push(Field { column, sd, ..field.clone() });
            table.columns.extend_from_slice(&self.columns[field.column..end]);
        }
        Ok(table)
    }

    /// Stacks two tables for CSV output. Each table's rows stay under its own columns.
    pub(super) fn above(self, below: Self) -> Self {
        let upper_rows = self.height();
        let lower_rows = below.height();
        let mut table = Self::default();
        for Column { name, cells } in self.columns {
            table = table.column(&name, cells.into_iter().chain(repeat_n(None, lower_rows)));
        }
        for Column { name, cells } in below.columns {
            table = table.column(&name, repeat_n(None, upper_rows).chain(cells));
        }
        table
    }

    fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    fn field(mut self, title: &str, kind: ColumnKind) -> Self {
        let title = title.into();
        let column = self.columns.len();
        self.fields.push(Field { title, column, kind, sd: None, is_ranked: false });
        self
    }

    fn column(mut self, name: &str, cells: impl Iterator<Item = Option<Cell>>) -> Self {
        self.columns.push(Column { name: name.into(), cells: cells.collect() });
        let height = self.height();
        assert!(self.columns.iter().all(|column| column.cells.len() == height), "{name} is ragged");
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
        [header].into_iter().chain((0..self.height()).map(row)).collect()
    }

    /// The row and the field of each cell that is the best, as far as its shown digits tell.
    pub(super) fn best_cells(&self) -> HashSet<(usize, usize)> {
        let rows = || 0..self.height();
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
            let least = values().min();
            let most = values().max();
            cells.retain(|cell| least != most && shown(cell) == most);
            cells
        };
        down.chain(across).flat_map(best).collect()
    }

    fn number(&self, column: usize, row: usize) -> Option<f64> {
        match self.columns[column].cells[row] {
            Some(Cell::Number(number)) => Some(number),
            Some(Cell::Count(count)) => Some(count as f64),
            Some(Cell::Text(_)) | None => None,
        }
    }

    fn cell(&self, field: &Field, row: usize) -> String {
        let number = |part: usize| self.number(field.column + part, row).unwrap_or_default();
        let has_interval = || self.number(field.column + 1, row).is_some();
        let digits = if field.kind == ColumnKind::Difference { 4 } else { 3 };
        let sd = field.sd.and_then(|column| self.number(column, row));
        let sd = sd.map(|sd| format!(" ± {sd:.digits$}")).unwrap_or_default();
        match (&self.columns[field.column].cells[row], field.kind) {
            (None, _) => String::new(),
            (Some(Cell::Text(text)), _) => text.clone(),
            (Some(Cell::Count(count)), _) => indicatif::HumanCount(*count).to_string(),
            (_, ColumnKind::PValue) if number(0) < 0.001 => "<0.001".into(),
            (_, ColumnKind::Mean) => format!("{:.1}", number(0)),
            (_, ColumnKind::Estimate) if has_interval() => {
                format!("{:.3}{sd} [{:.3}, {:.3}]", number(0), number(1), number(2))
            }
            (_, ColumnKind::Difference) if has_interval() => {
                format!("{:+.4}{sd} [{:+.4}, {:+.4}]", number(0), number(1), number(2))
            }
            (_, ColumnKind::Difference) => format!("{:+.4}{sd}", number(0)),
            _ => format!("{:.3}{sd}", number(0)),
        }
    }

    /// Writes CSV with numbers at full precision, and text escaped so that a spreadsheet does not
    /// read it as a formula.
    pub(super) fn csv(&self) -> String {
        let line = |field: &dyn Fn(&Column) -> String| {
            self.columns.iter().map(field).collect::<Vec<_>>().join(",") + "\n"
        };
        let row = |row: usize| {
            line(&|column| match &column.cells[row] {
                None => String::new(),
                Some(Cell::Text(text)) => csv_text(text),
                Some(Cell::Count(count)) => count.to_string(),
                Some(Cell::Number(number)) => format!("{number:?}"),
            })
        };
        line(&|column| csv_text(&column.name)) + &(0..self.height()).map(row).collect::<String>()
    }
}

/// Empty text is quoted, which tells it from a missing value.
fn csv_text(text: &str) -> String {
    let text = escape_formula(text);
    let needs_quotes = text.is_empty() || text.contains([',', '"', '\n', '\r']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// Escapes text that a spreadsheet would read as a formula. A lone `-` is a label, so it is kept.
fn escape_formula(text: &str) -> String {
    let is_formula = text != "-" && text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_quotes_what_it_must_and_keeps_stacked_tables_apart() {
        let upper = Table::default()
            .text("a,b", ["", "say \"no\"\n", "=1"].into_iter())
            .ratios("F1", [Some(1.), None, Some(0.1 + 0.2)].into_iter());
        let lower = Table::default().counts("words", [1234u64].into_iter());
        let expected = "\"a,b\",F1,words\n\"\",1.0,\n\"say \"\"no\"\"\n\",,\n\
                        '=1,0.30000000000000004,\n,,1234\n";
        assert_eq!(upper.above(lower).csv(), expected);
    }
}
