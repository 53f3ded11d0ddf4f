//! Runs one member's steps. Every executor uses this code.

use std::{
    fs,
    path::{Path, PathBuf},
    slice,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use indicatif::HumanCount;
use parking_lot::Mutex;
use virgule_core::{
    disk,
    error::{Error, Result},
    location::ModelLocation,
    monitor::{Monitor, Unit},
    prediction::StoredPrediction,
    stream::Ending,
};
use virgule_model::{
    checkpoint::{BaseCache, CheckpointFiles, CheckpointMetadata, ModelInfo},
    ops::Compute,
};

use super::{
    Plan, Timing,
    data::DataSet,
    plan::{EnsemblePlan, MemberPlan, in_stage, stage_title},
    store::{Lock, PlanRecord, Step, StepCondition, StepLog, stored},
};
use crate::{
    predict::Predictor,
    training::{DevText, LAST, TrainingLoop, TrainingPlan, TrainingText, fit_timing},
};

/// What the members of a plan share while they work.
pub(super) struct RunContext<'a> {
    plan: &'a Plan<'a>,
    /// The runs of other experiments in the same parent folder.
    neighbours: OnceLock<Vec<PathBuf>>,
    /// The most recently read training text, with what it was read from.
    text: Mutex<Option<(TextKey, Arc<TrainingText>)>>,
}

/// A training text's digest, and the share of it that was taken with its seed.
type TextKey = (String, Option<(f64, u64)>);

#[derive(Clone, Copy)]
pub(super) struct MemberJob<'a> {
    pub ensemble: &'a EnsemblePlan<'a>,
    pub member: &'a MemberPlan<'a>,
    pub predicts: bool,
}

impl<'a> RunContext<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, neighbours: OnceLock::new(), text: Mutex::default() }
    }

    pub(super) fn work(&self, job: MemberJob, compute: &Compute) -> Result<()> {
        let _lock = Lock::job(&self.plan.out, &job.member.job())?;
        // Predictions without checksums do not record which weights made them, so they are trusted
        // only if the checkpoint has no checksums either.
        let is_old = job.member.training_steps().all(Step::lacks_checksums);
        (0..job.member.stages.len()).try_for_each(|stage| self.train(job, stage, compute))?;
        self.train_timing(job)?;
        if job.predicts { self.predict(job, compute, is_old) } else { Ok(()) }
    }

    fn train(
        &self,
        MemberJob { ensemble, member, .. }: MemberJob,
        stage: usize,
        compute: &Compute,
    ) -> Result<()> {
        let (training_spec, step) = &member.stages[stage];
        let Some(base) = &member.model else { return Ok(()) };
        let Plan { spec, corpora, hub, .. } = self.plan;
        let train = |monitor: &Monitor| {
            let dev_sets: Vec<_> = ensemble.data.dev.iter().map(|set| set.name.as_str()).collect();
            let mut dev = None;
            if let Some(evaluation) = training_spec.recipe.evaluation {
                let earlier = DataSet::earlier_reading(&ensemble.data.dev, corpora, spec.marks())?;
                let corpora = earlier.as_ref().unwrap_or(corpora);
                dev = Some(DevText::read(corpora, &dev_sets, evaluation.words, spec.marks())?);
            }
            let share = training_spec.recipe.text_share.map(|share| (share, ensemble.seed));
            let text = &*self.text(&ensemble.data.train, share)?;
            let training_plan = TrainingPlan {
                name: &member.spec.name,
                training_spec,
                seed: ensemble.seed,
                text,
                dev: dev.as_ref(),
                languages: &ensemble.data.trained_languages,
            };
            let before = member.stages[..stage].last().map(|(_, step)| {
                ModelInfo::of(&ModelLocation::Folder { folder: step.folder.clone() }, hub)
            });
            let before = before.transpose()?;
            let start = before.as_ref().unwrap_or(base);
            let mut training_loop = TrainingLoop::new(training_plan, start, compute, monitor)?;
            let _exit_guard = monitor.defer_exit();
            training_loop.run(&step.state(), Duration::from_secs_f64(60. * spec.save_every))?;
            step.finish("", |staged| training_loop.write(staged, &step.folder))?;
            Ok(training_loop.words_read())
        };
        let title = stage_title(&member.title, training_spec);
        let check = || CheckpointFiles::in_folder(&step.folder).verified_metadata().map(drop);
        self.train_unless_done(step, &title, check, |monitor| {
            train(monitor).map_err(|e| in_stage(e, training_spec).in_member(&member.title))
        })?;
        update_base_location(step, &base.model_config.base)
    }

    fn train_timing(&self, MemberJob { ensemble, member, .. }: MemberJob) -> Result<()> {
        let Some(step) = &member.timing_step else { return Ok(()) };
        let Plan { spec, corpora, .. } = self.plan;
        let train = |monitor: &Monitor| {
            let timed: Vec<_> = ensemble.data.train.times_digests(corpora)?.into_keys().collect();
            let (model, words) = fit_timing(corpora, &timed, spec.marks(), monitor)?;
            step.finish("", |staged| model.write(staged).map(drop)).map(|()| words)
        };
        let check = || Err(Error::input("it has no checksums"));
        self.train_unless_done(step, &member.title, check, |monitor| {
            train(monitor).map_err(|e| e.in_member(&member.title))
        })
    }

    /// `train` returns the number of words that it read.
    fn train_unless_done(
        &self,
        step: &Step,
        title: &str,
        check: impl FnOnce() -> Result<()>,
        train: impl FnOnce(&Monitor) -> Result<u64>,
    ) -> Result<()> {
        let Plan { out, monitor, .. } = self.plan;
        if self.reuse_if_intact(step, "", check)? {
            monitor.note(format!("{title}: trained already"));
            return Ok(());
        }
        StepLog::of(out, &step.folder).keep(monitor, |monitor| {
            let began = Instant::now();
            let words = HumanCount(train(monitor)?);
            monitor.note(format!("{title}: trained on {words} words in {:.0?}", began.elapsed()));
            Ok(())
        })
    }

    fn predict(
        &self,
        MemberJob { ensemble, member, .. }: MemberJob,
        compute: &Compute,
        is_old: bool,
    ) -> Result<()> {
        let Plan { spec, corpora, out, monitor, hub, .. } = self.plan;
        let title = &member.title;
        let compute = &compute.for_prediction(ensemble.spec.ensemble.int8);
        let from = member.weights_digest()?;
        let marks = spec.marks();
        let mut predictor = None;
        let mut predict = |set: &DataSet, folder: &Path, monitor: &Monitor| {
            let predictor = match &mut predictor {
                Some(predictor) => predictor,
                none => {
                    let bases = &mut BaseCache::new(hub);
                    none.insert(Predictor::load(&member.trained(), marks, bases, compute, monitor)?)
                }
            };
            let label = format!("{title} predicting {}", set.name);
            let progress = monitor.progress(label, Unit::Words, 0, set.words);
            let began = Instant::now();
            for name in &set.documents {
                monitor.check_cancelled()?;
                let document = corpora.read(name, marks)?;
                let prediction = predictor
                    .stream(&document, monitor)
                    .and_then(|stream| stream.finish(&document.input_words(), Ending::EndOfText))
                    .map_err(|e| e.in_member(title))?;
                StoredPrediction::from(&prediction).write(&stored(folder, name), marks)?;
                progress.advance(prediction.words() as u64, "");
            }
            if matches!(predictor, Predictor::Model(_)) {
                let time = began.elapsed();
                Timing::write(folder, set.words, time, compute)?;
                let words = HumanCount(set.words);
                monitor
                    .note(format!("{title}: predicted {}, {words} words in {time:.0?}", set.name));
            }
            Ok(())
        };
        for (set, step) in ensemble.data.sets.iter().zip(&member.predictions) {
            let read = |name: &String| {
                let words = corpora.read(name, marks)?.len();
                StoredPrediction::read(&stored(&step.folder, name), words, marks).map(drop)
            };
            let check = || match is_old {
                true => set.documents.iter().try_for_each(read),
                false => Err(Error::input("it has no checksums")),
            };
            if !self.reuse_if_intact(step, &from, check)? {
                StepLog::of(out, &step.folder).keep(monitor, |monitor| {
                    step.finish(&from, |folder| predict(set, folder, monitor))
                })?;
            }
        }
        Ok(())
    }

    /// Whether the step is done and intact, either here or in a neighbouring run, from which it is
    /// then copied. `check` validates a step that has no checksums.
    fn reuse_if_intact(
        &self,
        step: &Step,
        from: &str,
        check: impl FnOnce() -> Result<()>,
    ) -> Result<bool> {
        let monitor = self.plan.monitor;
        let fault = match Step::condition(&step.folder, Some(from))? {
            StepCondition::Intact => {
                step.forget_state();
                return Ok(true);
            }
            StepCondition::Unchecked => match check() {
                Ok(()) => return step.write_checksums(&step.folder, from).map(|()| true),
                Err(error) if error.is_missing_or_corrupt() => Some(error.to_string()),
                Err(error) => return Err(error),
            },
            StepCondition::Unusable(why) => Some(why),
            StepCondition::Absent => None,
        };
        if let Some(why) = fault {
            monitor.note(format!("{}: doing it again, because {why}", step.title));
        }
        for run in self.neighbours.get_or_init(|| neighbours(self.plan)) {
            if step.take_from(run, from)? {
                monitor.note(format!("{}: taken from {}", step.title, run.display()));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn text(&self, train: &DataSet, share: Option<(f64, u64)>) -> Result<Arc<TrainingText>> {
        let mut last = self.text.lock();
        let key = (train.digest.clone(), share);
        let text = match last.take().filter(|(last_key, _)| *last_key == key) {
            Some((_, text)) => text,
            None => {
                let Plan { spec, corpora, .. } = self.plan;
                let earlier =
                    DataSet::earlier_reading(slice::from_ref(train), corpora, spec.marks())?;
                let corpora = earlier.as_ref().unwrap_or(corpora);
                Arc::new(TrainingText::read(corpora, &train.documents, share, spec.marks())?)
            }
        };
        *last = Some((key, text.clone()));
        Ok(text)
    }
}

impl MemberPlan<'_> {
    /// The digest of the weights that the member's predictions must come from. It is empty unless
    /// this run trains the member.
    pub(super) fn weights_digest(&self) -> Result<String> {
        if let Some(step) = &self.timing_step {
            return step.contents();
        }
        let Some((_, step)) = self.stages.last() else { return Ok(String::new()) };
        Ok(CheckpointFiles::in_folder(&step.folder).metadata()?.digest().into())
    }
}

/// Points a checkpoint at its base's current folder. A step's key covers the base's contents but
/// not its location, so a checkpoint may name another folder if the base has moved or if it was
/// copied from another run.
fn update_base_location(step: &Step, base: &ModelLocation) -> Result<()> {
    let named = CheckpointFiles::in_folder(&step.folder).metadata()?.base(&step.folder).0;
    if !matches!(named, ModelLocation::Folder { .. }) || named.pinned(None) == *base {
        return Ok(());
    }
    let folders = [step.folder.clone(), step.folder.join(LAST)];
    step.amend(|| {
        folders
            .iter()
            .filter(|folder| folder.is_dir())
            .try_for_each(|folder| CheckpointMetadata::rebase(folder, base))
    })
}

/// Lists the neighbouring runs whose steps may be reused. A second run of the same experiment
/// reuses nothing, so that it can serve as a replication.
fn neighbours(plan: &Plan) -> Vec<PathBuf> {
    let this_run = disk::resolve(&plan.out);
    let beside =
        this_run.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    let mut runs = Vec::new();
    for run in beside.flatten().map(|entry| entry.path()).filter(|run| *run != this_run) {
        match PlanRecord::read(&run) {
            Ok(Some(theirs)) if theirs.source.is_same_experiment(&plan.spec.source) => {
                return Vec::new();
            }
            Ok(Some(_)) => runs.push(run),
            _ => {}
        }
    }
    runs.sort();
    runs
}
