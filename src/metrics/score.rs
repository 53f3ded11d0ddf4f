//! Precision, recall and F1 from counts, as scikit-learn's `classification_report` gives them.

use serde::{Deserialize, Serialize};

use super::{counts::Counts, named::Named};
use crate::text::{Mark, MarkSet};

/// Both subtasks' scores for one system on one set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Score {
    pub words: u64,
    /// Subtask 2. Like the next two, a mean over `labels`, which include "no mark".
    pub macro_f1: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    /// Pooled over every label but "no mark".
    pub micro_f1_marks: f64,
    /// Subtask 1.
    pub sentence_end: Ratios,
    /// The labels that occur in the gold or the prediction.
    pub labels: Named<Ratios>,
    /// Pooled over `,` `.` `?`, with `:` and `-` read as `,`.
    pub iwslt: Ratios,
    /// Words by gold label, then by predicted label.
    pub confusion: Named<Named<u64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ratios {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// How often the gold has it.
    pub support: u64,
}

impl Ratios {
    /// An undefined ratio is 0.
    fn new(hits: u64, gold: u64, predicted: u64) -> Self {
        let ratio = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        Self {
            precision: ratio(hits, predicted),
            recall: ratio(hits, gold),
            f1: ratio(2 * hits, gold + predicted),
            support: gold,
        }
    }
}

impl Counts {
    /// None if the gold was unlabelled, for which any figure would mislead.
    pub(crate) fn score(&self, marks: &MarkSet) -> Option<Score> {
        self.is_labelled().then(|| self.agreement(marks))
    }

    /// The score against whatever stood as the gold, which may be another system.
    pub(super) fn agreement(&self, marks: &MarkSet) -> Score {
        let occurs = |a: &Mark| marks.iter().any(|b| self.get(*a, b) + self.get(b, *a) > 0);
        let alone = |label| self.pooled(marks, |mark| (mark == label).then_some(mark));
        let labels: Named<_> =
            marks.iter().filter(occurs).map(|label| (marks.symbol(label), alone(label))).collect();
        let mean = |of: fn(&Ratios) -> f64| {
            labels.iter().map(|(_, ratios)| of(ratios)).sum::<f64>() / labels.0.len().max(1) as f64
        };
        let as_iwslt = |mark| match marks.symbol(mark) {
            "," | ":" | "-" => marks.find(","),
            "." | "?" => Some(mark),
            _ => None,
        };
        let row = |gold| marks.iter().map(|p| (marks.symbol(p), self.get(gold, p))).collect();
        let [[_, false_ends], [missed_ends, ends]] = self.ends();
        Score {
            words: self.words(),
            macro_f1: mean(|ratios| ratios.f1),
            macro_precision: mean(|ratios| ratios.precision),
            macro_recall: mean(|ratios| ratios.recall),
            micro_f1_marks: self.pooled(marks, |mark| (mark != Mark::NONE).then_some(mark)).f1,
            sentence_end: Ratios::new(ends, ends + missed_ends, ends + false_ends),
            iwslt: self.pooled(marks, as_iwslt),
            confusion: marks.iter().map(|gold| (marks.symbol(gold), row(gold))).collect(),
            labels,
        }
    }

    /// The micro average over the classes that `class` maps the labels to.
    fn pooled(&self, marks: &MarkSet, class: impl Fn(Mark) -> Option<Mark>) -> Ratios {
        let (mut hits, mut gold, mut predicted) = (0, 0, 0);
        for (a, b) in marks.iter().flat_map(|a| marks.iter().map(move |b| (a, b))) {
            let words = |counted: bool| u64::from(counted) * self.get(a, b);
            hits += words(class(a).is_some() && class(a) == class(b));
            gold += words(class(a).is_some());
            predicted += words(class(b).is_some());
        }
        Ratios::new(hits, gold, predicted)
    }
}
