//! Trained members and their vote, ready to read any text.

use std::sync::Arc;

use virgule_core::{
    batch::{InputText, vote_on_each},
    error::Result,
    model_files::Hub,
    monitor::Monitor,
    prediction::{Head, Prediction},
    refuse,
    stream::{EnsembleStream, MemberStream, Voted},
    vote::Vote,
};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec};
use virgule_text::{MarkSet, lexicon::Lexicon};

use crate::{
    checkpoint::{BaseCache, TrainingRecord, training_counts},
    member::Member,
    ops::Compute,
    timing::{TimingMember, TimingStream},
};

/// The loaded members of an ensemble, and the vote that combines their predictions.
pub struct Ensemble {
    pub marks: MarkSet,
    pub members: Vec<LoadedMember>,
    pub vote: Arc<Vote>,
    /// The members' lexicons joined. Where they disagree, the member with more weight counts.
    pub lexicon: Arc<Lexicon>,
}

/// A trained member of either kind.
pub enum LoadedMember {
    Text(Arc<Member>),
    Timing(Arc<TimingMember>),
}

impl LoadedMember {
    pub fn load(
        spec: &MemberSpec,
        marks: &MarkSet,
        bases: &mut BaseCache,
        compute: &Compute,
    ) -> Result<Self> {
        let MemberOrigin::Timing(Some(location)) = &spec.origin else {
            return Ok(Self::Text(Arc::new(Member::load(spec, marks, bases, compute)?)));
        };
        let member = TimingMember::open(location, marks, bases.hub);
        Ok(Self::Timing(Arc::new(member.map_err(|e| e.at(format!("member `{}`", spec.name)))?)))
    }

    /// The member, if it reads the text.
    pub fn text(&self) -> Option<&Arc<Member>> {
        match self {
            Self::Text(member) => Some(member),
            Self::Timing(_) => None,
        }
    }

    /// How the member was trained, if it reads the text and Virgule trained it.
    pub fn training(&self) -> Option<&TrainingRecord> {
        self.text()?.training.as_ref()
    }

    /// Starts a prediction stream for a new text.
    pub fn stream(&self, monitor: &Monitor) -> Box<dyn MemberStream> {
        match self {
            Self::Text(member) => Box::new(member.stream(monitor)),
            Self::Timing(member) => Box::new(TimingStream::new(member.clone())),
        }
    }

    /// Predicts each of `texts`. A member that reads the text batches its windows across them.
    fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Prediction>> {
        let alone = |text: &InputText| self.stream(monitor).finish(&text.words, text.ending);
        match self {
            Self::Text(member) => member.predict_all(texts, monitor),
            Self::Timing(_) => texts.iter().map(alone).collect(),
        }
    }
}

impl Ensemble {
    /// Loads an ensemble whose members are all trained models.
    pub fn load(spec: &EnsembleSpec, compute: &Compute, hub: &dyn Hub) -> Result<Self> {
        Self::load_from(spec, compute, BaseCache::new(hub))
    }

    /// Like [`Self::load`], with the caller's own cache.
    pub fn load_from(spec: &EnsembleSpec, compute: &Compute, mut bases: BaseCache) -> Result<Self> {
        let is_files = |member: &&MemberSpec| matches!(member.origin, MemberOrigin::Predictions(_));
        if let Some(member) = spec.members.iter().find(is_files) {
            refuse!(
                "member `{}` is a folder of predictions, and cannot read new text; take it out of \
                 the ensemble",
                member.name
            );
        }
        let compute = compute.for_prediction(spec.int8);
        let load = |member| LoadedMember::load(member, &spec.marks, &mut bases, &compute);
        let members: Vec<_> = spec.members.iter().map(load).collect::<Result<_>>()?;
        let vote = Arc::new(ensemble_vote(spec, members.iter().map(LoadedMember::text))?);
        let mut by_weight: Vec<_> = spec.members.iter().zip(&members).collect();
        by_weight.sort_by(|(a, _), (b, _)| b.weight.total_cmp(&a.weight));
        let trainings = by_weight.iter().filter_map(|(_, member)| member.training());
        let lexicon = Arc::new(Lexicon::joined(trainings.map(|training| &training.lexicon)));
        Ok(Self { marks: spec.marks.clone(), members, vote, lexicon })
    }

    /// Starts a prediction stream for a new text.
    pub fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        let members = self.members.iter().map(|member| member.stream(monitor));
        EnsembleStream::new(self.vote.clone(), members.collect())
    }

    /// Votes on each of `texts` as a stream of its own would, but with batches that span texts.
    pub fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Voted>> {
        vote_on_each(&self.vote, texts, |index, texts| {
            self.members[index].predict_all(texts, monitor)
        })
    }
}

/// Builds the ensemble's vote. Ties are ordered by how often each label occurred in the training
/// data of `models`, which has an entry for each member.
pub fn ensemble_vote<'a>(
    spec: &EnsembleSpec,
    models: impl IntoIterator<Item = Option<&'a Arc<Member>>>,
) -> Result<Vote> {
    let models: Vec<_> = models.into_iter().collect();
    let trainings = models.iter().flatten().filter_map(|model| model.training.as_ref());
    let vote = spec.build_vote(training_counts(trainings, &spec.marks)?.as_deref())?;
    vote.check_members(spec.members.iter().map(MemberSpec::supports_every_rule))?;
    for (head, what) in [(Head::Case, "capitals"), (Head::MarkBefore, "opening marks")] {
        let has_head = |&index: &usize| models[index].is_some_and(|model| model.has_head(head));
        let mut voters = (0..models.len()).filter(has_head).peekable();
        if voters.peek().is_some() && voters.all(|index| vote.is_dear(index)) {
            refuse!(
                "only members in vote.cascade predict {what}, so most words would get none; take \
                 one of those members out of it"
            );
        }
    }
    Ok(vote)
}
