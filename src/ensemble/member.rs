//! One model of an ensemble.

use std::sync::Arc;

use rayon::prelude::*;

use super::reader::Reader;
use crate::{
    checkpoint::{Checkpoint, Tokenizer, Training},
    error::{Result, refuse},
    model::{Logits, Pass, Tagger, Window},
    ops::{self, Compute},
    spec::{HeadKind, SubToken, WindowSize, WindowSpec},
    text::{Case, Mark, MarkSet},
    vote::Prediction,
};

/// Sub-tokens in a batch: on a CPU, about what keeps a layer's products fastest.
const CPU_BATCH: usize = 512;
const GPU_BATCH: usize = 16_384;

pub(crate) struct Member {
    tagger: Tagger,
    on: Compute,
    /// Our mark for each of the head's outputs.
    outputs: Vec<Mark>,
    pub(super) labels: usize,
    /// The marks that a text's last word can get. Empty if it is like any other word.
    closing: Vec<Mark>,
    pub(super) tokenizer: Arc<Tokenizer>,
    pub(super) label_on: SubToken,
    pub size: WindowSize,
    /// None for somebody else's classifier.
    pub training: Option<Training>,
}

impl Member {
    pub(crate) fn new(
        checkpoint: &Checkpoint,
        window: WindowSpec,
        marks: &MarkSet,
        on: &Compute,
    ) -> Result<Self> {
        let size = window.size(checkpoint.trained_length)?;
        checkpoint.architecture.check_length(size.length)?;
        Ok(Self {
            tagger: checkpoint.tagger()?,
            on: on.clone(),
            outputs: checkpoint.outputs.clone(),
            labels: marks.len(),
            closing: marks
                .iter()
                .filter(|&mark| checkpoint.head == HeadKind::Pair && marks.ends_sentence(mark))
                .collect(),
            tokenizer: checkpoint.base.tokenizer.clone(),
            label_on: checkpoint.label_on,
            size,
            training: checkpoint.description.as_ref().map(|ours| ours.training.clone()),
        })
    }

    pub(super) fn has_casing_head(&self) -> bool {
        self.training.as_ref().is_some_and(|training| training.casing)
    }

    pub(super) fn closes_texts(&self) -> bool {
        !self.closing.is_empty()
    }

    /// Reads a text that comes in parts.
    pub(crate) fn reader(self: &Arc<Self>) -> Reader {
        Reader::new(self.clone())
    }

    pub(crate) fn predict<'a>(
        self: &Arc<Self>,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<Prediction> {
        let mut reader = self.reader();
        reader.push(words)?;
        reader.finish()
    }

    /// `windows` in the groups that are run at once. The groups do not depend on the threads.
    pub(crate) fn batches<'a>(&self, windows: &'a [Window]) -> std::slice::Chunks<'a, Window> {
        let tokens = if self.on.is_tuned() { CPU_BATCH } else { GPU_BATCH };
        windows.chunks((tokens / self.size.length).max(1))
    }

    /// Lets the last word of `prediction` end a sentence, as every text's last word does. A head
    /// that reads the next sub-token cannot know this: in training it met the closing one wherever
    /// a window was cut, nearly always in mid-sentence. A linear head is left as transformers runs it.
    pub(super) fn close(&self, prediction: &mut Prediction) {
        let Prediction { labels, probabilities: Some(all), .. } = prediction else { return };
        let Some((label, row)) = labels.last_mut().zip(all.rchunks_mut(self.labels).next()) else {
            return;
        };
        let odds = |mark: &Mark| row[mark.index()].max(f32::MIN_POSITIVE);
        let closing: Vec<_> = self.closing.iter().map(|mark| (*mark, odds(mark))).collect();
        let Some(best) = closing.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let total: f32 = closing.iter().map(|(_, odds)| odds).sum();
        *label = best.0;
        row.fill(0.);
        closing.iter().for_each(|(mark, odds)| row[mark.index()] = odds / total);
    }

    /// The prediction for the words that `windows` ask about.
    pub(super) fn run(&self, windows: &[Window]) -> Result<Prediction> {
        let run = |(index, batch)| {
            let Logits { marks, cases } =
                self.tagger.logits(&mut Pass::predicting(&self.on), batch);
            (index, ops::values(marks), cases.map(ops::values))
        };
        let batches = self.batches(windows).enumerate();
        // Bridging hands each thread one batch at a time, so that few are in memory at once.
        let mut logits: Vec<_> = if self.on.is_tuned() {
            batches.par_bridge().map(run).collect()
        } else {
            batches.map(run).collect()
        };
        logits.sort_by_key(|(index, ..)| *index);
        let by_case = logits
            .iter()
            .flat_map(|(.., cases)| cases)
            .flat_map(|all| all.chunks_exact(Case::ALL.len()));
        let cases = by_case.map(|logits| Case::ALL[highest(logits)]).collect();

        let (mut labels, mut probabilities) = (Vec::new(), Vec::new());
        for logits in logits.iter().flat_map(|(_, marks, _)| marks.chunks_exact(self.outputs.len()))
        {
            if !logits.iter().all(|logit| logit.is_finite()) {
                refuse!(
                    "the model gave a score that is not a number; its weights are broken, or need --precision f32"
                );
            }
            let best = highest(logits);
            let total: f32 = logits.iter().map(|logit| (logit - logits[best]).exp()).sum();
            let row = probabilities.len();
            probabilities.resize(row + self.labels, 0.);
            for (mark, logit) in self.outputs.iter().zip(logits) {
                probabilities[row + mark.index()] += (logit - logits[best]).exp() / total;
            }
            labels.push(self.outputs[best]);
        }
        Ok(Prediction { labels, probabilities: Some(probabilities), cases })
    }
}

/// The position of the first of the highest.
fn highest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, i| if logits[i] > logits[best] { i } else { best })
}
