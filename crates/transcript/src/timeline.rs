//! When the speech was spoken.

use std::ops::Range;

/// The times of the passages and of the words, each in the order of the speech.
#[derive(Default)]
pub(super) struct Timeline {
    passages: Vec<TimedRange>,
    words: Vec<TimedRange>,
}

/// A range of the speech, with its start and end in seconds.
pub(super) type TimedRange = (Range<usize>, Range<f64>);

impl Timeline {
    pub(super) fn is_empty(&self) -> bool {
        self.passages.is_empty() && self.words.is_empty()
    }

    /// Records a passage's time. `follows` says whether the passage before it is of the same text.
    pub(super) fn add_passage(&mut self, (place, time): TimedRange, follows: bool) {
        if let Some((before, when)) = self.passages.last_mut().filter(|_| follows) {
            if when.start == time.start {
                // The lines of a cue share its time, and so do cues that start together.
                (before.end, when.end) = (place.end, when.end.max(time.end));
                return;
            } else if when.start < time.start && time.start < when.end {
                // A caption may stay on the screen while the next one is spoken.
                let last_word = self.words.last_mut().filter(|(word, _)| word.start > before.start);
                if let Some((_, word)) = last_word {
                    word.end = word.end.min(time.start.max(word.start));
                }
                when.end = time.start;
            }
        }
        self.passages.push((place, time));
    }

    /// Records a word's time. A recogniser may time the parts of a word separately, and the word's
    /// time then spans all of its parts.
    pub(super) fn add_word(&mut self, (place, time): TimedRange, may_continue: bool) {
        match self.words.last_mut() {
            Some((before, when)) if may_continue && before.end == place.start => {
                (before.end, when.end) = (place.end, time.end);
            }
            _ => self.words.push((place, time)),
        }
    }

    pub(super) fn word_at(&self, offset: usize) -> Option<Range<f64>> {
        containing(&self.words, offset).map(|(_, time)| time.clone())
    }

    /// The time at `offset`, with a passage's time shared out by length among its untimed words.
    /// `is_end` says whether `offset` is the end of a word or its start.
    pub(super) fn estimate(&self, offset: usize, is_end: bool) -> Option<f64> {
        let inside = offset - usize::from(is_end);
        if let Some(time) = self.word_at(inside) {
            return Some(if is_end { time.end } else { time.start });
        }
        let (place, time) = containing(&self.passages, inside)?;
        let (before, after) =
            self.words.split_at(self.words.partition_point(|(word, _)| word.end <= inside));
        let before = before.last().filter(|(word, _)| word.start >= place.start);
        let after = after.first().filter(|(word, _)| word.end <= place.end);
        let from = before.map_or((place.start, time.start), |(word, when)| (word.end, when.end));
        let to = after.map_or((place.end, time.end), |(word, when)| (word.start, when.start));
        let share = (offset - from.0) as f64 / (to.0 - from.0) as f64;
        Some(from.1 + share * (to.1 - from.1).max(0.))
    }
}

fn containing(ranges: &[TimedRange], offset: usize) -> Option<&TimedRange> {
    let next = ranges.get(ranges.partition_point(|(place, _)| place.end <= offset));
    next.filter(|(place, _)| place.start <= offset)
}
