//! One model of an ensemble.

use std::sync::Arc;

use rayon::prelude::*;
use virgule_core::{
    error::Result,
    message::Setting,
    monitor::Monitor,
    prediction::{Head, HeadPrediction, Prediction},
    refuse,
    spec::{HeadKind, LabelPosition, MemberOrigin, MemberSpec, Subtasks, WindowSize, WindowSpec},
    stream::{Ending, InputWord, MemberStream},
    text::{Label, MarkSet},
};

use super::stream::ModelStream;
use crate::{
    checkpoint::{BaseCache, Checkpoint, Tokenizer, TrainingRecord},
    encoder::{Crf, ForwardPass, Logits, Tagger, Window},
    ops,
    ops::Compute,
};

/// Sub-tokens in a batch: on a CPU, about what keeps a layer's products fastest.
const CPU_BATCH: usize = 512;
const GPU_BATCH: usize = 16_384;

pub struct Member {
    tagger: Tagger,
    compute: Compute,
    /// Our mark for each of the head's outputs.
    outputs: Vec<Label>,
    pub(super) marks: MarkSet,
    pub(super) subtasks: Subtasks,
    /// The marks that a text's last word can get. Empty if it is like any other word.
    closing: Vec<Label>,
    pub(super) tokenizer: Arc<Tokenizer>,
    pub(super) label_on: LabelPosition,
    pub size: WindowSize,
    /// None for somebody else's classifier.
    pub training: Option<TrainingRecord>,
}

impl Member {
    /// Loads a trained member as its spec describes it.
    pub fn load(
        spec: &MemberSpec,
        marks: &MarkSet,
        bases: &mut BaseCache,
        compute: &Compute,
    ) -> Result<Self> {
        let mut load = || {
            let MemberOrigin::Checkpoint(location, options) = &spec.origin else {
                refuse!(
                    "it is not trained yet; `virgule run` trains it, and writes the ensemble.toml to use here"
                )
            };
            let mut checkpoint = Checkpoint::open(bases, location, options, marks)?;
            spec.check_merging(checkpoint.training.as_ref().map(|ours| &ours.recipe))?;
            if spec.merge_adapters {
                checkpoint.merge_adapters();
            }
            let mut member = Self::new(&checkpoint, spec.window, marks, compute)?;
            member.vote_on(spec.subtasks).map(|()| member)
        };
        load().map_err(|e| e.at(format!("member `{}`", spec.name)))
    }

    pub fn new(
        checkpoint: &Checkpoint,
        window: WindowSpec,
        marks: &MarkSet,
        compute: &Compute,
    ) -> Result<Self> {
        let size = window.size(checkpoint.trained_length)?;
        checkpoint.architecture.check_length(size.length)?;
        Ok(Self {
            tagger: checkpoint.tagger()?,
            compute: compute.clone(),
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
    fn vote_on(&mut self, subtasks: Option<Subtasks>) -> Result<()> {
        if self.subtasks == Subtasks::Ends && subtasks.is_some_and(|own| own != Subtasks::Ends) {
            refuse!("it was trained on sentence ends alone; take `subtasks` out");
        }
        self.subtasks = subtasks.unwrap_or(self.subtasks);
        Ok(())
    }

    pub(super) fn has_head(&self, head: Head) -> bool {
        let training = self.training.as_ref();
        match head {
            Head::Mark => true,
            Head::MarkBefore => false,
            Head::Case => training.is_some_and(|own| own.casing),
            Head::SentenceEnd => training.is_some_and(|own| own.recipe.subtasks == Subtasks::Both),
        }
    }

    pub(super) fn closes_texts(&self) -> bool {
        !self.closing.is_empty()
    }

    /// Starts on a new text.
    pub fn stream(self: &Arc<Self>, monitor: &Monitor) -> ModelStream {
        ModelStream::new(self.clone(), monitor.clone())
    }

    /// Predicts a whole text of plain words.
    pub fn predict<'a>(
        self: &Arc<Self>,
        words: impl IntoIterator<Item = &'a str>,
        monitor: &Monitor,
    ) -> Result<Prediction> {
        let words: Vec<_> = words.into_iter().map(InputWord::from).collect();
        Box::new(self.stream(monitor)).finish(&words, Ending::EndOfText)
    }

    /// `windows` in the groups that are run at once. The groups do not depend on the threads.
    pub fn batches<'a>(&self, windows: &'a [Window]) -> std::slice::Chunks<'a, Window> {
        let tokens = if self.compute.is_tuned() { CPU_BATCH } else { GPU_BATCH };
        windows.chunks((tokens / self.size.length).max(1))
    }

    /// Lets the last word of `prediction` end a sentence, as every text's last word does. A head
    /// that reads the next sub-token cannot know this: in training it met the closing one wherever
    /// a window was cut, nearly always in mid-sentence. A linear head is left as transformers runs it.
    pub(super) fn close(&self, prediction: &mut Prediction) {
        let HeadPrediction { labels, probabilities: Some(all), .. } = &mut prediction[Head::Mark]
        else {
            return;
        };
        let Some((label, row)) = labels.last_mut().zip(all.rchunks_mut(self.marks.len()).next())
        else {
            return;
        };
        let odds = |mark: &Label| row[mark.index()].max(f32::MIN_POSITIVE);
        let closing: Vec<_> = self.closing.iter().map(|mark| (*mark, odds(mark))).collect();
        let Some(best) = closing.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let total: f32 = closing.iter().map(|(_, odds)| odds).sum();
        *label = best.0;

        row.fill(0.);
        closing.iter().for_each(|(mark, odds)| row[mark.index()] = odds / total);
        let HeadPrediction { labels, probabilities, .. } = &mut prediction[Head::SentenceEnd];
        if let Some((label, [.., no, yes])) = labels.last_mut().zip(probabilities.as_deref_mut()) {
            (*label, *no, *yes) = (true.into(), 0., 1.);
        }
    }

    /// The prediction for the words that `windows` ask about.
    pub(super) fn run(&self, windows: &[Window], monitor: &Monitor) -> Result<Prediction> {
        let run = |(index, batch)| {
            (index, monitor.check_cancelled().and_then(|()| self.run_batch(batch)))
        };
        let batches = self.batches(windows).enumerate();
        // Bridging hands each thread one batch at a time, so that few are in memory at once.
        let mut parts: Vec<_> = if self.compute.is_tuned() {
            batches.par_bridge().map(run).collect()
        } else {
            batches.map(run).collect()
        };
        parts.sort_by_key(|(index, _)| *index);
        let mut whole = Prediction::default();
        for (_, part) in parts {
            whole.append(part?);
        }
        Ok(whole)
    }

    fn run_batch(&self, batch: &[Window]) -> Result<Prediction> {
        let Logits { marks, cases, ends, transitions } =
            self.tagger.logits(&mut ForwardPass::predicting(&self.compute), batch);
        let logits = ops::values(marks);
        if !logits.iter().all(|logit| logit.is_finite()) {
            refuse!(Setting::Precision.to("f32") => "the model gave a score that is not a number; its weights are broken, or need more precision"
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
        let labels = best.into_iter().map(|output| self.outputs[output]).collect();
        let marks = HeadPrediction { labels, probabilities: Some(probabilities), abstains: false };
        let mut prediction = Prediction::default().with(Head::Mark, marks);
        for (head, logits) in [(Head::Case, cases), (Head::SentenceEnd, ends)] {
            let Some(logits) = logits.map(ops::values) else { continue };
            let (best, probabilities) = word_by_word(&logits, head.label_count(&self.marks));
            prediction[head].labels = best.into_iter().map(|output| Label(output as u8)).collect();
            prediction[head].probabilities = Some(probabilities);
        }
        Ok(prediction)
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
        let chain = Crf { emissions, transitions };
        best.extend(chain.best_path());
        probabilities.extend(chain.expected().labels.into_iter().map(|p| p as f32));
    }
    (best, probabilities)
}

/// The position of the first of the highest.
fn highest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, i| if logits[i] > logits[best] { i } else { best })
}
