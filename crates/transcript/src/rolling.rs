//! Captions that show a line again: scrolled up above the next, or with another word highlighted.

use super::subtitles::Cue;

/// A cue shorter than this is a sign of rolling captions: YouTube holds a finished line in a cue of
/// 10 ms before it scrolls.
const BRIEF_CUE_SECONDS: f64 = 0.05;

/// The most lines that captions keep on the screen.
const MAX_ROWS: usize = 8;

/// For each cue, counts how many of its first lines repeat the last lines of the cue before. All
/// counts are 0 unless the whole file has rolling captions, since people do say the same thing
/// twice.
pub(super) fn repeated_lines(cues: &[Cue]) -> Vec<usize> {
    let mut repeats = vec![0; cues.len()];
    let mut rolls = false;
    for (index, (before, cue)) in cues.iter().zip(cues.iter().skip(1)).enumerate() {
        let count = overlap(before, cue);
        repeats[index + 1] = count;
        if count > 0 {
            let scrolls = count < cue.lines.len();
            let is_restyled = cue.lines[0].tags != before.lines[before.lines.len() - count].tags;
            rolls |= scrolls || is_restyled || cue.time.end - cue.time.start < BRIEF_CUE_SECONDS;
        }
    }
    let repeating = repeats.iter().filter(|&&count| count > 0).count();
    if !rolls || repeating * 3 < cues.len() {
        repeats.fill(0);
    }
    repeats
}

fn overlap(before: &Cue, cue: &Cue) -> usize {
    let repeats = |&count: &usize| {
        let earlier = &before.lines[before.lines.len() - count..];
        earlier.iter().zip(&cue.lines).all(|(earlier, line)| {
            let words = line.view.text().split_whitespace();
            line.time_tags.is_empty() && words.eq(earlier.view.text().split_whitespace())
        })
    };
    (1..=before.lines.len().min(cue.lines.len()).min(MAX_ROWS)).rev().find(repeats).unwrap_or(0)
}
