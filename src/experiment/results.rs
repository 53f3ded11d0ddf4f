//! What a run leaves for its user: the trained ensemble, the voted files, the scores and the zip.

use std::path::Path;

use rayon::prelude::*;

use super::{
    Run,
    data::Portion,
    plan::{MemberPlan, TeamPlan, ensemble_file},
    stored,
};
use crate::{
    checkpoint::{Description, Training, training_counts},
    corpus::{Corpus, Tree, export},
    disk,
    error::Result,
    metrics::{Counts, Scores},
    progress::note,
    spec::EnsembleSpec,
    vote::{Prediction, Stored, Vote},
};

impl TeamPlan<'_> {
    /// Its ensemble once trained, tie order included, and how often each label occurs in training.
    pub(crate) fn trained(&self) -> Result<(EnsembleSpec, Option<Vec<u64>>)> {
        let mut trainings = Vec::new();
        for member in &self.members {
            trainings.extend(member.how_trained()?);
        }
        let mut trained = self.spec.ensemble.clone();
        let counts = training_counts(&trainings, &trained.marks)?;
        trained.members = self.members.iter().map(|member| member.trained()).collect();
        trained.vote.tie_break = Vote::of(&trained, counts.as_deref())?.tie_break();
        Ok((trained, counts))
    }
}

impl MemberPlan<'_> {
    /// None for a member that Virgule did not train.
    pub(crate) fn how_trained(&self) -> Result<Option<Training>> {
        Ok(match &self.training {
            Some((_, step)) => Some(Description::read(&step.folder)?.training),
            None => self.model.as_ref().and_then(|model| model.training.clone()),
        })
    }
}

impl Run<'_> {
    pub(super) fn write_results(&self) -> Result<Scores> {
        let out = &self.plan.out;
        let mut scores = Scores::default();
        disk::replace_folder(&out.join("predictions"), |folder| {
            for team in &self.plan.teams {
                let vote = self.write_ensemble(team)?;
                for (index, set) in team.data.sets.iter().enumerate() {
                    let counts = self.vote_on(team, &vote, index, set, folder)?;
                    let members =
                        team.members.iter().map(|member| member.spec.name.as_str()).zip(&counts);
                    scores.add(
                        &set.name,
                        &counts[team.members.len()],
                        members,
                        &self.plan.corpora.scored_marks(&set.name, &team.spec.ensemble.marks),
                    );
                }
            }
            Ok(())
        })?;
        disk::write_json(&out.join("scores.json"), &scores)?;
        self.write_submission()?;
        Ok(scores)
    }

    /// The organisers' zip has no place for a corpus's name, so it is of the first with a set.
    fn write_submission(&self) -> Result<()> {
        let voted = self.plan.out.join("predictions/ensemble");
        let folder = |corpus: &Corpus| voted.join(corpus.spec.full_name(""));
        let mut predicted = self.plan.corpora.iter().filter(|corpus| folder(corpus).is_dir());
        let Some(first) = predicted.next() else { return Ok(()) };
        for name in predicted.flat_map(|corpus| &corpus.spec.name) {
            note(format!("submission.zip is of one corpus, and leaves out `{name}`"));
        }
        export(
            &Tree::open(&folder(first))?,
            &first.tree,
            self.plan.spec.marks(),
            &self.plan.out.join("submission.zip"),
        )
        .map(drop)
    }

    /// Writes the team's `ensemble.toml`, and gives its vote.
    pub(super) fn write_ensemble(&self, team: &TeamPlan) -> Result<Vote> {
        let (trained, _) = team.trained()?;
        trained.save(&self.plan.out.join(ensemble_file(team.spec)))?;
        Vote::of(&trained, None)
    }

    /// Writes each member's files for a set, then the vote's, and gives their counts in that order.
    fn vote_on(
        &self,
        team: &TeamPlan,
        vote: &Vote,
        index: usize,
        set: &Portion,
        folder: &Path,
    ) -> Result<Vec<Counts>> {
        let marks = &team.spec.ensemble.marks;
        let systems: Vec<_> = team
            .members
            .iter()
            .map(|member| member.spec.name.as_str())
            .chain(["ensemble"])
            .collect();
        let count_document = |name: &String| {
            let gold = self.plan.corpora.read(name, marks)?;
            let mut predictions = Vec::new();
            for member in &team.members {
                let path = stored(&member.predictions[index].folder, name);
                predictions.push(Prediction::from(Stored::read(&path, gold.len(), marks)?));
            }
            predictions.push(vote.decide(&predictions)?);
            let write = |(system, prediction): (&&str, Prediction)| {
                let predicted = prediction.into_document(gold.words.clone(), marks);
                predicted.write(&folder.join(system).join(name), marks)?;
                let mut counts = Counts::new(marks);
                counts.add(&gold, &predicted);
                Ok(counts)
            };
            systems.iter().zip(predictions).map(write).collect::<Result<Vec<_>>>()
        };
        let mut totals = vec![Counts::new(marks); systems.len()];
        for counts in set.documents.par_iter().map(count_document).collect::<Result<Vec<_>>>()? {
            totals.iter_mut().zip(&counts).for_each(|(total, counts)| *total += counts);
        }
        Ok(totals)
    }
}
