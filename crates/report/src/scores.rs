//! Scores as tables.

use std::collections::BTreeSet;

use virgule_corpus::{overlap_warning, shared_source_warning};
use virgule_eval::metrics::{FileScores, Recognition, Score, Scores, SetScores};

use super::{
    printout::{Printout, about_flags, about_intervals, sentences, set_title, size, yes_or_no},
    table::Table,
};

/// The members' and the ensemble's scores on each set of a run.
pub fn run_scores(scores: &Scores) -> Printout {
    let mut printout = Printout::default();
    let sets = scores.in_order();
    let has_unseen = sets.iter().any(|(_, set)| set.unseen);
    for group in sets.chunk_by(|(_, a), (_, b)| a.unseen == b.unseen) {
        if group[0].1.unseen {
            printout.add_paragraph("Unseen sets, from sources that this run never trains on:");
        } else if has_unseen {
            printout.add_paragraph("The other sets:");
        }
        for (name, set) in group {
            let heading = heading(&set_title(name, set.unseen), &set.ensemble);
            printout.add_paragraph(sentences([&heading, &about_set(name, set)]));
            let rows: Vec<_> =
                set.systems().map(|(name, score)| (system_title(name, set), score)).collect();
            printout.show(systems(Table::default(), "", &rows));
        }
    }
    for set in &scores.unlabelled {
        printout.add_paragraph(unlabelled(set));
    }
    let (names, rows): (Vec<_>, Vec<_>) =
        sets.iter().flat_map(|&(name, set)| set.systems().map(move |row| (name, row))).unzip();
    let estimates = |path| rows.iter().map(move |(_, score)| score.estimate(path));
    printout.data = systems(Table::default().text("set", names.iter()), "system", &rows)
        .estimates("micro F1", estimates("micro_f1_marks"))
        .estimates("IWSLT F1", estimates("iwslt/f1"))
        .counts("seeds", rows.iter().map(|(_, score)| score.seeds() as u64));
    if has_unseen {
        let unseen = names.iter().map(|&name| yes_or_no(scores.sets[name].unseen));
        printout.data = printout.data.text("unseen", unseen);
    }
    if sets.iter().any(|(_, set)| !set.flagged.is_empty()) {
        let problems = names.iter().zip(&rows).map(|(&name, (system, _))| {
            let flags = scores.sets[name].flagged.iter().filter(|flag| flag.member == *system);
            flags
                .map(|flag| format!("seed {} {}", flag.seed, flag.problem))
                .collect::<Vec<_>>()
                .join("; ")
        });
        printout.data = printout.data.text("flagged", problems);
    }
    let rows: Vec<_> = rows.iter().map(|&(_, score)| score).collect();
    printout.data = with_each_seed(printout.data, &scores.seeds, &rows);
    printout
}

/// Adds each seed's own figures.
fn with_each_seed(mut table: Table, seeds: &[u64], rows: &[&Score]) -> Table {
    let main = [
        ("sentence-end F1", "sentence_end/f1"),
        ("macro F1", "macro_f1"),
        ("micro F1", "micro_f1_marks"),
        ("IWSLT F1", "iwslt/f1"),
    ];
    let symbols = rows.iter().take(1).flat_map(|score| score.confusion.iter().skip(1));
    let of_marks =
        symbols.map(|(symbol, _)| (format!("F1 {symbol}"), format!("labels/{symbol}/f1")));
    for (title, path) in
        main.map(|(title, path)| (title.into(), path.into())).into_iter().chain(of_marks)
    {
        let values: Vec<_> = rows.iter().map(|score| of_each_seed(score, &path)).collect();
        table = table.by_seed(&title, seeds.iter(), &values);
    }
    table
}

/// Each seed's value of the figure at `path`. It is empty if the score does not keep those.
fn of_each_seed<'a>(score: &'a Score, path: &str) -> &'a [f64] {
    let values = score.over_seeds.as_ref().and_then(|spread| spread.values.get(path));
    values.map_or(&[], Vec::as_slice)
}

/// A system's name, which says so if it is a flagged member.
pub(super) fn system_title(name: &str, set: &SetScores) -> String {
    let is_flagged = set.flagged.iter().any(|flag| flag.member == name);
    if is_flagged { format!("{name} (flagged)") } else { name.into() }
}

/// One system's scores on each set, in full.
pub fn file_scores(scores: &FileScores) -> Printout {
    let pooled = (scores.sets.0.len() > 1).then_some(("all sets together", &scores.pooled));
    let sets: Vec<_> = scores.sets.iter().chain(pooled).collect();
    let mut printout = Printout::default();
    for &(name, score) in &sets {
        let heading = sentences([&heading(name, score), &about_labels([score].into_iter())]);
        printout.add_paragraph(&heading);
        printout.show(ratios(Table::default(), &lines(score).collect::<Vec<_>>()));
        if score.recognition.is_some() {
            let caption = format!("Errors in words and in marks. {heading}");
            printout.show_as(caption, error_rates(&[(name, score)], None));
        }
        let caption =
            format!("Words by their gold and predicted label. {}.", size(name, score.words));
        printout.show_as(caption, confusion(score));
    }
    for set in scores.unlabelled.iter() {
        printout.add_paragraph(unlabelled(set));
    }
    let (names, lines): (Vec<_>, Vec<_>) =
        sets.iter().flat_map(|&(name, score)| lines(score).map(move |line| (name, line))).unzip();
    let mut table = ratios(Table::default().text("set", names.iter()), &lines);
    for (symbol, _) in scores.pooled.confusion.iter() {
        let words = |line: &Line| line.score.confusion.get(&line.name)?.get(symbol).copied();
        table = table.counts(&format!("predicted as {symbol}"), lines.iter().map(words));
    }
    // Files do not say what their seeds were, so the columns count them.
    let values: Vec<_> =
        lines.iter().map(|line| of_each_seed(line.score, &format!("{}f1", line.path))).collect();
    let seeds = (0..scores.pooled.seeds()).map(|index| format!("#{}", index + 1));
    table = table.by_seed("F1", seeds, &values);
    if scores.pooled.recognition.is_some() {
        table = table.above(error_rates(&sets, Some("in set")));
    }
    printout.data = table;
    printout
}

fn heading(set: &str, score: &Score) -> String {
    format!("{}. {}", size(set, score.words), about_intervals(&score.resampling, score.seeds()))
}

/// What a reader must know before trusting a run's scores on a set. It is usually empty.
pub(super) fn about_set(name: &str, set: &SetScores) -> String {
    let overlap = set.overlap.map(|share| overlap_warning(name, share)).unwrap_or_default();
    let source = if set.shares_source { shared_source_warning(name) } else { String::new() };
    let labels = about_labels(set.systems().map(|(_, score)| score));
    sentences([&labels, &overlap, &source, &about_flags(&set.flagged)])
}

/// Says which labels the macro F1 leaves out, if any of `scores` predicts one that the gold lacks.
pub(super) fn about_labels<'a>(scores: impl Iterator<Item = &'a Score>) -> String {
    let absent: BTreeSet<_> = scores.flat_map(|score| &score.unaveraged_labels).collect();
    let absent: Vec<_> = absent.into_iter().map(|symbol| format!("{symbol:?}")).collect();
    match &absent[..] {
        [] => String::new(),
        _ => format!(
            "The gold has no {}, so every macro F1 here is a mean over its other labels.",
            absent.join(" or ")
        ),
    }
}

fn unlabelled(set: &str) -> String {
    format!("{set}: unlabelled, so it has no score")
}

/// Adds each system's name, its two main scores and each mark's F1.
fn systems(table: Table, title: &str, systems: &[(impl AsRef<str>, &Score)]) -> Table {
    let estimates = |path: String| systems.iter().map(move |(_, score)| score.estimate(&path));
    let mut table = table
        .text(title, systems.iter().map(|(name, _)| name))
        .estimates("sentence-end F1", estimates("sentence_end/f1".into()))
        .ranked()
        .estimates("macro F1", estimates("macro_f1".into()))
        .ranked();
    let symbols = systems.iter().take(1).flat_map(|(_, score)| score.confusion.iter().skip(1));
    let before = systems.iter().flat_map(|(_, score)| score.marks_before.iter());
    let before: BTreeSet<_> = before.map(|(symbol, _)| ("marks_before", symbol)).collect();
    for (key, symbol) in symbols.map(|(symbol, _)| ("labels", symbol)).chain(before) {
        let f1 = estimates(format!("{key}/{symbol}/f1")).map(|f1| f1.map(Into::into));
        table = table.means(&format!("F1 {symbol}"), f1).ranked();
    }
    table
}

/// The word and the slot error rate of each set, which is named in a column if that has a title.
fn error_rates(sets: &[(&str, &Score)], set_title: Option<&str>) -> Table {
    let rows: Vec<_> = (sets.iter())
        .filter_map(|&(set, score)| Some((set, score, score.recognition.as_ref()?)))
        .flat_map(|(set, score, Recognition { word_errors, slot_errors, .. })| {
            [("word", word_errors), ("slot", slot_errors)].map(|(kind, edits)| {
                (set, kind, score.estimate(&format!("recognition/{kind}_error_rate")), edits)
            })
        })
        .collect();
    let edits = || rows.iter().map(|(.., edits)| edits);
    let named = set_title.map(|title| Table::default().text(title, rows.iter().map(|row| row.0)));
    named
        .unwrap_or_default()
        .text("errors", rows.iter().map(|(_, kind, ..)| format!("{kind} error rate")))
        .estimates("rate", rows.iter().map(|(_, _, rate, _)| *rate))
        .counts("substituted", edits().map(|edits| edits.substitutions))
        .counts("deleted", edits().map(|edits| edits.deletions))
        .counts("inserted", edits().map(|edits| edits.insertions))
        .counts("in the reference", edits().map(|edits| edits.support))
}

/// A row of precision, recall and F1.
struct Line<'a> {
    name: String,
    score: &'a Score,
    /// The prefix of the three ratios' paths in the score.
    path: String,
    support: u64,
}

fn lines(score: &Score) -> impl Iterator<Item = Line<'_>> {
    let line = move |name: &str, path: &str, support| Line {
        name: name.into(),
        score,
        path: path.into(),
        support,
    };
    let labels = score
        .labels
        .iter()
        .map(move |(l, ratios)| line(l, &format!("labels/{l}/"), ratios.support));
    let iwslt = score.iwslt_labels.iter().map(move |(l, ratios)| {
        line(&format!("IWSLT {l}"), &format!("iwslt_labels/{l}/"), ratios.support)
    });
    let capitals = score.recognition.as_ref().and_then(|recognition| recognition.capitals);
    let capitals = capitals.map(|ratios| line("capitals", "recognition/capitals/", ratios.support));
    let before = score.marks_before.iter();
    let before =
        before.map(move |(l, ratios)| line(l, &format!("marks_before/{l}/"), ratios.support));
    labels
        .chain(before)
        .chain([
            line("macro (subtask 2)", "macro_", score.words),
            line("sentence end (subtask 1)", "sentence_end/", score.sentence_end.support),
            line("IWSLT (micro over , . ?)", "iwslt/", score.iwslt.support),
        ])
        .chain(iwslt)
        .chain(capitals)
}

fn ratios(table: Table, lines: &[Line]) -> Table {
    let of =
        |ratio| lines.iter().map(move |line| line.score.estimate(&format!("{}{ratio}", line.path)));
    table
        .text("label", lines.iter().map(|line| &line.name))
        .estimates("precision", of("precision"))
        .estimates("recall", of("recall"))
        .estimates("F1", of("f1"))
        .counts("support", lines.iter().map(|line| line.support))
}

fn confusion(score: &Score) -> Table {
    let symbols = || score.confusion.iter().map(|(symbol, _)| symbol);
    let mut table = Table::default().text("gold \\ predicted", symbols());
    for predicted in symbols() {
        let words = score.confusion.iter().map(|(_, row)| row.get(predicted).copied());
        table = table.counts(predicted, words);
    }
    table
}
