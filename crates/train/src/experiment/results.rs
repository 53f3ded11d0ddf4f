//! What a run leaves for its user: the trained ensemble, the voted files, the scores and the zip.

use std::{collections::BTreeMap, fs, path::Path};

use rayon::prelude::*;
use virgule_core::{
    disk,
    error::{Error, Result},
    monitor::Monitor,
    prediction::Prediction,
};
use virgule_corpus::{Corpus, CorpusTree, export};
use virgule_eval::metrics::{Counts, FlaggedMember, Scores, SetScores, add_each, seed_folder};
use virgule_model::checkpoint::{CheckpointFiles, TrainingRecord, training_counts};
use virgule_spec::EnsembleSpec;

use super::{
    Run,
    plan::{EnsemblePlan, MemberPlan},
    predictions::StoredVotes,
};
use crate::predict::predicted_document;

impl EnsemblePlan<'_> {
    /// Returns the trained ensemble's spec, tie order included, and how often each label occurs in
    /// training.
    pub fn trained(&self) -> Result<(EnsembleSpec, Option<Vec<u64>>)> {
        let mut trainings = Vec::new();
        for member in &self.members {
            trainings.extend(member.how_trained()?);
        }
        let mut trained = self.spec.ensemble.clone();
        let counts = training_counts(&trainings, &trained.marks)?;
        trained.members = self.members.iter().map(|member| member.trained()).collect();
        trained.vote.tie_break = trained.build_vote(counts.as_deref())?.tie_break();
        Ok((trained, counts))
    }
}

impl MemberPlan<'_> {
    /// Returns `None` for a member that Virgule did not train.
    pub fn how_trained(&self) -> Result<Option<TrainingRecord>> {
        Ok(match self.stages.last() {
            Some((_, step)) => Some(CheckpointFiles::in_folder(&step.folder).metadata()?.training),
            None => self.model.as_ref().and_then(|model| model.training.clone()),
        })
    }
}

impl Run<'_> {
    pub(super) fn write_results(&self, monitor: &Monitor) -> Result<Scores> {
        let plan = self.plan;
        let seeds = &plan.spec.seeds;
        // For each set, each system's counts for each seed.
        let mut counts: BTreeMap<&str, Vec<Vec<Counts>>> = BTreeMap::new();
        for &seed in seeds {
            let predictions = seed_folder(&plan.out, seeds, seed).join("predictions");
            disk::replace_folder(&predictions, |folder| {
                for ensemble in plan.all_ensembles().filter(|ensemble| ensemble.seed == seed) {
                    let trained = self.write_ensemble(ensemble)?;
                    for (index, set) in ensemble.data.sets.iter().enumerate() {
                        let counted = self.vote_on(ensemble, &trained, index, folder)?;
                        let systems =
                            counts.entry(&set.name).or_insert(vec![Vec::new(); counted.len()]);
                        for (by_seed, counted) in systems.iter_mut().zip(counted) {
                            by_seed.push(counted);
                        }
                    }
                }
                Ok(())
            })?;
        }
        let mut scores = Scores::new(seeds);
        for (index, ensemble) in plan.ensembles.iter().enumerate() {
            for set in &ensemble.data.sets {
                let (voted, members) = counts[&*set.name].split_last().expect("there is a vote");
                let names = ensemble.members.iter().map(|member| member.spec.name.as_str());
                let marks = plan.corpora.scored_marks(&set.name, &ensemble.spec.ensemble.marks);
                let Some(mut scored) = SetScores::new(voted, names.zip(members), &marks) else {
                    scores.unlabelled.push(set.name.clone());
                    continue;
                };
                scored.unseen = set.unseen;
                scored.overlap = set.overlap;
                scored.shares_source =
                    !set.unseen && plan.corpora.shares_source_with_train(&set.name)?;
                scored.flagged = self.flagged(index, members)?;
                for flag in &scored.flagged {
                    monitor.note(format!("warning: {}: {flag}", set.name));
                }
                scores.sets.insert(set.name.clone(), scored);
            }
        }
        self.remove_dropped_seeds()?;
        disk::write_json(&plan.out.join("scores.json"), &scores)?;
        self.write_submission(monitor)?;
        Ok(scores)
    }

    /// The members of ensemble number `index` whose training went wrong. `counts` has each member's
    /// counts on one set, for each seed.
    fn flagged(&self, index: usize, counts: &[Vec<Counts>]) -> Result<Vec<FlaggedMember>> {
        let mut flagged = Vec::new();
        for (seed, ensemble) in self.plan.seeds_of(index).enumerate() {
            let members = ensemble.members.iter().zip(counts);
            for (member, by_seed) in members.filter(|(member, _)| !member.spec.is_timing()) {
                let marks = &ensemble.spec.ensemble.marks;
                let training = training_counts(&member.how_trained()?, marks)?;
                if let Some(problem) = by_seed[seed].confusion().problem(training.as_deref(), marks)
                {
                    let member = member.spec.name.clone();
                    flagged.push(FlaggedMember {
                        member,
                        seed: ensemble.seed,
                        grid: Vec::new(),
                        problem,
                    });
                }
            }
        }
        Ok(flagged)
    }

    /// Removes the results of the seeds that the run had before and no longer has. Their steps stay.
    fn remove_dropped_seeds(&self) -> Result<()> {
        let out = &self.plan.out;
        let before =
            Scores::read(&out.join("scores.json")).map(|scores| scores.seeds).unwrap_or_default();
        for &seed in before.iter().skip(1).filter(|seed| !self.plan.spec.seeds[1..].contains(seed))
        {
            let folder = seed_folder(out, &before, seed);
            if folder.is_dir() {
                fs::remove_dir_all(&folder).map_err(|e| Error::writing(&folder, e))?;
            }
        }
        Ok(())
    }

    /// The organisers' format has no place for a corpus's name, so the zip covers only the first
    /// corpus that has a predicted set.
    fn write_submission(&self, monitor: &Monitor) -> Result<()> {
        let voted = self.plan.out.join("predictions/ensemble");
        let folder = |corpus: &Corpus| voted.join(corpus.spec.full_name(""));
        let mut predicted = self.plan.corpora.iter().filter(|corpus| folder(corpus).is_dir());
        let Some(first) = predicted.next() else { return Ok(()) };
        for name in predicted.flat_map(|corpus| &corpus.spec.name) {
            monitor.note(format!("submission.zip is of one corpus, and leaves out `{name}`"));
        }
        let zip = self.plan.out.join("submission.zip");
        export(&CorpusTree::open(&folder(first))?, &first.tree, self.plan.spec.marks(), &zip)
            .map(drop)
    }

    pub(super) fn write_ensemble(&self, ensemble: &EnsemblePlan) -> Result<EnsembleSpec> {
        let (trained, _) = ensemble.trained()?;
        trained.save(&self.plan.out.join(&ensemble.file))?;
        Ok(trained)
    }

    /// Writes each member's files for a set, then the vote's, and gives their counts in that order.
    fn vote_on(
        &self,
        ensemble: &EnsemblePlan,
        trained: &EnsembleSpec,
        index: usize,

        folder: &Path,
    ) -> Result<Vec<Counts>> {
        let marks = &trained.marks;
        let steps = ensemble.members.iter().map(|member| member.predictions[index].folder.clone());
        let stored = StoredVotes::new(trained.clone(), steps.collect())?;
        let count_document = |name: &String| {
            let gold = self.plan.corpora.read(name, marks)?;
            let voted = stored.vote_on(name, &gold)?;
            let predictions = voted.members.into_iter().chain([voted.ensemble]);
            let write = |(system, prediction): (&str, Prediction)| {
                let predicted = predicted_document(&gold, &prediction, marks);
                predicted.write(&folder.join(system).join(name), marks)?;
                let mut counts = Counts::new(marks);
                counts.add(&gold, &predicted);
                Ok(counts)
            };
            stored.systems().zip(predictions).map(write).collect::<Result<Vec<_>>>()
        };
        let documents = &ensemble.data.sets[index].documents;
        let mut totals = vec![Counts::new(marks); stored.systems().count()];
        for counts in documents.par_iter().map(count_document).collect::<Result<Vec<_>>>()? {
            add_each(&mut totals, &counts);
        }
        Ok(totals)
    }
}
