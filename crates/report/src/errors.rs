//! Mistakes, disagreements and the scores of a set's parts, as tables.

use std::iter::repeat_n;

use indicatif::HumanCount;
use virgule_eval::errors::{Errors, Example, GroupScore};

use super::{
    printout::{Printout, about_means, sentences, size},
    table::Table,
};

/// Shows at most `limit` documents of each set. The CSV has them all.
pub fn errors(errors: &Errors, limit: usize) -> Printout {
    let mut printout = Printout::default();
    let mark = errors.mark.as_deref();
    let with_mark = mark.map(|mark| format!(" with {mark:?}")).unwrap_or_default();
    for (name, set) in errors.sets.iter() {
        let size = size(name, set.words);
        let who = errors.member.as_ref().map(|member| format!(" by {member}")).unwrap_or_default();
        let seed = if set.seeds > 1 { " in the first seed" } else { "" };
        let order = match set.mistakes.first() {
            None => "",
            Some(Example { probability: Some(_), .. }) => "The surest, with the word in brackets:",
            Some(_) => "The first, with the word in brackets:",
        };
        let [mistakes, disputed] = [set.mistake_count, set.disagreement_count].map(HumanCount);
        let heading = format!("{size}: {mistakes} mistake(s){with_mark}{who}{seed}.");
        printout.add_paragraph(sentences([&heading, order]));
        if !set.mistakes.is_empty() {
            printout.show(examples(&set.mistakes, set.seeds, false));
        }
        if !set.disagreements.is_empty() {
            let what = match &errors.member {
                Some(member) => format!("{member} is outvoted"),
                None => "The members disagree".into(),
            };
            printout.add_paragraph(format!(
                "{what} on {disputed} word(s){with_mark}{seed}. The most divided:"
            ));
            printout.show(examples(&set.disagreements, set.seeds, true));
        }
        let means = if set.seeds > 1 { about_means(set.seeds) } else { String::new() };
        let shown = &set.documents[..limit.min(set.documents.len())];
        let which = match set.documents.len() {
            all if shown.len() < all => format!("The {} worst of {all} documents:", shown.len()),
            _ => "By document, the worst first:".into(),
        };
        printout.add_paragraph(sentences([&means, &which]));
        printout.show(groups(Table::default(), "document", shown, mark));
        printout.add_paragraph("By the length of the gold's sentence:");
        printout.show(groups(Table::default(), "sentence length", &set.sentence_lengths, mark));
    }
    printout.data = data(errors);
    printout
}

fn examples(examples: &[Example], seeds: usize, with_votes: bool) -> Table {
    let rows = || examples.iter();
    let mut table = Table::default()
        .text("place", rows().map(|example| format!("{}:{}", example.file, example.line)))
        .text("gold", rows().map(|example| &example.gold))
        .text("predicted", rows().map(|example| &example.predicted));
    if examples[0].probability.is_some() {
        table = table.ratios("probability", rows().map(|example| example.probability));
    }
    if seeds > 1 {
        table = table.counts("wrong seeds", rows().map(|example| example.wrong_seeds as u64));
    }
    if with_votes {
        for (index, (member, _)) in examples[0].votes.iter().enumerate() {
            table = table.text(member, rows().map(|example| &example.votes.0[index].1));
        }
    }
    table.text("text", rows().map(in_context))
}

fn in_context(Example { before, word, after, .. }: &Example) -> String {
    sentences([before, &format!("[{word}]"), after])
}

/// Adds each group's name, its size and its scores.
pub(super) fn groups(
    table: Table,
    title: &str,
    groups: &[GroupScore],
    mark: Option<&str>,
) -> Table {
    let rows = || groups.iter();
    let f1_title = mark.map_or("micro F1".into(), |symbol| format!("F1 {symbol}"));
    table
        .text(title, rows().map(|group| &group.name))
        .counts("sentences", rows().map(|group| group.sentences))
        .counts("words", rows().map(|group| group.words))
        .means(&f1_title, rows().map(|group| group.f1))
        .means("sentence-end F1", rows().map(|group| group.sentence_end_f1))
}

/// A row for each example and each group.
fn data(errors: &Errors) -> Table {
    let mut table = Table::default();
    for (name, set) in errors.sets.iter() {
        let of_kind = |kind: &str, rows: usize| {
            Table::default().text("set", repeat_n(name, rows)).text("kind", repeat_n(kind, rows))
        };
        for (kind, all) in [("mistake", &set.mistakes), ("disagreement", &set.disagreements)] {
            table = table.above(example_data(of_kind(kind, all.len()), all));
        }
        for (kind, all) in
            [("document", &set.documents), ("sentence length", &set.sentence_lengths)]
        {
            table =
                table.above(groups(of_kind(kind, all.len()), "group", all, errors.mark.as_deref()));
        }
    }
    table
}

fn example_data(table: Table, examples: &[Example]) -> Table {
    let rows = || examples.iter();
    let votes = |example: &Example| {
        let each: Vec<_> =
            example.votes.iter().map(|(name, mark)| format!("{name}={mark}")).collect();
        each.join(" ")
    };
    table
        .text("file", rows().map(|example| &example.file))
        .counts("line", rows().map(|example| example.line as u64))
        .text("gold", rows().map(|example| &example.gold))
        .text("predicted", rows().map(|example| &example.predicted))
        .ratios("probability", rows().map(|example| example.probability))
        .counts("wrong seeds", rows().map(|example| example.wrong_seeds as u64))
        .text("votes", rows().map(votes))
        .text("text", rows().map(in_context))
}
