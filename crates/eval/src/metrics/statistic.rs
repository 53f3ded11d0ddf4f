//! Every figure that is reported, as a function of a tally.
//!
//! A tally is a flat list with two numbers for each class: its hits and its predictions. Tallies
//! add up, so resampling a text is a matrix product. The gold's own tally gives the supports.

use virgule_spec::Metric;
use virgule_text::{Label, MarkSet};

use crate::alignment::WordLabels;

/// The classes of a tally: each label, then sentence ends, then IWSLT's marks pooled.
#[derive(Debug, Clone)]
pub struct Classes {
    iwslt: Vec<Option<Label>>,
    counted: Vec<Label>,
}

/// How often a class was predicted rightly, how often it was predicted, and how often it occurs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ClassCounts {
    pub hits: f64,
    pub predicted: f64,
    pub gold: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ratio {
    Precision,
    Recall,
    F1,
}

/// A number that is computed from a tally, such as macro F1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    /// The mean over the labels that occur in the gold or the prediction, "no mark" included.
    /// This is the organisers' figure.
    Macro(Ratio),
    /// The mean over the labels that occur in the gold. They are the same for every system, so this
    /// is the figure to set beside another system's.
    GoldMacro(Ratio),
    /// Pooled over every label but "no mark".
    Micro(Ratio),
    Label(Label, Ratio),
    SentenceEnd(Ratio),
    Iwslt(Ratio),
}

impl Classes {
    pub fn new(marks: &MarkSet) -> Self {
        let read = |mark| match marks.symbol(mark) {
            "," | ":" | "-" => marks.find(","),
            "." | "?" => Some(mark),
            "!" | ";" => marks.find("."),
            _ => None,
        };
        let counted = marks.iter().map(|mark| marks.as_labelled(mark)).collect();
        Self { iwslt: marks.iter().map(read).collect(), counted }
    }

    /// The length of a tally.
    pub fn width(&self) -> usize {
        2 * (self.iwslt.len() + 2)
    }

    /// The label that IWSLT reads `mark` as, which is no mark if IWSLT has nothing like it.
    pub(super) fn as_iwslt(&self, mark: Label) -> Label {
        self.iwslt[self.counted[mark.index()].index()].unwrap_or(Label::NONE)
    }

    /// Counts `words` that have the same gold and the same predicted label.
    pub fn add(&self, tally: &mut [f64], gold: WordLabels, predicted: WordLabels, words: f64) {
        self.add_marks(tally, gold.0, predicted.0, words);
        self.add_ends(tally, gold.1, predicted.1, words);
    }

    pub(super) fn add_marks(&self, tally: &mut [f64], gold: Label, predicted: Label, words: f64) {
        let [gold, predicted] = [gold, predicted].map(|mark| self.counted[mark.index()]);
        count(tally, predicted.index(), gold == predicted, words);
        if let read @ Some(_) = self.iwslt[predicted.index()] {
            count(tally, self.iwslt.len() + 1, self.iwslt[gold.index()] == read, words);
        }
    }

    pub(super) fn add_ends(&self, tally: &mut [f64], gold: bool, predicted: bool, words: f64) {
        if predicted {
            count(tally, self.iwslt.len(), gold, words);
        }
    }
}

fn count(tally: &mut [f64], class: usize, hit: bool, words: f64) {
    tally[2 * class] += if hit { words } else { 0. };
    tally[2 * class + 1] += words;
}

impl Ratio {
    pub const ALL: [Self; 3] = [Self::Precision, Self::Recall, Self::F1];

    /// An undefined ratio is 0.
    pub fn of(self, ClassCounts { hits, predicted, gold }: ClassCounts) -> f64 {
        match self {
            Self::Precision => hits / predicted.max(1.),
            Self::Recall => hits / gold.max(1.),
            Self::F1 => 2. * hits / (gold + predicted).max(1.),
        }
    }

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::F1 => "f1",
        }
    }
}

impl Statistic {
    pub fn of(self, system: &[f64], gold: &[f64]) -> f64 {
        let ratio = match self {
            Self::Macro(ratio) | Self::GoldMacro(ratio) => {
                let labels = (0..system.len() / 2 - 2).map(|label| class(system, gold, label));
                let occurring = labels.filter(|&counts| self.averages(counts));
                let mut sum = 0.;
                let mut count = 0.;
                for counts in occurring {
                    sum += ratio.of(counts);
                    count += 1.;
                }
                return sum / f64::max(count, 1.);
            }
            Self::Micro(r) | Self::Label(_, r) | Self::SentenceEnd(r) | Self::Iwslt(r) => r,
        };
        ratio.of(self.pooled(system, gold))
    }

    /// Whether a label with these counts is part of a macro average.
    pub(super) fn averages(self, counts: ClassCounts) -> bool {
        counts.gold > 0. || (counts.predicted > 0. && matches!(self, Self::Macro(_)))
    }

    /// Sums the hits, predictions and support of the classes that the statistic covers.
    pub(crate) fn pooled(self, system: &[f64], gold: &[f64]) -> ClassCounts {
        let labels = system.len() / 2 - 2;
        let classes = match self {
            Self::Macro(_) | Self::GoldMacro(_) => 0..labels,
            Self::Micro(_) => 1..labels,
            Self::Label(mark, _) => mark.index()..mark.index() + 1,
            Self::SentenceEnd(_) => labels..labels + 1,
            Self::Iwslt(_) => labels + 1..labels + 2,
        };
        let mut sum = ClassCounts::default();
        for counts in classes.map(|index| class(system, gold, index)) {
            sum.hits += counts.hits;
            sum.predicted += counts.predicted;
            sum.gold += counts.gold;
        }
        sum
    }

    /// The statistic's path in a score's JSON.
    pub fn key(self, marks: &MarkSet) -> String {
        match self {
            Self::Macro(ratio) | Self::GoldMacro(ratio) => format!("macro_{}", ratio.key()),
            Self::Micro(ratio) => format!("micro_{}_marks", ratio.key()),
            Self::Label(mark, ratio) => {
                format!("labels/{}/{}", marks.symbol(mark), ratio.key())
            }
            Self::SentenceEnd(ratio) => format!("sentence_end/{}", ratio.key()),
            Self::Iwslt(ratio) => format!("iwslt/{}", ratio.key()),
        }
    }
}

impl From<Metric> for Statistic {
    fn from(metric: Metric) -> Self {
        match metric {
            Metric::MacroF1 => Self::GoldMacro(Ratio::F1),
            Metric::SentenceEndF1 => Self::SentenceEnd(Ratio::F1),
            Metric::MicroF1 => Self::Micro(Ratio::F1),
            Metric::IwsltF1 => Self::Iwslt(Ratio::F1),
        }
    }
}

fn class(system: &[f64], gold: &[f64], index: usize) -> ClassCounts {
    ClassCounts {
        hits: system[2 * index],
        predicted: system[2 * index + 1],
        gold: gold[2 * index + 1],
    }
}
