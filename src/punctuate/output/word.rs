//! The result for one word, for callers and for `--json`.

use std::{ops::Range, sync::Arc};

use serde_json::{Map, Value, json};
use virgule_text::MarkSet;

use crate::punctuate::edits::FinishedPiece;

/// A word of the source, and the vote on what follows it. The mark `"0"` means none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Word {
    /// The word's byte range in the source, without the quotes and marks around it.
    pub range: Range<usize>,
    /// The word as the source spells it.
    pub word: String,
    /// The word as it comes out, with its capitals, quotes and marks.
    pub text: String,
    /// The mark chosen for the word. It is not inserted if the source has a mark that is kept.
    pub mark: String,
    /// The opening mark that is put before the word, such as `¿`, if there is one.
    pub mark_before: Option<String>,
    /// The probability of `mark` in the distribution that the vote decided by. Under the majority
    /// rule, that is the weighted mean of the members' probabilities.
    pub confidence: f32,
    /// Whether a sentence ends after it.
    pub ends_sentence: bool,
    /// The names of the members that voted on it.
    pub members: Arc<[String]>,
    /// Each member's mark, in that order.
    pub votes: Vec<String>,
    /// When the word starts and ends, in seconds. Where the source times only its cues or segments,
    /// their words share that time out by their lengths.
    pub time: Option<Range<f64>>,
    /// The speaker's name, as the source gives it.
    pub speaker: Option<String>,
}

impl Word {
    pub(crate) fn new(
        finished: &FinishedPiece,
        range: Range<usize>,
        marks: &MarkSet,
    ) -> Option<Self> {
        let FinishedPiece { piece, word_edit, time, speaker, .. } = finished;
        let word_edit = word_edit.as_ref()?;
        Some(Self {
            range,
            word: piece.spelling().into(),
            text: finished.shown(0..finished.word_end()).trim_end().into(),
            mark: marks.symbol(word_edit.mark).into(),
            mark_before: marks.opening_form(word_edit.mark_before).map(String::from),
            confidence: word_edit.vote.probabilities[word_edit.mark.index()],
            ends_sentence: word_edit.ends_sentence,
            members: word_edit.vote.members.clone(),
            votes: word_edit.vote.votes.iter().map(|&vote| marks.symbol(vote).into()).collect(),
            time: time.clone(),
            speaker: speaker.as_deref().map(String::from),
        })
    }

    pub(crate) fn into_json(self) -> Value {
        let votes: Map<_, _> =
            self.members.iter().cloned().zip(self.votes.into_iter().map(Value::from)).collect();
        let mut json = json!({
            "word": self.word,
            "start": self.range.start,
            "end": self.range.end,
            "text": self.text,
            "mark": self.mark,
            "confidence": (f64::from(self.confidence) * 1e4).round() / 1e4,
            "ends_sentence": self.ends_sentence,
            "votes": votes,
        });
        if let Some(mark) = self.mark_before {
            json["mark_before"] = mark.into();
        }
        add_time(&mut json, self.time);
        if let Some(speaker) = self.speaker {
            json["speaker"] = speaker.into();
        }
        json
    }
}

/// Adds a span of time to a JSON object, to the millisecond.
pub(super) fn add_time(json: &mut Value, time: Option<Range<f64>>) {
    if let Some(time) = time {
        json["start_time"] = json!((time.start * 1e3).round() / 1e3);
        json["end_time"] = json!((time.end * 1e3).round() / 1e3);
    }
}
