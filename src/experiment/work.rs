//! One member's steps: the same on every executor.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use indicatif::HumanCount;

use super::{
    Plan, Timing,
    data::Portion,
    plan::{MemberPlan, TeamPlan},
    store::{Condition, Journal, Lock, Record, Step},
};
use crate::{
    checkpoint::{Description, Shelf},
    disk,
    ensemble::Voter,
    error::{Error, Result},
    interrupt::{self, Deferral},
    ops::Compute,
    progress::{Progress, Unit, note},
    spec::Base,
    train::{Course, DevText, LAST, Session, TrainingText},
    vote::Stored,
};

/// What the members of a plan share while they work.
pub(super) struct Workshop<'a> {
    plan: &'a Plan<'a>,
    /// The runs of other experiments beside this one.
    neighbours: OnceLock<Vec<PathBuf>>,
    /// The text that was read last, by its digest.
    text: Mutex<Option<(String, Arc<TrainingText>)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub team: &'a TeamPlan<'a>,
    pub member: &'a MemberPlan<'a>,
    pub predicts: bool,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, neighbours: OnceLock::new(), text: Mutex::default() }
    }

    /// Does the job's steps that are not done.
    pub(super) fn work(&self, job: Job, on: &Compute) -> Result<()> {
        let _lock = Lock::job(&self.plan.out, &job.member.job())?;
        // Predictions with no seal do not say which weights made them, so they count only beside
        // a checkpoint that is as old.
        let is_old = job.member.training.iter().all(|(_, step)| step.is_unsealed());
        self.train(job, on)?;
        if job.predicts { self.predict(job, on, is_old) } else { Ok(()) }
    }

    fn train(&self, Job { team, member, .. }: Job, on: &Compute) -> Result<()> {
        let (Some((trainee, step)), Some(base)) = (&member.training, &member.model) else {
            return Ok(());
        };
        let (Plan { spec, corpora, out, .. }, title) = (self.plan, &member.title);
        if self.has(step, "", || Description::read(&step.folder)?.check_weights(&step.folder))? {
            note(format!("{title}: trained already"));
            return follow_base(step, &base.blueprint.base);
        }
        let train = || {
            let dev_sets: Vec<_> = team.data.dev.iter().map(|set| set.name.as_str()).collect();
            let dev = trainee
                .recipe
                .evaluation
                .map(|own| DevText::read(corpora, &dev_sets, own.words, spec.marks()));
            let (text, dev) = (&*self.text(&team.data.train)?, dev.transpose()?);
            let (name, languages) = (&member.spec.name, &team.data.languages);
            let course =
                Course { name, trainee, seed: spec.seed, text, dev: dev.as_ref(), languages };
            let mut session = Session::new(course, base, on)?;
            let (began, _deferral) = (Instant::now(), Deferral::new());
            session.run(&step.state(), Duration::from_secs_f64(60. * spec.save_every))?;
            step.finish("", |staged| session.write(staged, &step.folder))?;
            let words = HumanCount(session.words_read());
            note(format!("{title}: trained on {words} words in {:.0?}", began.elapsed()));
            Ok(())
        };
        Journal::of(out, &step.folder).keep(|| train().map_err(|e| member.blame(e)))
    }

    fn predict(&self, Job { team, member, .. }: Job, on: &Compute, is_old: bool) -> Result<()> {
        let (Plan { spec, corpora, out, .. }, title) = (self.plan, &member.title);
        let (on, from) = (&on.for_prediction(team.spec.ensemble.int8), member.weights_digest()?);
        let mut voter = None;
        for (set, step) in team.data.sets.iter().zip(&member.predictions) {
            let read = |name: &String| {
                let words = corpora.read(name, spec.marks())?.len();
                Stored::read(&stored(&step.folder, name), words, spec.marks()).map(drop)
            };
            let check = || match is_old {
                true => set.documents.iter().try_for_each(read),
                false => Err(Error::input("it has no seal")),
            };
            if self.has(step, &from, check)? {
                continue;
            }
            let predict = |folder: &Path| {
                let voter = match &mut voter {
                    Some(voter) => voter,
                    none => none.insert(Voter::load(
                        &member.trained(),
                        spec.marks(),
                        &mut Shelf::default(),
                        on,
                    )?),
                };
                let progress = Progress::new(
                    format!("{title} predicting {}", set.name),
                    Unit::Words,
                    0,
                    set.words,
                );
                let began = Instant::now();
                for name in &set.documents {
                    interrupt::check()?;
                    let prediction = voter
                        .predict(&corpora.read(name, spec.marks())?)
                        .map_err(|e| member.blame(e))?;
                    Stored::from(&prediction).write(&stored(folder, name), spec.marks())?;
                    progress.advance(prediction.labels.len() as u64, "");
                }
                if voter.model().is_some() {
                    Timing::write(folder, set.words, began.elapsed(), on)?;
                    let (set, words) = (&set.name, HumanCount(set.words));
                    note(format!(
                        "{title}: predicted {set}, {words} words in {:.0?}",
                        began.elapsed()
                    ));
                }
                Ok(())
            };
            Journal::of(out, &step.folder).keep(|| step.finish(&from, predict))?;
        }
        Ok(())
    }

    /// Whether the step is done and sound, here or in a neighbour that it is then copied from.
    /// `check` looks over a step that has no seal.
    fn has(&self, step: &Step, from: &str, check: impl FnOnce() -> Result<()>) -> Result<bool> {
        let fault = match Step::condition(&step.folder, Some(from))? {
            Condition::Sound => {
                step.forget_state();
                return Ok(true);
            }
            Condition::Unsealed => match check() {
                Ok(()) => return step.seal(&step.folder, from).map(|()| true),
                Err(error) if error.is_from_later_release() => return Err(error),
                Err(error) => Some(error.to_string()),
            },
            Condition::Unusable(why) => Some(why),
            Condition::Absent => None,
        };
        fault.iter().for_each(|why| note(format!("{}: doing it again, because {why}", step.title)));
        for run in self.neighbours.get_or_init(|| neighbours(self.plan)) {
            if step.take_from(run, from)? {
                note(format!("{}: taken from {}", step.title, run.display()));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn text(&self, train: &Portion) -> Result<Arc<TrainingText>> {
        let mut last = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        let text = match last.take().filter(|(digest, _)| *digest == train.digest) {
            Some((_, text)) => text,
            None => Arc::new(TrainingText::read(
                &self.plan.corpora,
                &train.documents,
                self.plan.spec.marks(),
            )?),
        };
        *last = Some((train.digest.clone(), text.clone()));
        Ok(text)
    }
}

impl MemberPlan<'_> {
    /// What its predictions must have been made from. Empty unless this run trains it.
    pub(super) fn weights_digest(&self) -> Result<String> {
        let Some((_, step)) = &self.training else { return Ok(String::new()) };
        Ok(Description::read(&step.folder)?.digest().into())
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.at(format!("member `{}`", self.title))
    }
}

/// A key holds what a base's folder holds, and not where it is. So a checkpoint that is older than
/// a move, or is a neighbour's, may name another place.
fn follow_base(step: &Step, base: &Base) -> Result<()> {
    let named = Description::read(&step.folder)?.base(&step.folder).0;
    if !matches!(named, Base::Folder { .. }) || named.pinned(None) == *base {
        return Ok(());
    }
    let folders = [step.folder.clone(), step.folder.join(LAST)];
    step.amend(|| {
        folders.iter().filter(|own| own.is_dir()).try_for_each(|own| Description::rebase(own, base))
    })
}

/// A second run of the same experiment is a replication, and does its own work.
fn neighbours(plan: &Plan) -> Vec<PathBuf> {
    let own = disk::resolve(&plan.out);
    let beside = own.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    let mut runs = Vec::new();
    for run in beside.flatten().map(|entry| entry.path()).filter(|run| *run != own) {
        match Record::read(&run) {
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

/// Where a predicting step keeps its prediction for a document.
pub(crate) fn stored(step: &Path, document: &str) -> PathBuf {
    step.join(document.rsplit('/').next().unwrap_or(document)).with_added_extension("safetensors")
}
