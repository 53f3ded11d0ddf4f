//! What a timing member knows about the gap after a word. Each measurement falls into one bin.

use std::ops::Range;

use virgule_core::stream::InputWord;

/// The edges of the bins for the pause after the word and the pause before it, in seconds.
const PAUSE_AFTER: &[f64] =
    &[0.025, 0.065, 0.105, 0.155, 0.205, 0.305, 0.405, 0.555, 0.755, 1.005, 1.505];
const PAUSE_BEFORE: &[f64] = &[0.065, 0.205, 0.505];

/// The edges of the bins for a word's duration, as a multiple of the usual one for its letters.
/// Speakers draw out the last word of a phrase.
const STRETCH: &[f64] = &[0.5, 0.7, 0.9, 1.1, 1.3, 1.6, 2., 3.];

/// A word usually takes this many seconds, and this many more for each letter.
const SECONDS_A_WORD: f64 = 0.08;
const SECONDS_A_LETTER: f64 = 0.05;

/// The edges of each feature's bins: the two pauses, the stretch of the word and of the next one,
/// and whether the speaker changes.
const EDGES: [&[f64]; 5] = [PAUSE_AFTER, PAUSE_BEFORE, STRETCH, STRETCH, &[0.5]];

/// The number of bins of all features. Each has one more than it has edges, and one for "unknown".
pub const BINS: usize =
    PAUSE_AFTER.len() + PAUSE_BEFORE.len() + 2 * STRETCH.len() + 1 + 2 * EDGES.len();

/// The bin of each feature, as an index among all [`BINS`].
pub type Features = [usize; EDGES.len()];

/// The part of a word that a timing member reads.
#[derive(Debug, Clone, Default)]
pub struct TimedWord {
    time: Option<Range<f64>>,
    letters: usize,
    changes_speaker: bool,
}

impl From<&InputWord<'_>> for TimedWord {
    fn from(word: &InputWord) -> Self {
        // An aligner gives no duration to a word that it could not place, so that time is no time.
        let is_placed = |time: &Range<f64>| (time.end - time.start).is_finite() && !time.is_empty();
        Self {
            time: word.time.clone().filter(is_placed),
            letters: word.text.chars().count(),
            changes_speaker: word.changes_speaker,
        }
    }
}

impl TimedWord {
    fn pause_until(&self, next: &Self) -> Option<f64> {
        Some(next.time.as_ref()?.start - self.time.as_ref()?.end)
    }

    fn stretch(&self) -> Option<f64> {
        let usual = SECONDS_A_WORD + SECONDS_A_LETTER * self.letters as f64;
        self.time.as_ref().map(|time| (time.end - time.start) / usual)
    }
}

/// The features of the gap between `word` and `next`, or `None` unless both have times.
pub fn features(before: &TimedWord, word: &TimedWord, next: &TimedWord) -> Option<Features> {
    let values = [
        Some(word.pause_until(next)?),
        before.pause_until(word),
        word.stretch(),
        next.stretch(),
        Some(next.changes_speaker.into()),
    ];
    let mut first = 0;
    Some(std::array::from_fn(|feature| {
        let edges = EDGES[feature];
        let bin =
            values[feature].map_or(0, |value| 1 + edges.partition_point(|&edge| edge <= value));
        first += edges.len() + 2;
        first - (edges.len() + 2) + bin
    }))
}
