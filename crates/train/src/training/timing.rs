//! Fits a timing member to the documents that have word times.
//!
//! The fit is a multinomial logistic regression whose intercepts are the labels' frequencies. The
//! weights therefore hold only what the times add, which is a likelihood ratio.

use std::collections::BTreeMap;

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::Corpora;
use virgule_model::timing::{BINS, Features, TimedWord, TimingMember, features};
use virgule_text::MarkSet;

/// The passes over the features. Each updates one feature's bins at a time.
const PASSES: usize = 40;

/// The strength of the L2 penalty, which keeps the weights of rare bins and labels near 0.
const L2_PENALTY: f64 = 1.;

/// How often each label occurs with each combination of bins.
type Observations = BTreeMap<Features, Vec<u64>>;

pub fn fit_timing(
    corpora: &Corpora,
    documents: &[String],
    marks: &MarkSet,
    monitor: &Monitor,
) -> Result<(TimingMember, u64)> {
    let mut observations = Observations::new();
    for name in documents {
        monitor.check_cancelled()?;
        let document = corpora.read(name, marks)?;
        let labelled = corpora.scored_marks(name, marks);
        let words = document.input_words();
        let words: Vec<_> =
            [TimedWord::default()].into_iter().chain(words.iter().map(TimedWord::from)).collect();
        for (around, &mark) in words.windows(3).zip(&document.marks) {
            let bins = features(&around[0], &around[1], &around[2]);
            if let Some(bins) = bins
                && labelled.is_labelled(mark)
            {
                observations.entry(bins).or_insert_with(|| vec![0; marks.len()])[mark.index()] += 1;
            }
        }
    }
    if observations.values().all(|counts| counts[1..].iter().all(|&count| count == 0)) {
        refuse!("no mark of the training text stands between two timed words; check its times");
    }
    Ok((fit(&observations, marks), observations.values().flatten().sum()))
}

fn fit(observations: &Observations, marks: &MarkSet) -> TimingMember {
    let total = |label: usize| observations.values().map(|counts| counts[label]).sum();
    let mut member = TimingMember::new(marks.clone(), (0..marks.len()).map(total).collect());
    for feature in (0..PASSES).flat_map(|_| 0..Features::default().len()) {
        // For each bin of this feature and each label: the observed and the expected count.
        let mut sums = vec![Vec::new(); BINS];
        for (bins, counts) in observations {
            let sums = &mut sums[bins[feature]];
            let words = counts.iter().sum::<u64>() as f64;
            sums.resize(marks.len(), (0., 0.));
            for (((observed, expected), &count), p) in
                sums.iter_mut().zip(counts).zip(member.probabilities(bins))
            {
                *observed += count as f64;
                *expected += words * p;
            }
        }
        for (weights, sums) in member.weights.iter_mut().zip(sums) {
            for (weight, (observed, expected)) in weights.iter_mut().zip(sums) {
                // This is Newton's step, which is limited because it overshoots when far away.
                let step = (observed - expected - L2_PENALTY * *weight) / (expected + L2_PENALTY);
                *weight += step.clamp(-1., 1.);
            }
        }
    }
    member
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_recovers_the_likelihood_ratios_of_independent_features() {
        // Under each label, how many words in ten fall into the first of a feature's two bins.
        let first_bin = [[9, 2], [6, 3]];
        let words = [9000, 1000];
        let share = |feature: usize, bin: usize, label: usize| match bin {
            0 => first_bin[feature][label],
            _ => 10 - first_bin[feature][label],
        };
        let cells = [[0, 0], [0, 1], [1, 0], [1, 1]];
        let likelihood = |[a, b]: [usize; 2], label| share(0, a, label) * share(1, b, label);
        let bins = |[a, b]: [usize; 2]| [a, 2 + b, 4, 5, 6];
        let counts = |cell| [0, 1].map(|label| words[label] * likelihood(cell, label)).to_vec();
        let observations = cells.map(|cell| (bins(cell), counts(cell))).into();

        let member = fit(&observations, &MarkSet::default().only_ends());
        for cell in cells {
            let found = member.likelihoods(&bins(cell));
            let expected = likelihood(cell, 1) as f64 / likelihood(cell, 0) as f64;
            assert!((found[1] / found[0] / expected - 1.).abs() < 0.01, "{found:?} for {expected}");
        }
    }
}
