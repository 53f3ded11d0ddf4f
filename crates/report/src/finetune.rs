//! An ensemble's scores before and after it was fine-tuned.

use indicatif::HumanCount;
use virgule_eval::metrics::{Comparison, Score, SetComparison};

use super::{
    printout::{Printout, about_intervals},
    table::Table,
};

/// System A of `comparison` is the ensemble before, and system B the one after. `caveats` are
/// what a reader must know before trusting the figures.
pub fn before_and_after(comparison: &Comparison, caveats: &[String]) -> Printout {
    let SetComparison { a, b, differences, .. } = &comparison.pooled;
    let marks = a.labels.iter().skip(1).filter(|(_, ratios)| ratios.support > 0);
    let marks = marks.map(|(symbol, _)| (format!("F1 {symbol}"), format!("labels/{symbol}/f1")));
    let overall = [
        ("F1 of all marks", "micro_f1_marks"),
        ("macro F1", "macro_f1"),
        ("sentence-end F1", "sentence_end/f1"),
    ];
    let rows: Vec<_> =
        overall.map(|(name, path)| (name.into(), path.into())).into_iter().chain(marks).collect();
    let of = |score: &Score| rows.iter().map(|(_, path)| score.estimate(path)).collect::<Vec<_>>();
    let changes = || rows.iter().map(|(_, path)| differences.get(path));
    let table = Table::default()
        .text("metric", rows.iter().map(|(name, _)| name))
        .estimates("before", of(a).into_iter())
        .estimates("after", of(b).into_iter())
        .ranked_across(2)
        .differences("change", changes().map(|change| Some(change?.estimate)));
    let mut printout = Printout::default();
    printout.add_paragraph(format!(
        "{} words. {}{}",
        HumanCount(a.words),
        about_intervals(&a.resampling, 1),
        caveats.iter().map(|caveat| format!(" {caveat}")).collect::<String>()
    ));
    printout.show(table.clone());
    printout.data = table;
    printout
}
