//! Precision, recall and F1 from counts, as scikit-learn's `classification_report` gives them.

use serde::{Deserialize, Serialize};
use virgule_core::text::{Label, MarkSet, opening_form};

use super::{
    counts::Counts,
    named::NamedList,
    resample::{Resampler, Resampling},
    statistic::{Ratio, Statistic},
};

const RESAMPLES: usize = 1000;

/// Fixed, so that the same files always get the same intervals.
pub(super) const SEED: u64 = 1;

/// Both subtasks' scores for one system on one set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub words: u64,
    /// The score of subtask 2. Like the next two fields, it is a mean over `labels`, which include
    /// "no mark".
    pub macro_f1: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    /// Pooled over every label but "no mark".
    pub micro_f1_marks: f64,
    /// The score of subtask 1.
    pub sentence_end: Ratios,
    /// The labels that occur in the gold or the prediction.
    pub labels: NamedList<Ratios>,
    /// The marks before a word, such as `¿`, that occur in the gold or the prediction. They are no
    /// part of any mean.
    #[serde(default, skip_serializing_if = "NamedList::is_empty")]
    pub marks_before: NamedList<Ratios>,
    /// Pooled over `,` `.` `?`, with `:` and `-` read as `,`.
    pub iwslt: Ratios,
    /// Words by gold label, then by predicted label.
    pub confusion: NamedList<NamedList<u64>>,
    /// The 95% interval of each figure above, by its path, such as `sentence_end/f1`.
    pub intervals: NamedList<[f64; 2]>,
    pub resampling: Resampling,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The number of occurrences in the gold.
    pub support: u64,
}

impl Counts {
    /// Returns `None` if the gold was unlabelled, since any score would then mislead.
    pub fn score(&self, marks: &MarkSet) -> Option<Score> {
        self.is_labelled().then(|| self.agreement(marks))
    }

    /// Scores against the reference, which may be another system. There must be at least one word.
    pub(super) fn agreement(&self, marks: &MarkSet) -> Score {
        let [system, gold] = self.tallies(marks);
        let resampler = Resampler::new(&self.units(), &gold, RESAMPLES, SEED);
        let system = resampler.resample(&system);
        let counted = |statistic: Statistic| statistic.pooled(&system.total, &resampler.gold.total);

        let mut intervals = Vec::new();
        let mut estimate = |statistic: Statistic| {
            let estimate = resampler.estimate(&system, statistic);
            intervals.push((statistic.key(marks), [estimate.low, estimate.high]));
            estimate.value
        };
        let (marks_before, more_intervals) = self.score_marks_before(marks);
        let micro_f1_marks = estimate(Statistic::Micro(Ratio::F1));
        let mut ratios = |statistic: &dyn Fn(Ratio) -> Statistic| {
            let [precision, recall, f1] = Ratio::ALL.map(|ratio| estimate(statistic(ratio)));
            Ratios { precision, recall, f1, support: counted(statistic(Ratio::F1))[2] as u64 }
        };
        let mean = ratios(&Statistic::Macro);
        let occurs = |&mark: &Label| counted(Statistic::Label(mark, Ratio::F1)) != [0.; 3];
        let row = |gold| marks.iter().map(|p| (marks.symbol(p), self.get(gold, p))).collect();
        Score {
            words: self.words(),
            macro_f1: mean.f1,
            macro_precision: mean.precision,
            macro_recall: mean.recall,
            micro_f1_marks,
            sentence_end: ratios(&Statistic::SentenceEnd),
            labels: (marks.iter().filter(occurs))
                .map(|mark| (marks.symbol(mark), ratios(&|ratio| Statistic::Label(mark, ratio))))
                .collect(),
            iwslt: ratios(&Statistic::Iwslt),
            confusion: marks.iter().map(|gold| (marks.symbol(gold), row(gold))).collect(),
            marks_before,
            intervals: intervals.into_iter().chain(more_intervals).collect(),
            resampling: resampler.resampling,
        }
    }

    /// The ratios of each mark before a word, and their intervals by path.
    fn score_marks_before(&self, marks: &MarkSet) -> (NamedList<Ratios>, Vec<(String, [f64; 2])>) {
        let (mut all, mut intervals) = (Vec::new(), Vec::new());
        let Some(score) = self.marks_before.as_ref().map(|own| own.agreement(marks)) else {
            return Default::default();
        };
        for (symbol, ratios) in score.labels.iter() {
            let Some(opening) = opening_form(symbol) else { continue };
            all.push((opening.into(), *ratios));
            intervals.extend(score.intervals.iter().filter_map(|(path, interval)| {
                let ratio = path.strip_prefix(&format!("labels/{symbol}/"))?;
                Some((format!("marks_before/{opening}/{ratio}"), *interval))
            }));
        }
        (NamedList(all), intervals)
    }
}

impl Score {
    /// A figure and its interval, by its path. None for a label that does not occur.
    pub fn estimate(&self, path: &str) -> Option<super::Estimate> {
        let &[low, high] = self.intervals.get(path)?;
        let value = serde_json::to_value(self).ok()?.pointer(&format!("/{path}"))?.as_f64()?;
        Some(super::Estimate { value, low, high })
    }
}
