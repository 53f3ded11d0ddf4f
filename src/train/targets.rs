//! What the heads should say about a batch, as weights on their log probabilities.

use super::lessons::Lesson;
use crate::{
    model::Logits,
    ops::{self, Compute, Matrix},
    text::Case,
};

/// Added to the logit of a mark that a corpus does not label, which then has no probability and
/// gets no gradient. It is within the range of f16.
const RULED_OUT: f32 = -1e4;

/// The loss of one batch. Its parts add up to it, however it is split.
pub(super) struct Targets<'a> {
    class_weights: &'a [f32],
    /// What a gold mark, a teacher's probability and a gold case are multiplied by.
    gold_share: f32,
    taught_share: f32,
    case_share: f32,
}

impl<'a> Targets<'a> {
    /// The loss is `scale` times a weighted mean over the words, of which the teacher's
    /// probabilities make up `teacher_weight`.
    pub(super) fn new(
        batch: &[Lesson],
        class_weights: &'a [f32],
        teacher_weight: f32,
        scale: f32,
    ) -> Self {
        let golds = batch.iter().flat_map(|lesson| &lesson.golds);
        let gold: f32 = golds.clone().map(|(mark, _)| class_weights[mark.index()]).sum();
        let taught = batch.iter().flat_map(|lesson| &lesson.taught);
        let taught: f32 =
            taught.zip(class_weights.iter().cycle()).map(|(p, weight)| p * weight).sum();
        Self {
            class_weights,
            gold_share: (1. - teacher_weight) * scale / gold,
            taught_share: if teacher_weight > 0. { teacher_weight * scale / taught } else { 0. },
            case_share: scale / golds.filter(|(_, case)| case.is_some()).count().max(1) as f32,
        }
    }

    pub(super) fn loss(&self, on: &Compute, part: &[Lesson], logits: Logits) -> Matrix {
        let mut loss = self.gold_loss(on, part, &logits.marks);
        if self.taught_share > 0. {
            let taught = part.iter().flat_map(|lesson| &lesson.taught);
            let weighted = taught.zip(self.class_weights.iter().cycle());
            let targets = weighted.map(|(p, weight)| p * weight * self.taught_share);
            loss = loss + ops::cross_entropy(on, &logits.marks, targets.collect());
        }
        if let Some(cases) = logits.cases {
            let targets = part.iter().flat_map(|lesson| &lesson.golds).flat_map(|(_, gold)| {
                Case::ALL.map(|case| if Some(case) == *gold { self.case_share } else { 0. })
            });
            loss = loss + ops::cross_entropy(on, &cases, targets.collect());
        }
        loss
    }

    fn gold_loss(&self, on: &Compute, part: &[Lesson], logits: &Matrix) -> Matrix {
        let (mut targets, mut shifts) = (Vec::new(), Vec::new());
        for lesson in part {
            for (gold, _) in &lesson.golds {
                for (label, weight) in self.class_weights.iter().enumerate() {
                    let is_labelled = lesson.unlabelled.iter().all(|mark| mark.index() != label);
                    let is_target = is_labelled && label == gold.index();
                    targets.push(if is_target { weight * self.gold_share } else { 0. });
                    shifts.push(if is_labelled { 0. } else { RULED_OUT });
                }
            }
        }
        if !shifts.contains(&RULED_OUT) {
            return ops::cross_entropy(on, logits, targets);
        }
        ops::cross_entropy(on, &(logits.clone() + on.matrix(shifts, logits.dims())), targets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::Window,
        ops::{Device, Precision},
        text::Mark,
    };

    fn loss(unlabelled: &[Mark], taught: &[f32], teacher_weight: f32) -> f32 {
        let on = Compute::open(Device::Cpu, Precision::F32).unwrap();
        let batch = [Lesson {
            window: Window { tokens: Vec::new(), reads: Vec::new() },
            golds: vec![(Mark(1), None)],
            unlabelled,
            taught: taught.into(),
        }];
        let marks = on.matrix([0.2f32, 0.3, 0.5].map(f32::ln).into(), [1, 3]);
        let targets = Targets::new(&batch, &[1.; 3], teacher_weight, 1.);
        ops::values(targets.loss(&on, &batch, Logits { marks, cases: None }))[0]
    }

    #[test]
    fn an_unlabelled_mark_leaves_the_gold_loss_and_stays_in_the_teachers() {
        let assert_near = |found: f32, expected: f32| assert!((found - expected).abs() < 1e-5);
        assert_near(loss(&[], &[], 0.), -0.3f32.ln());
        assert_near(loss(&[Mark(2)], &[], 0.), -0.6f32.ln());
        assert_near(loss(&[Mark(1)], &[], 0.), 0.);
        let taught = -(0.1 * 0.2f32.ln() + 0.9 * 0.5f32.ln());
        assert_near(loss(&[Mark(2)], &[0.1, 0., 0.9], 0.75), -0.25 * 0.6f32.ln() + 0.75 * taught);
    }
}
