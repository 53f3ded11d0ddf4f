//! Captions that show a line again: scrolled up above the next, or with another word highlighted.

use super::cue::Cue;

/// A cue shorter than this is a sign of rolling captions: YouTube holds a finished line in a cue of
/// 10 ms before it scrolls.
const BRIEF_CUE_SECONDS: f64 = 0.05;

/// The most lines that captions keep on the screen.
const MAX_ROWS: usize = 8;

/// Tells whether a whole file has rolling captions. One repeated line does not show that, since
/// people do say the same thing twice.
#[derive(Default)]
pub(super) struct Survey {
    cues: usize,
    repeating: usize,
    has_sign: bool,
}

impl Survey {
    pub(super) fn observe(&mut self, before: &Cue, cue: &Cue) {
        self.cues += 1;
        let count = overlap(before, cue);
        if count > 0 {
            let scrolls = count < cue.lines.len();
            let is_restyled = cue.lines[0].tags != before.lines[before.lines.len() - count].tags;
            let is_brief =
                cue.time.as_ref().is_some_and(|time| time.end - time.start < BRIEF_CUE_SECONDS);
            self.has_sign |= scrolls || is_restyled || is_brief;
            self.repeating += 1;
        }
    }

    pub(super) fn rolls(&self) -> bool {
        self.has_sign && self.repeating * 3 >= self.cues
    }
}

/// Counts how many of a cue's first lines repeat the last lines of the cue `before`.
pub(super) fn overlap(before: &Cue, cue: &Cue) -> usize {
    let repeats = |&count: &usize| {
        let earlier = &before.lines[before.lines.len() - count..];
        earlier.iter().zip(&cue.lines).all(|(earlier, line)| {
            let words = line.view.text().split_whitespace();
            line.time_tags.is_empty() && words.eq(earlier.view.text().split_whitespace())
        })
    };
    (1..=before.lines.len().min(cue.lines.len()).min(MAX_ROWS)).rev().find(repeats).unwrap_or(0)
}
