//! Tells an interjection, such as a listener's `yeah`, from a turn that takes the floor.

use std::{ops::Range, sync::Arc};

/// The most words in an interjection.
const MAX_WORDS: usize = 3;

/// The most seconds for which an interjection holds up the one who is speaking.
const MAX_SECONDS: f64 = 2.;

/// The last two turns of a text.
#[derive(Default)]
pub(super) struct Turns {
    pub current: Turn,
    /// The turn before, unless that was an interjection.
    previous: Option<Turn>,
}

#[derive(Default)]
pub(super) struct Turn {
    pub speaker: Option<Arc<str>>,
    /// Its offset in the speech.
    pub start: usize,
    pub words: usize,
    /// When its last word ends, if that is known.
    pub end_time: Option<f64>,
}

impl Turns {
    /// Ends the current turn at the offset `end`, and starts the `next` at `time`. Returns the
    /// place of the turn that has ended, if it was an interjection.
    pub(super) fn hand_over(
        &mut self,
        end: usize,
        next: Turn,
        time: Option<f64>,
    ) -> Option<Range<usize>> {
        let ended = std::mem::replace(&mut self.current, next);
        if let Some(previous) = self.previous.take()
            && previous.speaker.is_some()
            && previous.speaker == self.current.speaker
            && previous.speaker != ended.speaker
            && ended.words <= MAX_WORDS
            && let Some((stopped, resumed)) = previous.end_time.zip(time)
            && resumed - stopped <= MAX_SECONDS
        {
            return Some(ended.start..end);
        }
        self.previous = Some(ended);
        None
    }
}
