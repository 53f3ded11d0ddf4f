//! A sweep as tables and plots.

mod figures;
mod grid;
mod picked;
mod save;

use indicatif::HumanCount;
use serde_json::json;
use virgule_spec::Metric;

pub(super) use self::figures::cost_plot;
pub use self::{
    picked::{PickedRows, picked_table},
    save::save_sweep,
};
use virgule_corpus::{overlap_warning, shared_source_warning};
use virgule_eval::sweep::{SetRows, Sweep, SweepRow, Verdict};

use super::{
    printout::{Printout, about_flags, about_intervals, sentences, set_title, yes_or_no},
    table::Table,
};

/// Shows the rows that make one change each, the best row for each cost, and the winner. With
/// `all`, it shows every row. The CSV has every row on the split that is chosen on.
pub fn sweep(sweep: &Sweep, all: bool) -> Printout {
    let dev = &sweep.fitted_on;
    let metric = sweep.metric;
    let mut printout = Printout::default();
    let heading = format!(
        "{} The baseline is the run's own ensemble. p is from a paired permutation test against it \
         and allows for all {} rows; a difference is real if p is at most 0.05.",
        about_set(sweep, dev),
        HumanCount(dev.rows.len() as u64),
    );
    printout.add_paragraph(&heading);
    let about_folds = about_folds(sweep);
    let caveat = one_seed_caveat(sweep);
    for note in [&about_folds, &caveat].into_iter().filter(|note| !note.is_empty()) {
        printout.add_paragraph(note);
    }
    let mut shown = one_change_rows(dev);
    let mut title = "One change at a time";
    if all {
        let score = |row: usize| dev.rows[row].measured.of(metric).value;
        title = "Every row, the best first";
        shown = (0..dev.rows.len()).collect();
        shown.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
    }
    printout.add_paragraph(format!("{title}:"));
    let caption = sentences([&format!("{title}."), &heading, &about_folds, &caveat]);
    printout.show_as(caption, summary(sweep, &shown));
    if !sweep.grid_keys.is_empty() {
        printout.add_paragraph("Each point of the grid, with the F1 of each mark:");
        let (caption, table) = grid::table(sweep);
        printout.show_as(caption, table);
    }

    let cost = if dev.timed {
        "speed"
    } else {
        "number of members, as the times are too short or too few to rank"
    };
    let title = format!("The best for each {cost}. Being chosen on {} flatters them", dev.set);
    printout.add_paragraph(format!("{title}:"));
    let caption = sentences([&format!("{title}."), &heading, &about_folds, &caveat]);
    printout.show_as(caption, summary(sweep, &dev.frontier(metric)));

    let best = &dev.rows[sweep.best];
    let doubt = if best.retrained && sweep.seeds.len() == 1 {
        " It was trained anew with one seed, so its lead may be that training's luck."
    } else {
        ""
    };
    let title = format!("The winner: {}.{doubt} On words that it was not chosen on", best.name());
    printout.add_paragraph(format!("{title}:"));
    let others: Vec<_> = sweep.held_out.iter().map(|other| about_set(sweep, other)).collect();
    match winner(sweep) {
        Some(table) => {
            let caption = [&format!("{title}."), &about_set(sweep, dev), &others.join(" ")];
            printout.show_as(sentences(caption.map(String::as_str)), table);
        }
        None => printout.add_paragraph(
            "There are none: the split is too short for folds, and no other has labels.",
        ),
    }
    for other in others {
        printout.add_paragraph(other);
    }
    printout.data = data(sweep);
    printout
}

fn about_set(sweep: &Sweep, rows: &SetRows) -> String {
    sentences([
        &format!("{}, {} words.", set_title(&rows.set, rows.unseen), HumanCount(rows.words as u64)),
        &about_intervals(&rows.resampling, sweep.seeds.len()),
        &rows.overlap.map(|share| overlap_warning(&rows.set, share)).unwrap_or_default(),
        &if rows.shares_source { shared_source_warning(&rows.set) } else { String::new() },
        &about_flags(&rows.flagged),
    ])
}

fn about_folds(sweep: &Sweep) -> String {
    let dev = &sweep.fitted_on;
    match &sweep.folds {
        Some(folds) if dev.rows.iter().any(|row| row.fitted) => format!(
            "A row marked \"folds\" is fitted on {0}. It is scored there in {folds}, each by a fit \
             to the others, and on any other split by a fit to all of {0}.",
            dev.set
        ),
        _ => String::new(),
    }
}

/// Says what the tests cannot show, if the run has only one seed.
pub(super) fn one_seed_caveat_for(rows: &[SweepRow], seeds: usize) -> String {
    if seeds > 1 {
        return String::new();
    }
    sentences([
        "With one seed, p shows only whether these very checkpoints differ. It cannot show that one \
         way of training is better: another seed alone can make a difference with a small p.",
        if rows.iter().any(|row| row.retrained) {
            "So no row that was trained anew is called real."
        } else {
            ""
        },
        if rows.iter().any(|row| row.training_words.is_some()) {
            "To test that, set seeds = [1, 2, 3]."
        } else {
            "To test that, train the members with several seeds."
        },
    ])
}

fn one_seed_caveat(sweep: &Sweep) -> String {
    one_seed_caveat_for(&sweep.fitted_on.rows, sweep.seeds.len())
}

fn one_change_rows(dev: &SetRows) -> Vec<usize> {
    let members = dev.rows[0].members.len();
    (0..dev.rows.len()).filter(|&row| is_one_change(&dev.rows[row], members)).collect()
}

/// A point of the grid is one change, however many keys it sets, and so is a fit.
fn is_one_change(row: &SweepRow, members: usize) -> bool {
    let is_subset = (2..members.saturating_sub(1)).contains(&row.members.len());
    row.fitted || !row.grid.is_empty() || (row.changes.len() <= 1 && !is_subset)
}

fn summary(sweep: &Sweep, shown: &[usize]) -> Table {
    let names = shown.iter().map(|&index| row_title(sweep, index, SweepRow::name));
    with_comparison(Table::default().text("", names), sweep, shown)
}

/// A row's `name`, which says so if the row has a flagged member.
fn row_title(sweep: &Sweep, index: usize, name: impl Fn(&SweepRow) -> String) -> String {
    let row = &sweep.fitted_on.rows[index];
    name(row) + if sweep.fitted_on.is_flagged(row) { " (flagged)" } else { "" }
}

/// Adds the score of each of the `shown` rows, its test against the baseline, and its speed.
fn with_comparison(table: Table, sweep: &Sweep, shown: &[usize]) -> Table {
    let metric = sweep.metric;
    let rows = || shown.iter().map(|&index| &sweep.fitted_on.rows[index]);
    let compared = || shown.iter().zip(rows()).map(|(&index, row)| (index > 0).then_some(row));
    let mut table = table
        .estimates(&metric.to_string(), rows().map(|row| row.measured.of(metric)))
        .ranked()
        .differences("difference", compared().map(|row| Some(row?.measured.difference.estimate)))
        .p_values("p", compared().map(|row| Some(row?.adjusted_p_value)))
        .text("real", compared().map(|row| row.map_or("", verdict)));
    if rows().any(|row| row.fitted) {
        table = table.text("fit", rows().map(|row| if row.fitted { "folds" } else { "" }));
    }
    with_held_out(table, sweep, shown).counts("words/s", rows().map(speed))
}

/// Adds the score of the baseline and of the winner on each other split.
fn with_held_out(mut table: Table, sweep: &Sweep, shown: &[usize]) -> Table {
    for other in &sweep.held_out {
        let figure = |&index: &usize| match index {
            0 => Some(other.rows[0].measured.of(sweep.metric).into()),
            _ if index == sweep.best => Some(other.winner().measured.of(sweep.metric).into()),
            _ => None,
        };
        table = table.means(&set_title(&other.set, other.unseen), shown.iter().map(figure));
    }
    table
}

fn winner(sweep: &Sweep) -> Option<Table> {
    let by_folds =
        sweep.chosen_by_folds.as_ref().zip(sweep.folds.as_ref()).map(|(chosen, folds)| {
            (format!("{}, choosing anew in {folds}", sweep.fitted_on.set), chosen)
        });
    let held_out =
        sweep.held_out.iter().map(|set| (set_title(&set.set, set.unseen), &set.winner().measured));
    let rows: Vec<_> = by_folds.into_iter().chain(held_out).collect();
    let measured = || rows.iter().map(|(_, measured)| measured);
    (!rows.is_empty()).then(|| {
        Table::default()
            .text("", rows.iter().map(|(name, _)| name))
            .estimates(&sweep.metric.to_string(), measured().map(|m| m.of(sweep.metric)))
            .differences("difference", measured().map(|m| m.difference.estimate))
            .p_values("p, as one test", measured().map(|m| Some(m.difference.p_value)))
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
    let mut winners = vec![&sweep.fitted_on.rows[sweep.best]];
    winners.extend(sweep.held_out.iter().map(SetRows::winner));
    let is_winner = |row: &SweepRow| winners.iter().any(|&winner| std::ptr::eq(winner, row));
    let table = Table::default()
        .text("set", in_sets().map(|(set, _)| &set.set))
        .text("row", rows().map(SweepRow::name))
        .text("members", rows().map(|row| row.members.join(" ")))
        .text("member weights", rows().map(|row| json!(row.weights).to_string()))
        .text("label weights", rows().map(|row| json!(row.vote.label_weights).to_string()))
        .text("rule", rows().map(|row| row.vote.rule.to_string()))
        .text("tie break", rows().map(|row| row.vote.tie_break.to_string()))
        .text("fitted on", in_sets().map(fit))
        .text("winner", rows().map(is_winner).map(yes_or_no))
        .text("resampled", in_sets().map(|(set, _)| &set.resampling.unit));
    let with_metrics = |mut table: Table, metrics: &[Metric]| {
        for &metric in metrics {
            table = table.estimates(&metric.to_string(), rows().map(|row| row.measured.of(metric)));
        }
        table
    };
    let (first, later) = Metric::ALL.split_at(3);
    let table = with_metrics(table, first)
        .differences("difference", rows().map(|row| row.measured.difference.estimate))
        .p_values("p", rows().map(|row| Some(row.measured.difference.p_value)))
        .p_values("adjusted p", rows().map(|row| Some(row.adjusted_p_value)))
        .text("real", rows().map(verdict))
        .counts("words/s", rows().map(speed));
    let table = with_metrics(table, later)
        .counts("seeds", rows().map(|_| sweep.seeds.len() as u64))
        .counts("words of text", rows().map(|row| row.training_words));
    let rows: Vec<_> = rows().collect();
    let mut table = grid::with_marks(grid::with_keys(table, sweep, &rows, ""), &rows);
    if sets().any(|set| set.unseen) {
        table = table.text("unseen", in_sets().map(|(set, _)| yes_or_no(set.unseen)));
    }
    if sets().any(|set| !set.flagged.is_empty()) {
        let flags = in_sets().map(|(set, row)| yes_or_no(set.is_flagged(row)));
        table = table.text("flagged", flags);
    }
    with_each_seed(table, sweep, &rows, &Metric::ALL)
}

/// Adds each seed's own figure in each of the `metrics`.
fn with_each_seed(
    mut table: Table,
    sweep: &Sweep,
    rows: &[&SweepRow],
    metrics: &[Metric],
) -> Table {
    for &metric in metrics {
        let values: Vec<_> = rows.iter().map(|row| row.measured.of_each_seed(metric)).collect();
        table = table.by_seed(&metric.to_string(), sweep.seeds.iter(), &values);
    }
    table
}

pub(super) fn verdict(row: &SweepRow) -> &'static str {
    match row.verdict {
        Verdict::Better => "better",
        Verdict::Worse => "worse",
        Verdict::No => "no",
        Verdict::TooLittleText => "too little text",
        Verdict::OneSeed => "one seed",
    }
}

pub(super) fn speed(row: &SweepRow) -> Option<u64> {
    row.words_per_second.map(|speed| speed.round() as u64)
}
