//! A comparison of two systems as tables.

use virgule_eval::metrics::{Comparison, Score, SetComparison};
use virgule_spec::Metric;

use super::{
    printout::{Printout, about_intervals, sentences, size},
    scores::about_labels,
    table::Table,
};

/// Shows each set and, if there are several, their pool.
pub fn comparison(comparison: &Comparison) -> Printout {
    let Comparison { pooled, by_set, sets, seeds, .. } = comparison;
    let pool = format!("{} together", sets.join(" and "));
    let mut texts: Vec<_> = by_set.iter().collect();
    if sets.len() > 1 {
        texts.push((&pool, pooled));
    }
    let about_p = format!(
        "p is from a two-sided paired permutation test that swaps those same units{}, and is not \
         adjusted for the number of rows. It and the intervals of the differences take {} resamples.",
        if *seeds == [1, 1] { "" } else { " and resamples the seeds" },
        pooled.resampling.resamples
    );
    let mut printout = Printout::default();
    for &(name, set) in &texts {
        let heading = heading(name, set, *seeds);
        printout.add_paragraph(&heading);
        let caption = sentences([&heading, &about_p, &one_seed_caveat(*seeds)]);
        printout.show_as(caption, scores(&[set]));
    }
    printout.add_paragraph(about_p);
    if seeds.contains(&1) {
        printout.add_paragraph(one_seed_caveat(*seeds));
    }
    let about_changes = sentences([
        "Agreement is a label's F1 with one system as the gold. The counts are of the words with \
         that gold label on which A and B differ: B is right, A is right, or neither is.",
        &if sets.len() > 1 { format!("They are of {pool}.") } else { String::new() },
        if *seeds == [1, 1] { "" } else { "They are of each system's first seed." },
    ]);
    printout.show_as(&about_changes, changes(pooled));
    printout.add_paragraph(about_changes);

    // The pool comes first, where a program that expects only it will look.
    if sets.len() > 1 {
        texts.rotate_right(1);
    }
    let (names, texts): (Vec<_>, Vec<_>) = texts.into_iter().unzip();
    let names =
        names.iter().zip(&texts).flat_map(|(name, set)| set.differences.iter().map(move |_| name));
    printout.data = scores(&texts).text("set", names).above(changes(pooled));
    printout
}

fn heading(set: &str, SetComparison { a, b, .. }: &SetComparison, seeds: [usize; 2]) -> String {
    let intervals = match seeds {
        [a_seeds, b_seeds] if a_seeds == b_seeds => about_intervals(&a.resampling, a_seeds),
        [a_seeds, b_seeds] => format!(
            "A has {a_seeds} seed(s) and B has {b_seeds}. A figure with ± is a mean over seeds, and \
             its interval allows for them. {}",
            about_intervals(&a.resampling, 1)
        ),
    };
    let rate = |score: &Score| Some(score.recognition.as_ref()?.word_error_rate);
    let rates = rate(a).zip(rate(b));
    let rates =
        rates.map(|(a, b)| format!("The word error rate is {a:.3} for A and {b:.3} for B."));
    sentences([
        &(size(set, a.words) + "."),
        &intervals,
        &about_labels([a, b].into_iter()),
        &rates.unwrap_or_default(),
    ])
}

fn one_seed_caveat(seeds: [usize; 2]) -> String {
    let who = match seeds {
        [1, 1] => "each system has",
        [1, _] => "A has",
        [_, 1] => "B has",
        _ => return String::new(),
    };
    format!(
        "As {who} one seed, p shows only whether these very outputs differ. It cannot show that one \
         way of training is better: another seed alone can make a difference with a small p."
    )
}

fn scores(texts: &[&SetComparison]) -> Table {
    let rows = || texts.iter().flat_map(|set| set.differences.iter().map(move |row| (set, row)));
    let names = texts.iter().flat_map(|set| {
        let symbols = set.differences.iter().filter_map(|(path, _)| path.strip_prefix("labels/"));
        let marks = symbols.map(|rest| format!("F1 {}", rest.trim_end_matches("/f1")));
        Metric::ALL.iter().map(Metric::to_string).chain(marks)
    });
    Table::default()
        .text("metric", names)
        .estimates("A", rows().map(|(set, (path, _))| set.a.estimate(path)))
        .estimates("B", rows().map(|(set, (path, _))| set.b.estimate(path)))
        .ranked_across(2)
        .differences("B minus A", rows().map(|(_, (_, d))| d.estimate))
        .p_values("p", rows().map(|(_, (_, d))| Some(d.p_value)))
}

fn changes(comparison: &SetComparison) -> Table {
    let rows = || comparison.labels.iter().chain([("all", &comparison.changes)]);
    let agreement = rows().map(|(symbol, _)| comparison.agreement.get(symbol).copied());
    Table::default()
        .text("label", rows().map(|(symbol, _)| symbol))
        .ratios("agreement", agreement)
        .counts("corrections", rows().map(|(_, changes)| changes.corrections))
        .counts("new errors", rows().map(|(_, changes)| changes.new_errors))
        .counts("changed errors", rows().map(|(_, changes)| changes.changed_errors))
}
