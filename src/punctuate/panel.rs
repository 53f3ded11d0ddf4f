//! A real ensemble as the voters: its members read side by side, each in its own windows.

use std::{collections::BTreeSet, sync::Arc};

use rayon::prelude::*;

use super::voters::{Reading, Verdict, Voters};
use crate::{
    ensemble::{Ensemble, Reader},
    error::{Result, refuse},
    ops::Compute,
    spec::{EnsembleSpec, Origin},
    text::MarkSet,
    vote::Prediction,
};

/// An ensemble whose members are all models.
pub(super) struct Panel(Ensemble);

struct Sitting {
    panel: Arc<Panel>,
    readers: Vec<Reader>,
    /// What each member has said about words that a slower one has yet to reach.
    ahead: Vec<Prediction>,
}

impl Panel {
    pub(super) fn load(spec: &EnsembleSpec, on: &Compute) -> Result<Self> {
        if let Some(member) =
            spec.members.iter().find(|m| matches!(m.origin, Origin::Predictions(_)))
        {
            refuse!(
                "member `{}` is a folder of predictions, and cannot read new text; take it out of the ensemble",
                member.name
            );
        }
        Ensemble::load(spec, on).map(Self)
    }
}

impl Voters for Panel {
    fn marks(&self) -> &MarkSet {
        &self.0.marks
    }

    fn names(&self) -> Vec<String> {
        self.0.members.iter().map(|(name, _)| name.clone()).collect()
    }

    fn languages(&self) -> Vec<String> {
        let trainings =
            self.0.members.iter().filter_map(|(_, voter)| voter.model()?.training.as_ref());
        let languages: BTreeSet<_> = trainings.flat_map(|training| &training.languages).collect();
        languages.into_iter().cloned().collect()
    }

    fn reading(self: Arc<Self>) -> Box<dyn Reading> {
        let models = self.0.members.iter().filter_map(|(_, voter)| voter.model());
        let readers: Vec<_> = models.map(|member| member.reader()).collect();
        Box::new(Sitting {
            panel: self,
            ahead: vec![Prediction::default(); readers.len()],
            readers,
        })
    }
}

impl Reading for Sitting {
    fn push(&mut self, words: &[String]) -> Result<Vec<Verdict>> {
        let read = |reader: &mut Reader| {
            reader.push(words.iter().map(String::as_str))?;
            reader.take()
        };
        let said = self.readers.par_iter_mut().map(read).collect::<Result<_>>()?;
        self.vote(said)
    }

    fn finish(mut self: Box<Self>, words: &[String], ends: bool) -> Result<Vec<Verdict>> {
        let read = |mut reader: Reader| {
            reader.push(words.iter().map(String::as_str))?;
            if ends { reader.finish() } else { reader.break_off() }
        };
        let said = self.readers.par_drain(..).map(read).collect::<Result<_>>()?;
        self.vote(said)
    }
}

impl Sitting {
    /// Votes on the words that every member has now reached.
    fn vote(&mut self, said: Vec<Prediction>) -> Result<Vec<Verdict>> {
        self.ahead.iter_mut().zip(said).for_each(|(ahead, said)| ahead.append(said));
        let words = self.ahead.iter().map(|ahead| ahead.labels.len()).min().unwrap_or(0);
        let members: Vec<_> = self.ahead.iter_mut().map(|ahead| ahead.take_first(words)).collect();
        let voted = self.panel.0.vote.decide(&members)?;

        let width = self.panel.0.marks.len();
        let all_abstain = members.iter().all(|member| member.abstains);
        let voters: Vec<_> =
            members.iter().filter(|member| all_abstain || !member.abstains).collect();
        let mean = |cell: usize| {
            let each = voters.iter().flat_map(|member| &member.probabilities).map(|all| all[cell]);
            each.sum::<f32>() / voters.len() as f32
        };
        let verdict = |word: usize| Verdict {
            mark: voted.labels[word],
            ends: voted.ends.get(word).copied(),
            case: voted.cases.get(word).copied(),
            votes: members.iter().map(|member| member.labels[word]).collect(),
            probabilities: (word * width..(word + 1) * width).map(mean).collect(),
        };
        Ok((0..words).map(verdict).collect())
    }
}
