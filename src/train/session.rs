//! One member's training from its base to its checkpoint.

use std::{
    ops::Range,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    TrainingText,
    learner::{Learner, Start},
    lessons::{Lesson, Lessons},
    random::Randomness,
    schedule::rate_share,
    state::{Place, outgoing},
};
use crate::{
    checkpoint::{
        CurvePoint, Description, Outgoing, Pretrained, Training, Weights, derive_attention,
        factorise_words,
    },
    error::{Result, refuse},
    model::Window,
    ops::Compute,
    progress::{Progress, Unit, note},
    spec::{ClassWeights, HeadKind, Trainee},
};

/// Points in a training curve, at most.
const CURVE_POINTS: usize = 100;

/// What decides a member's weights.
#[derive(Clone, Copy)]
pub(crate) struct Course<'a> {
    pub name: &'a str,
    pub trainee: &'a Trainee,
    pub seed: u64,
    pub text: &'a TrainingText,
    pub languages: &'a [String],
}

pub(crate) struct Session<'a> {
    course: Course<'a>,
    base: Arc<Pretrained>,
    /// The factors of a narrowed word table, as they started.
    factors: Weights,
    learner: Learner<'a>,
    lessons: Lessons<'a>,
    plan: Vec<Range<usize>>,
    class_weights: Vec<f32>,
    place: Place,
}

impl<'a> Session<'a> {
    pub(crate) fn new(course: Course<'a>, base: Arc<Pretrained>, on: &Compute) -> Result<Self> {
        let Trainee { derivation, recipe, .. } = course.trainee;
        let architecture = &base.blueprint.architecture.derive(*derivation)?;
        let lacks_transform = architecture.head_transform.is_some()
            && !base.weights.contains_key("transform.dense.weight");
        if recipe.head == HeadKind::Linear && lacks_transform {
            let base = &base.blueprint.base;
            refuse!("{base} lacks `head.dense`, which its linear head needs; use head = \"pair\"");
        }
        let lessons = Lessons::new(course.text, recipe, base.tokenizer.clone())?;
        let factors = derivation.embedding_size.map_or_else(Weights::new, |rank| {
            // The root lets frequent sub-tokens count for more without drowning out the rest.
            let importance = lessons
                .token_counts(architecture.vocabulary)
                .into_iter()
                .map(|count| (count as f32).sqrt() + 0.1);
            factorise_words(&base.weights, rank, &importance.collect::<Vec<_>>())
        });
        let mut weights = derive_attention(&base.weights, *derivation, architecture);
        weights.extend(factors.clone());
        let (randomness, counts) = (course.randomness(), &course.text.counts);
        let learner = Learner::new(
            &Start {
                architecture,
                pretrained: &|slot| slot.among(&weights),
                randomness,
                counts,
                case_counts: course.case_counts(),
            },
            recipe,
            on,
        )?;
        let plan = lessons.plan(randomness.for_purpose("windows"));
        Ok(Self {
            course,
            base,
            factors,
            learner,
            lessons,
            plan,
            class_weights: course.class_weights(),
            place: Place::default(),
        })
    }

    /// Trains to the end, from the state in `state` if there is one, saving there now and then.
    pub(crate) fn run(&mut self, state: &Path, save_every: Duration) -> Result<()> {
        let name = self.course.name;
        if state.exists() {
            match self.learner.restore(state) {
                Ok(place) => {
                    note(format!(
                        "{name}: resuming at step {} of {}",
                        place.step + 1,
                        self.steps()
                    ));
                    self.place = place;
                }
                Err(error) => note(format!("{name}: starting again, because {error}")),
            }
        }
        let progress = Progress::new(name, Unit::Words, self.place.words, self.words());
        let (mut saved, mut shown_loss) = (Instant::now(), None);
        while let Some((words, loss)) = self.step()? {
            let smoothed = *shown_loss.insert(0.95 * shown_loss.unwrap_or(loss) + 0.05 * loss);
            progress.advance(words, &format!("loss {smoothed:.3}"));
            if saved.elapsed() >= save_every && self.place.step < self.steps() {
                self.learner.save(&self.place, state)?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    /// Takes the next step, if there is one, and gives its words and its loss.
    pub(crate) fn step(&mut self) -> Result<Option<(u64, f64)>> {
        let (step, steps, recipe) = (self.place.step, self.steps(), &self.course.trainee.recipe);
        let Some(batch) = self.plan.chunks(recipe.batch_size).nth(step) else { return Ok(None) };
        let rate = recipe.learning_rate * rate_share(step, steps, recipe.warmup);
        let random = self.course.randomness().for_purpose(&format!("dropout {step}"));
        let (lessons, on) = (self.batch(step), self.learner.on.clone());
        let (learner, class_weights) = (&mut self.learner, &self.class_weights);
        let loss = on.run(|| learner.step(&lessons, class_weights, step, rate, random))?;

        let (place, words) =
            (&mut self.place, batch.iter().map(|window| window.len() as u64).sum());
        place.step += 1;
        place.words += words;
        place.losses.push(loss);
        if place.step.is_multiple_of(steps.div_ceil(CURVE_POINTS)) || place.step == steps {
            let count = place.losses.len() as f64;
            place.curve.push(CurvePoint {
                words: place.words,
                loss: place.losses.drain(..).sum::<f64>() / count,
            });
        }
        Ok(Some((words, loss)))
    }

    /// Writes the checkpoint into `staged`, which is about to be renamed to `folder`.
    pub(crate) fn write(&self, staged: &Path, folder: &Path) -> Result<()> {
        let Course { trainee, seed, text, languages, .. } = self.course;
        let training = Training {
            derivation: trainee.derivation,
            labels: text.labels.clone(),
            counts: text.counts.clone(),
            casing: self.course.case_counts().is_some(),
            languages: languages.into(),
            seed,
            device: self.learner.on.device.to_string(),
            recipe: trainee.recipe.clone(),
            class_weights: trainee.class_weights.clone(),
            curve: self.place.curve.clone(),
        };
        let frozen = self.factors.iter().map(|(name, factor)| {
            (name.clone(), Outgoing::new(factor.shape(), || factor.values().into()))
        });
        let trained = self
            .learner
            .trained
            .iter()
            .map(|trained| (trained.slot.name.clone(), outgoing(trained.parameter.matrix())));
        // A factor that was trained takes the place of its first value.
        let weights: std::collections::BTreeMap<_, _> = frozen.chain(trained).collect();
        Description::write([staged, folder], &self.base.blueprint, training, weights)
    }

    /// The words of the whole training.
    pub(crate) fn words(&self) -> u64 {
        self.plan.iter().map(|window| window.len() as u64).sum()
    }

    pub(crate) fn steps(&self) -> usize {
        self.plan.len().div_ceil(self.course.trainee.recipe.batch_size)
    }

    pub(crate) fn windows(&self, step: usize) -> Vec<Window> {
        self.batch(step).into_iter().map(|(window, _)| window).collect()
    }

    fn batch(&self, step: usize) -> Vec<Lesson> {
        let batch = self.plan.chunks(self.course.trainee.recipe.batch_size).nth(step);
        batch.into_iter().flatten().map(|words| self.lessons.lesson(words.clone())).collect()
    }
}

impl<'a> Course<'a> {
    fn randomness(self) -> Randomness<'a> {
        Randomness { seed: self.seed, member: self.name }
    }

    /// How often each case occurs, if a casing head is trained.
    fn case_counts(self) -> Option<&'a [u64]> {
        let counts = &self.text.case_counts;
        let has_capitals = counts[1..].iter().any(|&count| count > 0);
        (has_capitals && !self.trainee.recipe.marks_only).then_some(counts)
    }

    fn class_weights(self) -> Vec<f32> {
        let TrainingText { labels, counts, .. } = self.text;
        let weight = |label: crate::text::Mark| match &self.trainee.class_weights {
            ClassWeights::Inverse => self.text.len() as f64 / counts[label.index()].max(1) as f64,
            ClassWeights::Listed(weights) => {
                weights.get(labels.symbol(label)).copied().unwrap_or(1.)
            }
        };
        labels.iter().map(|label| weight(label) as f32).collect()
    }
}
