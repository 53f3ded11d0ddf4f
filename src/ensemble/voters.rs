//! The members together.

use std::sync::Arc;

use super::{Member, outside::Outside};
use crate::{
    checkpoint::{Checkpoint, Shelf, training_counts},
    corpus::Document,
    error::{Result, refuse},
    ops::Compute,
    spec::{EnsembleSpec, MemberSpec, Origin},
    text::MarkSet,
    vote::{Prediction, Vote},
};

/// Anything that casts a vote.
pub(crate) enum Voter {
    Model(Arc<Member>),
    Outside(Box<Outside>),
}

impl Voter {
    pub(crate) fn load(
        spec: &MemberSpec,
        marks: &MarkSet,
        shelf: &mut Shelf,
        on: &Compute,
    ) -> Result<Self> {
        let mut load = || match &spec.origin {
            Origin::Checkpoint(place, reading) => {
                let mut checkpoint = Checkpoint::open(shelf, place, reading, marks)?;
                spec.check_merging(checkpoint.training.as_ref().map(|ours| &ours.recipe))?;
                if spec.merge_adapters {
                    checkpoint.merge_adapters();
                }
                let mut member = Member::new(&checkpoint, spec.window, marks, on)?;
                member.vote_on(spec.subtasks)?;
                Ok(Self::Model(Arc::new(member)))
            }
            Origin::Predictions(path) => {
                Outside::open(path, spec.subtasks, marks).map(Box::new).map(Self::Outside)
            }
            Origin::Untrained(_) => refuse!(
                "it is not trained yet; `virgule run` trains it, and writes the ensemble.toml to use here"
            ),
        };
        load().map_err(|e| e.at(format!("member `{}`", spec.name)))
    }

    pub(crate) fn model(&self) -> Option<&Arc<Member>> {
        match self {
            Self::Model(member) => Some(member),
            Self::Outside(_) => None,
        }
    }

    pub(crate) fn predict(&self, document: &Document) -> Result<Prediction> {
        match self {
            Self::Model(member) => member.predict(document.words.iter()),
            Self::Outside(files) => files.predict(document),
        }
    }
}

pub(crate) struct Ensemble {
    pub marks: MarkSet,
    /// With their names.
    pub members: Vec<(String, Voter)>,
    pub vote: Vote,
}

impl Ensemble {
    pub(crate) fn load(spec: &EnsembleSpec, on: &Compute) -> Result<Self> {
        let (mut shelf, on) = (Shelf::default(), &on.for_prediction(spec.int8));
        let load = |member: &MemberSpec| {
            Ok((member.name.clone(), Voter::load(member, &spec.marks, &mut shelf, on)?))
        };
        let members: Vec<(String, Voter)> = spec.members.iter().map(load).collect::<Result<_>>()?;
        let trainings = members.iter().filter_map(|(_, voter)| voter.model()?.training.as_ref());
        let counts = training_counts(trainings, &spec.marks)?;
        let vote = Vote::of(spec, counts.as_deref())?;
        vote.check_members(spec.members.iter().map(MemberSpec::suits_every_rule))?;
        Ok(Self { marks: spec.marks.clone(), members, vote })
    }

    /// The voted prediction.
    pub(crate) fn predict(&self, document: &Document) -> Result<Prediction> {
        let predict = |(name, voter): &(String, Voter)| {
            voter.predict(document).map_err(|e| e.at(format!("member `{name}`")))
        };
        self.vote.decide(&self.members.iter().map(predict).collect::<Result<Vec<_>>>()?)
    }
}
