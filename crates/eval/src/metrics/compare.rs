//! Two systems side by side, as in the shared task's overview (its tables 8 and 9).

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor, refuse, spec::Metric, text::MarkSet};

use super::{
    counts::Counts,
    files::{read_labelled, unlabelled_gold},
    named::NamedList,
    paired::Difference,
    resample::{Resampler, Resampling},
    score::{SEED, Score},
    statistic::Statistic,
};
use crate::corpus::{CorpusTree, Document, Pairing};

const VERSION: u32 = 1;

/// This is enough resamples to tell a p-value of 0.05 from one of 0.055.
const RESAMPLES: usize = 9999;

/// What changes from system A to system B.
#[derive(Debug, Serialize)]
pub struct Comparison {
    version: u32,
    #[serde(flatten)]
    pub changes: Changes,
    /// The p-value of the difference in macro F1.
    pub p_value: f64,
    /// B minus A, by metric.
    pub differences: NamedList<Difference>,
    /// The changes by gold label.
    pub labels: NamedList<Changes>,
    /// Each label's F1, with one system as the gold.
    pub agreement: NamedList<f64>,
    pub resampling: Resampling,
    pub sets: Vec<String>,
    pub a: Score,
    pub b: Score,
}

/// The words that the systems mark differently.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Changes {
    /// The number of words on which B is right.
    pub corrections: u64,
    /// The number of words on which A is right.
    pub new_errors: u64,
    /// The number of words on which neither is right.
    pub changed_errors: u64,
}

/// The counts that a comparison is made of.
struct ComparisonCounts {
    a: Counts,
    b: Counts,
    between: Counts,
    changes: Vec<Changes>,
}

/// Compares `a` and `b` over all the labelled sets that they predict.
pub fn compare_files(
    gold: &CorpusTree,
    a: &CorpusTree,
    b: &CorpusTree,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<Comparison> {
    let (for_a, for_b) = (Pairing::new(gold, a)?, Pairing::new(gold, b)?);
    let (mut counts, mut sets, mut shared) = (ComparisonCounts::new(marks), Vec::new(), false);
    for set in &for_a.sets {
        let Some(same) = for_b.sets.iter().find(|b| b.documents[0].0 == set.documents[0].0) else {
            continue;
        };
        shared = true;
        let count = |gold: &Document, index: usize| {
            let a = a.read(&set.documents[index].1, marks)?;
            let b = b.read(&same.documents[index].1, marks)?;
            a.check_against(gold).and(b.check_against(gold))?;
            Ok(ComparisonCounts::of(gold, &a, &b, marks))
        };
        match read_labelled(gold, set, marks, monitor, count)? {
            Some(documents) => {
                documents.iter().for_each(|document| counts.add(document));
                sets.push(set.title().to_owned());
            }
            None => monitor.note(format!("{}: left out, as it is unlabelled", set.title())),
        }
    }
    if !shared {
        let (a, b) = (a.path().display(), b.path().display());
        refuse!("{a} and {b} predict different sets; give two predictions of the same text");
    }
    for_a.note_unpaired(monitor);
    if (&for_a.gold_only, &for_a.predicted_only) != (&for_b.gold_only, &for_b.predicted_only) {
        for_b.note_unpaired(monitor);
    }
    counts.comparison(sets, marks).ok_or_else(|| unlabelled_gold(gold))
}

impl ComparisonCounts {
    fn new(marks: &MarkSet) -> Self {
        let [a, b, between] = [(); 3].map(|()| Counts::new(marks));
        Self { a, b, between, changes: vec![Changes::default(); marks.len()] }
    }

    fn of(gold: &Document, a: &Document, b: &Document, marks: &MarkSet) -> Self {
        let mut counts = Self::new(marks);
        counts.a.add(gold, a);
        counts.b.add(gold, b);
        counts.between.add(a, b);
        for (gold, (a, b)) in gold.marks.iter().zip(a.marks.iter().zip(&b.marks)) {
            let [gold, a, b] = [gold, a, b].map(|&mark| marks.as_labelled(mark));
            let changes = &mut counts.changes[gold.index()];
            changes.corrections += u64::from(a != b && b == gold);
            changes.new_errors += u64::from(a != b && a == gold);
            changes.changed_errors += u64::from(a != b && a != gold && b != gold);
        }
        counts
    }

    fn add(&mut self, other: &Self) {
        self.a += &other.a;
        self.b += &other.b;
        self.between += &other.between;
        self.changes.iter_mut().zip(&other.changes).for_each(|(ours, more)| *ours = ours.and(more));
    }

    fn comparison(self, sets: Vec<String>, marks: &MarkSet) -> Option<Comparison> {
        let (a, b) = (self.a.score(marks)?, self.b.score(marks)?);
        let ([tallies_a, gold], [tallies_b, _]) = (self.a.tallies(marks), self.b.tallies(marks));
        let resampler = Resampler::new(&self.a.units(), &gold, RESAMPLES, SEED);
        let systems = resampler.resample_all(&[tallies_a, tallies_b]);
        let test =
            |metric: Metric| resampler.test(&systems[0], &systems[1], metric.into()).difference;
        let agreement = self.between.agreement(marks).labels;
        Some(Comparison {
            version: VERSION,
            changes: self.changes.iter().fold(Changes::default(), Changes::and),
            p_value: test(Metric::MacroF1).p_value,
            differences: Metric::ALL
                .iter()
                .map(|&m| (Statistic::from(m).key(marks), test(m)))
                .collect(),
            labels: marks.iter().map(|mark| marks.symbol(mark)).zip(self.changes).collect(),
            agreement: agreement.iter().map(|(symbol, ratios)| (symbol, ratios.f1)).collect(),
            resampling: resampler.resampling,
            sets,
            a,
            b,
        })
    }
}

impl Changes {
    fn and(self, other: &Self) -> Self {
        Self {
            corrections: self.corrections + other.corrections,
            new_errors: self.new_errors + other.new_errors,
            changed_errors: self.changed_errors + other.changed_errors,
        }
    }
}
