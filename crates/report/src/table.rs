//! A table is a polars frame, and the way in which each of its columns is shown.

use std::{collections::HashSet, fmt::Display};

use indicatif::HumanCount;
use polars::prelude::{AnyValue, Column, DataFrame, Schema};
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_eval::metrics::{Estimate, Mean};

#[derive(Clone, Default)]
pub struct Table {
    pub(super) frame: DataFrame,
    fields: Vec<Field>,
}

/// The column named `title`, which is shown together with any of its `low`, `high` and `sd`.
#[derive(Clone)]
struct Field {
    title: String,
    kind: FieldKind,
    ranking: Option<Ranking>,
}

#[derive(Clone, Copy, PartialEq)]
enum FieldKind {
    Text,
    Count,
    Ratio,
    /// A mean of counts.
    Mean,
    PValue,
    /// Like `Ratio`, but shown with signs.
    Difference,
}

/// The cells among which the highest value is the best.
#[derive(Clone, Copy, PartialEq)]
enum Ranking {
    Column,
    Row,
}

impl Table {
    pub fn text<S: AsRef<str>>(self, title: &str, cells: impl Iterator<Item = S>) -> Self {
        let cells: Vec<_> = cells.map(|cell| cell.as_ref().to_owned()).collect();
        self.field(FieldKind::Text, Column::new(title.into(), cells))
    }

    pub(super) fn counts(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<u64>>>,
    ) -> Self {
        let cells: Vec<Option<u64>> = cells.map(Into::into).collect();
        self.field(FieldKind::Count, Column::new(title.into(), cells))
    }

    pub(super) fn ratios(self, title: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        self.field(FieldKind::Ratio, numbers(title, cells))
    }

    pub(super) fn mean_counts(self, title: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        self.field(FieldKind::Mean, numbers(title, cells))
    }

    pub(super) fn p_values(self, title: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        self.field(FieldKind::PValue, numbers(title, cells))
    }

    /// Adds ratios that are shown without their intervals.
    pub(super) fn means(self, title: &str, cells: impl Iterator<Item = Option<Mean>>) -> Self {
        let cells: Vec<_> = cells.collect();
        self.ratios(title, cells.iter().map(|&cell| Some(cell?.value)))
            .with_sd(cells.iter().map(|&cell| cell?.sd))
    }

    pub(super) fn estimates(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        let cells: Vec<Option<Estimate>> = cells.map(Into::into).collect();
        self.ratios(title, cells.iter().map(|&cell| Some(cell?.value)))
            .with_part("low", cells.iter().map(|&cell| cell?.low))
            .with_part("high", cells.iter().map(|&cell| cell?.high))
            .with_sd(cells.iter().map(|&cell| cell?.sd))
    }

    pub(super) fn differences(
        self,
        title: &str,
        cells: impl Iterator<Item = impl Into<Option<Estimate>>>,
    ) -> Self {
        let mut table = self.estimates(title, cells);
        table.last_field().kind = FieldKind::Difference;
        table
    }

    /// Adds a column of one figure for each of `seeds`, if there are several. A row of `values` is
    /// empty if it does not have the figure.
    pub(super) fn by_seed(
        mut self,
        title: &str,
        seeds: impl ExactSizeIterator<Item = impl Display>,
        values: &[&[f64]],
    ) -> Self {
        if seeds.len() > 1 {
            for (index, seed) in seeds.enumerate() {
                let cells = values.iter().map(|row| row.get(index).copied());
                self = self.ratios(&format!("{title} seed {seed}"), cells);
            }
        }
        self
    }

    /// Says that the highest value of the last field is the best.
    pub(super) fn ranked(mut self) -> Self {
        self.last_field().ranking = Some(Ranking::Column);
        self
    }

    /// Says that in each row, the highest value of the last `fields` is the best.
    pub(super) fn ranked_across(mut self, fields: usize) -> Self {
        for field in self.fields.iter_mut().rev().take(fields) {
            field.ranking = Some(Ranking::Row);
        }
        self
    }

    /// Keeps the first field, and then those of these `titles` in their order.
    pub(super) fn select(&self, titles: &[String]) -> Result<Self> {
        let mut fields = vec![self.fields[0].clone()];
        for title in titles {
            let Some(field) = self.fields.iter().find(|field| field.title == *title) else {
                let known: Vec<_> =
                    self.fields[1..].iter().map(|field| format!("'{}'", field.title)).collect();
                refuse!("there is no column '{title}'; choose from {}", known.join(" "));
            };
            if fields.iter().all(|kept| kept.title != *title) {
                fields.push(field.clone());
            }
        }
        let names = fields
            .iter()
            .flat_map(|field| ["", " low", " high", " sd"].map(|part| field.title.clone() + part))
            .filter(|name| self.frame.schema().contains(name));
        Ok(Self { frame: self.frame.select(names).map_err(Error::other)?, fields })
    }

    /// Stacks two tables for a file. A row is empty in the columns that only the other table has.
    pub(super) fn above(self, below: Self) -> Self {
        let mut schema = Schema::clone(self.frame.schema());
        schema.merge_from_ref(below.frame.schema());
        let widened = |table: Self| {
            let mut frame = DataFrame::full_null(&schema, table.frame.height());
            for column in table.frame.into_columns() {
                frame.with_column(column).expect("it has the frame's height");
            }
            frame
        };
        let frame = widened(self).vstack(&widened(below)).expect("both have one schema");
        Self { frame, fields: Vec::new() }
    }

    fn field(mut self, kind: FieldKind, mut column: Column) -> Self {
        // Users name members, marks and keys, and a frame cannot have two columns of one name.
        while self.frame.schema().contains(column.name()) {
            column.rename(format!("{} ", column.name()).into());
        }
        self.fields.push(Field { title: column.name().to_string(), kind, ranking: None });
        self.column(column)
    }

    fn last_field(&mut self) -> &mut Field {
        self.fields.last_mut().expect("a field comes first")
    }

    fn with_sd(self, cells: impl Iterator<Item = Option<f64>> + Clone) -> Self {
        if cells.clone().any(|sd| sd.is_some()) { self.with_part("sd", cells) } else { self }
    }

    /// Adds a column that is shown as a part of the last field.
    fn with_part(mut self, part: &str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        let name = format!("{} {part}", self.last_field().title);
        self.column(numbers(&name, cells))
    }

    fn column(mut self, column: Column) -> Self {
        self.frame.hstack_mut(&[column]).expect("columns are alike in length, and not in name");
        self
    }

    /// For each field, whether it holds text and not numbers.
    pub(super) fn is_text(&self) -> Vec<bool> {
        self.fields.iter().map(|field| field.kind == FieldKind::Text).collect()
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
        let ranked = |ranking| {
            (0..self.fields.len()).filter(move |&field| self.fields[field].ranking == Some(ranking))
        };
        let down = ranked(Ranking::Column).map(|field| rows().map(|row| (row, field)).collect());
        let across = rows().map(|row| ranked(Ranking::Row).map(|field| (row, field)).collect());
        let shown = |&(row, field): &(usize, usize)| {
            let value: f64 = self.value(&self.fields[field].title, row).extract()?;
            format!("{value:.3}").parse::<f64>().ok()
        };
        let best = |mut cells: Vec<_>| {
            let least = cells.iter().filter_map(shown).reduce(f64::min);
            let most = cells.iter().filter_map(shown).reduce(f64::max);
            cells.retain(|cell| least != most && shown(cell) == most);
            cells
        };
        down.chain(across).flat_map(best).collect()
    }

    /// A cell, which is null if there is no such column.
    fn value(&self, name: &str, row: usize) -> AnyValue<'_> {
        let Some(column) = self.frame.get_column_index(name) else { return AnyValue::Null };
        self.frame.columns()[column].get(row).expect("the table has this row")
    }

    fn cell(&self, Field { title, kind, .. }: &Field, row: usize) -> String {
        if *kind == FieldKind::Text {
            return self.value(title, row).str_value().into();
        }
        let part = |suffix: &str| self.value(&format!("{title}{suffix}"), row).extract::<f64>();
        let shown = |number: f64| match kind {
            FieldKind::Count => HumanCount(number as u64).to_string(),
            FieldKind::Mean => format!("{number:.1}"),
            FieldKind::PValue if number < 0.001 => "<0.001".into(),
            FieldKind::Difference => format!("{number:+.4}"),
            _ => format!("{number:.3}"),
        };
        let mut cell = part("").map(shown).unwrap_or_default();
        if let Some(sd) = part(" sd") {
            cell += &format!(" ± {}", shown(sd).trim_start_matches('+'));
        }
        if let Some((low, high)) = part(" low").zip(part(" high")) {
            cell += &format!(" [{}, {}]", shown(low), shown(high));
        }
        cell
    }
}

fn numbers(name: &str, cells: impl Iterator<Item = Option<f64>>) -> Column {
    Column::new(name.into(), cells.collect::<Vec<_>>())
}
