//! A sweep as tables.

use indicatif::HumanCount;
use serde_json::json;
use virgule_core::spec::Metric;

use super::{
    printout::{Printout, about_intervals},
    table::{ColumnKind, Table},
};
use crate::sweep::{SetRows, Sweep, SweepRow};

/// Shows the rows that make one change each, the best row for each cost, and the winner. With
/// `all`, it shows every row. The CSV always has every row.
pub fn sweep(sweep: &Sweep, all: bool) -> Printout {
    let (dev, metric) = (&sweep.fitted_on, sweep.metric);
    let mut printout = Printout::default();
    printout.add_paragraph(format!(
        "{}, {} words, {} rows. {} The baseline is the run's own ensemble. p is from a paired \
         permutation test against it and allows for all the rows; a difference is real if p is at \
         most 0.05.",
        dev.set,
        HumanCount(dev.words as u64),
        HumanCount(dev.rows.len() as u64),
        about_intervals(&dev.resampling),
    ));
    if let Some(folds) = sweep.folds.as_ref().filter(|_| dev.rows.iter().any(|row| row.fitted)) {
        printout.add_paragraph(format!(
            "A row marked \"folds\" is fitted on {0}. It is scored there in {folds}, each by a fit \
             to the others, and on any other split by a fit to all of {0}.",
            dev.set
        ));
    }
    let mut shown: Vec<_> = (0..dev.rows.len()).collect();
    if all {
        let score = |row: usize| dev.rows[row].measured.of(metric).value;
        shown.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        printout.add_paragraph("Every row, the best first:");
    } else {
        shown.retain(|&row| is_one_change(&dev.rows[row], dev.rows[0].members.len()));
        printout.add_paragraph("One change at a time:");
    }
    printout.show(summary(sweep, &shown));
    let cost = if dev.is_timed() { "speed" } else { "number of members, as some are not timed" };
    printout.add_paragraph(format!(
        "The best for each {cost}. Being chosen on {} flatters them:",
        dev.set
    ));
    printout.show(summary(sweep, &dev.frontier(metric)));
    printout.add_paragraph(format!(
        "The winner: {}. On words that it was not chosen on:",
        dev.rows[sweep.best].name()
    ));
    match winner(sweep) {
        Some(table) => printout.show(table),
        None => printout.add_paragraph(
            "There are none: the split is too short for folds, and no other has labels.",
        ),
    }
    for other in &sweep.held_out {
        printout.add_paragraph(format!("{}: {}", other.set, about_intervals(&other.resampling)));
    }
    printout.data = data(sweep);
    printout
}

/// A point of the grid is one change, however many keys it sets, and so is a fit.
fn is_one_change(row: &SweepRow, members: usize) -> bool {
    let is_subset = (2..members.saturating_sub(1)).contains(&row.members.len());
    row.fitted || !row.grid.is_empty() || (row.changes.len() <= 1 && !is_subset)
}

fn summary(sweep: &Sweep, shown: &[usize]) -> Table {
    let metric = sweep.metric;
    let rows = || shown.iter().map(|&index| &sweep.fitted_on.rows[index]);
    let compared = || shown.iter().zip(rows()).map(|(&index, row)| (index > 0).then_some(row));
    let mut table = Table::default()
        .text("", rows().map(SweepRow::name))
        .estimates(
            &metric.to_string(),
            ColumnKind::Estimate,
            rows().map(|row| row.measured.of(metric)),
        )
        .estimates(
            "difference",
            ColumnKind::Difference,
            compared().map(|row| Some(row?.measured.difference.estimate)),
        )
        .numbers("p", ColumnKind::PValue, compared().map(|row| Some(row?.adjusted_p_value)))
        .text("real", compared().map(|row| row.map_or("", verdict)));
    if rows().any(|row| row.fitted) {
        table = table.text("fit", rows().map(|row| if row.fitted { "folds" } else { "" }));
    }
    for other in &sweep.held_out {
        let figures = shown.iter().map(|&index| other.rows[index].measured.of(metric).value);
        table = table.numbers(&other.set, ColumnKind::Ratio, figures);
    }
    table.counts("words/s", rows().map(speed))
}

fn winner(sweep: &Sweep) -> Option<Table> {
    let by_folds =
        sweep.chosen_by_folds.as_ref().zip(sweep.folds.as_ref()).map(|(chosen, folds)| {
            (format!("{}, choosing anew in {folds}", sweep.fitted_on.set), chosen)
        });
    let held_out =
        sweep.held_out.iter().map(|set| (set.set.clone(), &set.rows[sweep.best].measured));
    let rows: Vec<_> = by_folds.into_iter().chain(held_out).collect();
    let measured = || rows.iter().map(|(_, measured)| measured);
    (!rows.is_empty()).then(|| {
        Table::default()
            .text("", rows.iter().map(|(name, _)| name))
            .estimates(
                &sweep.metric.to_string(),
                ColumnKind::Estimate,
                measured().map(|m| m.of(sweep.metric)),
            )
            .estimates(
                "difference",
                ColumnKind::Difference,
                measured().map(|m| m.difference.estimate),
            )
            .numbers("p, as one test", ColumnKind::PValue, measured().map(|m| m.difference.p_value))
    })
}

fn data(sweep: &Sweep) -> Table {
    let sets = || [&sweep.fitted_on].into_iter().chain(&sweep.held_out);
    let in_sets = || sets().flat_map(|set| set.rows.iter().map(move |row| (set, row)));
    let rows = || in_sets().map(|(_, row)| row);
    let fit = |(set, row): (&SetRows, &SweepRow)| match (row.fitted, &sweep.folds) {
        (true, Some(folds)) if set.set == sweep.fitted_on.set => folds.clone(),
        (true, _) => sweep.fitted_on.set.clone(),
        (false, _) => String::new(),
    };
    let is_winner = |(set, row): (&SetRows, &SweepRow)| {
        if std::ptr::eq(row, &set.rows[sweep.best]) { "yes" } else { "no" }
    };
    let table = Table::default()
        .text("set", in_sets().map(|(set, _)| &set.set))
        .text("row", rows().map(SweepRow::name))
        .text("members", rows().map(|row| row.members.join(" ")))
        .text("member weights", rows().map(|row| json!(row.weights).to_string()))
        .text("label weights", rows().map(|row| json!(row.vote.label_weights).to_string()))
        .text("rule", rows().map(|row| row.vote.rule.to_string()))
        .text("tie break", rows().map(|row| row.vote.tie_break.to_string()))
        .text("fitted on", in_sets().map(fit))
        .text("winner", in_sets().map(is_winner))
        .text("resampled", in_sets().map(|(set, _)| &set.resampling.unit));
    let figure = |table: Table, &metric: &Metric| {
        table.estimates(
            &metric.to_string(),
            ColumnKind::Estimate,
            rows().map(|row| row.measured.of(metric)),
        )
    };
    (Metric::ALL.iter().fold(table, figure))
        .estimates(
            "difference",
            ColumnKind::Difference,
            rows().map(|row| row.measured.difference.estimate),
        )
        .numbers("p", ColumnKind::PValue, rows().map(|row| row.measured.difference.p_value))
        .numbers("adjusted p", ColumnKind::PValue, rows().map(|row| row.adjusted_p_value))
        .text("real", rows().map(verdict))
        .counts("words/s", rows().map(speed))
}

pub(super) fn verdict(row: &SweepRow) -> &'static str {
    match (row.real, row.measured.difference.estimate.value > 0.) {
        (false, _) => "no",
        (true, true) => "better",
        (true, false) => "worse",
    }
}

pub(super) fn speed(row: &SweepRow) -> Option<u64> {
    row.words_per_second.map(|speed| speed.round() as u64)
}
