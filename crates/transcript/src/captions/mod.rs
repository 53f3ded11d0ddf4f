//! Turns the cues of any caption format into speech.

pub(super) mod ass;
mod cue;
pub(super) mod log;
pub(super) mod lrc;
mod markup;
mod rolling;
pub(super) mod srt;
pub(super) mod timed_lines;
mod tracks;
mod ttml_time;
pub(super) mod xml;

use std::ops::Range;

use cue::Cue;
use virgule_core::error::Result;

use crate::{
    copies::RepeatedText,
    format::Format,
    source::{count_words, filled_lines},
    transcript::{Joint, Transcript, check_size},
};

/// Reads a `source` in this `format`, whose cues `find_cues` gives.
pub(super) fn read(
    source: &str,
    format: Format,
    find_cues: fn(&str) -> Result<Vec<Cue>>,
) -> Result<Transcript> {
    check_size(filled_lines(source).count())?;
    let mut cues = find_cues(source)?;
    let mut speaker = None;
    cues.iter_mut().for_each(|cue| cue.drop_blank_lines(&mut speaker));
    let is_sorted_by_time = may_sort(&cues, format);

    let mut transcript = Transcript::default();
    let (tracks, has_translation) = tracks::divide(cues);
    transcript.recordings = if has_translation { tracks.len() } else { 1 };
    for mut cues in tracks {
        if is_sorted_by_time {
            cues.sort_by(|a, b| a.start().total_cmp(&b.start()));
        }
        transcript.set_language(cues[0].language.clone());
        add_text(&cues, &mut transcript)?;
        transcript.end_text();
    }
    Ok(transcript)
}

/// Some formats let cues stand in any order. In the others, cues that cover the same time twice are
/// of two recordings, and keep the order of the file. So do cues without times.
fn may_sort(cues: &[Cue], format: Format) -> bool {
    let times: Option<Vec<_>> = cues.iter().map(|cue| cue.time.as_ref()).collect();
    let Some(mut times) = times else { return false };
    times.sort_by(|a, b| a.start.total_cmp(&b.start));
    let overlaps = times.array_windows().filter(|[before, time]| time.start < before.end);
    matches!(format, Format::Xml | Format::Ass | Format::Lrc) || overlaps.count() * 10 < times.len()
}

fn add_text(cues: &[Cue], transcript: &mut Transcript) -> Result<()> {
    let rolls = rolling::rolls(cues);
    let are_pieces = are_pieces(cues);
    // This holds the range in the speech of each line of the previous cue.
    let mut shown: Vec<Range<usize>> = Vec::new();
    let mut before = &Cue::default();
    for cue in cues {
        let repeated = if rolls { rolling::overlap(before, cue) } else { 0 };
        shown.drain(..shown.len() - repeated);
        if repeated > 0 && repeated == cue.lines.len() {
            rolling::prolong(before, cue, &shown, transcript);
        }
        for (index, line) in cue.lines.iter().enumerate() {
            let mut copies = line.copies.clone();
            if index < repeated {
                copies.push(line.view.clone());
            } else {
                let mut places = Vec::new();
                for mut passage in line.passages(cue.time.as_ref()) {
                    if are_pieces && passage.joint == Joint::Line {
                        passage.joint = if line.is_indented { Joint::Space } else { Joint::None };
                        passage.exact_time = passage.time.take();
                    }
                    places.push(transcript.add(passage)?);
                }
                shown.push(places[0].start..places[places.len() - 1].end);
            }
            for view in copies {
                let of = shown[index].clone();
                transcript.repeat(RepeatedText { view, of, may_differ: false })?;
            }
        }
        before = cue;
    }
    Ok(())
}

/// Whether each cue is a word or a piece of one, as whisper.cpp writes them on request. A cue that
/// starts a word then begins with a space.
fn are_pieces(cues: &[Cue]) -> bool {
    let lines = || cues.iter().flat_map(|cue| &cue.lines);
    cues.iter().all(|cue| cue.lines.len() <= 1)
        && lines().all(|line| count_words(line.view.text()) <= 1)
        && lines().filter(|line| line.is_indented).count() * 5 >= lines().count()
}
