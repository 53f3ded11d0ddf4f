//! One member's training from its base to its checkpoint.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use virgule_core::{
    error::Result,
    monitor::{Monitor, Unit},
    prediction::Subtasks,
    refuse,
};
use virgule_hub::HubClient;
use virgule_model::{
    checkpoint::{CurvePoint, ModelInfo, Weights, derive_attention},
    encoder::Window,
    ops::Compute,
};
use virgule_spec::{HeadKind, TrainingSpec};
use virgule_text::lexicon::Lexicon;

use super::{
    InitialWeights, Teacher, TrainingPlan,
    examples::{Example, PlannedWindow, TokenizedCorpus},
    factorise::factorise_words,
    kept_heads::KeptHeads,
    schedule::rate_share,
    state::TrainingProgress,
    trainer::{Initializer, LossWeights, Trainer, from_scratch},
};

/// The maximum number of points in a loss curve.
const CURVE_POINTS: usize = 100;

pub struct TrainingLoop<'a> {
    pub(super) plan: TrainingPlan<'a>,
    pub(super) initial: InitialWeights,
    /// Weights that the checkpoint holds even if they are not trained: the factorised embeddings,
    /// or the weights of an earlier training.
    pub(super) inherited: Weights,
    pub(super) lexicon: Lexicon,
    teacher: Option<Teacher>,
    pub(super) kept_heads: KeptHeads,
    pub(super) trainer: Trainer<'a>,
    corpus: TokenizedCorpus<'a>,
    batches: Vec<PlannedWindow>,
    loss_weights: LossWeights,
    pub(super) progress: TrainingProgress,
    pub(super) monitor: Monitor,
}

impl<'a> TrainingLoop<'a> {
    pub fn new(
        plan: TrainingPlan<'a>,
        model: &ModelInfo,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let TrainingSpec { derivation, recipe, teacher_spec, .. } = plan.training_spec;
        recipe.check_trainable()?;
        InitialWeights::check(model, plan.training_spec)?;
        if !plan.text.has_marks() && recipe.subtasks != Subtasks::Ends {
            refuse!(
                "the training files hold no marks; give their third column labels, or set subtasks = \"ends\""
            );
        }
        let initial =
            InitialWeights::open(model, *derivation, &plan.labels(), &HubClient::new(monitor))?;
        let earlier_lexicon = initial.earlier().map(|earlier| earlier.lexicon.clone());
        let lexicon = plan.lexicon(earlier_lexicon.unwrap_or_default())?;
        let base = &initial.base;
        let architecture = &base.model_config.architecture.derive(*derivation)?;
        let lacks_transform = architecture.head_transform.is_some()
            && !base.weights.contains_key("transform.dense.weight");
        if recipe.head == HeadKind::Linear && lacks_transform {
            let base = &base.model_config.base;
            refuse!("{base} lacks `head.dense`, which its linear head needs; use head = \"pair\"");
        }
        let corpus = TokenizedCorpus::new(plan.text, recipe, base.tokenizer.clone())?;
        let mut inherited = match architecture.word_rank {
            Some(rank) if initial.checkpoint.is_none() => {
                // The square root lets frequent sub-tokens count for more without drowning out the
                // rest.
                let counts = corpus.token_counts(architecture.vocabulary).into_iter();
                let importance: Vec<_> = counts.map(|count| (count as f32).sqrt() + 0.1).collect();
                factorise_words(&base.weights, rank, &importance)
            }
            _ => initial.stored.clone(),
        };
        // An earlier head that is not trained further would no longer fit the encoder below it.
        inherited.retain(|name, _| !name.starts_with("head."));
        let kept_heads = KeptHeads::new(plan, &initial, compute, monitor)?;
        let mut weights = derive_attention(&base.weights, *derivation, architecture);
        weights.extend(inherited.clone());
        let randomness = plan.randomness();
        let mut initializer = Initializer {
            architecture,
            pretrained: &|slot| match derivation.encoder {
                Some(_) => Ok(from_scratch(slot, randomness)),
                None => slot.find_in(&weights),
            },
            earlier: &initial.stored,
            randomness,
            counts: &plan.counts(),
            case_counts: plan.case_counts(),
            mark_before_counts: plan.mark_before_counts(),
        };
        if kept_heads.casing {
            initializer.case_counts = Some(&plan.text.case_counts);
        }
        if kept_heads.marks_before {
            initializer.mark_before_counts = Some(&plan.text.mark_before_counts);
        }
        let trainer = Trainer::new(&initializer, recipe, compute)?;
        // A training that continues from a checkpoint draws different windows, even with the same
        // seed.
        let batches = corpus.plan(
            plan.training_spec,
            randomness.for_purpose(&format!("windows after {}", initial.words())),
        );
        let teacher = teacher_spec.as_ref().map(|teacher_spec| {
            Teacher::load(teacher_spec, &compute.for_training(recipe.int8), monitor)
        });
        let teacher = teacher.transpose().map_err(|e| e.at("teacher"))?;
        let teacher_weight = teacher_spec.as_ref().map_or(0., |teacher_spec| teacher_spec.weight);
        Ok(Self {
            plan,
            initial,
            inherited,
            lexicon,
            teacher,
            kept_heads,
            trainer,
            corpus,
            batches,
            loss_weights: LossWeights { classes: plan.class_weights(), teacher: teacher_weight },
            progress: TrainingProgress::default(),
            monitor: monitor.clone(),
        })
    }

    /// Trains to the end, resuming from the file `state` if it exists. The state is saved there
    /// periodically and on cancellation.
    pub fn run(&mut self, state: &Path, save_every: Duration) -> Result<()> {
        let name = self.plan.name;
        if state.exists() {
            match self.trainer.restore(state) {
                Ok(progress) => {
                    self.monitor.note(format!(
                        "{name}: resuming at step {} of {}",
                        progress.step + 1,
                        self.steps()
                    ));
                    self.progress = progress;
                }
                Err(error) if error.is_missing_or_corrupt() => {
                    self.monitor.note(format!("{name}: starting again, because {error}"))
                }
                Err(error) => return Err(error),
            }
        }
        let ended = self.run_steps(state, save_every);
        if ended.is_err() && self.monitor.is_cancelled() {
            self.trainer
                .save(&self.progress, state)
                .inspect_err(|error| self.monitor.note(error.message()))?;
            self.monitor.note(format!(
                "{name}: saved after step {} of {}; run it again to go on",
                self.progress.step,
                self.steps()
            ));
        }
        ended
    }

    fn run_steps(&mut self, state: &Path, save_every: Duration) -> Result<()> {
        let bar =
            self.monitor.progress(self.plan.name, Unit::Words, self.progress.words, self.words());
        let mut saved = Instant::now();
        let mut shown_loss = None;
        while self.evaluate_if_due()?
            && let Some((words, loss)) = self.step()?
        {
            let smoothed = *shown_loss.insert(0.95 * shown_loss.unwrap_or(loss) + 0.05 * loss);
            bar.advance(words, &format!("loss {smoothed:.3}"));
            if self.progress.step < self.steps() {
                self.monitor.check_cancelled()?;
                if saved.elapsed() >= save_every {
                    self.trainer.save(&self.progress, state)?;
                    saved = Instant::now();
                }
            }
        }
        Ok(())
    }

    /// Takes the next step, if there is one, and gives its words and its loss.
    pub fn step(&mut self) -> Result<Option<(u64, f64)>> {
        let step = self.progress.step;
        let steps = self.steps();
        let recipe = &self.plan.training_spec.recipe;
        let Some(batch) = self.batches.chunks(recipe.batch_size).nth(step) else { return Ok(None) };
        let rate = recipe.learning_rate * rate_share(step, steps, recipe.warmup);
        let random = self.plan.randomness().for_purpose(&format!("dropout {step}"));
        let mut examples = self.examples(step)?;
        for example in &mut examples {
            self.kept_heads.label(example, &self.monitor)?;
        }
        if let Some(teacher) = &self.teacher {
            teacher.teach(&mut examples)?;
        }
        let compute = self.trainer.compute.clone();
        let trainer = &mut self.trainer;
        let weights = &self.loss_weights;
        let loss = compute.run(|| trainer.step(&examples, weights, step, rate, random))?;

        let progress = &mut self.progress;
        let words = batch.iter().map(|window| window.words.len() as u64).sum();
        progress.step += 1;
        progress.words += words;
        progress.losses.push(loss);
        if progress.step.is_multiple_of(steps.div_ceil(CURVE_POINTS)) || progress.step == steps {
            let count = progress.losses.len() as f64;
            progress.curve.push(CurvePoint {
                words: self.initial.words() + progress.words,
                loss: progress.losses.drain(..).sum::<f64>() / count,
            });
        }
        Ok(Some((words, loss)))
    }

    pub fn words_read(&self) -> u64 {
        self.progress.words
    }

    fn words(&self) -> u64 {
        self.batches.iter().map(|window| window.words.len() as u64).sum()
    }

    pub fn steps(&self) -> usize {
        self.batches.len().div_ceil(self.plan.training_spec.recipe.batch_size)
    }

    pub fn windows(&self, step: usize) -> Result<Vec<Window>> {
        Ok(self.examples(step)?.into_iter().map(|example| example.window).collect())
    }

    /// The augmentations depend only on the step, so that a resumed training makes the same ones.
    fn examples(&self, step: usize) -> Result<Vec<Example<'a>>> {
        let purpose = format!("augmentation {step} after {}", self.initial.words());
        let mut random = self.plan.randomness().for_purpose(&purpose);
        let batch = self.batches.chunks(self.plan.training_spec.recipe.batch_size).nth(step);
        batch.into_iter().flatten().map(|window| self.corpus.example(window, &mut random)).collect()
    }
}
