//! Runs a timing member over one text. It decides each word as soon as the next one arrives.

use std::sync::Arc;

use virgule_core::{
    error::Result,
    prediction::{Head, Prediction},
    stream::{Ending, InputWord, MemberStream},
};
use virgule_text::Label;

use super::{Features, TimedWord, TimingMember, features};

/// A timing member's state within one text.
pub struct TimingStream {
    member: Arc<TimingMember>,
    before: TimedWord,
    /// The word that is waiting for the next one.
    waiting: Option<TimedWord>,
}

impl TimingStream {
    pub fn new(member: Arc<TimingMember>) -> Self {
        Self { member, before: TimedWord::default(), waiting: None }
    }

    fn read(&mut self, words: impl Iterator<Item = TimedWord>) -> Prediction {
        let mut labels = Vec::new();
        let mut likelihoods = Vec::new();
        for next in words {
            let Some(word) = self.waiting.replace(next.clone()) else { continue };
            let (label, row) = self.predict(features(&self.before, &word, &next));
            labels.push(label);
            likelihoods.extend(row.into_iter().map(|p| p as f32));
            self.before = word;
        }
        let mut prediction = Prediction::of_marks(labels);
        prediction[Head::Mark].probabilities = Some(likelihoods);
        prediction
    }

    /// The most probable label, and each label's likelihood. Equal likelihoods are an abstention.
    fn predict(&self, features: Option<Features>) -> (Label, Vec<f64>) {
        let labels = &self.member.labels;
        let Some(features) = features else {
            return (Label::NONE, vec![1. / labels.len() as f64; labels.len()]);
        };
        let odds = self.member.probabilities(&features);
        let best = labels.iter().max_by(|a, b| odds[a.index()].total_cmp(&odds[b.index()]));
        (best.unwrap_or_default(), self.member.likelihoods(&features))
    }
}

impl MemberStream for TimingStream {
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
        Ok(self.read(words.iter().map(TimedWord::from)))
    }

    fn finish(mut self: Box<Self>, words: &[InputWord], _: Ending) -> Result<Prediction> {
        // Nothing follows the last word, which is the same as a word with no time.
        Ok(self.read(words.iter().map(TimedWord::from).chain([TimedWord::default()])))
    }
}
