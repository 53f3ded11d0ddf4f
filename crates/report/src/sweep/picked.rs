//! One table of a sweep, with the paper's ablations or with rows and columns that the user names.

use virgule_core::{
    error::Result,
    message::Setting,
    refuse,
    vote::{Rule, TieBreak},
};
use virgule_eval::sweep::{Sweep, SweepRow};
use virgule_spec::Metric;

use super::{
    about_folds, about_set, grid, one_seed_caveat, row_title, with_comparison, with_each_seed,
};
use crate::{
    printout::{Printout, sentences},
    table::Table,
};

pub enum PickedRows<'a> {
    /// Each member, the vote, the vote without the hyphen's double count, and other tie-breaks.
    Paper,
    /// These rows, by the names that a sweep prints.
    Named(&'a [String]),
}

/// With no `columns`, the table has the task's two scores and the test against the baseline.
pub fn picked_table(sweep: &Sweep, rows: PickedRows, columns: &[String]) -> Result<Printout> {
    let all = &sweep.fitted_on.rows;
    let shown = match rows {
        PickedRows::Paper => paper_rows(all)?,
        PickedRows::Named(names) => {
            names.iter().map(|name| row_named(all, name)).collect::<Result<_>>()?
        }
    };
    let rows: Vec<_> = shown.iter().map(|&index| &all[index]).collect();
    let names =
        shown.iter().map(|&index| row_title(sweep, index, |row| readable_name(row, &all[0])));
    let mut table = with_comparison(Table::default().text("system", names), sweep, &shown);
    for metric in Metric::ALL.into_iter().filter(|&metric| metric != sweep.metric) {
        let figures = rows.iter().map(|row| row.measured.of(metric));
        table = table.estimates(&metric.to_string(), figures).ranked();
    }
    let mut columns = columns.to_vec();
    if columns.is_empty() {
        columns.extend([Metric::SentenceEndF1, Metric::MacroF1].map(|metric| metric.to_string()));
        columns.extend(["difference", "p"].map(String::from));
    }
    let table = grid::with_marks(table, &rows).select(&columns)?;
    let mut metrics = Metric::ALL.to_vec();
    metrics.retain(|metric| columns.contains(&metric.to_string()));
    let mut printout = Printout::default();
    printout.data = with_each_seed(table.clone(), sweep, &rows, &metrics);
    let about_test = format!(
        "A difference is in {} from the vote, and p allows for all {} rows of the sweep.",
        sweep.metric,
        all.len()
    );
    let folds = if rows.iter().any(|row| row.fitted) { about_folds(sweep) } else { String::new() };
    let about_set = about_set(sweep, &sweep.fitted_on);
    printout.add_paragraph(sentences([&about_set, &about_test, &folds, &one_seed_caveat(sweep)]));
    printout.show(table);
    Ok(printout)
}

fn row_named(rows: &[SweepRow], name: &str) -> Result<usize> {
    match rows.iter().position(|row| row.name() == name) {
        Some(index) => Ok(index),
        None => {
            refuse!("the sweep has no row '{name}'; give a name as its list of all rows has it")
        }
    }
}

fn paper_rows(rows: &[SweepRow]) -> Result<Vec<usize>> {
    let baseline = &rows[0];
    let mut shown: Vec<_> =
        baseline.members.iter().filter_map(|name| grid::alone(rows, 0, name)).collect();
    shown.retain(|&index| index != 0);
    shown.push(0);
    if baseline.members.len() == 1 {
        return Ok(shown);
    }
    let majorities = (1..rows.len()).filter(|&index| {
        let row = &rows[index];
        row.vote.rule == Rule::Majority
            && row.grid.is_empty()
            && row.members == baseline.members
            && row.weights == baseline.weights
    });
    let usual = &baseline.vote;
    // The paper sets a hyphen that counts twice against one that counts once.
    let mut other_hyphen = usual.label_weights.clone();
    if other_hyphen.remove("-").is_none() {
        other_hyphen.insert("-".into(), 2.);
    }
    let hyphens = majorities.clone().filter(|&index| {
        let vote = &rows[index].vote;
        vote.tie_break == usual.tie_break && vote.label_weights == other_hyphen
    });
    let ties = majorities.filter(|&index| rows[index].vote.label_weights == usual.label_weights);
    let ablations: Vec<_> = hyphens.chain(ties).collect();
    if ablations.is_empty() {
        refuse!(Setting::Override =>
            "this sweep tries none of the paper's changes to the majority vote; give sweep.rules, \
             sweep.label_weights and sweep.tie_breaks their defaults"
        );
    }
    Ok([shown, ablations].concat())
}

/// A row's name in words that a paper can print.
fn readable_name(row: &SweepRow, baseline: &SweepRow) -> String {
    if row.changes.is_empty() {
        return "The vote".into();
    }
    let readable = |change: &String| {
        let words = match (change.as_str(), &row.vote.tie_break) {
            ("\"-\" counts 1", _) if baseline.vote.label_weights.get("-") == Some(&2.) => {
                "without the hyphen's double count"
            }
            (ties, _) if !ties.starts_with("ties to ") => {
                return change.replace("\"-\"", "the hyphen");
            }
            (_, TieBreak::LeastCommon) => "ties to the rarest label",
            (_, TieBreak::MostCommon) => "ties to the most common label",
            (_, TieBreak::FirstMember) => "ties to the first member",
            (_, TieBreak::HighestProbability) => "ties to the most probable label",
            (ties, TieBreak::Order(_)) => ties,
        };
        words.to_owned()
    };
    let changes = row.changes.iter().map(readable).collect::<Vec<_>>().join(", ");
    if row.members.len() == 1 { changes } else { format!("The vote, {changes}") }
}
