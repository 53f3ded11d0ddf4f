//! Predicting the documents of a corpus, with members that are models or other systems' files.

use std::{path::Path, sync::Arc};

use virgule_core::{
    disk,
    error::Result,
    monitor::{Monitor, Unit},
    prediction::Prediction,
    stream::{Ending, EnsembleStream, MemberStream},
    vote::Vote,
};
use virgule_corpus::{CorpusTree, Document};
use virgule_eval::PredictionFiles;
use virgule_hub::HubClient;
use virgule_model::{
    LoadedMember, checkpoint::BaseCache, ensemble_vote, member::Member, ops::Compute,
};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec};
use virgule_text::MarkSet;

/// A member that can predict a corpus's documents.
pub(crate) enum Predictor {
    Model(LoadedMember),
    Files(Box<PredictionFiles>),
}

impl Predictor {
    pub(crate) fn load(
        spec: &MemberSpec,
        marks: &MarkSet,
        bases: &mut BaseCache,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let MemberOrigin::Predictions(path) = &spec.origin else {
            return Ok(Self::Model(LoadedMember::load(spec, marks, bases, compute)?));
        };
        let files = PredictionFiles::open(path, spec.subtasks, marks, monitor);
        Ok(Self::Files(Box::new(files.map_err(|e| e.at(format!("member `{}`", spec.name)))?)))
    }

    /// The member, if it is a model that reads the text.
    pub(crate) fn model(&self) -> Option<&Arc<Member>> {
        match self {
            Self::Model(member) => member.text(),
            Self::Files(_) => None,
        }
    }

    /// Starts on `document`, whose words the stream must then be given.
    pub(crate) fn stream(
        &self,
        document: &Document,
        monitor: &Monitor,
    ) -> Result<Box<dyn MemberStream>> {
        Ok(match self {
            Self::Model(member) => member.stream(monitor),
            Self::Files(files) => Box::new(files.predict(document)?),
        })
    }
}

pub(crate) struct DocumentEnsemble {
    pub members: Vec<Predictor>,
    vote: Arc<Vote>,
    is_on_cpu: bool,
}

impl DocumentEnsemble {
    pub(crate) fn load(spec: &EnsembleSpec, compute: &Compute, monitor: &Monitor) -> Result<Self> {
        spec.idle_keys.report(monitor);
        let hub = HubClient::new(monitor);
        let compute = compute.for_prediction(spec.int8);
        let bases = &mut BaseCache::new(&hub).keeping_weights(hub.weight_cache(), monitor);
        let load = |member| Predictor::load(member, &spec.marks, bases, &compute, monitor);
        let members: Vec<_> = spec.members.iter().map(load).collect::<Result<_>>()?;
        let vote = Arc::new(ensemble_vote(spec, members.iter().map(Predictor::model))?);
        Ok(Self { members, vote, is_on_cpu: compute.is_tuned() })
    }

    pub(crate) fn predict(&self, document: &Document, monitor: &Monitor) -> Result<Prediction> {
        let start = |(member, name): (&Predictor, _)| {
            member.stream(document, monitor).map_err(|e| e.at(format!("member `{name}`")))
        };
        let members = self.members.iter().zip(self.vote.member_names()).map(start);
        let stream = EnsembleStream::new(self.vote.clone(), members.collect::<Result<_>>()?);
        Ok(stream
            .in_turn(!self.is_on_cpu)
            .finish(&document.input_words(), Ending::EndOfText)?
            .ensemble)
    }
}

/// The words of `document` with the labels of `prediction`. It has marks before words only if
/// `document` does.
pub(crate) fn predicted_document(
    document: &Document,
    prediction: &Prediction,
    marks: &MarkSet,
) -> Document {
    let mut predicted = Document::of_prediction(document.words.clone(), prediction, marks);
    if !document.marks_before.is_empty() {
        predicted.pair_marks(prediction, marks);
    }
    predicted
}

/// Writes each document of `input` under its own name in `out`. Returns the number of words.
pub fn label_files(
    spec: &EnsembleSpec,
    compute: &Compute,
    input: &CorpusTree,
    out: &Path,
    monitor: &Monitor,
) -> Result<u64> {
    disk::check_output_outside(input.path(), out)?;
    for name in input.names() {
        disk::check_output_outside(input.path(), &out.join(name))?;
        for member in &spec.members {
            if let MemberOrigin::Predictions(files) = &member.origin {
                disk::check_output_outside(files, &out.join(name))?;
            }
        }
    }
    // A bad file is found before the slow work, and not after it.
    let length = |name: &String| Ok(input.read(name, &spec.marks)?.len() as u64);
    let words = input.names().iter().map(length).sum::<Result<_>>()?;
    let ensemble = DocumentEnsemble::load(spec, compute, monitor)?;
    let progress = monitor.progress("predicting", Unit::Words, 0, words);
    disk::add_to_folder(out, monitor, |folder| {
        for name in input.names() {
            let document = input.read(name, &spec.marks)?;
            let prediction = ensemble.predict(&document, monitor)?;
            progress.advance(document.len() as u64, "");
            let predicted = predicted_document(&document, &prediction, &spec.marks);
            predicted.write(&folder.join(name), &spec.marks)?;
        }
        Ok(words)
    })
}
