//! The training loss, with each head's targets expressed as weights on its log probabilities.

use virgule_model::{
    encoder::{Crf, Logits},
    ops::{self, Compute, Matrix},
};
use virgule_text::Label;

use super::{augment::GoldWord, examples::Example};

/// Added to the logit of a mark that a corpus does not label, which then has no probability and
/// gets no gradient. It is within the range of f16.
const MASKED_LOGIT: f32 = -1e4;

/// A word's gold label, if it has one, in the heads for the mark before it, its case and the
/// sentence's end.
const OTHER_HEADS: [fn(&GoldWord) -> Option<usize>; 3] = [
    |word| word.mark_before.map(Label::index),
    |word| word.case.map(|case| case as usize),
    |word| Some(word.ends_sentence.into()),
];

/// The loss of one batch. The losses of its micro-batches add up to it, however it is split.
pub(super) struct Targets<'a> {
    class_weights: &'a [f32],
    /// What a gold mark, a teacher's probability and each other head's label are multiplied by.
    gold_share: f32,
    teacher_share: f32,
    other_shares: [f32; 3],
}

impl<'a> Targets<'a> {
    /// The loss is `scale` times a weighted mean over the words, of which the teacher's
    /// probabilities make up `teacher_weight`.
    pub(super) fn new(
        batch: &[Example],
        class_weights: &'a [f32],
        teacher_weight: f32,
        scale: f32,
    ) -> Self {
        let golds = batch.iter().flat_map(|example| &example.words);
        let gold: f32 = golds.clone().map(|gold| class_weights[gold.mark.index()]).sum();
        let teacher_probabilities = batch.iter().flat_map(|example| &example.teacher_probabilities);
        let teacher_probabilities: f32 = teacher_probabilities
            .zip(class_weights.iter().cycle())
            .map(|(p, weight)| p * weight)
            .sum();
        Self {
            class_weights,
            gold_share: (1. - teacher_weight) * scale / gold,
            teacher_share: if teacher_weight > 0. {
                teacher_weight * scale / teacher_probabilities
            } else {
                0.
            },
            other_shares: OTHER_HEADS
                .map(|label| scale / golds.clone().filter_map(label).count().max(1) as f32),
        }
    }

    pub(super) fn loss(&self, compute: &Compute, part: &[Example], logits: Logits) -> Matrix {
        let mut loss = match logits.transitions {
            Some(transitions) => self.crf_loss(compute, part, logits.marks.clone(), transitions),
            None => self.gold_loss(compute, part, &logits.marks),
        };
        if self.teacher_share > 0. {
            let teacher_probabilities =
                part.iter().flat_map(|example| &example.teacher_probabilities);
            let weighted = teacher_probabilities.zip(self.class_weights.iter().cycle());
            let targets = weighted.map(|(p, weight)| p * weight * self.teacher_share);
            loss = loss + ops::cross_entropy(compute, &logits.marks, targets.collect());
        }
        let others = [logits.marks_before, logits.cases, logits.ends].into_iter();
        for ((logits, label), share) in others.zip(OTHER_HEADS).zip(self.other_shares) {
            let Some(logits) = logits else { continue };
            let row = |gold| {
                (0..logits.dims()[1]).map(move |at| if Some(at) == gold { share } else { 0. })
            };
            let targets = part.iter().flat_map(|example| &example.words).map(label).flat_map(row);
            loss = loss + ops::cross_entropy(compute, &logits, targets.collect());
        }
        loss
    }

    /// Computes a CRF's negative log likelihood. The host works out its gradient, which is the
    /// expected counts minus the gold counts. The device gets a linear function with the same value
    /// and gradient.
    fn crf_loss(
        &self,
        compute: &Compute,
        part: &[Example],
        marks: Matrix,
        steps: Matrix,
    ) -> Matrix {
        let logits = ops::values(marks.clone());
        let transitions = ops::values(steps.clone());
        let labels = self.class_weights.len();
        let mut rest = &logits[..];
        let mut loss = 0.;
        let mut by_label = Vec::new();
        let mut by_transition = vec![0.; transitions.len()];
        for Example { words, unlabelled, .. } in part {
            let mut emissions = rest.split_off(..words.len() * labels).unwrap_or_default().to_vec();
            for row in emissions.chunks_mut(labels) {
                for mark in unlabelled.iter() {
                    row[mark.index()] = MASKED_LOGIT;
                }
            }
            let label = |gold: &GoldWord| {
                if unlabelled.contains(&gold.mark) { 0 } else { gold.mark.index() }
            };
            let path: Vec<_> = words.iter().map(label).collect();
            let chain = Crf { emissions: &emissions, transitions: &transitions };
            let mut expected = chain.marginals();
            loss += expected.log_total - chain.score(&path);
            for (row, &gold) in expected.labels.chunks_mut(labels).zip(&path) {
                row[gold] -= 1.;
            }
            for pair in path.windows(2) {
                expected.transitions[pair[0] * labels + pair[1]] -= 1.;
            }
            by_label.extend(expected.labels);
            for (sum, count) in by_transition.iter_mut().zip(expected.transitions) {
                *sum += count;
            }
        }
        let change = |scores: Matrix, now: Vec<f32>, slope: Vec<f64>| {
            let shape = scores.dims();
            let slope = slope.into_iter().map(|x| x as f32).collect();
            ((scores - compute.matrix(now, shape)) * compute.matrix(slope, shape))
                .sum()
                .reshape([1, 1])
        };
        (change(marks, logits, by_label) + change(steps, transitions, by_transition) + loss)
            * self.gold_share
    }

    fn gold_loss(&self, compute: &Compute, part: &[Example], logits: &Matrix) -> Matrix {
        let mut targets = Vec::new();
        let mut shifts = Vec::new();
        for example in part {
            for gold in &example.words {
                for (label, weight) in self.class_weights.iter().enumerate() {
                    let is_labelled = example.unlabelled.iter().all(|mark| mark.index() != label);
                    let is_target = is_labelled && label == gold.mark.index();
                    targets.push(if is_target { weight * self.gold_share } else { 0. });
                    shifts.push(if is_labelled { 0. } else { MASKED_LOGIT });
                }
            }
        }
        if !shifts.contains(&MASKED_LOGIT) {
            return ops::cross_entropy(compute, logits, targets);
        }
        let masked = logits.clone() + compute.matrix(shifts, logits.dims());
        ops::cross_entropy(compute, &masked, targets)
    }
}

#[cfg(test)]
mod tests {
    use virgule_model::{encoder::Window, ops::Parameter};

    use super::*;

    fn example(labels: &[u8]) -> Example<'static> {
        let word = |&label: &u8| GoldWord { mark: Label(label), ..GoldWord::default() };
        Example::new(
            Window { tokens: Vec::new(), label_positions: Vec::new() },
            labels.iter().map(word).collect(),
        )
    }

    fn loss(unlabelled: &[Label], teacher_probabilities: &[f32], teacher_weight: f32) -> f32 {
        let compute = Compute::cpu();
        let batch = [Example {
            unlabelled,
            teacher_probabilities: teacher_probabilities.into(),
            ..example(&[1])
        }];
        let marks = compute.matrix([0.2f32, 0.3, 0.5].map(f32::ln).into(), [1, 3]);
        let targets = Targets::new(&batch, &[1.; 3], teacher_weight, 1.);
        ops::values(targets.loss(
            &compute,
            &batch,
            Logits { marks, marks_before: None, cases: None, ends: None, transitions: None },
        ))[0]
    }

    #[test]
    fn an_unlabelled_mark_leaves_the_gold_loss_and_stays_in_the_teachers() {
        let assert_near = |found: f32, expected: f32| assert!((found - expected).abs() < 1e-5);
        assert_near(loss(&[], &[], 0.), -0.3f32.ln());
        assert_near(loss(&[Label(2)], &[], 0.), -0.6f32.ln());
        assert_near(loss(&[Label(1)], &[], 0.), 0.);
        let teacher_probabilities = -(0.1 * 0.2f32.ln() + 0.9 * 0.5f32.ln());
        assert_near(
            loss(&[Label(2)], &[0.1, 0., 0.9], 0.75),
            -0.25 * 0.6f32.ln() + 0.75 * teacher_probabilities,
        );
    }

    #[test]
    fn a_chains_gradient_is_the_slope_of_its_loss() {
        let compute = Compute::cpu();
        let batch = [example(&[0, 1, 1]), example(&[1, 0])];
        let loss = |[marks, steps]: [Matrix; 2]| {
            Targets::new(&batch, &[1.; 2], 0., 1.).crf_loss(&compute, &batch, marks, steps)
        };
        let split = |all: &[f32]| {
            [compute.matrix(all[..10].into(), [5, 2]), compute.matrix(all[10..].into(), [2, 2])]
        };
        assert!((ops::values(loss(split(&[0.; 14])))[0] - 2f32.ln()).abs() < 1e-6);

        let all: Vec<_> = (0..14).map(|index| (index as f32 * 1.3).sin()).collect();
        let tracked = split(&all).map(|scores| Parameter::new(scores).matrix());
        let mut gradients = loss(tracked.clone()).backward();
        let slopes = tracked.map(|scores| ops::values(scores.grad_remove(&mut gradients).unwrap()));
        for (index, slope) in slopes.concat().into_iter().enumerate() {
            let [below, above] = [-0.01, 0.01].map(|shift| {
                let mut moved = all.clone();
                moved[index] += shift;
                ops::values(loss(split(&moved)))[0]
            });
            assert!(((above - below) / 0.02 - slope).abs() < 1e-3, "{index}: {slope}");
        }
    }
}
