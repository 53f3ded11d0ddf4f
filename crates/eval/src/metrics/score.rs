//! Precision, recall and F1 from counts, as scikit-learn's `classification_report` gives them.

use std::{borrow::Borrow, slice};

use serde::{Deserialize, Serialize};
use virgule_spec::Metric;
use virgule_text::{Label, MarkSet, opening_form};

use super::{
    counts::Counts,
    named::NamedList,
    recognition::Recognition,
    resample::{Estimate, Resampler, Resampling},
    statistic::{Classes, Ratio, Statistic},
};

const RESAMPLES: usize = 1000;

/// Fixed, so that the same files always get the same intervals.
pub(super) const SEED: u64 = 1;

/// Both subtasks' scores for one system on one set. If the system was trained with several seeds,
/// each figure is the mean over them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub words: u64,
    /// The score of subtask 2. Like the next two fields, it is a mean over `labels`, which include
    /// "no mark".
    pub macro_f1: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    /// The labels that are left out of that mean, as they were predicted but the gold has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unaveraged_labels: Vec<String>,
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
    /// Each of those three marks alone. It is empty in a score that is set beside others.
    #[serde(default, skip_serializing_if = "NamedList::is_empty")]
    pub iwslt_labels: NamedList<Ratios>,
    /// This is set if the prediction's words were aligned with the gold's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recognition: Option<Recognition>,
    /// Words by gold label, then by predicted label.
    pub confusion: NamedList<NamedList<u64>>,
    /// The 95% interval of each figure above, by its path, such as `sentence_end/f1`. It is empty if
    /// there is too little text for intervals.
    pub intervals: NamedList<[f64; 2]>,
    pub resampling: Resampling,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over_seeds: Option<SeedSpread>,
}

/// How a score varies between the seeds that its system was trained with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeedSpread {
    /// The number of seeds.
    pub count: usize,
    /// The standard deviation of each figure, by its path.
    pub sd: NamedList<f64>,
    /// Each seed's own value of the main figures and of each mark's F1, by their paths.
    pub values: NamedList<Vec<f64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The number of occurrences in the gold.
    pub support: u64,
}

/// Whether a score has `iwslt_labels`.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    Full,
    Brief,
}

impl Counts {
    /// The organisers' score, whose macro average includes a label that only the prediction has.
    /// Returns `None` if the gold was unlabelled, since any score would then mislead.
    pub fn score(&self, marks: &MarkSet) -> Option<Score> {
        self.is_labelled().then(|| self.agreement(marks))
    }

    /// Scores against the reference, which may be another system. There must be at least one word.
    pub(super) fn agreement(&self, marks: &MarkSet) -> Score {
        Score::new(slice::from_ref(self), Statistic::Macro, Detail::Full, marks)
    }
}

impl Score {
    /// A score to set beside other systems' on the same gold: its macro average is over the gold's
    /// labels alone. `seeds` holds the system's counts for each of its seeds. Returns `None` if the
    /// gold was unlabelled.
    pub fn comparable(seeds: &[Counts], marks: &MarkSet) -> Option<Self> {
        seeds[0].is_labelled().then(|| Self::new(seeds, Statistic::GoldMacro, Detail::Brief, marks))
    }

    pub(super) fn new(
        seeds: &[Counts],
        average: fn(Ratio) -> Statistic,
        detail: Detail,
        marks: &MarkSet,
    ) -> Self {
        let (system, gold) = tallies(seeds.iter(), marks);
        let resampler = Resampler::new(&seeds[0].units(), &gold, RESAMPLES, SEED);
        let system = resampler.resample_all(&system);
        let counted = |statistic: Statistic| {
            system.iter().map(|seed| statistic.pooled(&seed.total, &resampler.gold.total)).collect()
        };
        let labels_of = |average: Statistic| {
            marks.iter().filter(move |&mark| {
                let counts: Vec<_> = counted(Statistic::Label(mark, Ratio::F1));
                counts.into_iter().any(|seed| average.averages(seed))
            })
        };

        let mut figures = Figures::default();
        let mut estimate = |statistic: Statistic| {
            figures.add(statistic.key(marks), resampler.estimate(&system, statistic))
        };
        let micro_f1_marks = estimate(Statistic::Micro(Ratio::F1));
        let mut ratios = |statistic: &dyn Fn(Ratio) -> Statistic| {
            let [precision, recall, f1] = Ratio::ALL.map(|ratio| estimate(statistic(ratio)));
            Ratios { precision, recall, f1, support: counted(statistic(Ratio::F1))[0].gold as u64 }
        };
        let mean = ratios(&average);
        let sentence_end = ratios(&Statistic::SentenceEnd);
        let labels = labels_of(Statistic::Macro(Ratio::F1))
            .map(|mark| (marks.symbol(mark), ratios(&|ratio| Statistic::Label(mark, ratio))))
            .collect();
        let iwslt = ratios(&Statistic::Iwslt);
        let iwslt_labels = match detail {
            Detail::Full => iwslt_labels(seeds, &resampler, marks, &mut figures),
            Detail::Brief => NamedList::default(),
        };
        let marks_before = marks_before(seeds, marks, &mut figures);
        let aligned: Option<Vec<_>> = seeds.iter().map(Counts::recognition_tallies).collect();
        let recognition = aligned.map(|tallies| {
            Recognition::new(&tallies, &resampler, |path, estimate| figures.add(path, estimate))
        });

        let words = |gold, predicted| {
            let sum: u64 = seeds.iter().map(|seed| seed.get(gold, predicted)).sum();
            (sum as f64 / seeds.len() as f64).round() as u64
        };
        let row = |gold| marks.iter().map(|p| (marks.symbol(p), words(gold, p))).collect();
        let values =
            |statistic: Statistic| (statistic.key(marks), resampler.values(&system, statistic));
        let of_marks = labels_of(Statistic::Macro(Ratio::F1)).filter(|&mark| mark != Label::NONE);
        let of_marks = of_marks.map(|mark| Statistic::Label(mark, Ratio::F1));
        let main_figures = Metric::ALL.into_iter().map(Statistic::from);
        Self {
            words: seeds[0].words(),
            macro_f1: mean.f1,
            macro_precision: mean.precision,
            macro_recall: mean.recall,
            unaveraged_labels: labels_of(Statistic::Macro(Ratio::F1))
                .filter(|&mark| labels_of(average(Ratio::F1)).all(|averaged| averaged != mark))
                .map(|mark| marks.symbol(mark).into())
                .collect(),
            micro_f1_marks,
            sentence_end,
            labels,
            marks_before,
            iwslt,
            iwslt_labels,
            recognition,
            confusion: marks.iter().map(|gold| (marks.symbol(gold), row(gold))).collect(),
            intervals: figures.intervals,
            over_seeds: (seeds.len() > 1).then(|| SeedSpread {
                count: seeds.len(),
                sd: figures.sd,
                values: main_figures.chain(of_marks).map(values).collect(),
            }),
            resampling: resampler.resampling.clone(),
        }
    }

    /// A figure and its interval, by its path. None for a label that does not occur.
    pub fn estimate(&self, path: &str) -> Option<Estimate> {
        // Version 0.1 stored intervals however short the text was.
        let interval = if self.resampling.is_trusted() { self.intervals.get(path) } else { None };
        let (low, high) = interval.map(|&[low, high]| (low, high)).unzip();
        let value = serde_json::to_value(self).ok()?.pointer(&format!("/{path}"))?.as_f64()?;
        let sd = self.over_seeds.as_ref().and_then(|spread| spread.sd.get(path).copied());
        Some(Estimate { value, low, high, sd })
    }

    /// The number of seeds that the figures are means over.
    pub fn seeds(&self) -> usize {
        self.over_seeds.as_ref().map_or(1, |spread| spread.count)
    }
}

#[derive(Default)]
struct Figures {
    intervals: NamedList<[f64; 2]>,
    sd: NamedList<f64>,
}

impl Figures {
    /// Returns the estimate's value.
    fn add(&mut self, path: String, estimate: Estimate) -> f64 {
        self.intervals.0.extend(estimate.interval().map(|interval| (path.clone(), interval)));
        self.sd.0.extend(estimate.sd.map(|sd| (path, sd)));
        estimate.value
    }
}

/// A system's tallies for each of its seeds, and the gold's.
pub(super) fn tallies(
    seeds: impl Iterator<Item = impl Borrow<Counts>>,
    marks: &MarkSet,
) -> (Vec<Vec<f64>>, Vec<f64>) {
    let (system, mut gold): (Vec<_>, Vec<_>) =
        seeds.map(|seed| seed.borrow().tallies(marks)).unzip();
    (system, gold.swap_remove(0))
}

fn marks_before(seeds: &[Counts], marks: &MarkSet, figures: &mut Figures) -> NamedList<Ratios> {
    let seeds: Option<Vec<_>> =
        seeds.iter().map(|seed| seed.marks_before.as_deref().cloned()).collect();
    let Some(score) =
        seeds.map(|counts| Score::new(&counts, Statistic::Macro, Detail::Brief, marks))
    else {
        return NamedList::default();
    };
    let opened = |(symbol, ratios): (&str, &Ratios)| {
        let opening = opening_form(symbol)?;
        for ratio in Ratio::ALL.map(Ratio::key) {
            let estimate = score.estimate(&format!("labels/{symbol}/{ratio}"))?;
            figures.add(format!("marks_before/{opening}/{ratio}"), estimate);
        }
        Some((opening, *ratios))
    };
    score.labels.iter().filter_map(opened).collect()
}

fn iwslt_labels(
    seeds: &[Counts],
    resampler: &Resampler,
    marks: &MarkSet,
    figures: &mut Figures,
) -> NamedList<Ratios> {
    let (system, gold) = tallies(seeds.iter().map(|seed| seed.as_iwslt(marks)), marks);
    let system = resampler.resample_all(&system);
    let gold = resampler.resample(&gold);
    let classes = Classes::new(marks);
    let ratios = |mark: Label| {
        let [precision, recall, f1] = Ratio::ALL.map(|ratio| {
            let statistic = Statistic::Label(mark, ratio);
            let estimate =
                resampler.estimate_by(&system, &gold, |tally, gold| statistic.of(tally, gold));
            let path = format!("iwslt_{}", statistic.key(marks));
            figures.add(path, estimate.of_ratio())
        });
        let support = Statistic::Label(mark, Ratio::F1).pooled(&gold.total, &gold.total).gold;
        (marks.symbol(mark), Ratios { precision, recall, f1, support: support as u64 })
    };
    marks.iter().skip(1).filter(|&mark| classes.as_iwslt(mark) == mark).map(ratios).collect()
}
