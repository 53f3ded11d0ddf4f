//! One model of an ensemble.

use std::sync::Arc;

use rayon::prelude::*;
use virgule_core::{
    error::Result,
    message::Setting,
    monitor::Monitor,
    prediction::{Head, HeadPrediction, Prediction, Subtasks},
    refuse,
    stream::{Ending, InputWord, MemberStream},
};
use virgule_spec::{HeadKind, LabelPosition, MemberOrigin, MemberSpec, WindowSize, WindowSpec};
use virgule_text::{Label, MarkSet};

use super::stream::ModelStream;
use crate::{
    checkpoint::{BaseCache, Checkpoint, Tokenizer, TrainingRecord},
    encoder::{Crf, ForwardPass, Logits, Tagger, Window},
    ops::{self, Compute, Precision},
};

/// The number of sub-tokens in a batch. On a CPU, a layer's matrix products are fastest at about
/// this size.
const CPU_BATCH: usize = 512;
const GPU_BATCH: usize = 16_384;

/// A loaded token classifier with its tokenizer and its window size.
pub struct Member {
    tagger: Tagger,
    compute: Compute,
    /// The mark for each of the head's outputs.
    outputs: Vec<Label>,
    pub(super) marks: MarkSet,
    pub(super) subtasks: Subtasks,
    /// The marks that a text's last word is restricted to. Empty if it is not restricted.
    final_marks: Vec<Label>,
    pub(super) tokenizer: Arc<Tokenizer>,
    pub(super) head: HeadKind,
    pub(super) label_on: LabelPosition,
    pub size: WindowSize,
    /// How the member was trained. `None` for a third-party classifier.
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
        let mut load = || -> Result<Self> {
            let MemberOrigin::Checkpoint(location, options) = &spec.origin else {
                refuse!(
                    "it is not trained yet; `virgule run` trains it, and writes the ensemble.toml \
                     to use here"
                )
            };
            let mut checkpoint = Checkpoint::open(bases, location, options, marks)?;
            spec.check_merging(checkpoint.training.as_ref().map(|training| &training.recipe))?;
            if spec.merge_adapters {
                checkpoint.merge_adapters();
            }
            let mut member = Self::new(&checkpoint, spec.window, marks, compute)?;
            member.vote_on(spec.subtasks)?;
            if let Some(cache) = &bases.weight_cache
                && compute.precision == Precision::Int8
            {
                cache.provide(&checkpoint);
            }
            Ok(member)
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
                .map(|training| training.recipe.subtasks)
                .unwrap_or_default(),
            final_marks: match checkpoint.head.kind {
                HeadKind::Pair => marks.iter().filter(|&mark| marks.ends_sentence(mark)).collect(),
                HeadKind::Linear => Vec::new(),
            },
            tokenizer: checkpoint.base.tokenizer.clone(),
            head: checkpoint.head.kind,
            label_on: checkpoint.label_on,
            size,
            training: checkpoint.training.clone(),
        })
    }

    /// Overrides the subtasks that the member votes on, which default to those it was trained on.
    fn vote_on(&mut self, subtasks: Option<Subtasks>) -> Result<()> {
        if self.subtasks == Subtasks::Ends
            && subtasks.is_some_and(|wanted| wanted != Subtasks::Ends)
        {
            refuse!("it was trained on sentence ends alone; take `subtasks` out");
        }
        self.subtasks = subtasks.unwrap_or(self.subtasks);
        Ok(())
    }

    pub(crate) fn has_head(&self, head: Head) -> bool {
        let Some(training) = &self.training else { return head == Head::Mark };
        match head {
            Head::Mark => true,
            Head::MarkBefore => training.marks_before,
            Head::Case => training.casing,
            Head::SentenceEnd => training.recipe.subtasks == Subtasks::Both,
        }
    }

    pub(super) fn has_crf(&self) -> bool {
        self.training.as_ref().is_some_and(|training| training.recipe.crf)
    }

    /// Starts a prediction stream for a new text.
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

    /// Splits `windows` into batches by their sub-tokens, so that a batch holds many short windows
    /// or a few long ones. The batches do not depend on the number of threads.
    pub fn batches<'a>(
        &self,
        windows: &'a [Window],
    ) -> impl Iterator<Item = &'a [Window]> + use<'a> {
        let room = if self.compute.is_tuned() { CPU_BATCH } else { GPU_BATCH };
        let mut rest = windows;
        std::iter::from_fn(move || {
            let mut tokens = 0;
            let fitting = rest.iter().take_while(|window| {
                tokens += window.tokens.len();
                tokens <= room
            });
            rest.split_off(..fitting.count().max(1))
        })
    }

    /// Forces the last word of `prediction` to end a sentence, as every text's last word does. A
    /// head that reads the next sub-token cannot learn this: in training it saw the closing special
    /// token wherever a window was cut, nearly always in mid-sentence. A linear head is left alone,
    /// so that it behaves as it does in transformers.
    pub(super) fn force_sentence_end(&self, prediction: &mut Prediction) {
        let HeadPrediction { labels, probabilities: Some(all), .. } = &mut prediction[Head::Mark]
        else {
            return;
        };
        let Some((label, row)) = labels.last_mut().zip(all.rchunks_mut(self.marks.len()).next())
        else {
            return;
        };
        let odds = |mark: &Label| row[mark.index()].max(f32::MIN_POSITIVE);
        let final_marks: Vec<_> = self.final_marks.iter().map(|mark| (*mark, odds(mark))).collect();
        let Some(best) = final_marks.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let total: f32 = final_marks.iter().map(|(_, odds)| odds).sum();
        *label = best.0;

        row.fill(0.);
        for (mark, odds) in final_marks.iter() {
            row[mark.index()] = odds / total;
        }
        let HeadPrediction { labels, probabilities, .. } = &mut prediction[Head::SentenceEnd];
        if let Some((label, [.., no, yes])) = labels.last_mut().zip(probabilities.as_deref_mut()) {
            *label = true.into();
            *no = 0.;
            *yes = 1.;
        }
    }

    /// Runs the model on `windows`, and returns the prediction for the words that they select.
    pub(super) fn run(&self, windows: &[Window], monitor: &Monitor) -> Result<Prediction> {
        let run = |(index, batch)| {
            (index, monitor.check_cancelled().and_then(|()| self.run_batch(batch)))
        };
        let batches = self.batches(windows).enumerate();
        // `par_bridge` gives each thread one batch at a time, so that few are in memory at once.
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
        let Logits { marks, marks_before, cases, ends, transitions } =
            self.tagger.logits(&mut ForwardPass::predicting(&self.compute), batch);
        let logits = ops::values(marks);
        if !logits.iter().all(|logit| logit.is_finite()) {
            refuse!(Setting::Precision.to("f32") =>
                "the model gave a score that is not a number; its weights are broken, or need more \
                 precision"
            );
        }
        let (best, by_output) = match transitions.map(ops::values) {
            Some(transitions) => decode_crf(&logits, &transitions, batch),
            None => decode_softmax(&logits, self.outputs.len()),
        };
        let mut prediction =
            Prediction::default().with(Head::Mark, self.as_marks(best, &by_output));
        if let Some(logits) = marks_before.map(ops::values) {
            let (best, by_output) = decode_softmax(&logits, self.outputs.len());
            prediction[Head::MarkBefore] = self.as_marks(best, &by_output);
        }
        for (head, logits) in [(Head::Case, cases), (Head::SentenceEnd, ends)] {
            let Some(logits) = logits.map(ops::values) else { continue };
            let (best, probabilities) = decode_softmax(&logits, head.label_count(&self.marks));
            prediction[head].labels = best.into_iter().map(|output| Label(output as u8)).collect();
            prediction[head].probabilities = Some(probabilities);
        }
        Ok(prediction)
    }

    /// Maps each word's best output, and the probabilities of its outputs, to the ensemble's marks.
    fn as_marks(&self, best: Vec<usize>, by_output: &[f32]) -> HeadPrediction {
        let mut probabilities = vec![0.; best.len() * self.marks.len()];
        let rows = probabilities.chunks_mut(self.marks.len());
        for (row, by_output) in rows.zip(by_output.chunks(self.outputs.len())) {
            for (mark, p) in self.outputs.iter().zip(by_output) {
                row[mark.index()] += p;
            }
        }
        let labels = best.into_iter().map(|output| self.outputs[output]).collect();
        HeadPrediction { labels, probabilities: Some(probabilities), abstains: false }
    }
}

/// Returns each word's most probable output, and the probabilities of all its outputs.
fn decode_softmax(logits: &[f32], outputs: usize) -> (Vec<usize>, Vec<f32>) {
    let softmax = |row: &[f32]| {
        let most = row[argmax(row)];
        let odds = row.iter().map(|logit| (logit - most).exp());
        let total: f32 = odds.clone().sum();
        odds.map(|odds| odds / total).collect::<Vec<_>>()
    };
    (
        logits.chunks(outputs).map(argmax).collect(),
        logits.chunks(outputs).flat_map(softmax).collect(),
    )
}

/// Like `decode_softmax`, for a CRF. Returns the best path through each window's predicted words,
/// and the marginal probabilities.
fn decode_crf(mut logits: &[f32], transitions: &[f32], batch: &[Window]) -> (Vec<usize>, Vec<f32>) {
    let mut best = Vec::new();
    let mut probabilities = Vec::new();
    for window in batch {
        let (emissions, rest) =
            logits.split_at(window.label_positions.len() * transitions.len().isqrt());
        logits = rest;
        let chain = Crf { emissions, transitions };
        best.extend(chain.best_path());
        probabilities.extend(chain.marginals().labels.into_iter().map(|p| p as f32));
    }
    (best, probabilities)
}

/// The index of the highest logit, or of the first one in a tie.
fn argmax(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, i| if logits[i] > logits[best] { i } else { best })
}
