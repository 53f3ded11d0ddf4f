//! When the speech was spoken.

use std::ops::Range;

use crate::source::composed_length;

/// The time of a passage with more bytes is shared out by bytes, which takes no counting.
const MAX_COUNTED: usize = 1 << 10;

/// The seconds that a word is taken to last where nothing marks its end.
pub(super) const SECONDS_PER_WORD: f64 = 0.4;

/// The times of the passages, of the phrases inside them and of the words, each in the order of
/// the speech.
#[derive(Default)]
pub(super) struct Timeline {
    passages: Vec<Span>,
    phrases: Vec<Span>,
    words: Vec<Span>,
}

/// A range of some text, with its start and end in seconds.
#[derive(Clone)]
pub(super) struct Span {
    pub place: Range<usize>,
    pub time: Range<f64>,
}

impl Timeline {
    pub(super) fn is_empty(&self) -> bool {
        self.passages.is_empty() && self.phrases.is_empty() && self.words.is_empty()
    }

    /// Records a passage's time. `follows` says whether the passage before it is of the same text.
    pub(super) fn add_passage(&mut self, passage: Span, follows: bool) {
        let start = passage.time.start;
        if follows && let Some(before) = self.passages.last_mut() {
            if before.time.start == start {
                // The lines of a cue share its time, and so do cues that start together.
                before.place.end = passage.place.end;
                before.time.end = before.time.end.max(passage.time.end);
                return;
            }
            if before.time.contains(&start) {
                // A caption may stay on the screen while the next one is spoken.
                before.time.end = start;
                if let Some(word) = self.words.last_mut()
                    && word.place.start > before.place.start
                {
                    word.time.end = word.time.end.min(start.max(word.time.start));
                }
            }
        }
        self.passages.push(passage);
    }

    /// Records the time of a word or a phrase of the `speech`. The parts of a word may be timed
    /// separately, and the word's time then spans all of them.
    pub(super) fn add_span(&mut self, speech: &str, span: Span, text_start: usize) {
        if speech[span.place.clone()].contains(char::is_whitespace) {
            self.phrases.push(span);
            return;
        }
        match self.words.last_mut() {
            Some(before)
                if before.place.end == span.place.start && span.place.start > text_start =>
            {
                before.place.end = span.place.end;
                before.time.end = span.time.end;
            }
            _ => self.words.push(span),
        }
    }

    /// Makes the last passage last until `end` at least.
    pub(super) fn prolong(&mut self, end: f64) {
        if let Some(passage) = self.passages.last_mut() {
            passage.time.end = passage.time.end.max(end);
        }
    }

    /// Records the time of a word, unless it or a word after it has one already.
    pub(super) fn add_later_word(&mut self, word: Span) {
        if self.words.last().is_none_or(|before| before.place.end <= word.place.start) {
            self.words.push(word);
        }
    }

    pub(super) fn word_at(&self, offset: usize) -> Option<Range<f64>> {
        containing(&self.words, offset).map(|word| word.time.clone())
    }

    pub(super) fn time_of(&self, speech: &str, range: Range<usize>) -> Option<Range<f64>> {
        let start = match self.word_at(range.start) {
            Some(time) => time.start,
            None => self.share_out(speech, range.start, range.start)?,
        };
        let Some(last) = range.clone().last() else { return Some(start..start) };
        let end = self.word_at(last).map(|time| time.end);
        Some(start..end.or_else(|| self.share_out(speech, range.end, last)).unwrap_or(start))
    }

    /// The time at `offset`, with the time of the phrase or passage around `inside` shared out by
    /// length among its untimed words.
    fn share_out(&self, speech: &str, offset: usize, inside: usize) -> Option<f64> {
        let mut gap =
            containing(&self.phrases, inside).or(containing(&self.passages, inside))?.clone();
        let next = self.words.partition_point(|word| word.place.end <= inside);
        if let Some(before) = self.words[..next].last()
            && before.place.start >= gap.place.start
        {
            gap.place.start = before.place.end;
            gap.time.start = before.time.end;
        }
        if let Some(after) = self.words.get(next)
            && after.place.end <= gap.place.end
        {
            gap.place.end = after.place.start;
            gap.time.end = after.time.start;
        }
        let length = if gap.place.len() > MAX_COUNTED { str::len } else { composed_length };
        let share =
            length(&speech[gap.place.start..offset]) as f64 / length(&speech[gap.place]) as f64;
        Some(gap.time.start + share * (gap.time.end - gap.time.start).max(0.))
    }
}

fn containing(spans: &[Span], offset: usize) -> Option<&Span> {
    let next = spans.get(spans.partition_point(|span| span.place.end <= offset));
    next.filter(|span| span.place.start <= offset)
}
