//! The rows of a sweep's grid, as a table with a column for each key and each mark.

use virgule_eval::sweep::{Sweep, SweepRow};

use super::{about_folds, about_set, one_change_rows, row_title, with_held_out};
use crate::{printout::sentences, table::Table};

/// The key whose grid is a learning curve.
pub(super) const TEXT_SHARE: &str = "train.text_share";

/// The row of each point's whole ensemble, without the baseline.
pub(super) fn points(rows: &[SweepRow]) -> Vec<usize> {
    (1..rows.len())
        .filter(|&row| !rows[row].grid.is_empty() && rows[row].grid != rows[row - 1].grid)
        .collect()
}

/// The row of `member` alone at the point whose whole ensemble is row number `point`. A member that
/// the point leaves unchanged has only the baseline's row, and a timing member has none.
pub(super) fn alone(rows: &[SweepRow], point: usize, member: &str) -> Option<usize> {
    let at =
        |grid: &[String]| rows.iter().position(|row| row.grid == grid && row.members == [member]);
    at(&rows[point].grid).or_else(|| at(&[]))
}

/// The table for a paper, and its caption. It has the points of the grid or, without a grid, the
/// rows that make one change.
pub(super) fn table(sweep: &Sweep) -> (String, Table) {
    let dev = &sweep.fitted_on;
    let metric = sweep.metric;
    let has_grid = !sweep.grid_keys.is_empty();
    let shown = if has_grid { [vec![0], points(&dev.rows)].concat() } else { one_change_rows(dev) };
    let rows: Vec<_> = shown.iter().map(|&index| &dev.rows[index]).collect();
    let mut table = if has_grid {
        with_keys(Table::default(), sweep, &rows, "baseline")
    } else {
        Table::default()
            .text("", shown.iter().map(|&index| row_title(sweep, index, SweepRow::name)))
    };
    if sweep.grid_keys.iter().any(|key| key == TEXT_SHARE) {
        table = table.counts("words of text", rows.iter().map(|row| row.training_words));
    }
    if rows.iter().any(|row| row.fitted) {
        table = table.text("fit", rows.iter().map(|row| if row.fitted { "folds" } else { "" }));
    }
    let figures = rows.iter().map(|row| row.measured.of(metric));
    let table = table.estimates(&metric.to_string(), figures).ranked();
    let caption = sentences([
        if has_grid { "The ensemble at each point of the grid." } else { "One change at a time." },
        &about_set(sweep, dev),
        &if has_grid { String::new() } else { about_folds(sweep) },
        if sweep.seeds.len() > 1 { "" } else { "Each row was trained with one seed." },
    ]);
    (caption, with_held_out(with_marks(table, &rows), sweep, &shown))
}

/// Adds a column for each key of the grid, which says `unset` in a row that is from no point of it.
pub(super) fn with_keys(mut table: Table, sweep: &Sweep, rows: &[&SweepRow], unset: &str) -> Table {
    for key in &sweep.grid_keys {
        table = table.text(key, rows.iter().map(|row| row.grid_value(key).map_or(unset, unquoted)));
    }
    table
}

/// Adds the F1 of each mark that any of the rows is scored on.
pub(super) fn with_marks(mut table: Table, rows: &[&SweepRow]) -> Table {
    let mut symbols = Vec::new();
    for (symbol, _) in rows.iter().flat_map(|row| row.measured.marks.iter()) {
        if !symbols.contains(&symbol) {
            symbols.push(symbol);
        }
    }
    for symbol in symbols {
        let f1 = rows.iter().map(|row| row.measured.marks.get(symbol).copied());
        table = table.means(&format!("F1 {symbol}"), f1).ranked();
    }
    table
}

/// A TOML value, without its quotes if it is a string.
pub(super) fn unquoted(value: &str) -> &str {
    value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value)
}
