//! A comparison of two systems as tables.

use indicatif::HumanCount;
use virgule_core::spec::Metric;

use super::{
    printout::{Printout, about_intervals},
    table::{ColumnKind, Table},
};
use crate::metrics::Comparison;

pub fn comparison(comparison: &Comparison) -> Printout {
    let Comparison { a, resampling, .. } = comparison;
    let mut printout = Printout::default();
    printout.add_paragraph(format!(
        "{} words. {}",
        HumanCount(a.words),
        about_intervals(&a.resampling)
    ));
    printout.show(scores(comparison));
    printout.add_paragraph(format!(
        "p is from a two-sided paired permutation test that swaps those same units. It and the \
         intervals of the differences take {} resamples.",
        resampling.resamples
    ));
    printout.show(changes(comparison));
    printout.add_paragraph(
        "Agreement is a label's F1 with one system as the gold. The counts are of the words with \
         that gold label on which A and B differ: B is right, A is right, or neither is.",
    );
    printout.data = scores(comparison).above(changes(comparison));
    printout
}

fn scores(Comparison { a, b, differences, .. }: &Comparison) -> Table {
    Table::default()
        .text("metric", Metric::ALL.iter().map(Metric::to_string))
        .estimates("A", ColumnKind::Estimate, differences.iter().map(|(path, _)| a.estimate(path)))
        .estimates("B", ColumnKind::Estimate, differences.iter().map(|(path, _)| b.estimate(path)))
        .estimates("B minus A", ColumnKind::Difference, differences.iter().map(|(_, d)| d.estimate))
        .numbers("p", ColumnKind::PValue, differences.iter().map(|(_, d)| d.p_value))
}

fn changes(comparison: &Comparison) -> Table {
    let rows = || comparison.labels.iter().chain([("all", &comparison.changes)]);
    let agreement = rows().map(|(symbol, _)| comparison.agreement.get(symbol).copied());
    Table::default()
        .text("label", rows().map(|(symbol, _)| symbol))
        .numbers("agreement", ColumnKind::Ratio, agreement)
        .counts("corrections", rows().map(|(_, changes)| changes.corrections))
        .counts("new errors", rows().map(|(_, changes)| changes.new_errors))
        .counts("changed errors", rows().map(|(_, changes)| changes.changed_errors))
}
