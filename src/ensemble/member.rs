//! One model of an ensemble.

use std::sync::Arc;

use rayon::prelude::*;

use super::reader::Reader;
use crate::{
    checkpoint::{Checkpoint, Tokenizer, Training},
    error::{Result, refuse},
    model::{Chain, Logits, Pass, Tagger, Window},
    ops::{self, Compute},
    spec::{HeadKind, SubToken, Subtasks, WindowSize, WindowSpec},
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
    pub(super) marks: MarkSet,
    pub(super) subtasks: Subtasks,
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
            marks: marks.clone(),
            subtasks: checkpoint
                .training
                .as_ref()
                .map(|ours| ours.recipe.subtasks)
                .unwrap_or_default(),
            closing: marks
                .iter()
                .filter(|&mark| checkpoint.head.kind == HeadKind::Pair && marks.ends_sentence(mark))
                .collect(),
            tokenizer: checkpoint.base.tokenizer.clone(),
            label_on: checkpoint.label_on,
            size,
            training: checkpoint.training.clone(),
        })
    }

    /// Overrides what it was trained to vote on.
    pub(super) fn vote_on(&mut self, subtasks: Option<Subtasks>) -> Result<()> {
        if self.subtasks == Subtasks::Ends && subtasks.is_some_and(|own| own != Subtasks::Ends) {
            refuse!("it was trained on sentence ends alone; take `subtasks` out");
        }
        self.subtasks = subtasks.unwrap_or(self.subtasks);
        Ok(())
    }

    pub(super) fn has_casing_head(&self) -> bool {
        self.training.as_ref().is_some_and(|training| training.casing)
    }

    pub(super) fn has_ends_head(&self) -> bool {
        self.training.as_ref().is_some_and(|training| training.recipe.subtasks == Subtasks::Both)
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
        let Prediction { labels, probabilities: Some(all), ends, .. } = prediction else { return };
        let Some((label, row)) = labels.last_mut().zip(all.rchunks_mut(self.marks.len()).next())
        else {
            return;
        };
        let odds = |mark: &Mark| row[mark.index()].max(f32::MIN_POSITIVE);
        let closing: Vec<_> = self.closing.iter().map(|mark| (*mark, odds(mark))).collect();
        let Some(best) = closing.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let total: f32 = closing.iter().map(|(_, odds)| odds).sum();
        *label = best.0;
        ends.last_mut().into_iter().for_each(|end| *end = true);
        row.fill(0.);
        closing.iter().for_each(|(mark, odds)| row[mark.index()] = odds / total);
    }

    /// The prediction for the words that `windows` ask about.
    pub(super) fn run(&self, windows: &[Window]) -> Result<Prediction> {
        let run = |(index, batch)| (index, self.run_batch(batch));
        let batches = self.batches(windows).enumerate();
        // Bridging hands each thread one batch at a time, so that few are in memory at once.
        let mut parts: Vec<_> = if self.on.is_tuned() {
            batches.par_bridge().map(run).collect()
        } else {
            batches.map(run).collect()
        };
        parts.sort_by_key(|(index, _)| *index);
        let mut whole = Prediction { probabilities: Some(Vec::new()), ..Prediction::default() };
        for (_, part) in parts {
            whole.append(part?);
        }
        Ok(whole)
    }

    fn run_batch(&self, batch: &[Window]) -> Result<Prediction> {
        let Logits { marks, cases, ends, transitions } =
            self.tagger.logits(&mut Pass::predicting(&self.on), batch);
        let logits = ops::values(marks);
        if !logits.iter().all(|logit| logit.is_finite()) {
            refuse!(
                "the model gave a score that is not a number; its weights are broken, or need --precision f32"
            );
        }
        let (best, by_output) = match transitions.map(ops::values) {
            Some(transitions) => along_chains(&logits, &transitions, batch),
            None => word_by_word(&logits, self.outputs.len()),
        };
        let mut probabilities = vec![0.; best.len() * self.marks.len()];
        let rows = probabilities.chunks_mut(self.marks.len());
        for (row, by_output) in rows.zip(by_output.chunks(self.outputs.len())) {
            self.outputs.iter().zip(by_output).for_each(|(mark, p)| row[mark.index()] += p);
        }
        let [cases, ends] = [cases, ends].map(|head| head.map(ops::values).unwrap_or_default());
        Ok(Prediction {
            labels: best.into_iter().map(|output| self.outputs[output]).collect(),
            probabilities: Some(probabilities),
            cases: cases.chunks(Case::ALL.len()).map(|row| Case::ALL[highest(row)]).collect(),
            ends: ends.chunks(2).map(|row| row[1] > row[0]).collect(),
            abstains: false,
        })
    }
}

/// Each word's best output, and the probability of each.
fn word_by_word(logits: &[f32], outputs: usize) -> (Vec<usize>, Vec<f32>) {
    let softmax = |row: &[f32]| {
        let most = row[highest(row)];
        let odds = row.iter().map(|logit| (logit - most).exp());
        let total: f32 = odds.clone().sum();
        odds.map(|odds| odds / total).collect::<Vec<_>>()
    };
    (
        logits.chunks(outputs).map(highest).collect(),
        logits.chunks(outputs).flat_map(softmax).collect(),
    )
}

/// The same for a CRF: the best path through the words that each window decides, and the marginals.
fn along_chains(
    mut logits: &[f32],
    transitions: &[f32],
    batch: &[Window],
) -> (Vec<usize>, Vec<f32>) {
    let (mut best, mut probabilities) = (Vec::new(), Vec::new());
    for window in batch {
        let emissions;
        (emissions, logits) = logits.split_at(window.reads.len() * transitions.len().isqrt());
        let chain = Chain { emissions, transitions };
        best.extend(chain.best_path());
        probabilities.extend(chain.expected().labels.into_iter().map(|p| p as f32));
    }
    (best, probabilities)
}

/// The position of the first of the highest.
fn highest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, i| if logits[i] > logits[best] { i } else { best })
}
