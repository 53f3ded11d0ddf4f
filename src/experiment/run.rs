//! Carrying out the steps of a plan that are not done yet.

use std::time::{Duration, Instant};

use indicatif::HumanCount;

use super::{
    Forecast, Plan, Timing,
    plan::{MemberPlan, TeamPlan},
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
                run.write_ensemble(team)?;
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
                plan.corpus.path().display()
            );
        }
        let run = Self::begin(plan, None)?;
        plan.teams.iter().try_for_each(|team| run.do_steps(team))?;
        let scores = run.write_results()?;
        run.write_manifest()?;
        report(&scores).map(|()| scores)
    }

    /// Only the steps of one team, which leaves the run's results as they are.
    pub(crate) fn steps_of(plan: &'a Plan, team: &TeamPlan) -> Result<()> {
        Self::begin(plan, None)?.do_steps(team)
    }

    fn do_steps(&self, team: &TeamPlan) -> Result<()> {
        // A checkpoint that cannot be used is better found before the training than after.
        let (ready, trained): (Vec<_>, _) =
            team.members.iter().partition(|member| member.training.is_none());
        self.predict_members(team, &ready)?;
        self.train_team(team, None)?;
        self.predict_members(team, &trained)
    }

    fn begin(plan: &'a Plan, only: Option<&str>) -> Result<Self> {
        Forecast::check_memory(plan, only)?;
        Ok(Self { plan, _lock: Lock::take(&plan.out)? })
    }

    fn train_team(&self, team: &TeamPlan, only: Option<&str>) -> Result<()> {
        let (spec, mut text) = (self.plan.spec, None);
        for member in
            team.members.iter().filter(|member| only.is_none_or(|name| member.spec.name == name))
        {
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
                    &self.plan.corpus,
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
                let mut session =
                    Session::new(course, Shelf::default().open(&base.place)?, self.plan.on)?;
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

    fn predict_members(&self, team: &TeamPlan, members: &[&MemberPlan]) -> Result<()> {
        let (corpus, marks) = (&self.plan.corpus, &team.spec.ensemble.marks);
        for member in members {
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
                            .predict(&corpus.read(name, marks)?)
                            .map_err(|e| e.at(format!("member `{}`", member.title)))?;
                        Stored::from(&prediction).write(&Self::stored(folder, name), marks)?;
                        progress.advance(prediction.labels.len() as u64, "");
                    }
                    match voter.model() {
                        Some(_) => Timing::write(folder, set.words, began.elapsed()),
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
    pub(crate) fn stored(step: &std::path::Path, document: &str) -> std::path::PathBuf {
        step.join(document.rsplit('/').next().unwrap_or(document))
            .with_added_extension("safetensors")
    }
}
