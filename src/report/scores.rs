//! Scores as tables.

use super::table::Table;
use crate::metrics::{FileScores, Ratios, Score, Scores, SetScores};

/// The members' and the ensemble's scores on each set of a run, for a terminal.
pub(crate) fn run_scores(scores: &Scores) -> String {
    let table = |(name, set): (&String, &SetScores)| {
        format!("{name}, {} words\n{}", set.ensemble.words, systems(set))
    };
    let tables = scores.sets.iter().map(table);
    tables.chain(scores.unlabelled.iter().map(unlabelled)).collect::<Vec<_>>().join("\n")
}

/// One system's scores on each set, in full.
pub(crate) fn file_scores(scores: &FileScores) -> String {
    let tables = |(name, score): (&str, &Score)| {
        let name = if name == "." { String::new() } else { format!("{name}, ") };
        format!("{name}{} words\n{}\n{}", score.words, labels(score), confusion(score))
    };
    let pooled = (scores.sets.0.len() > 1).then_some(("all sets together", &scores.pooled));
    let tables = scores.sets.iter().chain(pooled).map(tables);
    tables.chain(scores.unlabelled.iter().map(unlabelled)).collect::<Vec<_>>().join("\n")
}

fn unlabelled(set: &String) -> String {
    format!("{set}: unlabelled, so it has no score\n")
}

pub(super) fn systems(set: &SetScores) -> Table {
    let symbols = || set.ensemble.confusion.iter().map(|(symbol, _)| symbol).skip(1);
    let row = |(name, score): (&str, &Score)| {
        let overall = [score.sentence_end.f1, score.macro_f1, score.micro_f1_marks].map(Some);
        let by_label = symbols().map(|symbol| score.labels.get(symbol).map(|ratios| ratios.f1));
        let figures =
            overall.into_iter().chain(by_label).map(|f1| f1.map(figure).unwrap_or_default());
        [name.to_owned()].into_iter().chain(figures).collect()
    };
    let header = ["F1", "sentence end", "macro", "micro"].into_iter().chain(symbols());
    Table { header: header.map(Into::into).collect(), rows: set.systems().map(row).collect() }
}

fn labels(score: &Score) -> Table {
    let row = |name: &str, ratios: &Ratios| {
        let [precision, recall, f1] = [ratios.precision, ratios.recall, ratios.f1].map(figure);
        vec![name.into(), precision, recall, f1, ratios.support.to_string()]
    };
    let mean = Ratios {
        precision: score.macro_precision,
        recall: score.macro_recall,
        f1: score.macro_f1,
        support: score.words,
    };
    let mut rows: Vec<_> =
        score.labels.iter().map(|(symbol, ratios)| row(symbol, ratios)).collect();
    rows.push(row("macro (subtask 2)", &mean));
    rows.push(row("sentence end (subtask 1)", &score.sentence_end));
    rows.push(row("IWSLT (micro over , . ?)", &score.iwslt));
    Table { header: ["", "precision", "recall", "F1", "support"].map(Into::into).into(), rows }
}

fn confusion(score: &Score) -> Table {
    let symbols = score.confusion.iter().map(|(symbol, _)| symbol);
    let rows = score.confusion.iter().map(|(gold, row)| {
        [gold.to_owned()]
            .into_iter()
            .chain(row.iter().map(|(_, words)| words.to_string()))
            .collect()
    });
    let header = ["gold \\ predicted"].into_iter().chain(symbols).map(Into::into).collect();
    Table { header, rows: rows.collect() }
}

fn figure(ratio: f64) -> String {
    format!("{ratio:.3}")
}
