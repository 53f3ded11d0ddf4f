//! How an ensemble's members relate on one set, for a run's report.

use std::ops::Range;

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor, prediction::StoredPrediction};
use virgule_spec::{Metric, Subsets, SweepSpec};
use virgule_text::{Label, MarkSet};

use super::{
    inputs::{GridPoint, LabelledSplit},
    outcome::{SetRows, Sweep},
    variant::VoteVariant,
};
use crate::{
    errors::shown_file,
    metrics::{Classes, Statistic},
};

const EXAMPLES: usize = 6;
/// Examples are whole sentences, short enough to take in at a glance.
const EXAMPLE_WORDS: Range<usize> = 6..28;
/// Up to this many members, every subset is plotted.
const ALL_SUBSETS: usize = 8;

/// How an ensemble's members compare on one set.
pub struct Overview {
    /// Subsets of the members under the ensemble's own rule: all, then each alone, then others.
    pub subsets: SetRows,
    /// `[members, members]`: F1 over the marks, with one member as the gold.
    pub agreement: Vec<Vec<f64>>,
    /// The number of words on which the members differ.
    pub disputed: usize,
    /// Sentences with such words, evenly spaced through the set, each with its file and line.
    pub examples: Vec<(String, Vec<ExampleWord>)>,
}

#[derive(Serialize)]
pub struct ExampleWord {
    text: String,
    /// The gold mark. Like all the symbols here, it is empty for no mark.
    gold: String,
    voted: String,
    /// Each member's mark. Empty if they all agree.
    ballot: Vec<String>,
}

impl Overview {
    /// `points` holds the ensemble of each seed. Only the subsets' scores use any but the first.
    pub fn new(points: &[GridPoint], split: LabelledSplit, monitor: &Monitor) -> Result<Self> {
        let marks = &points[0].ensemble.marks;
        let members: Vec<_> = split.predictions[0].iter().map(AsRef::as_ref).collect();
        let spec = SweepSpec {
            subsets: Some(if members.len() > ALL_SUBSETS {
                Subsets::LeaveOneOut
            } else {
                Subsets::All
            }),
            member_weights: Some([].into()),
            rules: Some(Vec::new()),
            ..SweepSpec::default()
        };
        let differ = |&word: &usize| {
            members.iter().any(|m| m.marks().labels[word] != members[0].marks().labels[word])
        };
        let disputed: Vec<_> = (0..members[0].marks().labels.len()).filter(differ).collect();

        let vote = VoteVariant::whole(0, points)?.to_vote(points)?;
        let symbol = |mark| if mark == Label::NONE { "" } else { marks.symbol(mark) }.to_owned();
        let example = |&(document, start, ref words): &(usize, usize, Range<usize>)| {
            let gold = &split.gold[document];
            let voted = vote.winners(&members, start + words.start..start + words.end);
            let word = |(word, voted): (usize, Label)| {
                let voters = if differ(&(start + word)) { &members[..] } else { &[] };
                ExampleWord {
                    text: gold.words[word].into(),
                    gold: symbol(gold.marks[word]),
                    voted: symbol(voted),
                    ballot: voters
                        .iter()
                        .map(|member| symbol(member.marks().labels[start + word]))
                        .collect(),
                }
            };
            let place = format!("{}:{}", shown_file(gold), gold.line(words.start));
            (place, words.clone().zip(voted).map(word).collect())
        };
        let sentences = disputed_sentences(&split, differ);
        let spaced = sentences.iter().step_by(sentences.len().div_ceil(EXAMPLES).max(1));
        Ok(Self {
            agreement: agreement(&members, &disputed, marks),
            disputed: disputed.len(),
            examples: spaced.map(example).collect(),
            subsets: Sweep::run(&spec, points, split, std::iter::empty(), monitor)?.fitted_on,
        })
    }
}

/// Finds sentences on which the members differ. Each is given as its document's index, that
/// document's first word in the set, and its range of words in the document.
fn disputed_sentences(
    split: &LabelledSplit,
    differ: impl Fn(&usize) -> bool,
) -> Vec<(usize, usize, Range<usize>)> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (index, document) in split.gold.iter().enumerate() {
        let mut first = 0;
        for sentence in document.ends.split_inclusive(|&end| end) {
            let words = first..first + sentence.len();
            first = words.end;
            if EXAMPLE_WORDS.contains(&words.len()) && words.clone().any(|w| differ(&(start + w))) {
                sentences.push((index, start, words));
            }
        }
        start += document.len();
    }
    sentences
}

fn agreement(members: &[&StoredPrediction], disputed: &[usize], marks: &MarkSet) -> Vec<Vec<f64>> {
    let classes = Classes::new(marks);
    let tally_alone = |member: &&StoredPrediction| {
        let mut tally = vec![0.; classes.width()];
        for &mark in &member.marks().labels {
            classes.add(&mut tally, (mark, false), (mark, false), 1.);
        }
        tally
    };
    let tallies: Vec<_> = members.iter().map(tally_alone).collect();
    // One member's tally against another is its own, corrected where they may differ.
    let between = |gold: usize, other: usize| {
        let mut tally = tallies[other].clone();
        for &word in disputed {
            let [gold, other] =
                [gold, other].map(|member| (members[member].marks().labels[word], false));
            classes.add(&mut tally, other, other, -1.);
            classes.add(&mut tally, gold, other, 1.);
        }
        Statistic::from(Metric::MicroF1).of(&tally, &tallies[gold])
    };
    (0..members.len()).map(|a| (0..members.len()).map(|b| between(a, b)).collect()).collect()
}
