//! Checks a device against plain burn operations on the CPU, and times it. The weights are random,
//! so nothing is downloaded.

use rand::{RngExt, rngs::ChaCha8Rng};
use serde::Serialize;
use serde_json::{Value, json};
use virgule_core::{
    error::{Error, Reason, Result},
    monitor::Monitor,
};
use virgule_kernels::{Clock, FrozenMatrix};
use virgule_model::{
    encoder::{
        AdapterShape, Architecture, Family, ForwardPass, HeadShape, Tagger, WeightSlot,
        WeightSource, Window,
    },
    ops::{self, Compute, Device, Precision, Weight},
};
use virgule_spec::Recipe;
use virgule_text::Label;

use super::{
    augment::GoldWord,
    examples::Example,
    random::Randomness,
    trainer::{Initializer, LossWeights, Trainer},
};

const FAMILIES: [&str; 9] = [
    "albert",
    "bert",
    "distilbert",
    "electra",
    "longformer",
    "modernbert",
    "mpnet",
    "roberta",
    "xlnet",
];

const VOCABULARY: usize = 100;
const LABELS: u8 = 6;
const RANDOMNESS: Randomness = Randomness { seed: 0, member: "check" };

/// The windows differ in length, and the longest has two tiles of local attention.
const COMPARED_LENGTHS: [usize; 3] = [53, 14, 5];
const COMPARED_STEPS: usize = 5;
const LEARNING_RATE: f64 = 1e-3;

const TIMED_LENGTH: usize = 128;
const TIMED_SECONDS: f64 = 2.;

/// How one device computes at one precision.
#[derive(Serialize)]
pub struct DeviceCheck {
    pub device: String,
    pub precision: String,
    /// The largest error that passes.
    pub tolerance: f64,
    pub families: Vec<FamilyErrors>,
    pub speed: Speed,
}

/// The errors of a small model of one family, each relative to the size of the right values.
#[derive(Debug, Serialize)]
pub struct FamilyErrors {
    pub family: &'static str,
    pub logits: f64,
    /// The error of the weight whose gradient is worst.
    pub gradients: f64,
    /// The error in how the loss falls over a few steps.
    pub training: f64,
}

/// Sub-tokens a second, with all that another program needs in order to time the same work.
#[derive(Default, Serialize)]
pub struct Speed {
    /// The model, as a config of transformers.
    pub config: Value,
    pub windows: usize,
    pub length: usize,
    pub adapter_rank: Option<usize>,
    pub predicting: f64,
    pub training: f64,
}

impl DeviceCheck {
    /// The `monitor` hears of each family, since a device that compiles its kernels takes minutes.
    pub fn run(compute: &Compute, clock: Clock, monitor: &Monitor) -> Result<Self> {
        let tolerance = tolerance(compute);
        let mut families = Vec::new();
        for family in FAMILIES {
            monitor.check_cancelled()?;
            let errors = FamilyErrors::measure(family, compute)?;
            let verdict = if errors.are_within(tolerance) { "passes" } else { "fails" };
            monitor.note(format!("{family} {verdict} in {}", compute.precision));
            families.push(errors);
        }
        Ok(Self {
            device: compute.device.to_string(),
            precision: compute.precision.to_string(),
            tolerance,
            families,
            speed: Speed::measure(compute, clock)?,
        })
    }

    /// Fails if any family is beyond the tolerance.
    pub fn verdict(&self) -> Result<()> {
        let wrong = self.families.iter().filter(|errors| !errors.are_within(self.tolerance));
        let names: Vec<_> = wrong.map(|errors| errors.family).collect();
        if names.is_empty() {
            return Ok(());
        }
        let Self { device, precision, .. } = self;
        let problem = format!(
            "{device} in {precision} gives wrong results for {}; use another device or precision",
            names.join(", ")
        );
        Err(Error::other(problem).because(Reason::Device))
    }
}

fn tolerance(compute: &Compute) -> f64 {
    match (compute.precision, compute.device) {
        // CUDA multiplies f32 in TF32, which has as many digits as f16.
        (Precision::F16, _) | (Precision::F32, Device::Cuda(_)) => 0.02,
        (Precision::F32, _) => 0.001,
        _ => 0.1,
    }
}

impl FamilyErrors {
    fn measure(family: &'static str, compute: &Compute) -> Result<Self> {
        let model = RandomModel::new(&small_config(family), &COMPARED_LENGTHS, compute)?;
        Ok(Self::between(family, &model.outcome(compute)?, &model.outcome(&Compute::plain_cpu())?))
    }

    fn between(family: &'static str, found: &Outcome, expected: &Outcome) -> Self {
        // Some gradients, such as that of the keys' bias, are zero but for rounding.
        let floor = 0.01 * norm(expected.gradients.iter().flatten().copied());
        let gradients = found.gradients.iter().zip(&expected.gradients);
        let gradients = gradients.map(|(found, expected)| error(found, expected, floor));
        Self {
            family,
            logits: error(&found.logits, &expected.logits, 0.),
            gradients: gradients.max_by(f64::total_cmp).unwrap_or(f64::NAN),
            training: error(&found.loss_changes, &expected.loss_changes, 0.),
        }
    }

    pub fn are_within(&self, tolerance: f64) -> bool {
        [self.logits, self.gradients, self.training].iter().all(|&error| error <= tolerance)
    }
}

/// The length of the difference over that of `expected`, which counts as at least `floor`. A NaN
/// gives an infinite error.
fn error(found: &[f32], expected: &[f32], floor: f64) -> f64 {
    let difference = norm(found.iter().zip(expected).map(|(found, expected)| found - expected));
    if difference.is_nan() || found.len() != expected.len() {
        return f64::INFINITY;
    }
    difference / norm(expected.iter().copied()).max(floor)
}

fn norm(values: impl Iterator<Item = f32>) -> f64 {
    values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

impl Speed {
    /// Times layers of BERT-base's size. A GPU needs more work than a CPU to reach its speed.
    fn measure(compute: &Compute, clock: Clock) -> Result<Self> {
        let layers = if compute.is_gpu() { 12 } else { 2 };
        let windows = if compute.is_gpu() { 32 } else { 4 };
        let config = json!({
            "model_type": "bert", "vocab_size": VOCABULARY, "max_position_embeddings": TIMED_LENGTH,
            "num_hidden_layers": layers, "hidden_size": 768, "num_attention_heads": 12,
            "intermediate_size": 3072,
        });
        let model = RandomModel::new(&config, &vec![TIMED_LENGTH; windows], compute)?;
        let tokens = (windows * TIMED_LENGTH) as f64;
        let tagger = model.tagger()?;
        let predictions = runs_a_second(clock, |_| {
            model.logits(&tagger, compute);
            Ok(())
        })?;
        let mut trainer = model.trainer(&model.recipe, compute)?;
        let steps = runs_a_second(clock, |step| model.step(&mut trainer, step, 1e-5).map(drop))?;
        Ok(Self {
            config,
            windows,
            length: TIMED_LENGTH,
            adapter_rank: model.recipe.adapter_rank,
            predicting: tokens * predictions,
            training: tokens * steps,
        })
    }
}

/// The first two runs are not timed, since they pack weights, or compile and choose kernels.
fn runs_a_second(clock: Clock, mut run: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    run(0)?;
    run(1)?;
    let began = clock.start();
    let mut runs = 0;
    while began.seconds() < TIMED_SECONDS {
        run(2 + runs)?;
        runs += 1;
    }
    Ok(runs as f64 / began.seconds())
}

/// A config with the keys of every family. Its feed-forward blocks are just wide enough for int8.
fn small_config(family: &str) -> Value {
    json!({
        "model_type": family, "vocab_size": VOCABULARY, "max_position_embeddings": 64,
        "num_hidden_layers": 2, "n_layers": 2, "n_layer": 2,
        "hidden_size": 32, "dim": 32, "d_model": 32, "embedding_size": 16,
        "num_attention_heads": 2, "n_heads": 2, "n_head": 2,
        "intermediate_size": 256, "hidden_dim": 256, "d_inner": 256,
        "attention_window": 8, "local_attention": 8,
        "hidden_activation": "gelu", "classifier_activation": "gelu", "norm_eps": 1e-5,
        "norm_bias": false, "attention_bias": false, "mlp_bias": false, "classifier_bias": false,
    })
}

/// A model and one batch for it, which are the same on every device.
struct RandomModel {
    architecture: Architecture,
    recipe: Recipe,
    batch: Vec<Example<'static>>,
}

/// What a device made of a [`RandomModel`].
#[derive(Clone)]
struct Outcome {
    logits: Vec<f32>,
    gradients: Vec<Vec<f32>>,
    /// The loss at each step of a training, less that at the first.
    loss_changes: Vec<f32>,
}

impl RandomModel {
    /// It trains every weight, unless `compute` is in int8, which is for frozen weights.
    fn new(config: &Value, lengths: &[usize], compute: &Compute) -> Result<Self> {
        let mut recipe = Recipe { batch_size: lengths.len(), ..Recipe::default() };
        if compute.precision == Precision::Int8 {
            recipe = Recipe { int8: true, adapter_rank: Some(16), freeze_words: true, ..recipe };
        }
        let mut random = RANDOMNESS.for_purpose("batch");
        let batch = lengths.iter().map(|&length| random_example(length, &mut random)).collect();
        Ok(Self { architecture: Family::of(config)?.1, recipe, batch })
    }

    fn outcome(&self, compute: &Compute) -> Result<Outcome> {
        let trainer = self.trainer(&self.recipe, compute)?;
        let (_, gradients) =
            trainer.gradients(&self.batch, &loss_weights(), RANDOMNESS.for_purpose("dropout"));
        let unscaled = |gradient| ops::values(gradient / trainer.loss_scale);

        // Dropout takes libtorch off its fused attention, so only this part has any.
        let recipe = Recipe { dropout: 0.1, accumulate: 2, ..self.recipe.clone() };
        let mut learner = self.trainer(&recipe, compute)?;
        let losses = (0..COMPARED_STEPS).map(|step| self.step(&mut learner, step, LEARNING_RATE));
        let losses = losses.collect::<Result<Vec<_>>>()?;
        Ok(Outcome {
            logits: self.logits(&self.tagger()?, compute),
            gradients: gradients.into_iter().map(|it| it.map_or(Vec::new(), unscaled)).collect(),
            loss_changes: losses.iter().map(|loss| (loss - losses[0]) as f32).collect(),
        })
    }

    /// A frozen matrix keeps its copy on one device, so each device needs a new tagger.
    fn tagger(&self) -> Result<Tagger> {
        let mut source = WeightSource {
            architecture: &self.architecture,
            adapters: AdapterShape::of(&self.recipe),
            find: &mut |slot| Ok(Weight::Frozen(random_weight(&slot))),
        };
        Tagger::new(&mut source, HeadShape::of(&self.recipe, LABELS.into()))
    }

    fn logits(&self, tagger: &Tagger, compute: &Compute) -> Vec<f32> {
        let windows: Vec<_> = self.batch.iter().map(|example| example.window.clone()).collect();
        let pass = &mut ForwardPass::predicting(compute);
        compute.run(|| ops::values(tagger.logits(pass, &windows).marks))
    }

    fn trainer<'a>(&self, recipe: &'a Recipe, compute: &Compute) -> Result<Trainer<'a>> {
        let start = Initializer {
            architecture: &self.architecture,
            pretrained: &|slot| Ok(random_weight(slot)),
            earlier: &Default::default(),
            randomness: RANDOMNESS,
            counts: &[1; LABELS as usize],
            case_counts: None,
            mark_before_counts: None,
        };
        Trainer::new(&start, recipe, compute)
    }

    /// Every step has the same dropout mask, so that only learning changes the loss.
    fn step(&self, trainer: &mut Trainer, step: usize, rate: f64) -> Result<f64> {
        let random = RANDOMNESS.for_purpose("dropout");
        let compute = trainer.compute.clone();
        compute.run(|| trainer.step(&self.batch, &loss_weights(), step, rate, random))
    }
}

fn loss_weights() -> LossWeights {
    LossWeights { classes: vec![1.; LABELS.into()], teacher: 0. }
}

/// A window in which all sub-tokens but the first and the last are words.
fn random_example(length: usize, random: &mut ChaCha8Rng) -> Example<'static> {
    let tokens = (0..length).map(|_| random.random_range(0..VOCABULARY as u32)).collect();
    let word = |_| GoldWord { mark: Label(random.random_range(0..LABELS)), ..Default::default() };
    let words = (1..length - 1).map(word).collect();
    Example::new(Window { tokens, label_positions: (1..length - 1).collect() }, words)
}

/// A matrix keeps the variance of its input, and no bias is zero, so that every term counts.
fn random_weight(slot: &WeightSlot) -> FrozenMatrix {
    let mut random = RANDOMNESS.for_purpose(&slot.name);
    let [rows, columns] = slot.shape;
    let middle = if slot.name.ends_with("norm.weight") { 1. } else { 0. };
    let bound = (3. / columns as f32).sqrt();
    let values = (0..rows * columns).map(|_| middle + random.random_range(-bound..bound));
    FrozenMatrix::new(values.collect(), slot.shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_passes_on_the_cpu() {
        let computes = Compute::unopened(Device::Cpu, None).precisions();
        assert_eq!(computes.len(), 2);
        for (family, compute) in FAMILIES.into_iter().zip(computes.iter().cycle()) {
            let errors = FamilyErrors::measure(family, compute).unwrap();
            assert!(errors.are_within(tolerance(compute)), "{errors:?}");
            // int8 is really used, and is told from f32.
            let is_exact = errors.are_within(tolerance(&Compute::cpu()));
            assert_eq!(is_exact, compute.precision == Precision::F32, "{errors:?}");
        }
    }

    #[test]
    fn each_kind_of_fault_fails_at_the_widest_tolerance() {
        let compute = Compute::cpu();
        let widest = tolerance(&compute.at(Precision::Int8).unwrap());
        let mut model =
            RandomModel::new(&small_config("modernbert"), &COMPARED_LENGTHS, &compute).unwrap();
        let right = model.outcome(&compute).unwrap();
        let passes = |found: &Outcome| FamilyErrors::between("", found, &right).are_within(widest);
        assert!(passes(&right));

        let faults: [fn(&mut Outcome); 4] = [
            |outcome| outcome.logits[7] = f32::NAN,
            |outcome| outcome.gradients[3][0] = f32::NAN,
            |outcome| outcome.gradients[3].fill(0.),
            |outcome| outcome.loss_changes.fill(0.),
        ];
        for fault in faults {
            let mut wrong = right.clone();
            fault(&mut wrong);
            assert!(!passes(&wrong));
        }

        // This stands for a device that gets one layer's attention mask wrong.
        model.architecture.spans[1] = virgule_kernels::AttentionSpan::Full;
        let check = DeviceCheck {
            device: "wgpu".into(),
            precision: "f16".into(),
            tolerance: widest,
            families: vec![FamilyErrors::between(
                "modernbert",
                &model.outcome(&compute).unwrap(),
                &right,
            )],
            speed: Speed::default(),
        };
        let error = check.verdict().unwrap_err().to_string();
        assert!(error.starts_with("wgpu in f16 gives wrong results for modernbert"), "{error}");
    }
}
