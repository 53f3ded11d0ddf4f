//! What became of one word, for callers and for `--json`.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::flow::Settled;
use crate::{text::MarkSet, transcript::splice};

/// A word of the source, and the vote on what follows it. The mark `"0"` means none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Word {
    /// Its bytes in the source, without the quotes and marks around it.
    pub range: Range<usize>,
    /// The word as the source spells it.
    pub word: String,
    /// The word as it comes out, with its capitals, quotes and marks.
    pub text: String,
    /// The mark chosen for it. It is not put in where the source has one that stays.
    pub mark: String,
    /// The members' mean probability of `mark`.
    pub confidence: f32,
    /// Whether a sentence ends after it.
    pub ends_sentence: bool,
    /// Each member's mark, in the order of [`Punctuator::members`](crate::Punctuator::members).
    pub votes: Vec<String>,
}

impl Word {
    pub(super) fn new(settled: &Settled, range: Range<usize>, marks: &MarkSet) -> Option<Self> {
        let Settled { piece, ruling, edits } = settled;
        let (word, ruling) = (piece.word.as_ref()?, ruling.as_ref()?);
        Some(Self {
            range,
            word: piece.spelling().into(),
            text: splice(&piece.text[..word.end()], edits),
            mark: marks.symbol(ruling.mark).into(),
            confidence: ruling.verdict.probabilities[ruling.mark.index()],
            ends_sentence: ruling.ends_sentence,
            votes: ruling.verdict.votes.iter().map(|&vote| marks.symbol(vote).into()).collect(),
        })
    }

    pub(super) fn into_json(self, members: &[String]) -> Value {
        let votes: Map<_, _> =
            members.iter().cloned().zip(self.votes.into_iter().map(Value::from)).collect();
        json!({
            "word": self.word,
            "start": self.range.start,
            "end": self.range.end,
            "text": self.text,
            "mark": self.mark,
            "confidence": (f64::from(self.confidence) * 1e4).round() / 1e4,
            "ends_sentence": self.ends_sentence,
            "votes": votes,
        })
    }
}
