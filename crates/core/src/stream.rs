//! Passes words through an ensemble's members, and then their predictions through the vote.
//!
//! Whole files, live streams, teachers and a run's stored predictions all use [`EnsembleStream`],
//! so they cannot disagree about a word.

use std::{borrow::Cow, ops::Range, sync::Arc};

use rayon::prelude::*;

use crate::{error::Result, prediction::Prediction, vote::Vote};

/// A word as it reaches a member. A member reads the fields that it needs, and abstains where the
/// source does not have them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct InputWord<'a> {
    /// The word in its normal form, without capitals or marks.
    pub text: Cow<'a, str>,
    /// When it starts and ends, in seconds, if the source times its words.
    pub time: Option<Range<f64>>,
    /// Whether the source shows that another speaker takes over with this word.
    pub changes_speaker: bool,
}

impl<'a> From<&'a str> for InputWord<'a> {
    fn from(text: &'a str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Why no more words will come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The text is over, so its last word ends a sentence.
    EndOfText,
    /// The text goes on beyond what the members get to read.
    MidText,
}

/// One member reading one text. Its predictions come in order, and do not depend on how the words
/// are divided among the calls.
pub trait MemberStream: Send {
    /// Reads more words, and returns the predictions that later words can no longer change.
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction>;

    /// Reads the last words, and returns all remaining predictions.
    fn finish(self: Box<Self>, words: &[InputWord], ending: Ending) -> Result<Prediction>;
}

/// A prediction that was made earlier stands in for its member, and is handed out word by word.
impl MemberStream for Prediction {
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
        Ok(self.take_first(words.len()))
    }

    fn finish(self: Box<Self>, _: &[InputWord], _: Ending) -> Result<Prediction> {
        Ok(*self)
    }
}

/// All of an ensemble's members reading one text, side by side.
pub struct EnsembleStream {
    vote: Arc<Vote>,
    members: Vec<Box<dyn MemberStream>>,
    /// What each member has predicted for words that another member has yet to reach.
    pending: Vec<Prediction>,
    /// The fewest members that one parallel task takes.
    members_per_task: usize,
}

/// The result of the vote on a run of words.
pub struct Voted {
    pub ensemble: Prediction,
    /// What each member predicted for the same words.
    pub members: Vec<Prediction>,
}

impl EnsembleStream {
    /// `members` are in the order in which `vote` lists them.
    pub fn new(vote: Arc<Vote>, members: Vec<Box<dyn MemberStream>>) -> Self {
        Self {
            vote,
            pending: vec![Prediction::default(); members.len()],
            members,
            members_per_task: 1,
        }
    }

    /// Lets the members read one after another, for a device whose memory they share.
    pub fn in_turn(self, in_turn: bool) -> Self {
        Self { members_per_task: if in_turn { usize::MAX } else { 1 }, ..self }
    }

    /// Reads more words, and votes on those that every member has now predicted.
    pub fn push(&mut self, words: &[InputWord]) -> Result<Voted> {
        let members = self.members.par_iter_mut().with_min_len(self.members_per_task);
        let predictions = members.map(|member| member.push(words)).collect();
        self.vote_on(predictions)
    }

    /// Reads the last words, and votes on all that remain.
    pub fn finish(mut self, words: &[InputWord], ending: Ending) -> Result<Voted> {
        let members = self.members.par_drain(..).with_min_len(self.members_per_task);
        let predictions = members.map(|member| member.finish(words, ending)).collect();
        self.vote_on(predictions)
    }

    fn vote_on(&mut self, predictions: Vec<Result<Prediction>>) -> Result<Voted> {
        let named = self.pending.iter_mut().zip(self.vote.member_names());
        for ((pending, name), prediction) in named.zip(predictions) {
            pending.append(prediction.map_err(|e| e.at(format!("member `{name}`")))?);
        }
        let words = self.pending.iter().map(Prediction::words).min().unwrap_or(0);
        let members: Vec<_> =
            self.pending.iter_mut().map(|pending| pending.take_first(words)).collect();
        Ok(Voted { ensemble: self.vote.decide(&members)?, members })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};
    use virgule_text::{Label, MarkSet};

    use super::*;
    use crate::{
        prediction::{Head, HeadPrediction},
        vote::{Rule, VoteSpec},
    };

    /// A member that lags some words behind its input, as one with a long window does.
    struct Lagging {
        prediction: Prediction,
        lag: usize,
    }

    impl MemberStream for Lagging {
        fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
            let held = self.lag.min(words.len());
            self.lag -= held;
            self.prediction.push(&words[held..])
        }

        fn finish(self: Box<Self>, _: &[InputWord], _: Ending) -> Result<Prediction> {
            Ok(self.prediction)
        }
    }

    #[test]
    fn a_stream_votes_as_the_whole_text_does_however_its_members_lag() {
        let (marks, words) = (MarkSet::default(), vec![InputWord::from("word"); 60]);
        let spec = VoteSpec { rule: Rule::LogAverage, ..VoteSpec::default() };
        let vote = Vote::new(&spec, &marks, [("a", 3.), ("b", 1.), ("c", 1.)], None).unwrap();
        let vote = Arc::new(vote);
        for seed in 0..50 {
            let random = &mut StdRng::seed_from_u64(seed);
            let members = [0, 1, 2].map(|member| {
                Prediction::from_heads(|head| {
                    if head != Head::Mark && member == 1 {
                        return HeadPrediction::default();
                    }
                    let count = head.label_count(&marks);
                    HeadPrediction {
                        labels: (0..60)
                            .map(|_| Label(random.random_range(0..count as u8)))
                            .collect(),
                        probabilities: Some((0..60 * count).map(|_| random.random()).collect()),
                        abstains: false,
                    }
                })
            });
            let lagging = |prediction| -> Box<dyn MemberStream> {
                Box::new(Lagging { prediction, lag: random.random_range(0..30) })
            };
            let mut stream = EnsembleStream::new(vote.clone(), members.clone().map(lagging).into());
            let mut streamed = Prediction::default();
            for chunk in words.chunks(random.random_range(1..20)) {
                streamed.append(stream.push(chunk).unwrap().ensemble);
            }
            streamed.append(stream.finish(&[], Ending::EndOfText).unwrap().ensemble);
            assert_eq!(streamed, vote.decide(&members).unwrap(), "seed {seed}");
        }
    }
}
