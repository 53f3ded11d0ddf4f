//! One member's training from its base to its checkpoint.

use std::{
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use super::{
    Footing, Teacher, TrainingText,
    learner::{Learner, LossWeights, Start},
    lessons::{Lesson, Lessons},
    random::Randomness,
    schedule::rate_share,
    state::{Place, outgoing},
};
use crate::{
    checkpoint::{
        CurvePoint, Description, Identity, Outgoing, Training, Weights, derive_attention,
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
    footing: Footing,
    /// What the checkpoint holds even if it is not trained: the factors of a narrowed word table,
    /// or the weights of an earlier training.
    carried: Weights,
    teacher: Option<Teacher>,
    learner: Learner<'a>,
    lessons: Lessons<'a>,
    plan: Vec<Range<usize>>,
    loss_weights: LossWeights,
    place: Place,
}

impl<'a> Session<'a> {
    pub(crate) fn new(course: Course<'a>, model: &Identity, on: &Compute) -> Result<Self> {
        let Trainee { derivation, recipe, teaching, .. } = course.trainee;
        Footing::check(model, course.trainee)?;
        let footing = Footing::open(model, &course.text.labels)?;
        let base = &footing.base;
        let architecture = &base.blueprint.architecture.derive(*derivation)?;
        let lacks_transform = architecture.head_transform.is_some()
            && !base.weights.contains_key("transform.dense.weight");
        if recipe.head == HeadKind::Linear && lacks_transform {
            let base = &base.blueprint.base;
            refuse!("{base} lacks `head.dense`, which its linear head needs; use head = \"pair\"");
        }
        let lessons = Lessons::new(course.text, recipe, base.tokenizer.clone())?;
        let to_factorise = derivation.embedding_size.filter(|_| footing.earlier.is_none());
        let mut carried = to_factorise.map_or_else(
            || footing.own.clone(),
            |rank| {
                // The root lets frequent sub-tokens count for more without drowning out the rest.
                let importance = lessons
                    .token_counts(architecture.vocabulary)
                    .into_iter()
                    .map(|count| (count as f32).sqrt() + 0.1);
                factorise_words(&base.weights, rank, &importance.collect::<Vec<_>>())
            },
        );
        // A casing head that learns nothing more would no longer fit the encoder below it.
        carried.retain(|name, _| !name.starts_with("head.case."));
        let had_casing = footing.earlier.as_ref().is_some_and(|earlier| earlier.casing);
        if had_casing && course.case_counts().is_none() && !recipe.marks_only {
            note(format!(
                "{}: it will lose its casing head, as the corpus has no cased text; to keep it, set corpus.text",
                course.name
            ));
        }
        let mut weights = derive_attention(&base.weights, *derivation, architecture);
        weights.extend(carried.clone());
        let (randomness, counts) = (course.randomness(), &course.text.counts);
        let learner = Learner::new(
            &Start {
                architecture,
                pretrained: &|slot| slot.among(&weights),
                earlier: &footing.own,
                randomness,
                counts,
                case_counts: course.case_counts(),
            },
            recipe,
            on,
        )?;
        // With the same seed, a training that goes on from another still reads other windows.
        let plan =
            lessons.plan(randomness.for_purpose(&format!("windows after {}", footing.words())));
        let teacher = teaching
            .as_ref()
            .map(|teaching| Teacher::load(teaching, &on.for_training(recipe.int8)));
        let teacher = teacher.transpose().map_err(|e| e.at("teacher"))?;
        let teacher_weight = teaching.as_ref().map_or(0., |teaching| teaching.weight);
        Ok(Self {
            course,
            footing,
            carried,
            teacher,
            learner,
            lessons,
            plan,
            loss_weights: LossWeights { classes: course.class_weights(), teacher: teacher_weight },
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
        let (lessons, on) = (self.lessons_of(batch)?, self.learner.on.clone());
        let (learner, weights) = (&mut self.learner, &self.loss_weights);
        let loss = on.run(|| learner.step(&lessons, weights, step, rate, random))?;

        let (place, words) =
            (&mut self.place, batch.iter().map(|window| window.len() as u64).sum());
        place.step += 1;
        place.words += words;
        place.losses.push(loss);
        if place.step.is_multiple_of(steps.div_ceil(CURVE_POINTS)) || place.step == steps {
            let count = place.losses.len() as f64;
            place.curve.push(CurvePoint {
                words: self.footing.words() + place.words,
                loss: place.losses.drain(..).sum::<f64>() / count,
            });
        }
        Ok(Some((words, loss)))
    }

    /// Writes the checkpoint into `staged`, which is about to be renamed to `folder`.
    pub(crate) fn write(&self, staged: &Path, folder: &Path) -> Result<()> {
        let Course { trainee, seed, text, languages, .. } = self.course;
        let earlier = self.footing.earlier.iter();
        let known = earlier.clone().flat_map(|training| &training.languages);
        let languages = languages.iter().chain(known.filter(|known| !languages.contains(known)));
        let training = Training {
            derivation: trainee.derivation,
            labels: text.labels.clone(),
            counts: text.counts.clone(),
            casing: self.course.case_counts().is_some(),
            languages: languages.cloned().collect(),
            seed,
            device: self.learner.on.device.to_string(),
            recipe: trainee.recipe.clone(),
            class_weights: trainee.class_weights.clone(),
            teacher: trainee
                .teaching
                .as_ref()
                .map(|teaching| teaching.ensemble.display().to_string()),
            curve: earlier
                .flat_map(|training| &training.curve)
                .chain(&self.place.curve)
                .copied()
                .collect(),
        };
        let frozen = self.carried.iter().map(|(name, weight)| {
            (name.clone(), Outgoing::new(weight.shape(), || weight.values().into()))
        });
        let trained = self
            .learner
            .trained
            .iter()
            .map(|trained| (trained.slot.name.clone(), outgoing(trained.parameter.matrix())));
        // A weight that was trained takes the place of its first value.
        let weights: std::collections::BTreeMap<_, _> = frozen.chain(trained).collect();
        let base = &self.footing.base.blueprint;
        Description::write([staged, folder], &base.base, &base.revision()?, training, weights)
    }

    /// The words of the whole training.
    pub(crate) fn words(&self) -> u64 {
        self.plan.iter().map(|window| window.len() as u64).sum()
    }

    pub(crate) fn steps(&self) -> usize {
        self.plan.len().div_ceil(self.course.trainee.recipe.batch_size)
    }

    pub(crate) fn windows(&self, step: usize) -> Vec<Window> {
        let batch = self.plan.chunks(self.course.trainee.recipe.batch_size).nth(step);
        batch.into_iter().flatten().map(|words| self.lessons.lesson(words.clone()).window).collect()
    }

    fn lessons_of(&self, batch: &[Range<usize>]) -> Result<Vec<Lesson<'a>>> {
        let mut lessons: Vec<_> =
            batch.iter().map(|words| self.lessons.lesson(words.clone())).collect();
        if let Some(teacher) = &self.teacher {
            let passages: Vec<_> =
                batch.iter().map(|words| self.lessons.passage(words.clone())).collect();
            for (lesson, taught) in lessons.iter_mut().zip(teacher.probabilities(&passages)?) {
                lesson.taught = taught;
            }
        }
        Ok(lessons)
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
            // Only a teacher can ask for a label that the text lacks.
            ClassWeights::Inverse if counts[label.index()] == 0 => 1.,
            ClassWeights::Inverse => self.text.len() as f64 / counts[label.index()] as f64,
            ClassWeights::Listed(weights) => {
                weights.get(labels.symbol(label)).copied().unwrap_or(1.)
            }
        };
        labels.iter().map(|label| weight(label) as f32).collect()
    }
}
