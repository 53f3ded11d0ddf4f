//! Two systems side by side, as in the shared task's overview (its tables 8 and 9).

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::{CorpusTree, Document};
use virgule_spec::Metric;
use virgule_text::MarkSet;

use super::{
    counts::Counts,
    files::{add_each, read_labelled, unlabelled_gold},
    named::NamedList,
    paired::{Difference, SeedPairing},
    resample::{Resampler, Resampling},
    score::{SEED, Score, tallies},
    statistic::{Ratio, Statistic},
    system::System,
};
use crate::alignment::Projection;

const VERSION: u32 = 1;

/// This is enough resamples to tell a p-value of 0.05 from one of 0.055.
const RESAMPLES: usize = 9999;

/// What changes from system A to system B, on each set and on all of them together.
#[derive(Debug, Serialize)]
pub struct Comparison {
    version: u32,
    pub metric: Metric,
    /// The number of seeds of A and of B.
    pub seeds: [usize; 2],
    /// The names of the sets that are pooled.
    pub sets: Vec<String>,
    #[serde(flatten)]
    pub pooled: SetComparison,
    pub by_set: NamedList<SetComparison>,
}

/// What changes from system A to system B on one text. The counts of words and the agreement are
/// those of each system's first seed.
#[derive(Debug, Clone, Serialize)]
pub struct SetComparison {
    #[serde(flatten)]
    pub changes: Changes,
    pub p_value: f64,
    /// B minus A, for each metric and then for the F1 of each mark that the gold has.
    pub differences: NamedList<Difference>,
    pub labels: NamedList<Changes>,
    /// Each label's F1, with one system as the gold.
    pub agreement: NamedList<f64>,
    pub resampling: Resampling,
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

struct ComparisonCounts {
    /// A's counts for each of its seeds, and B's.
    systems: [Vec<Counts>; 2],
    between: Counts,
    changes: Vec<Changes>,
}

/// Compares `a` and `b` on the labelled sets that both predict.
pub fn compare_files(
    gold: &CorpusTree,
    a: &System,
    b: &System,
    metric: Metric,
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<Comparison> {
    let (for_a, sets_of_a) = a.pair(gold)?;
    let (for_b, sets_of_b) = b.pair(gold)?;
    let seeds = [a.seeds(), b.seeds()];
    let mut pooled = ComparisonCounts::new(seeds, marks);
    let mut by_set = vec![];
    let mut shared = false;
    for of_a in &sets_of_a {
        let set = of_a.pair();
        let Some(of_b) = sets_of_b.iter().find(|b| b.pair().documents[0].0 == set.documents[0].0)
        else {
            continue;
        };
        shared = true;
        let count = |gold: &Document, index: usize| {
            let a = of_a.read(index, gold, marks, monitor)?;
            let b = of_b.read(index, gold, marks, monitor)?;
            Ok(ComparisonCounts::of(gold, [&a, &b], marks))
        };
        let mut counts = ComparisonCounts::new(seeds, marks);
        for document in read_labelled(gold, set, marks, monitor, count)?.unwrap_or_default() {
            counts.add(&document);
        }
        match counts.comparison(metric, marks) {
            Some(comparison) => by_set.push((set.title().to_owned(), comparison)),
            None => monitor.note(format!("{}: left out, as it is unlabelled", set.title())),
        }
        pooled.add(&counts);
    }
    if !shared {
        let a = a.path().display();
        let b = b.path().display();
        refuse!("{a} and {b} predict different sets; give two predictions of the same text");
    }
    for_a.note_unpaired(monitor);
    if (&for_a.gold_only, &for_a.predicted_only) != (&for_b.gold_only, &for_b.predicted_only) {
        for_b.note_unpaired(monitor);
    }
    let pooled = match &by_set[..] {
        [(_, only)] => only.clone(),
        _ => pooled.comparison(metric, marks).ok_or_else(|| unlabelled_gold(gold))?,
    };
    let sets = by_set.iter().map(|(name, _)| name.clone()).collect();
    Ok(Comparison { version: VERSION, metric, seeds, sets, pooled, by_set: NamedList(by_set) })
}

impl ComparisonCounts {
    fn new(seeds: [usize; 2], marks: &MarkSet) -> Self {
        Self {
            systems: seeds.map(|seeds| vec![Counts::new(marks); seeds]),
            between: Counts::new(marks),
            changes: vec![Changes::default(); marks.len()],
        }
    }

    fn of(gold: &Document, systems: [&[Projection]; 2], marks: &MarkSet) -> Self {
        let count = |seeds: &[_]| seeds.iter().map(|seed| Counts::of(gold, seed, marks)).collect();
        let mut counts = Self { systems: systems.map(count), ..Self::new([0; 2], marks) };
        let [a, b] = systems.map(|seeds| &seeds[0].predicted);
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
        for (totals, seeds) in self.systems.iter_mut().zip(&other.systems) {
            add_each(totals, seeds);
        }
        self.between += &other.between;
        for (total, more) in self.changes.iter_mut().zip(&other.changes) {
            *total = total.and(more);
        }
    }

    /// Returns `None` if the gold is unlabelled.
    fn comparison(&self, metric: Metric, marks: &MarkSet) -> Option<SetComparison> {
        let [counts_a, counts_b] = &self.systems;
        let a = Score::comparable(counts_a, marks)?;
        let b = Score::comparable(counts_b, marks)?;
        let (tallies_a, gold) = tallies(counts_a.iter(), marks);
        let (tallies_b, _) = tallies(counts_b.iter(), marks);
        let resampler = Resampler::new(&self.between.units(), &gold, RESAMPLES, SEED);
        let of_a = resampler.resample_all(&tallies_a);
        let of_b = resampler.resample_all(&tallies_b);
        let test = |statistic: Statistic| {
            let test = resampler.test(&of_a, &of_b, SeedPairing::Independent, statistic);
            (statistic.key(marks), test.difference)
        };
        let in_gold = marks.iter().skip(1).filter(|&mark| {
            a.labels.get(marks.symbol(mark)).is_some_and(|ratios| ratios.support > 0)
        });
        let statistics = Metric::ALL.into_iter().map(Statistic::from);
        let statistics = statistics.chain(in_gold.map(|mark| Statistic::Label(mark, Ratio::F1)));
        let differences: NamedList<_> = statistics.map(test).collect();
        let agreement = self.between.agreement(marks).labels;
        Some(SetComparison {
            changes: self.changes.iter().fold(Changes::default(), Changes::and),
            p_value: differences.0[metric as usize].1.p_value,
            differences,
            labels: marks.iter().map(|mark| marks.symbol(mark)).zip(self.changes.clone()).collect(),
            agreement: agreement.iter().map(|(symbol, ratios)| (symbol, ratios.f1)).collect(),
            resampling: resampler.resampling,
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
