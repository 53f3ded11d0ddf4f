//! A finished run's mistakes, from its stored predictions.

use itertools::Itertools;
use rayon::prelude::*;
use virgule_core::{
    error::Result, message::Setting, prediction::Prediction, refuse, stream::Voted,
};
use virgule_corpus::Document;
use virgule_eval::{
    alignment::Projection,
    errors::{ErrorAnalyser, ErrorFilter, Errors, SetErrors, Votes},
};

use super::{FinishedRun, predictions::StoredVotes};

impl FinishedRun {
    pub fn errors(&self, filter: &ErrorFilter) -> Result<Errors> {
        let mut labelled = Vec::new();
        let mut members = Vec::new();
        let mut sets = Vec::new();
        for (index, record) in self.manifest.ensembles.iter().enumerate() {
            let names = record.members.iter().map(|member| &member.name);
            let has_member = filter.member.as_ref().is_none_or(|name| names.clone().contains(name));
            members.extend(names);
            for (number, set) in record.sets.iter().enumerate().filter(|(_, set)| set.labelled) {
                labelled.push(set.name.as_str());
                if has_member && filter.admits_set(&set.name) {
                    sets.push((set.name.clone(), self.errors_in_set(index, number, filter)?));
                }
            }
        }
        if let Some(name) = filter.member.as_ref().filter(|name| !members.contains(name)) {
            refuse!(Setting::Member => "no member is named `{name}`; choose from: {}", members.iter().join(", "));
        } else if labelled.is_empty() {
            refuse!("the run predicted no labelled set, so its mistakes are not known");
        } else if sets.is_empty() {
            refuse!("the run has no such labelled set; choose from: {}", labelled.join(", "));
        }
        Ok(Errors::new(filter, sets))
    }

    /// Analyses set number `set` of ensemble number `index`.
    pub(super) fn errors_in_set(
        &self,
        index: usize,
        set: usize,
        filter: &ErrorFilter,
    ) -> Result<SetErrors> {
        let open = |(_, record)| StoredVotes::open(&self.folder, record, set);
        let seeds: Vec<_> = self.manifest.seeds_of(index).map(open).collect::<Result<_>>()?;
        let ensemble = &seeds[0].ensemble;
        let set = &self.manifest.ensembles[index].sets[set];
        let member =
            ensemble.members.iter().position(|member| Some(&member.name) == filter.member.as_ref());
        if let Some(timing) =
            member.map(|at| &ensemble.members[at]).filter(|member| member.is_timing())
        {
            refuse!(Setting::Member =>
                "`{}` only adjusts the other members' probabilities; name one that reads the text", timing.name);
        }
        fn judged(voted: &Voted, member: Option<usize>) -> &Prediction {
            member.map_or(&voted.ensemble, |index| &voted.members[index])
        }

        let marks = self.corpora.scored_marks(&set.name, &ensemble.marks);
        let analyser = ErrorAnalyser::new(filter, &marks)?;
        let analyse = |(name, gold): (&String, &Document)| {
            self.monitor.check_cancelled()?;
            let voted: Vec<_> =
                seeds.iter().map(|stored| stored.vote_on(name, gold)).collect::<Result<_>>()?;
            let project = |voted: &Voted| -> Projection {
                Document::of_prediction(gold.words.clone(), judged(voted, member), &marks).into()
            };
            let members = ensemble.members.iter().zip(&voted[0].members);
            let voters = members
                .filter(|(spec, prediction)| !spec.is_timing() && prediction.marks().votes());
            let votes = Votes {
                judged: Some(judged(&voted[0], member).marks()),
                ensemble: Some(voted[0].ensemble.marks()),
                members: voters
                    .map(|(spec, prediction)| (spec.name.as_str(), prediction.marks()))
                    .collect(),
            };
            Ok(analyser.document(gold, &voted.iter().map(project).collect::<Vec<_>>(), &votes))
        };
        let (names, documents) = set.read_again(&self.folder, &self.corpora, &ensemble.marks)?;
        Ok(analyser.set(names.par_iter().zip(&documents).map(analyse).collect::<Result<_>>()?))
    }
}
