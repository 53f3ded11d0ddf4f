//! What punctuating needs from an ensemble, so that tests can put scripted members in its place.

use std::sync::Arc;

use virgule_core::{
    batch::InputText,
    error::Result,
    monitor::Monitor,
    prediction::Head,
    stream::{EnsembleStream, Voted},
};
use virgule_model::{Ensemble, shared_languages};
use virgule_text::{Case, Label, MarkSet, lexicon::Lexicon};

pub(crate) trait Voters: Send + Sync {
    fn marks(&self) -> &MarkSet;

    fn names(&self) -> Vec<String>;

    /// The [`shared_languages`] of the members. Empty if they are not known.
    fn languages(&self) -> Vec<String>;

    /// The spellings that the members have learnt.
    fn lexicon(&self) -> Arc<Lexicon> {
        Arc::default()
    }

    /// Starts a prediction stream for a new text.
    fn stream(&self, monitor: &Monitor) -> EnsembleStream;

    /// Votes on texts that have arrived in full, each as a stream of its own would.
    fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Voted>> {
        texts.iter().map(|text| self.stream(monitor).finish(&text.words, text.ending)).collect()
    }
}

impl Voters for Ensemble {
    fn marks(&self) -> &MarkSet {
        &self.marks
    }

    fn names(&self) -> Vec<String> {
        self.vote.member_names().into()
    }

    fn languages(&self) -> Vec<String> {
        let trainings = self.members.iter().filter_map(|member| member.training());
        shared_languages(trainings.map(|training| &training.languages))
    }

    fn lexicon(&self) -> Arc<Lexicon> {
        self.lexicon.clone()
    }

    fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        Ensemble::stream(self, monitor)
    }

    fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Voted>> {
        Ensemble::predict_all(self, texts, monitor)
    }
}

/// The result of the vote on one word.
#[derive(Debug, Clone)]
pub(crate) struct WordVote {
    pub mark: Label,
    /// Whether a sentence ends here. `None` where that follows from the mark.
    pub ends: Option<bool>,
    /// `None` if no member has a casing head.
    pub case: Option<Case>,
    /// The probability that each mark opens before the word. Empty if no member has that head.
    pub openings: Vec<f32>,
    /// All the members of the ensemble, and those that were asked.
    pub all_members: Arc<[String]>,
    pub members: Arc<[String]>,
    /// The mark of each of them.
    pub votes: Vec<Label>,
    /// Each mark's probability, in the distribution that the voting rule used.
    pub probabilities: Vec<f32>,
}

impl WordVote {
    /// Splits the vote on a run of words into one for each word.
    pub(crate) fn list(voted: Voted, voters: &dyn Voters) -> Vec<Self> {
        let Voted { ensemble, members, is_sure, is_dear } = voted;
        let marks = voters.marks();
        let names: Arc<[String]> = voters.names().into();
        let cheap = names.iter().zip(&is_dear).filter(|(_, is_dear)| !**is_dear);
        let cheap_names: Arc<[String]> = cheap.map(|(name, _)| name.clone()).collect();
        let votes = |word: usize| {
            let asked = (0..members.len()).filter(|&member| !(is_sure[word] && is_dear[member]));
            asked.map(|member| members[member].marks().labels[word]).collect()
        };
        let label = |head: Head, word: usize| ensemble[head].labels.get(word).copied();
        let vote = |word: usize| Self {
            mark: ensemble.marks().labels[word],
            ends: label(Head::SentenceEnd, word).map(|end| end != Label::NONE),
            case: label(Head::Case, word).map(Case::from_label),
            openings: ensemble[Head::MarkBefore].probabilities_of(word, marks.len()).into(),
            all_members: names.clone(),
            members: if is_sure[word] { cheap_names.clone() } else { names.clone() },
            votes: votes(word),
            probabilities: ensemble.marks().probabilities_of(word, marks.len()).into(),
        };
        (0..ensemble.words()).map(vote).collect()
    }
}
