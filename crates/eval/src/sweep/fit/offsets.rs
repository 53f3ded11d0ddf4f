//! Searches for the offsets that maximise the metric, one label at a time.

use std::collections::BTreeMap;

use virgule_core::error::Result;
use virgule_text::{Label, MarkSet};

use super::{rounded, sample::SampledWord};
use crate::{
    alignment::WordLabels,
    metrics::{Classes, Ratio, Statistic},
    sweep::{scorer::Scorer, variant::VoteVariant},
};

/// An offset moves in steps of this size, up to `STEPS` of them either way in one round.
/// Finer steps would only fit the noise of the rare labels.
const STEP: f64 = 0.25;
const STEPS: usize = 16;
const ROUNDS: usize = 2;

/// Shifts the `offsets` of a vote that gave these `[words, labels]` probabilities, to maximise its macro
/// F1 against `gold`. Only the marks that are labelled are shifted.
pub fn fit_offsets(
    offsets: &mut BTreeMap<String, f64>,
    marks: &MarkSet,
    gold: &[Label],
    probabilities: &[f32],
) {
    let words = gold.iter().map(|&mark| ((mark, marks.ends_sentence(mark)), 1.)).collect();
    let scores = probabilities.iter().map(|&p| f64::from(p.max(f32::MIN_POSITIVE)).ln());
    Search::of_scores(words, scores.collect(), marks, Statistic::Macro(Ratio::F1)).shift(offsets);
}

pub(super) struct Search<'a> {
    /// Each word's gold labels, and how many words it stands for.
    words: Vec<(WordLabels, f64)>,
    marks: &'a MarkSet,
    classes: Classes,
    statistic: Statistic,
    gold: Vec<f64>,
    /// The `[words, labels]` scores, including the offsets found so far.
    scores: Vec<f64>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        variant: &VoteVariant,
        words: &[SampledWord],
        scorer: &'a Scorer,
        statistic: Statistic,
    ) -> Result<Self> {
        let vote = scorer.vote(variant)?;
        let members = scorer.members(variant);
        let mut scores = vec![0.; words.len() * scorer.marks.len()];
        for (word, scores) in words.iter().zip(scores.chunks_mut(scorer.marks.len())) {
            vote.score(&members, word.index, scores);
        }
        let words = words.iter().map(|word| (scorer.gold[word.index], word.weight)).collect();
        Ok(Self::of_scores(words, scores, scorer.marks, statistic))
    }

    fn of_scores(
        words: Vec<(WordLabels, f64)>,
        scores: Vec<f64>,
        marks: &'a MarkSet,
        statistic: Statistic,
    ) -> Self {
        let classes = Classes::new(marks);
        let mut gold = vec![0.; classes.width()];
        for &(label, weight) in &words {
            classes.add(&mut gold, label, label, weight);
        }
        Self { words, marks, classes, statistic, gold, scores }
    }

    /// Returns `variant` with the best offsets.
    pub(super) fn run(self, variant: &VoteVariant) -> VoteVariant {
        variant.with(|vote| self.shift(&mut vote.offsets))
    }

    /// Only the differences between offsets matter, so that of "no mark" is left unchanged.
    fn shift(mut self, offsets: &mut BTreeMap<String, f64>) {
        let marks = self.marks;
        let fitted = marks.iter().skip(1).filter(|&mark| marks.is_labelled(mark));
        for mark in (0..ROUNDS).flat_map(|_| fitted.clone()) {
            let scores = self.scores_by_shift(mark);
            // Among equally good shifts, the smallest wins.
            let rank = |&a: &usize, &b: &usize| {
                scores[a].total_cmp(&scores[b]).then(b.abs_diff(STEPS).cmp(&a.abs_diff(STEPS)))
            };
            let shift =
                ((0..scores.len()).max_by(rank).unwrap_or(STEPS) as f64 - STEPS as f64) * STEP;
            for scores in self.scores.chunks_mut(marks.len()) {
                scores[mark.index()] += shift;
            }
            let offset = offsets.entry(marks.symbol(mark).into()).or_default();
            *offset = rounded(*offset + shift);
        }
    }

    /// Computes the statistic for each shift of `mark`'s offset, from the lowest to the highest. As
    /// the offset rises, each word switches once from its best other label to `mark`, so one pass
    /// over the words covers all shifts.
    fn scores_by_shift(&self, mark: Label) -> Vec<f64> {
        let Self { marks, classes, .. } = self;
        let label = |mark: Label| -> WordLabels { (mark, marks.ends_sentence(mark)) };
        let mut tally = vec![0.; classes.width()];
        let mut gains = vec![tally.clone(); 2 * STEPS + 1];
        for (&(gold, weight), scores) in self.words.iter().zip(self.scores.chunks(marks.len())) {
            let by_score = |a: &Label, b: &Label| scores[a.index()].total_cmp(&scores[b.index()]);
            let rival =
                marks.iter().filter(|&other| other != mark).max_by(by_score).unwrap_or(mark);
            classes.add(&mut tally, gold, label(rival), weight);
            let behind = (scores[rival.index()] - scores[mark.index()]) / STEP;
            if let Some(gain) = gains.get_mut((behind + STEPS as f64 + 1.) as usize) {
                classes.add(gain, gold, label(rival), -weight);
                classes.add(gain, gold, label(mark), weight);
            }
        }
        let score = |gain: &Vec<f64>| {
            for (count, gain) in tally.iter_mut().zip(gain) {
                *count += gain;
            }
            self.statistic.of(&tally, &self.gold)
        };
        gains.iter().map(score).collect()
    }
}
