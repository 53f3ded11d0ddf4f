//! Results tables like those of the task's overview paper.

use virgule_eval::metrics::{Leaderboard, LeaderboardEntry};

use super::{
    printout::{Printout, about_intervals},
    table::Table,
};

pub fn leaderboard(board: &Leaderboard) -> Printout {
    let mut printout = Printout::default();
    for entries in board.rows.chunk_by(|a, b| (a.subtask, &a.split) == (b.subtask, &b.split)) {
        let LeaderboardEntry { subtask, split, .. } = &entries[0];
        let title = if *subtask == 1 { "sentence ends" } else { "macro over the gold's labels" };
        let coarsest =
            entries.iter().map(|entry| &entry.resampling).min_by_key(|resampling| resampling.units);
        let by_language: Vec<_> = entries.chunk_by(|a, b| a.language == b.language).collect();
        let fewest = if by_language.len() > 1 { " That is in the smallest set." } else { "" };
        let intervals =
            coarsest.map(|resampling| about_intervals(resampling, 1)).unwrap_or_default();
        let seeds = if entries.iter().any(|entry| entry.seeds > 1) {
            " A figure with ± is a mean over seeds, and its interval allows for them."
        } else {
            ""
        };
        printout.add_paragraph(format!(
            "Subtask {subtask} ({title}), {split}. {intervals}{fewest}{seeds}"
        ));
        printout.show(table(entries, &by_language));
    }
    let rows = || board.rows.iter();
    printout.data = Table::default()
        .counts("subtask", rows().map(|row| u64::from(row.subtask)))
        .text("split", rows().map(|row| &row.split))
        .text("language", rows().map(|row| &row.language))
        .text("system", rows().map(|row| &row.system))
        .estimates("precision", rows().map(|row| row.precision))
        .estimates("recall", rows().map(|row| row.recall))
        .estimates("F1", rows().map(|row| row.f1));
    printout
}

/// Ranks systems by their mean over the languages. A system that lacks a language has no mean.
fn table(entries: &[LeaderboardEntry], by_language: &[&[LeaderboardEntry]]) -> Table {
    let mean = |system: &str| {
        let of_system: Vec<_> = entries.iter().filter(|entry| entry.system == system).collect();
        let sum: f64 = of_system.iter().map(|entry| entry.f1.value).sum();
        (of_system.len() == by_language.len()).then_some(sum / of_system.len() as f64)
    };
    let mut systems: Vec<&str> = Vec::new();
    for entry in entries {
        if !systems.contains(&&*entry.system) {
            systems.push(&entry.system);
        }
    }
    systems.sort_by(|a, b| mean(b).unwrap_or(-1.).total_cmp(&mean(a).unwrap_or(-1.)));
    let mut table = Table::default().text("system", systems.iter());
    for entries in by_language {
        let ranked =
            || systems.iter().map(|system| entries.iter().find(|entry| entry.system == *system));
        let language = &entries[0].language;
        table = table
            .means(&format!("{language} P"), ranked().map(|entry| Some(entry?.precision.into())))
            .ranked()
            .means(&format!("{language} R"), ranked().map(|entry| Some(entry?.recall.into())))
            .ranked()
            .estimates(&format!("{language} F1"), ranked().map(|entry| Some(entry?.f1)))
            .ranked();
    }
    match by_language {
        [_] => table,
        _ => table.ratios("F1, mean", systems.iter().map(|system| mean(system))).ranked(),
    }
}
