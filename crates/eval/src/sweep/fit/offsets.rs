//! Searches for the offsets that maximise the metric, one label at a time.

use virgule_core::{error::Result, text::Label};

use super::{rounded, sample::SampledWord};
use crate::{
    metrics::{Statistic, WordLabels},
    sweep::{scorer::Scorer, variant::VoteVariant},
};

/// An offset moves in steps of this size, up to `STEPS` of them either way in one round.
/// Finer steps would only fit the noise of the rare labels.
const STEP: f64 = 0.25;
const STEPS: usize = 16;
const ROUNDS: usize = 2;

pub(super) struct Search<'a> {
    words: &'a [SampledWord],
    scorer: &'a Scorer<'a>,
    statistic: Statistic,
    gold: Vec<f64>,
    /// The `[words, labels]` scores, including the offsets found so far.
    scores: Vec<f64>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        variant: &VoteVariant,
        words: &'a [SampledWord],
        scorer: &'a Scorer,
        statistic: Statistic,
    ) -> Result<Self> {
        let (vote, members) = (scorer.vote(variant)?, scorer.members(variant));
        let mut scores = vec![0.; words.len() * scorer.marks.len()];
        let mut gold = vec![0.; scorer.classes.width()];
        for (word, scores) in words.iter().zip(scores.chunks_mut(scorer.marks.len())) {
            vote.score(&members, word.index, scores);
            let label = scorer.gold[word.index];
            scorer.classes.add(&mut gold, label, label, word.weight);
        }
        Ok(Self { words, scorer, statistic, gold, scores })
    }

    /// Returns `variant` with the best offsets. Only their differences matter, so the offset of "no
    /// mark" is left unchanged.
    pub(super) fn run(mut self, variant: &VoteVariant) -> VoteVariant {
        let (marks, mut variant) = (self.scorer.marks, variant.clone());
        let fitted = marks.iter().skip(1).filter(|&mark| marks.is_labelled(mark));
        for mark in (0..ROUNDS).flat_map(|_| fitted.clone()) {
            let scores = self.scores_by_shift(mark);
            // Among equally good shifts, the smallest wins.
            let rank = |&a: &usize, &b: &usize| {
                scores[a].total_cmp(&scores[b]).then(b.abs_diff(STEPS).cmp(&a.abs_diff(STEPS)))
            };
            let shift =
                ((0..scores.len()).max_by(rank).unwrap_or(STEPS) as f64 - STEPS as f64) * STEP;
            self.scores.chunks_mut(marks.len()).for_each(|scores| scores[mark.index()] += shift);
            let offset = variant.vote.offsets.entry(marks.symbol(mark).into()).or_default();
            *offset = rounded(*offset + shift);
        }
        variant
    }

    /// Computes the statistic for each shift of `mark`'s offset, from the lowest to the highest. As
    /// the offset rises, each word switches once from its best other label to `mark`, so one pass
    /// over the words covers all shifts.
    fn scores_by_shift(&self, mark: Label) -> Vec<f64> {
        let Scorer { marks, classes, gold, .. } = self.scorer;
        let label = |mark: Label| -> WordLabels { (mark, marks.ends_sentence(mark)) };
        let mut tally = vec![0.; classes.width()];
        let mut gains = vec![tally.clone(); 2 * STEPS + 1];
        for (word, scores) in self.words.iter().zip(self.scores.chunks(marks.len())) {
            let by_score = |a: &Label, b: &Label| scores[a.index()].total_cmp(&scores[b.index()]);
            let rival =
                marks.iter().filter(|&other| other != mark).max_by(by_score).unwrap_or(mark);
            classes.add(&mut tally, gold[word.index], label(rival), word.weight);
            let behind = (scores[rival.index()] - scores[mark.index()]) / STEP;
            if let Some(gain) = gains.get_mut((behind + STEPS as f64 + 1.) as usize) {
                classes.add(gain, gold[word.index], label(rival), -word.weight);
                classes.add(gain, gold[word.index], label(mark), word.weight);
            }
        }
        let score = |gain: &Vec<f64>| {
            tally.iter_mut().zip(gain).for_each(|(count, gain)| *count += gain);
            self.statistic.of(&tally, &self.gold)
        };
        gains.iter().map(score).collect()
    }
}
