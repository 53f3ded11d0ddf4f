//! Divides captions that have several languages into a text for each.

use std::collections::HashMap;

use whatlang::Lang;

use super::cue::{Cue, CueLine, rows};
use crate::language::{MAX_SAMPLE, likeliest_language, other_language};

/// Returns the cues of each text, and whether the texts say the same thing at the same time.
pub(super) fn divide(cues: Vec<Cue>) -> (Vec<Vec<Cue>>, bool) {
    let mut tracks: Vec<Vec<Cue>> = Vec::new();
    let mut indices: HashMap<_, usize> = HashMap::new();
    for cue in cues {
        if let Some(&index) = indices.get(&cue.language) {
            tracks[index].push(cue);
        } else if !cue.lines.is_empty() {
            indices.insert(cue.language.clone(), tracks.len());
            tracks.push(vec![cue]);
        }
    }
    if let [cues] = &tracks[..]
        && let Some(language) = lower_language(cues)
    {
        let (upper, lower) = cues.iter().map(|cue| split_rows(cue, language)).unzip();
        return (vec![upper, lower], true);
    }
    let start_together = tracks.array_windows().any(|[a, b]| a[0].start() == b[0].start());
    (tracks, start_together)
}

/// The language of the lower rows, if most cues have some and the upper rows are in another.
fn lower_language(cues: &[Cue]) -> Option<Lang> {
    let mut upper = String::new();
    let mut lower = String::new();
    let mut filled = 0;
    let mut with_several_rows = 0;
    // Rolling captions show the last row again above the next.
    let mut last_row = "";
    for cue in cues {
        let mut rows = cue.lines.iter().flat_map(|line| rows(&line.view));
        let Some(first) = rows.next() else { continue };
        filled += 1;
        let last = rows.last();
        if first != last_row
            && let Some(last) = last
        {
            with_several_rows += 1;
            if upper.len() < MAX_SAMPLE {
                upper.extend([first, " "]);
                lower.extend([last, " "]);
            }
        }
        last_row = last.unwrap_or(first);
    }
    if with_several_rows < 2 || with_several_rows * 3 < filled * 2 {
        return None;
    }
    other_language(&upper, &lower)
}

/// The upper rows of `cue`, and the lower ones. Only an odd row in the middle goes by its words.
fn split_rows(cue: &Cue, lower_language: Lang) -> (Cue, Cue) {
    let mut upper: Vec<_> = cue.lines.iter().flat_map(CueLine::split).collect();
    let half = upper.len() / 2;
    let is_middle_upper =
        upper.len() % 2 == 1 && likeliest_language(upper[half].view.text()) != Some(lower_language);
    let lower = upper.split_off(half + usize::from(is_middle_upper));
    let with_lines = |lines| Cue { time: cue.time.clone(), lines, language: None };
    (with_lines(upper), with_lines(lower))
}
