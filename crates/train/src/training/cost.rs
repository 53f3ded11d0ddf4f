//! Estimates the memory and time of training and prediction from the base's config alone.

use std::time::Instant;

use virgule_core::error::Result;
use virgule_kernels::{AttentionSpan, FrozenMatrix};
use virgule_model::{
    encoder::{
        AdapterShape, Architecture, ForwardPass, HeadShape, Tagger, WeightRole, WeightSlot,
        WeightSource, Window,
    },
    ops::{self, Compute, Weight},
};
use virgule_spec::Recipe;

use super::{
    augment::GoldWord,
    examples::Example,
    random::Randomness,
    trainer::{Initializer, LossWeights, Trainer, is_trained},
};

/// The number of layers in the small model that is timed: one cycle of ModernBERT's layer pattern.
const TIMED_LAYERS: usize = 3;

/// Sub-tokens of the timed batch on a CPU, where a larger one is no faster.
const TIMED_TOKENS: usize = 512;

/// About how many rows as wide as the encoder a recurrent layer keeps for each sub-token.
const RECURRENT_VALUES: usize = 24;

/// The bytes that a training needs whatever its batch, and those for one micro-batch.
pub struct Memory {
    pub fixed: u64,
    pub batch: u64,
}

impl Memory {
    pub fn total(&self) -> u64 {
        self.fixed + self.batch
    }
}

pub struct CostModel<'a> {
    pub architecture: &'a Architecture,
    pub compute: &'a Compute,
}

impl CostModel<'_> {
    pub fn training_memory(&self, recipe: &Recipe) -> Memory {
        let shape = self.architecture;
        // A trained weight has a gradient and two moments; a frozen one is packed for both passes.
        let weights = 4 * self.count(recipe, |role| is_trained(role, recipe))
            + 2 * self
                .count(recipe, |role| role == WeightRole::Encoder && !is_trained(role, recipe));
        let inner = shape.intermediate * if shape.gated { 4 } else { 2 };
        let kept = |span: &AttentionSpan| {
            let (keys, global) = match *span {
                AttentionSpan::Full => (recipe.length, false),
                AttentionSpan::Local { radius, global } => {
                    (recipe.length.min(3 * radius.max(48)), global)
                }
            };
            let values = shape.hidden * if global { 10 } else { 8 } + inner;
            // The plain operations keep their intermediate results, attention's scores among them.
            let fused = self.compute.is_libtorch() && recipe.dropout == 0.;
            let plain = !(self.compute.is_tuned() || fused) || shape.longest_window().is_none();
            if plain { 3 * values + 4 * shape.heads * keys } else { values }
        };
        let by_token = shape.spans.iter().map(kept).sum::<usize>()
            + 2 * inner
            + shape.recurrent_layers * RECURRENT_VALUES * shape.hidden;
        let tokens = recipe.length * recipe.batch_size.div_ceil(recipe.accumulate);
        let bytes = |values: usize| (values * size_of::<f32>()) as u64;
        Memory { fixed: bytes(weights), batch: bytes(tokens * by_token) }
    }

    pub fn training_seconds_a_token(&self, recipe: &Recipe) -> Result<f64> {
        let windows =
            self.timed_windows(recipe.length, recipe.batch_size.div_ceil(recipe.accumulate));
        let timed = Recipe { batch_size: windows.len(), accumulate: 1, ..recipe.clone() };
        let randomness = Randomness { seed: 0, member: "" };
        let start = Initializer {
            architecture: &self.timed_architecture(),
            pretrained: &dummy_weights,
            earlier: &Default::default(),
            randomness,
            counts: &[1; 2],
            case_counts: None,
            mark_before_counts: None,
        };
        let mut trainer = Trainer::new(&start, &timed, self.compute)?;
        let words = vec![GoldWord::default(); recipe.length - 1];
        let example = |window: &Window| Example::new(window.clone(), words.clone());
        let batch: Vec<_> = windows.iter().map(example).collect();
        let weights = LossWeights { classes: vec![1.; 2], teacher: 0. };
        self.time(&windows, || {
            trainer.step(&batch, &weights, 0, 0., randomness.for_purpose("")).map(drop)
        })
    }

    pub fn predicting_seconds_a_token(&self, length: usize) -> Result<f64> {
        let find = &mut |slot| dummy_weights(&slot).map(Weight::Frozen);
        let mut source =
            WeightSource { architecture: &self.timed_architecture(), adapters: None, find };
        let tagger = Tagger::new(&mut source, HeadShape::linear(2))?;
        let windows = self.timed_windows(length, 16);
        self.time(&windows, || {
            ops::values(tagger.logits(&mut ForwardPass::predicting(self.compute), &windows).marks);
            Ok(())
        })
    }

    /// The same architecture with only a few layers.
    fn timed_architecture(&self) -> Architecture {
        let mut short = Architecture { vocabulary: 1, ..self.architecture.clone() };
        short.spans.truncate(TIMED_LAYERS);
        short
    }

    fn timed_windows(&self, length: usize, batch: usize) -> Vec<Window> {
        let count =
            if self.compute.is_tuned() { (TIMED_TOKENS / length).clamp(1, batch) } else { batch };
        vec![Window { tokens: vec![0; length], label_positions: (0..length - 1).collect() }; count]
    }

    /// Times the small model's `work` on `windows`, and scales it to the whole model's seconds per
    /// sub-token.
    fn time(&self, windows: &[Window], mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        // The first pass also packs weights, or compiles kernels.
        work()?;
        let began = Instant::now();
        work()?;
        let layers = self.architecture.spans.len().max(1);
        let tokens = windows.len() * windows[0].tokens.len();
        Ok(began.elapsed().as_secs_f64() * layers as f64
            / (layers.min(TIMED_LAYERS) * tokens) as f64)
    }

    fn count(&self, recipe: &Recipe, counted: impl Fn(WeightRole) -> bool) -> usize {
        let mut values = 0;
        let find = &mut |slot: WeightSlot| {
            values += if counted(slot.role) { slot.shape[0] * slot.shape[1] } else { 0 };
            Ok(Weight::Frozen(FrozenMatrix::new(Vec::new(), [0, 0])))
        };
        let mut source = WeightSource {
            architecture: self.architecture,
            adapters: AdapterShape::of(recipe),
            find,
        };
        Tagger::new(&mut source, HeadShape::of(recipe, 1)).expect("counting cannot fail");
        values
    }
}

/// Dummy weights that take as long to compute with as real ones.
fn dummy_weights(slot: &WeightSlot) -> Result<FrozenMatrix> {
    let values = (0..slot.shape[0] * slot.shape[1]).map(|i| (i % 17) as f32 / 400. - 0.02);
    Ok(FrozenMatrix::new(values.collect(), slot.shape))
}
