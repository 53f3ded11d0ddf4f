//! Holds a model during training, and takes one optimiser step at a time.

use rand::{RngExt, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use virgule_core::{error::Result, refuse};
use virgule_kernels::{AdamW, FrozenMatrix};
use virgule_model::{
    checkpoint::Weights,
    encoder::{
        AdapterShape, Architecture, ForwardPass, HeadShape, Tagger, WeightRole, WeightSlot,
        WeightSource,
    },
    ops::{self, Compute, Matrix, Moments, Parameter, Precision, Weight},
};
use virgule_spec::{HeadKind, Recipe};

use super::{examples::Example, random::Randomness, targets::Targets};

/// The initial loss scale in f16, which keeps small gradients from underflowing.
const F16_LOSS_SCALE: f32 = 1024.;

/// The loss scale doubles after this many steps. When a gradient overflows, the scale halves and
/// the step is skipped.
const F16_GROWTH_STEPS: usize = 1000;

pub(super) struct Trainer<'a> {
    tagger: Tagger,
    recipe: &'a Recipe,
    pub compute: Compute,
    pub trained: Vec<TrainedWeight>,
    pub loss_scale: f32,
}

/// A weight that gets gradients, with the optimiser's state for it.
pub(super) struct TrainedWeight {
    pub slot: WeightSlot,
    pub parameter: Parameter,
    pub moments: Option<Moments>,
}

pub(super) struct LossWeights {
    /// The class weight of each label.
    pub classes: Vec<f32>,
    /// The teacher's share of the loss, or 0 without a teacher.
    pub teacher: f32,
}

/// What is needed to give each weight its first value.
pub(super) struct Initializer<'a> {
    pub architecture: &'a Architecture,
    pub pretrained: &'a dyn Fn(&WeightSlot) -> Result<FrozenMatrix>,
    /// The weights from an earlier training, which take precedence over any other initial value.
    pub earlier: &'a Weights,
    pub randomness: Randomness<'a>,
    /// How often each label occurs in training.
    pub counts: &'a [u64],
    /// How often each case occurs. With `None`, no casing head is trained.
    pub case_counts: Option<&'a [u64]>,
    /// How often each mark comes before a word. With `None`, no head is trained for those.
    pub mark_before_counts: Option<&'a [u64]>,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(start: &Initializer, recipe: &'a Recipe, compute: &Compute) -> Result<Self> {
        virgule_kernels::keep_freed_memory();
        let compute = compute.for_training(recipe.int8);
        let mut trained = Vec::new();
        let find = &mut |slot: WeightSlot| {
            if !is_trained(slot.role, recipe) {
                return (start.pretrained)(&slot).map(Weight::Frozen);
            }
            let parameter =
                Parameter::new(compute.matrix(start.values(&slot, recipe.head)?, slot.shape));
            trained.push(TrainedWeight { slot, parameter: parameter.clone(), moments: None });
            Ok(Weight::Trained(parameter))
        };
        let mut source = WeightSource {
            architecture: start.architecture,
            adapters: AdapterShape::of(recipe),
            find,
        };
        let shape = HeadShape {
            casing: start.case_counts.is_some(),
            marks_before: start.mark_before_counts.is_some(),
            ..HeadShape::of(recipe, start.counts.len())
        };
        let tagger = Tagger::new(&mut source, shape)?;
        let loss_scale = if compute.precision == Precision::F16 { F16_LOSS_SCALE } else { 1. };
        Ok(Self { tagger, recipe, compute, trained, loss_scale })
    }

    pub(super) fn weights(&self) -> Weights {
        let copy = |TrainedWeight { slot, parameter, .. }: &TrainedWeight| {
            (slot.name.clone(), FrozenMatrix::new(ops::values(parameter.matrix()), slot.shape))
        };
        self.trained.iter().map(copy).collect()
    }

    /// Learns from one batch, and gives its loss. `step` counts from 0.
    pub(super) fn step(
        &mut self,
        batch: &[Example],
        weights: &LossWeights,
        step: usize,
        rate: f64,
        random: ChaCha8Rng,
    ) -> Result<f64> {
        if self.compute.precision == Precision::F16 && (step + 1).is_multiple_of(F16_GROWTH_STEPS) {
            self.loss_scale *= 2.;
        }
        let (loss, gradients) = self.gradients(batch, weights, random);
        let norm = ops::global_norm(&self.compute, gradients.iter().flatten())
            / f64::from(self.loss_scale);
        if loss.is_finite() && !norm.is_finite() && self.loss_scale > 1. {
            self.loss_scale /= 2.;
            return Ok(loss);
        }
        if !(loss.is_finite() && norm.is_finite()) {
            refuse!(
                "the loss turned NaN at step {}; lower `learning_rate` from {:e}",
                step + 1,
                self.recipe.learning_rate
            );
        }
        let clip = (self.recipe.clip_norm / (norm + 1e-6)).min(1.) as f32;
        let mut updates = Vec::new();
        for (TrainedWeight { slot, parameter, moments }, gradient) in
            self.trained.iter_mut().zip(gradients)
        {
            let Some(gradient) = gradient else { continue };
            // As is usual, biases and norms do not decay.
            let weight_decay = if slot.shape[0] == 1 { 0. } else { self.recipe.weight_decay };
            let step = AdamW {
                step: step as u64 + 1,
                learning_rate: rate,
                weight_decay,
                gradient_scale: clip / self.loss_scale,
            };
            updates.push(ops::Update { step, parameter, gradient, moments });
        }
        ops::adamw(&self.compute, updates);
        Ok(loss)
    }

    /// Returns the batch's weighted mean loss and its gradients, which do not depend on the number
    /// of micro-batches.
    pub(super) fn gradients(
        &self,
        batch: &[Example],
        weights: &LossWeights,
        random: ChaCha8Rng,
    ) -> (f64, Vec<Option<Matrix>>) {
        let targets = Targets::new(batch, &weights.classes, weights.teacher, self.loss_scale);
        let mut pass = ForwardPass::training(&self.compute, self.recipe.dropout, random);
        let mut loss = 0.;
        let mut sums = vec![None::<Matrix>; self.trained.len()];
        for part in batch.chunks(self.recipe.batch_size.div_ceil(self.recipe.accumulate)) {
            let windows: Vec<_> = part.iter().map(|example| example.window.clone()).collect();
            let scaled = targets.loss(&self.compute, part, self.tagger.logits(&mut pass, &windows));
            let mut gradients = scaled.backward();
            loss += f64::from(ops::values(scaled)[0] / self.loss_scale);
            for (sum, trained) in sums.iter_mut().zip(&self.trained) {
                if let Some(gradient) = trained.parameter.matrix().grad_remove(&mut gradients) {
                    *sum = Some(match sum.take() {
                        Some(sum) => sum + gradient,
                        None => gradient,
                    });
                }
            }
        }
        (loss, sums)
    }
}

pub(super) fn is_trained(role: WeightRole, recipe: &Recipe) -> bool {
    match role {
        WeightRole::WordTable => !recipe.freeze_words,
        WeightRole::Encoder => !recipe.freezes_encoder(),
        WeightRole::AdapterDown | WeightRole::AdapterUp | WeightRole::Head => true,
    }
}

impl Initializer<'_> {
    fn values(&self, slot: &WeightSlot, head: HeadKind) -> Result<Vec<f32>> {
        if let Ok(earlier) = slot.find_in(self.earlier) {
            return Ok(earlier.values().into());
        }
        let mut random = self.randomness.for_purpose(&slot.name);
        let cells = 0..slot.shape[0] * slot.shape[1];
        let is_bias = slot.name.ends_with(".bias");
        let bound = (slot.shape[1] as f32).sqrt().recip();
        Ok(match (slot.role, head) {
            (WeightRole::WordTable | WeightRole::Encoder, _) => {
                (self.pretrained)(slot)?.values().into()
            }
            // Starting at the labels' frequencies spares a short training from learning them.
            (WeightRole::Head, HeadKind::Pair) if slot.name == "head.output.bias" => {
                log_frequencies(self.counts)
            }
            (WeightRole::Head, _) if slot.name == "head.case.bias" => {
                log_frequencies(self.case_counts.unwrap_or_default())
            }
            (WeightRole::Head, _) if slot.name == "head.mark_before.bias" => {
                log_frequencies(self.mark_before_counts.unwrap_or_default())
            }
            (WeightRole::Head, _) if is_bias || slot.name == "head.transitions" => {
                vec![0.; cells.len()]
            }
            (WeightRole::Head, HeadKind::Linear) => {
                cells.map(|_| 0.02 * random.sample::<f32, _>(StandardNormal)).collect()
            }
            (WeightRole::Head | WeightRole::AdapterDown, _) => {
                cells.map(|_| random.random_range(-bound..bound)).collect()
            }
            (WeightRole::AdapterUp, _) => vec![0.; cells.len()],
        })
    }
}

pub(super) fn from_scratch(slot: &WeightSlot, randomness: Randomness) -> FrozenMatrix {
    let mut random = randomness.for_purpose(&slot.name);
    let [rows, columns] = slot.shape;
    let bound = (columns as f32).sqrt().recip();
    // Embeddings start small, so that a word which training never sees has little effect.
    let bound = if slot.role == WeightRole::WordTable { bound / 4. } else { bound };
    let value = |_| match &slot.name {
        name if name.ends_with(".bias") => 0.,
        name if name.ends_with("norm.weight") => 1.,
        _ => random.random_range(-bound..bound),
    };
    FrozenMatrix::new((0..rows * columns).map(value).collect(), slot.shape)
}

fn log_frequencies(counts: &[u64]) -> Vec<f32> {
    let total = counts.iter().sum::<u64>() as f32;
    counts.iter().map(|&count| (count.max(1) as f32 / total).ln()).collect()
}
