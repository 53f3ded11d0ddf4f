//! What `corpus prepare` and `corpus stats` print.

use std::{collections::BTreeSet, path::Path};

use indicatif::HumanCount;
use virgule_corpus::{Prepared, SetStats, SplitOverlap, Stats};

use super::{printout::Printout, table::Table};

pub fn prepared(prepared: &Prepared, out: &Path) -> String {
    let sets = prepared.sets.iter().map(|(name, size)| {
        let [documents, words] = [size.documents, size.words].map(HumanCount);
        format!("Wrote {}: {documents} document(s), {words} words\n", out.join(name).display())
    });
    let mut lines: Vec<_> =
        prepared.dropped.phrases().map(|phrase| format!("Dropped {phrase}\n")).collect();
    if lines.is_empty() {
        lines.push("Dropped nothing\n".into());
    }
    if let count @ 1.. = prepared.repeated_documents {
        lines.push(format!("{count} document(s) repeat another, and lie in its split\n"));
    }
    if prepared.one_source {
        lines.push(
            "As there is only one file, its end is set aside, and scores on it will flatter\n"
                .into(),
        );
    }
    sets.chain(lines).collect()
}

pub fn stats(stats: &Stats) -> Printout {
    let sets = || stats.sets.values();
    let names = || Table::default().text("set", stats.sets.keys());
    let lengths = || sets().map(|set| set.sentence_length);
    let sizes = names()
        .counts("documents", sets().map(|set| set.documents))
        .counts("words", sets().map(|set| set.words))
        .counts("vocabulary", sets().map(|set| set.vocabulary))
        .counts("sentences", sets().map(|set| set.sentences))
        .counts("unique", sets().map(|set| set.unique_sentences))
        .mean_counts("mean length", lengths().map(|length| Some(length?.mean)))
        .mean_counts("median", lengths().map(|length| Some(length?.median)))
        .counts("longest", lengths().map(|length| Some(length?.longest)));
    let with_labels = |mut table: Table| {
        for (index, (symbol, _)) in sets().take(1).flat_map(|set| &set.labels).enumerate() {
            table = table.counts(symbol, sets().map(|set| set.labels[index].1));
        }
        let openings = sets().flat_map(|set| &set.marks_before).map(|(symbol, _)| symbol);
        for symbol in openings.collect::<BTreeSet<_>>() {
            let count =
                |set: &SetStats| Some(set.marks_before.iter().find(|(mark, _)| mark == symbol)?.1);
            table = table.counts(&format!("{symbol} before"), sets().map(count));
        }
        table
    };
    let mut printout = Printout::default();
    printout.show_as("The size of each set. Lengths are in words.", sizes.clone());
    printout.add_paragraph("Words by the mark after them:");
    printout.show(with_labels(names()));
    printout.data = with_labels(sizes);
    if !stats.shared.is_empty() {
        let pairs = || stats.shared.iter();
        let shared = Table::default()
            .text("sets", pairs().map(|SplitOverlap { sets: [a, b], .. }| format!("{a} and {b}")))
            .counts("shared sentences", pairs().map(|pair| pair.sentences))
            .counts("shared vocabulary", pairs().map(|pair| pair.vocabulary));
        printout.add_paragraph("The distinct sentences and words that two splits both have:");
        printout.show(shared.clone());
        printout.data = std::mem::take(&mut printout.data).above(shared);
    }
    printout
}
