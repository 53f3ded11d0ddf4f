//! Scores as tables.

use indicatif::HumanCount;

use super::{
    printout::{Markup, Printout, about_intervals},
    table::{ColumnKind, Table},
};
use crate::metrics::{FileScores, Score, Scores, SetScores};

/// The members' and the ensemble's scores on each set of a run, for a terminal.
pub fn run_scores(scores: &Scores) -> String {
    let mut printout = Printout::default();
    for (name, set) in &scores.sets {
        printout.add_paragraph(heading(name, &set.ensemble));
        printout.show(by_label(systems(set), set));
    }
    scores.unlabelled.iter().for_each(|set| printout.add_paragraph(unlabelled(set)));
    printout.render(Markup::Text)
}

/// One system's scores on each set, in full.
pub fn file_scores(scores: &FileScores) -> Printout {
    let pooled = (scores.sets.0.len() > 1).then_some(("all sets together", &scores.pooled));
    let sets: Vec<_> = scores.sets.iter().chain(pooled).collect();
    let mut printout = Printout::default();
    for &(name, score) in &sets {
        printout.add_paragraph(heading(name, score));
        printout.show(ratios(Table::default(), &lines(score).collect::<Vec<_>>()));
        printout.show(confusion(score));
    }
    scores.unlabelled.iter().for_each(|set| printout.add_paragraph(unlabelled(set)));
    let (names, lines): (Vec<_>, Vec<_>) =
        sets.iter().flat_map(|&(name, score)| lines(score).map(move |line| (name, line))).unzip();
    let predicted_as = |table: Table, (symbol, _): (&str, _)| {
        let words = |line: &Line| line.score.confusion.get(line.name)?.get(symbol).copied();
        table.counts(&format!("predicted as {symbol}"), lines.iter().map(words))
    };
    let table = ratios(Table::default().text("set", names.iter()), &lines);
    printout.data = scores.pooled.confusion.iter().fold(table, predicted_as);
    printout
}

fn heading(set: &str, score: &Score) -> String {
    let set = if set == "." { String::new() } else { format!("{set}, ") };
    format!("{set}{} words. {}", HumanCount(score.words), about_intervals(&score.resampling))
}

fn unlabelled(set: &str) -> String {
    format!("{set}: unlabelled, so it has no score")
}

fn systems(set: &SetScores) -> Table {
    let estimates = |path| set.systems().map(move |(_, score)| score.estimate(path));
    Table::default()
        .text("", set.systems().map(|(name, _)| name))
        .estimates("sentence-end F1", ColumnKind::Estimate, estimates("sentence_end/f1"))
        .estimates("macro F1", ColumnKind::Estimate, estimates("macro_f1"))
}

/// Adds each mark's F1.
fn by_label(table: Table, set: &SetScores) -> Table {
    let table = set.ensemble.confusion.iter().skip(1).fold(table, |table, (symbol, _)| {
        let f1 = set.systems().map(|(_, score)| score.labels.get(symbol).map(|ratios| ratios.f1));
        table.numbers(&format!("F1 {symbol}"), ColumnKind::Ratio, f1)
    });
    set.ensemble.marks_before.iter().fold(table, |table, (symbol, _)| {
        let f1 = set.systems().map(|(_, score)| score.marks_before.get(symbol).map(|own| own.f1));
        table.numbers(&format!("F1 {symbol}"), ColumnKind::Ratio, f1)
    })
}

/// A row of precision, recall and F1.
struct Line<'a> {
    name: &'a str,
    score: &'a Score,
    /// The prefix of the three ratios' paths in the score.
    path: String,
    support: u64,
}

fn lines(score: &Score) -> impl Iterator<Item = Line<'_>> {
    let line = move |name, path: &str, support| Line { name, score, path: path.into(), support };
    let labels = score
        .labels
        .iter()
        .map(move |(l, ratios)| line(l, &format!("labels/{l}/"), ratios.support));
    let before = score.marks_before.iter();
    let before = before.map(move |(l, own)| line(l, &format!("marks_before/{l}/"), own.support));
    labels.chain(before).chain([
        line("macro (subtask 2)", "macro_", score.words),
        line("sentence end (subtask 1)", "sentence_end/", score.sentence_end.support),
        line("IWSLT (micro over , . ?)", "iwslt/", score.iwslt.support),
    ])
}

fn ratios(table: Table, lines: &[Line]) -> Table {
    let of =
        |ratio| lines.iter().map(move |line| line.score.estimate(&format!("{}{ratio}", line.path)));
    table
        .text("label", lines.iter().map(|line| line.name))
        .estimates("precision", ColumnKind::Estimate, of("precision"))
        .estimates("recall", ColumnKind::Estimate, of("recall"))
        .estimates("F1", ColumnKind::Estimate, of("f1"))
        .counts("support", lines.iter().map(|line| line.support))
}

fn confusion(score: &Score) -> Table {
    let symbols = || score.confusion.iter().map(|(symbol, _)| symbol);
    symbols().fold(Table::default().text("gold \\ predicted", symbols()), |table, predicted| {
        table.counts(predicted, score.confusion.iter().map(|(_, row)| row.get(predicted).copied()))
    })
}
