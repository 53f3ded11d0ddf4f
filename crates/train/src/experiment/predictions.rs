//! All that a finished run predicted for one of its sets, for analysis in other tools.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use virgule_core::{
    error::Result,
    prediction::{Prediction, StoredPrediction},
    refuse,
    stream::{Ending, EnsembleStream, MemberStream, Voted},
    vote::Vote,
};
use virgule_corpus::Document;
use virgule_spec::EnsembleSpec;
use virgule_text::MarkSet;

use super::{EnsembleRecord, FinishedRun, Step, stored};

/// A set's documents, and each system's prediction for all their words in order.
pub struct SetPredictions {
    pub marks: MarkSet,
    pub documents: Vec<(String, Document)>,
    pub is_labelled: bool,
    /// The members by name, and then the vote, whose name is `ensemble`.
    pub systems: Vec<(String, Prediction)>,
}

impl FinishedRun {
    /// The names of the sets that the run predicted, such as `en/dev`.
    pub fn sets(&self) -> Vec<&str> {
        let sets = self.manifest.ensembles.iter().flat_map(|record| &record.sets);
        sets.map(|set| set.name.as_str()).collect()
    }

    /// Reads the members' stored predictions for the set called `name`, and votes on them again.
    pub fn predictions(&self, name: &str) -> Result<SetPredictions> {
        let Some((record, set)) = self.manifest.ensembles.iter().find_map(|record| {
            Some((record, record.sets.iter().position(|set| set.name == name)?))
        }) else {
            refuse!("the run did not predict {name:?}; choose from: {}", self.sets().join(", "));
        };
        let stored = StoredVotes::open(&self.folder, record, set)?;
        let (files, documents) =
            record.sets[set].read_again(&self.folder, &self.corpora, &stored.ensemble.marks)?;
        let mut systems: Vec<_> =
            stored.systems().map(|name| (name.to_owned(), Prediction::default())).collect();
        for (file, document) in files.iter().zip(&documents) {
            self.monitor.check_cancelled()?;
            let voted = stored.vote_on(file, document)?;
            let predictions = voted.members.into_iter().chain([voted.ensemble]);
            for ((_, all), prediction) in systems.iter_mut().zip(predictions) {
                all.append(prediction);
            }
        }
        Ok(SetPredictions {
            marks: stored.ensemble.marks,
            documents: files.into_iter().zip(documents).collect(),
            is_labelled: record.sets[set].labelled,
            systems,
        })
    }
}

pub(super) struct StoredVotes {
    pub ensemble: EnsembleSpec,
    vote: Arc<Vote>,
    /// Each member's prediction step.
    steps: Vec<PathBuf>,
}

impl StoredVotes {
    pub(super) fn new(ensemble: EnsembleSpec, steps: Vec<PathBuf>) -> Result<Self> {
        Ok(Self { vote: Arc::new(ensemble.build_vote(None)?), ensemble, steps })
    }

    pub(super) fn open(run: &Path, record: &EnsembleRecord, set: usize) -> Result<Self> {
        let ensemble = record.ensemble(run)?;
        let steps: Vec<_> =
            record.members.iter().map(|member| run.join(&member.predictions[set])).collect();
        steps.iter().try_for_each(|step| Step::check(step))?;
        Self::new(ensemble, steps)
    }

    /// The members' names, and then the vote's.
    pub(super) fn systems(&self) -> impl Iterator<Item = &str> {
        self.vote.member_names().iter().map(String::as_str).chain(["ensemble"])
    }

    pub(super) fn vote_on(&self, name: &str, document: &Document) -> Result<Voted> {
        let mut members: Vec<Box<dyn MemberStream>> = Vec::new();
        for step in &self.steps {
            let read =
                StoredPrediction::read(&stored(step, name), document.len(), &self.ensemble.marks)?;
            members.push(Box::new(Prediction::from(read)));
        }
        EnsembleStream::new(self.vote.clone(), members)
            .finish(&document.input_words(), Ending::EndOfText)
    }
}
