//! What a training has come to: its scores on `dev`, and its checkpoints.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use indicatif::HumanCount;

use super::{Course, Session, state::outgoing};
use crate::{
    checkpoint::{Checkpoint, Description, DevScore, Outgoing, Training},
    ensemble::Member,
    error::Result,
    progress::note,
    spec::WindowSpec,
};

/// The folder, within a step whose checkpoint is the best on `dev`, of the last.
pub(crate) const LAST: &str = "last";

impl Session<'_> {
    /// Scores the member on `dev` if that is due. False once its patience has run out.
    pub(super) fn is_worth_going_on(&mut self) -> Result<bool> {
        let Course { name, trainee, text, dev, .. } = self.course;
        let Some((evaluation, dev)) = trainee.recipe.evaluation.zip(dev) else { return Ok(true) };
        let (words, is_last) = (self.place.words, self.place.step == self.steps());
        let scored_at = self.place.dev_scores.last().map_or(0, |score| score.words);
        if words > scored_at && (is_last || words / evaluation.every > scored_at / evaluation.every)
        {
            let trained = self.learner.weights();
            let own = self.carried.clone().into_iter().chain(trained.clone()).collect();
            let now = Checkpoint::of_training(
                self.footing.base.clone(),
                self.training(),
                own,
                &text.labels,
            )?;
            let member = Member::new(&now, WindowSpec::default(), &text.labels, &self.learner.on)?;
            let f1 = dev.score(&Arc::new(member), trainee.recipe.subtasks)?;
            let is_best = self.place.dev_scores.iter().all(|earlier| f1 > earlier.f1);
            let best = if is_best { ", the best so far" } else { "" };
            note(format!("{name}: F1 {f1:.3} on dev after {} words{best}", HumanCount(words)));
            self.place.dev_scores.push(DevScore { words, f1 });
            if is_best {
                self.place.best = trained;
            }
        }
        let scores = &self.place.dev_scores;
        let since_best =
            (0..scores.len()).rev().max_by(|&a, &b| scores[a].f1.total_cmp(&scores[b].f1));
        let since_best = since_best.map_or(0, |best| scores.len() - 1 - best);
        let is_spent =
            !is_last && evaluation.patience.is_some_and(|patience| since_best >= patience);
        if is_spent {
            note(format!(
                "{name}: stopping early, as {since_best} score(s) in a row were no better"
            ));
        }
        Ok(!is_spent)
    }

    /// Writes the checkpoint into `staged`, which is about to be renamed to `folder`.
    pub(crate) fn write(&self, staged: &Path, folder: &Path) -> Result<()> {
        let trained = self.learner.trained.iter();
        let last = trained.map(|own| (own.slot.name.clone(), outgoing(own.parameter.matrix())));
        if self.place.best.is_empty() {
            return self.write_checkpoint([staged, folder], last);
        }
        self.write_checkpoint([staged, folder], Outgoing::all(&self.place.best))?;
        self.write_checkpoint([&staged.join(LAST), &folder.join(LAST)], last)
    }

    fn write_checkpoint(
        &self,
        folders: [&Path; 2],
        trained: impl Iterator<Item = (String, Outgoing<'static>)>,
    ) -> Result<()> {
        // A weight that was trained takes the place of its first value.
        let weights: BTreeMap<_, _> = Outgoing::all(&self.carried).chain(trained).collect();
        let base = &self.footing.base.blueprint;
        Description::write(folders, &base.base, &base.revision()?, self.training(), weights)
    }

    fn training(&self) -> Training {
        let Course { trainee, seed, languages, .. } = self.course;
        let earlier = self.footing.earlier.iter();
        let known = earlier.clone().flat_map(|training| &training.languages);
        let languages = languages.iter().chain(known.filter(|known| !languages.contains(known)));
        let curve = earlier.flat_map(|training| &training.curve).chain(&self.place.curve);
        Training {
            derivation: trainee.derivation,
            labels: self.course.labels(),
            counts: self.course.counts(),
            casing: self.course.case_counts().is_some(),
            languages: languages.cloned().collect(),
            seed,
            device: self.learner.on.device.to_string(),
            recipe: trainee.recipe.clone(),
            class_weights: trainee.class_weights.clone(),
            teacher: trainee.teaching.as_ref().map(|own| own.ensemble.display().to_string()),
            curve: curve.copied().collect(),
            dev_scores: self.place.dev_scores.clone(),
        }
    }
}
