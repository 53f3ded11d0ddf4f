//! A comparison of two systems as tables.

use indicatif::HumanCount;

use super::{
    sheet::{Sheet, about_intervals},
    table::{Kind, Table},
};
use crate::{metrics::Comparison, spec::Metric};

pub(crate) fn comparison(comparison: &Comparison) -> Sheet {
    let Comparison { a, resampling, .. } = comparison;
    let mut sheet = Sheet::default();
    sheet.say(format!("{} words. {}", HumanCount(a.words), about_intervals(&a.resampling)));
    sheet.show(scores(comparison));
    sheet.say(format!(
        "p is from a two-sided paired permutation test that swaps those same units. It and the \
         intervals of the differences take {} resamples.",
        resampling.resamples
    ));
    sheet.show(changes(comparison));
    sheet.say(
        "Agreement is a label's F1 with one system as the gold. The counts are of the words with \
         that gold label on which A and B differ: B is right, A is right, or neither is.",
    );
    sheet.data = scores(comparison).above(changes(comparison));
    sheet
}

fn scores(Comparison { a, b, differences, .. }: &Comparison) -> Table {
    Table::default()
        .text("metric", Metric::ALL.iter().map(Metric::to_string))
        .estimates("A", Kind::Estimate, differences.iter().map(|(path, _)| a.estimate(path)))
        .estimates("B", Kind::Estimate, differences.iter().map(|(path, _)| b.estimate(path)))
        .estimates("B minus A", Kind::Difference, differences.iter().map(|(_, d)| d.estimate))
        .numbers("p", Kind::PValue, differences.iter().map(|(_, d)| d.p_value))
}

fn changes(comparison: &Comparison) -> Table {
    let rows = || comparison.labels.iter().chain([("all", &comparison.changes)]);
    let agreement = rows().map(|(symbol, _)| comparison.agreement.get(symbol).copied());
    Table::default()
        .text("label", rows().map(|(symbol, _)| symbol))
        .numbers("agreement", Kind::Ratio, agreement)
        .counts("corrections", rows().map(|(_, changes)| changes.corrections))
        .counts("new errors", rows().map(|(_, changes)| changes.new_errors))
        .counts("changed errors", rows().map(|(_, changes)| changes.changed_errors))
}
