//! Confusion counts: all that a score and its interval need. They add up over documents.

use std::ops::AddAssign;

use virgule_corpus::Document;
use virgule_text::{Label, MarkSet};

use super::{
    flags::Confusion,
    recognition::RecognitionCounts,
    statistic::Classes,
    units::{ResamplingUnits, blocks},
};
use crate::alignment::{Projection, WordLabels};

/// One system's confusion counts against the gold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counts {
    labels: usize,
    document_lengths: Vec<usize>,
    /// Each block is counted separately so that blocks can be resampled.
    blocks: Vec<Block>,
    /// The counts of the marks before the words, in the documents whose gold labels those.
    pub(super) marks_before: Option<Box<Self>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Block {
    words: usize,
    /// The `[gold, predicted]` confusion matrix of the marks, in row-major order.
    marks: Vec<u32>,
    /// The `[gold][predicted]` confusion matrix of the sentence ends.
    ends: [[u32; 2]; 2],
    /// The labels of inserted words. They are wrong predictions, and add nothing to the gold.
    inserted: Vec<WordLabels>,
    /// This is set if the words were aligned.
    recognition: Option<RecognitionCounts>,
}

impl Counts {
    pub fn new(marks: &MarkSet) -> Self {
        Self::of_labels(marks.len())
    }

    fn of_labels(labels: usize) -> Self {
        Self { labels, document_lengths: Vec::new(), blocks: Vec::new(), marks_before: None }
    }

    fn marks_before(&mut self) -> &mut Self {
        self.marks_before.get_or_insert_with(|| Self::of_labels(self.labels).into())
    }

    pub fn add(&mut self, gold: &Document, predicted: &Document) {
        assert_eq!(gold.len(), predicted.len(), "predictions are checked before they are scored");
        self.add_marks(gold, predicted, |document| &document.marks);
        if !gold.marks_before.is_empty() {
            self.marks_before().add_marks(gold, predicted, |document| &document.marks_before);
        }
    }

    /// Counts one column of marks. A document that lacks the column has no mark on any word.
    fn add_marks(
        &mut self,
        gold: &Document,
        predicted: &Document,
        column: fn(&Document) -> &[Label],
    ) {
        let label =
            |document, word| column(document).get(word).map_or(0, |mark: &Label| mark.index());
        self.document_lengths.push(gold.len());
        for words in blocks(gold.len()) {
            let mut marks = vec![0; self.labels.pow(2)];
            let mut ends = [[0; 2]; 2];
            for word in words.clone() {
                marks[label(gold, word) * self.labels + label(predicted, word)] += 1;
                ends[usize::from(gold.ends[word])][usize::from(predicted.ends[word])] += 1;
            }
            self.blocks.push(Block {
                words: words.len(),
                marks,
                ends,
                inserted: Vec::new(),
                recognition: None,
            });
        }
    }

    /// Counts one document, whose prediction may have had other words than `gold`.
    pub fn of(gold: &Document, projection: &Projection, marks: &MarkSet) -> Self {
        let mut counts = Self::new(marks);
        counts.add(gold, &projection.predicted);
        if !projection.outcomes.is_empty() {
            let mut inserted = projection.inserted_marks.iter().peekable();
            for (block, words) in counts.blocks.iter_mut().zip(blocks(gold.len())) {
                while let Some(&(_, labels)) = inserted.next_if(|(word, _)| words.contains(word)) {
                    block.inserted.push(labels);
                }
                block.recognition =
                    Some(RecognitionCounts::new(gold, projection, words, &block.inserted, marks));
            }
        }
        counts
    }

    /// The same counts with each label read as IWSLT reads it.
    pub(super) fn as_iwslt(&self, marks: &MarkSet) -> Self {
        let classes = Classes::new(marks);
        let mut read = self.clone();
        for block in &mut read.blocks {
            let written = std::mem::replace(&mut block.marks, vec![0; self.labels.pow(2)]);
            for (cell, words) in written.into_iter().enumerate() {
                let [gold, predicted] = [cell / self.labels, cell % self.labels]
                    .map(|label| classes.as_iwslt(Label(label as u8)).index());
                block.marks[gold * self.labels + predicted] += words;
            }
            for (mark, _) in &mut block.inserted {
                *mark = classes.as_iwslt(*mark);
            }
        }
        read
    }

    pub fn words(&self) -> u64 {
        self.document_lengths.iter().sum::<usize>() as u64
    }

    pub(super) fn get(&self, gold: Label, predicted: Label) -> u64 {
        let cell = gold.index() * self.labels + predicted.index();
        self.blocks.iter().map(|block| u64::from(block.marks[cell])).sum()
    }

    pub fn confusion(&self) -> Confusion {
        let mut confusion = Confusion::of(std::iter::empty(), self.labels);
        for block in &self.blocks {
            let counts = block.marks.iter().chain(block.ends.as_flattened());
            let cells = confusion.marks.iter_mut().chain(&mut confusion.ends).flatten();
            for (cell, &words) in cells.zip(counts) {
                *cell += f64::from(words);
            }
        }
        confusion
    }

    /// Whether the gold had any mark or sentence end.
    pub(super) fn is_labelled(&self) -> bool {
        let labelled = |block: &Block| {
            block.marks[self.labels..].iter().chain(&block.ends[1]).any(|&count| count > 0)
        };
        self.blocks.iter().any(labelled)
    }

    pub(super) fn units(&self) -> ResamplingUnits {
        ResamplingUnits::new(&self.document_lengths)
    }

    /// The system's and the gold's tally for each of the units, one after another.
    pub(super) fn tallies(&self, marks: &MarkSet) -> (Vec<f64>, Vec<f64>) {
        let classes = Classes::new(marks);
        let units = self.units();
        let mut system = vec![0.; units.len() * classes.width()];
        let mut gold = system.clone();
        for (unit, block) in self.blocks_by_unit(&units) {
            let place = unit * classes.width()..(unit + 1) * classes.width();
            let system = &mut system[place.clone()];
            let gold = &mut gold[place];
            for (truth, row) in marks.iter().zip(block.marks.chunks(self.labels)) {
                for (predicted, &words) in marks.iter().zip(row) {
                    classes.add_marks(system, truth, predicted, words.into());
                    classes.add_marks(gold, truth, truth, words.into());
                }
            }
            for (truth, [missed, found]) in [false, true].into_iter().zip(block.ends) {
                classes.add_ends(system, truth, true, found.into());
                classes.add_ends(gold, truth, truth, (missed + found).into());
            }
            for &(mark, end) in &block.inserted {
                if marks.as_labelled(mark) != Label::NONE {
                    classes.add_marks(system, Label::NONE, mark, 1.);
                }
                classes.add_ends(system, false, end, 1.);
            }
        }
        (system, gold)
    }

    /// The recogniser's counts for each of the units, one after another, if the words were aligned.
    pub(super) fn recognition_tallies(&self) -> Option<Vec<f64>> {
        let units = self.units();
        let width = RecognitionCounts::WIDTH;
        let mut tallies = vec![0.; units.len() * width];
        for (unit, block) in self.blocks_by_unit(&units) {
            block.recognition.as_ref()?.add_to(&mut tallies[unit * width..][..width]);
        }
        Some(tallies)
    }

    fn blocks_by_unit(&self, units: &ResamplingUnits) -> impl Iterator<Item = (usize, &Block)> {
        self.blocks.iter().scan(0, |start, block| {
            let unit = units.ranges.partition_point(|range| range.end <= *start);
            *start += block.words;
            Some((unit, block))
        })
    }
}

impl AddAssign<&Self> for Counts {
    fn add_assign(&mut self, other: &Self) {
        self.document_lengths.extend(&other.document_lengths);
        self.blocks.extend_from_slice(&other.blocks);
        if let Some(more) = &other.marks_before {
            *self.marks_before() += more;
        }
    }
}
