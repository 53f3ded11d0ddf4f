//! Carrying out the steps of a plan that are not done yet.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use indicatif::HumanCount;

use super::{
    Forecast, Plan, Timing,
    plan::{MemberPlan, TeamPlan, ensemble_file},
    store::Lock,
};
use crate::{
    checkpoint::{Description, Shelf},
    ensemble::Voter,
    error::{Result, refuse},
    metrics::Scores,
    progress::{Progress, Unit, note},
    spec::Origin,
    train::{Course, Session, TrainingText},
    vote::Stored,
};

pub(crate) struct Run<'a> {
    pub(super) plan: &'a Plan<'a>,
    _lock: Lock,
}

impl<'a> Run<'a> {
    /// Trains every member, or `only` those of that name.
    pub(crate) fn train(plan: &'a Plan, only: Option<&str>) -> Result<()> {
        let members = || plan.teams.iter().flat_map(|team| &team.members);
        if let Some(name) = only.filter(|name| {
            !members().any(|member| member.spec.name == *name && member.training.is_some())
        }) {
            let names: Vec<_> = members()
                .filter(|member| member.training.is_some())
                .map(|member| member.spec.name.as_str())
                .collect();
            refuse!("no member with a `base` is named `{name}`; choose from: {}", names.join(", "));
        }
        let run = Self::begin(plan, only)?;
        for team in &plan.teams {
            run.train_team(team, only)?;
            if team
                .members
                .iter()
                .flat_map(|member| &member.training)
                .all(|(_, step)| step.is_done())
            {
                let file = plan.out.join(ensemble_file(team.spec));
                let before = fs::read(&file).ok();
                run.write_ensemble(team)?;
                if plan.out.join("scores.json").exists() && fs::read(&file).ok() != before {
                    note(
                        "the scores and the submission are of the ensemble before; `run` renews them",
                    );
                }
            }
        }
        Ok(())
    }

    /// The whole experiment. `report` is called with its scores while the folder is still ours.
    pub(crate) fn complete(
        plan: &'a Plan,
        report: impl FnOnce(&Scores) -> Result<()>,
    ) -> Result<Scores> {
        if plan.teams.iter().any(|team| team.data.sets.is_empty()) {
            refuse!(
                "{} has nothing to predict; add a split beside train, or use `virgule train`",
                plan.corpora.first().tree.path().display()
            );
        }
        let run = Self::begin(plan, None)?;
        run.do_steps(&plan.teams)?;
        let scores = run.write_results()?;
        run.write_manifest()?;
        report(&scores).map(|()| scores)
    }

    /// Only the steps of one team, which leaves the run's results as they are.
    pub(crate) fn steps_of(plan: &'a Plan, team: &TeamPlan) -> Result<()> {
        Self::begin(plan, None)?.do_steps(std::slice::from_ref(team))
    }

    fn do_steps(&self, teams: &[TeamPlan]) -> Result<()> {
        // Members that need no training go first, so that a fault in one shows at once.
        for team in teams {
            self.predict_members(team, |member| member.training.is_none())?;
        }
        for team in teams {
            self.train_team(team, None)?;
            self.predict_members(team, |member| member.training.is_some())?;
        }
        Ok(())
    }

    fn begin(plan: &'a Plan, only: Option<&str>) -> Result<Self> {
        Forecast::check_memory(plan, only)?;
        // A base that cannot be read is better found now than after days of training the others.
        for member in plan.teams.iter().flat_map(|team| team.selected(only)) {
            if let (Some((_, step)), Some(base)) = (&member.training, &member.model)
                && !step.is_done()
            {
                base.check_files().map_err(|e| e.at(format!("member `{}`", member.title)))?;
            }
        }
        Ok(Self { plan, _lock: Lock::take(&plan.out)? })
    }

    fn train_team(&self, team: &TeamPlan, only: Option<&str>) -> Result<()> {
        let (spec, mut text) = (self.plan.spec, None);
        for member in team.selected(only) {
            let (Some((trainee, step)), Some(base)) = (&member.training, &member.model) else {
                continue;
            };
            let title = &member.title;
            match step
                .is_done()
                .then(|| Description::read(&step.folder)?.check_weights(&step.folder))
            {
                Some(Ok(())) => {
                    note(format!("{title}: trained already"));
                    continue;
                }
                Some(Err(error)) => note(format!("{title}: training again, because {error}")),
                None => {}
            }
            let text = match &mut text {
                Some(text) => text,
                empty => empty.insert(TrainingText::read(
                    &self.plan.corpora,
                    &team.data.train.documents,
                    &team.spec.ensemble.marks,
                )?),
            };
            let course = Course {
                name: &member.spec.name,
                trainee,
                seed: spec.seed,
                text,
                languages: &team.data.languages,
            };
            let train = || {
                let mut session = Session::new(course, base, self.plan.on)?;
                let began = Instant::now();
                session.run(&step.state(), Duration::from_secs_f64(60. * spec.save_every))?;
                step.finish(|staged| session.write(staged, &step.folder))?;
                note(format!(
                    "{title}: trained on {} words in {:.0?}",
                    HumanCount(session.words()),
                    began.elapsed()
                ));
                Ok(())
            };
            train().map_err(|e: crate::Error| e.at(format!("member `{title}`")))?;
        }
        Ok(())
    }

    fn predict_members(&self, team: &TeamPlan, chosen: fn(&MemberPlan) -> bool) -> Result<()> {
        let (corpora, marks) = (&self.plan.corpora, &team.spec.ensemble.marks);
        for member in team.members.iter().filter(|member| chosen(member)) {
            let pending = || {
                team.data.sets.iter().zip(&member.predictions).filter(|(_, step)| !step.is_done())
            };
            if pending().next().is_none() {
                continue;
            }
            let voter = Voter::load(&member.trained(), marks, &mut Shelf::default(), self.plan.on)?;
            let (words, began) = (pending().map(|(set, _)| set.words).sum(), Instant::now());
            let progress =
                Progress::new(format!("{} predicting", member.title), Unit::Words, 0, words);
            for (set, step) in pending() {
                step.finish(|folder| {
                    let began = Instant::now();
                    for name in &set.documents {
                        let prediction = voter
                            .predict(&corpora.read(name, marks)?)
                            .map_err(|e| e.at(format!("member `{}`", member.title)))?;
                        Stored::from(&prediction).write(&Self::stored(folder, name), marks)?;
                        progress.advance(prediction.labels.len() as u64, "");
                    }
                    match voter.model() {
                        Some(_) => Timing::write(folder, set.words, began.elapsed(), self.plan.on),
                        None => Ok(()),
                    }
                })?;
            }
            drop(progress);
            if !matches!(member.spec.origin, Origin::Predictions(_)) {
                note(format!(
                    "{}: predicted {} words in {:.0?}",
                    member.title,
                    HumanCount(words),
                    began.elapsed()
                ));
            }
        }
        Ok(())
    }

    /// Where a predicting step keeps its prediction for a document.
    pub(crate) fn stored(step: &Path, document: &str) -> PathBuf {
        step.join(document.rsplit('/').next().unwrap_or(document))
            .with_added_extension("safetensors")
    }
}
