//! Passes words through an ensemble's members, and then their predictions through the vote.
//!
//! [`EnsembleStream`] reads a text that arrives in parts, and [`crate::batch`] reads texts that are
//! whole. Both end in the same vote, so they cannot disagree about a word.

use std::{borrow::Cow, mem, ops::Range, sync::Arc};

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
    /// Whether it is read only for the sake of other words. A member may then give it any label.
    pub is_context: bool,
}

impl InputWord<'_> {
    fn to_static(&self) -> InputWord<'static> {
        let Self { changes_speaker, is_context, .. } = *self;
        let text = self.text.to_string().into();
        InputWord { text, time: self.time.clone(), changes_speaker, is_context }
    }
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

/// All of an ensemble's members reading one text. They read side by side, except that a cascade's
/// dear members follow the others.
pub struct EnsembleStream {
    vote: Arc<Vote>,
    /// The members, each with its index in the vote.
    cheap: Vec<(usize, Box<dyn MemberStream>)>,
    dear: Vec<(usize, Box<dyn MemberStream>)>,
    /// What each member has predicted for words that another member has yet to reach.
    pending: Vec<Prediction>,
    /// The words that the dear members have not been given, as a cheap one has yet to reach them.
    held: Vec<InputWord<'static>>,
    /// The number of words that have been read and not voted on.
    undecided: usize,
    /// The fewest members that one parallel task takes.
    members_per_task: usize,
}

/// The result of the vote on a run of words.
pub struct Voted {
    pub ensemble: Prediction,
    /// What each member predicted for the same words.
    pub members: Vec<Prediction>,
    /// Whether each word was decided without a cascade's dear members.
    pub is_sure: Vec<bool>,
    /// Whether each member is one of those.
    pub is_dear: Vec<bool>,
}

impl Voted {
    pub(crate) fn new(vote: &Vote, members: Vec<Prediction>) -> Result<Self> {
        let ensemble = vote.decide(&members)?;
        let is_sure = vote.sure_words(&members, 0..ensemble.words());
        let is_dear = (0..members.len()).map(|member| vote.is_dear(member)).collect();
        Ok(Self { ensemble, members, is_sure, is_dear })
    }
}

impl EnsembleStream {
    /// `members` are in the order in which `vote` lists them.
    pub fn new(vote: Arc<Vote>, members: Vec<Box<dyn MemberStream>>) -> Self {
        let pending = vec![Prediction::default(); members.len()];
        let (dear, cheap) =
            members.into_iter().enumerate().partition(|(index, _)| vote.is_dear(*index));
        Self { vote, cheap, dear, pending, held: Vec::new(), undecided: 0, members_per_task: 1 }
    }

    /// Lets the members read one after another, for a device whose memory they share.
    pub fn in_turn(self, in_turn: bool) -> Self {
        Self { members_per_task: if in_turn { usize::MAX } else { 1 }, ..self }
    }

    /// Reads more words, and votes on those that every member has now predicted.
    pub fn push(&mut self, words: &[InputWord]) -> Result<Voted> {
        let cheap = self.cheap.par_iter_mut().with_min_len(self.members_per_task);
        let predictions = cheap.map(|(index, member)| (*index, member.push(words))).collect();
        self.receive(predictions)?;
        let asked = self.words_for_dear(words);
        let dear = self.dear.par_iter_mut().with_min_len(self.members_per_task);
        let predictions = dear.map(|(index, member)| (*index, member.push(&asked))).collect();
        self.receive(predictions)?;
        self.vote_on_pending()
    }

    /// Reads the last words, and votes on all that remain.
    pub fn finish(mut self, words: &[InputWord], ending: Ending) -> Result<Voted> {
        let members_per_task = self.members_per_task;
        let finish = |members: Vec<(usize, Box<dyn MemberStream>)>, words: &[InputWord]| {
            let members = members.into_par_iter().with_min_len(members_per_task);
            members.map(|(index, member)| (index, member.finish(words, ending))).collect()
        };
        let predictions = finish(mem::take(&mut self.cheap), words);
        self.receive(predictions)?;
        let asked = self.words_for_dear(words);
        let predictions = finish(mem::take(&mut self.dear), &asked);
        self.receive(predictions)?;
        self.vote_on_pending()
    }

    fn receive(&mut self, predictions: Vec<(usize, Result<Prediction>)>) -> Result<()> {
        for (member, prediction) in predictions {
            let name = &self.vote.member_names()[member];
            self.pending[member].append(prediction.map_err(|e| e.at(format!("member `{name}`")))?);
        }
        Ok(())
    }

    /// Holds `words`, and returns the held words that all the cheap members have reached. Those
    /// that they are sure of become context.
    fn words_for_dear(&mut self, words: &[InputWord]) -> Vec<InputWord<'static>> {
        let given = self.undecided - self.held.len();
        self.undecided += words.len();
        if self.dear.is_empty() {
            return Vec::new();
        }
        self.held.extend(words.iter().map(InputWord::to_static));
        let cheap = self.pending.iter().enumerate().filter(|(index, _)| !self.vote.is_dear(*index));
        let reached = cheap.map(|(_, pending)| pending.words()).min().unwrap_or(self.undecided);
        let are_sure = self.vote.sure_words(&self.pending, given..reached);
        let mut asked: Vec<_> = self.held.drain(..are_sure.len()).collect();
        for (word, is_sure) in asked.iter_mut().zip(are_sure) {
            word.is_context |= is_sure;
        }
        asked
    }

    fn vote_on_pending(&mut self) -> Result<Voted> {
        let words = self.pending.iter().map(Prediction::words).min().unwrap_or(0);
        self.undecided -= words;
        let members = self.pending.iter_mut().map(|pending| pending.take_first(words));
        Voted::new(&self.vote, members.collect())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};
    use virgule_text::{Label, MarkSet};

    use super::*;
    use crate::{
        prediction::{Head, HeadPrediction},
        vote::{CascadeSpec, Rule, VoteSpec},
    };

    /// A member that lags some words behind its input, as one with a long window does. It skips the
    /// words that are only context.
    struct Lagging {
        prediction: Prediction,
        lag: usize,
        behind: usize,
    }

    impl Lagging {
        fn skip_context(&mut self, words: &[InputWord]) {
            let HeadPrediction { labels, probabilities, .. } = &mut self.prediction[Head::Mark];
            let rows = probabilities.as_mut().unwrap().chunks_mut(MarkSet::default().len());
            for ((label, row), word) in labels.iter_mut().zip(rows).skip(self.behind).zip(words) {
                if word.is_context {
                    *label = Label::NONE;
                    row.fill(0.);
                }
            }
        }
    }

    impl MemberStream for Lagging {
        fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
            self.skip_context(words);
            let ready = (self.behind + words.len()).saturating_sub(self.lag);
            self.behind = self.behind + words.len() - ready;
            Ok(self.prediction.take_first(ready))
        }

        fn finish(mut self: Box<Self>, words: &[InputWord], _: Ending) -> Result<Prediction> {
            self.skip_context(words);
            Ok(self.prediction)
        }
    }

    #[test]
    fn a_stream_votes_as_the_whole_text_does_however_its_members_lag() {
        let marks = MarkSet::default();
        let words = vec![InputWord::from("word"); 60];
        for seed in 0..100 {
            let random = &mut StdRng::seed_from_u64(seed);
            let dear = vec!["a".into(), "c".into()];
            let cascade = (seed % 2 == 1).then_some(CascadeSpec { members: dear, below: 0.85 });
            let spec = VoteSpec { rule: Rule::LogAverage, cascade, ..VoteSpec::default() };
            let vote = Vote::new(&spec, &marks, [("a", 3.), ("b", 1.), ("c", 1.)], None).unwrap();
            let vote = Arc::new(vote);
            let members = [0, 1, 2].map(|member| {
                Prediction::from_heads(|head| {
                    if head != Head::Mark && member == 1 {
                        return HeadPrediction::default();
                    }
                    let count = head.label_count(&marks);
                    let rows: Vec<f32> = (0..60 * count).map(|_| random.random()).collect();
                    let best = |row: &[f32]| (0..count).max_by(|&a, &b| row[a].total_cmp(&row[b]));
                    let labels = rows.chunks(count).map(|row| Label(best(row).unwrap() as u8));
                    HeadPrediction {
                        labels: labels.collect(),
                        probabilities: Some(rows),
                        abstains: false,
                    }
                })
            });
            let lagging = |prediction| -> Box<dyn MemberStream> {
                Box::new(Lagging { prediction, lag: random.random_range(0..30), behind: 0 })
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
