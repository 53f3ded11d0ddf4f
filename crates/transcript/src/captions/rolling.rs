//! Captions that show a line again: scrolled up above the next, or with another word highlighted.

use std::ops::Range;

use super::cue::{Cue, CueLine};
use crate::{source::tokens, transcript::Transcript};

/// A cue shorter than this is a sign of rolling captions: YouTube holds a finished line in a cue of
/// 10 ms before it scrolls.
const BRIEF_CUE_SECONDS: f64 = 0.05;

/// The most lines that captions keep on the screen.
const MAX_ROWS: usize = 8;

/// Whether a whole file has rolling captions. One repeated line does not show that, since people do
/// say the same thing twice.
pub(super) fn rolls(cues: &[Cue]) -> bool {
    let mut repeating = 0;
    let mut has_sign = false;
    for [before, cue] in cues.array_windows() {
        let count = overlap(before, cue);
        if count > 0 {
            let scrolls = count < cue.lines.len();
            let is_restyled = cue.lines[0].tags != before.lines[before.lines.len() - count].tags;
            has_sign |= scrolls || is_restyled || cue.time.as_ref().is_some_and(is_brief);
            repeating += 1;
        }
    }
    has_sign && repeating * 3 >= cues.len()
}

fn is_brief(time: &Range<f64>) -> bool {
    time.end - time.start < BRIEF_CUE_SECONDS
}

/// Gives the time of a `cue` that only repeats the one `before` to its words, whose lines are
/// `shown` at these places of the speech. A highlight that moves times each word that it visits.
pub(super) fn prolong(
    before: &Cue,
    cue: &Cue,
    shown: &[Range<usize>],
    transcript: &mut Transcript,
) {
    let Some(time) = &cue.time else { return };
    if !is_brief(time) {
        transcript.prolong(time.end);
    }
    let earlier_lines = &before.lines[before.lines.len() - cue.lines.len()..];
    for ((earlier, line), place) in earlier_lines.iter().zip(&cue.lines).zip(shown) {
        if earlier.tags == line.tags {
            continue;
        }
        for (line, time) in [(earlier, &before.time), (line, &cue.time)] {
            if let Some(index) = highlighted_word(line)
                && let Some(time) = time
            {
                transcript.time_word(place.clone(), index, time.clone());
            }
        }
    }
}

/// The index of the one word that stands between two tags, apart from tags around the whole line.
fn highlighted_word(line: &CueLine) -> Option<usize> {
    let text = line.view.text();
    let mut tags = &line.tags[..];
    while tags.len() > 2 && tags[0] == 0 {
        tags = &tags[1..];
    }
    while tags.len() > 2 && tags[tags.len() - 1] == text.len() {
        tags = &tags[..tags.len() - 1];
    }
    let &[start, end] = tags else { return None };
    let words = tokens(text);
    let first = words.partition_point(|word| word.end <= start);
    let after = words.partition_point(|word| word.start < end);
    (after == first + 1).then_some(first)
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
