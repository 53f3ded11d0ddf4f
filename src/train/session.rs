//! One member's training from its base to its checkpoint.

use std::{
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use super::{
    Course, Footing, Teacher,
    learner::{Learner, LossWeights, Start, from_scratch},
    lessons::{Lesson, Lessons},
    schedule::rate_share,
    state::{self, Place},
};
use crate::{
    checkpoint::{CurvePoint, Identity, Weights, derive_attention, factorise_words},
    error::{Result, refuse},
    interrupt,
    model::Window,
    ops::Compute,
    progress::{Progress, Unit, note},
    spec::{HeadKind, Subtasks, Trainee},
};

/// Points in a training curve, at most.
const CURVE_POINTS: usize = 100;

pub(crate) struct Session<'a> {
    pub(super) course: Course<'a>,
    pub(super) footing: Footing,
    /// What the checkpoint holds even if it is not trained: the factors of a narrowed word table,
    /// or the weights of an earlier training.
    pub(super) carried: Weights,
    teacher: Option<Teacher>,
    pub(super) learner: Learner<'a>,
    lessons: Lessons<'a>,
    plan: Vec<Range<usize>>,
    loss_weights: LossWeights,
    pub(super) place: Place,
}

impl<'a> Session<'a> {
    pub(crate) fn new(course: Course<'a>, model: &Identity, on: &Compute) -> Result<Self> {
        let Trainee { derivation, recipe, teaching, .. } = course.trainee;
        Footing::check(model, course.trainee)?;
        if !course.text.has_marks() && recipe.subtasks != Subtasks::Ends {
            refuse!(
                "the training files hold no marks; give their third column labels, or set subtasks = \"ends\""
            );
        }
        let footing = Footing::open(model, *derivation, &course.labels())?;
        let base = &footing.base;
        let architecture = &base.blueprint.architecture.derive(*derivation)?;
        let lacks_transform = architecture.head_transform.is_some()
            && !base.weights.contains_key("transform.dense.weight");
        if recipe.head == HeadKind::Linear && lacks_transform {
            let base = &base.blueprint.base;
            refuse!("{base} lacks `head.dense`, which its linear head needs; use head = \"pair\"");
        }
        let lessons = Lessons::new(course.text, recipe, base.tokenizer.clone())?;
        let to_factorise = architecture.word_rank.filter(|_| footing.earlier.is_none());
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
        // A head that learns nothing more would no longer fit the encoder below it.
        carried.retain(|name, _| !name.starts_with("head."));
        let had_casing = footing.earlier.as_ref().is_some_and(|earlier| earlier.casing);
        if had_casing && course.case_counts().is_none() && !recipe.marks_only {
            note(format!(
                "{}: it will lose its casing head, as the corpus has no cased text; to keep it, set corpus.text",
                course.name
            ));
        }
        let mut weights = derive_attention(&base.weights, *derivation, architecture);
        weights.extend(carried.clone());
        let (randomness, counts) = (course.randomness(), &course.counts());
        let learner = Learner::new(
            &Start {
                architecture,
                pretrained: &|slot| match derivation.encoder {
                    Some(_) => Ok(from_scratch(slot, randomness)),
                    None => slot.among(&weights),
                },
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

    /// Trains to the end, from the state in `state` if there is one. It saves there now and then,
    /// and when it is told to stop.
    pub(crate) fn run(&mut self, state: &Path, save_every: Duration) -> Result<()> {
        let name = self.course.name;
        if state.exists() {
            state::check_version(state)?;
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
        let ended = self.go_on(state, save_every);
        if ended.is_err() && interrupt::check().is_err() {
            self.learner.save(&self.place, state).inspect_err(|error| note(error))?;
            note(format!(
                "{name}: saved after step {} of {}; run it again to go on",
                self.place.step,
                self.steps()
            ));
        }
        ended
    }

    fn go_on(&mut self, state: &Path, save_every: Duration) -> Result<()> {
        let progress = Progress::new(self.course.name, Unit::Words, self.place.words, self.words());
        let (mut saved, mut shown_loss) = (Instant::now(), None);
        while self.is_worth_going_on()?
            && let Some((words, loss)) = self.step()?
        {
            let smoothed = *shown_loss.insert(0.95 * shown_loss.unwrap_or(loss) + 0.05 * loss);
            progress.advance(words, &format!("loss {smoothed:.3}"));
            if self.place.step < self.steps() {
                interrupt::check()?;
                if saved.elapsed() >= save_every {
                    self.learner.save(&self.place, state)?;
                    saved = Instant::now();
                }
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

    pub(crate) fn words_read(&self) -> u64 {
        self.place.words
    }

    /// The words of the whole training.
    fn words(&self) -> u64 {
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
