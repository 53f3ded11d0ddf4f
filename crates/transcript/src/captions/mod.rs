//! Turns the cues of any caption format into speech.
//!
//! A source is read several times, so that the cues of a file that is in order are never all held.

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

use cue::{Cue, Emit};
use tracks::TrackSurvey;
use virgule_core::error::Result;

use crate::{
    copies::RepeatedText,
    source::count_words,
    transcript::{Joint, Passage, Transcript, check_size},
};

/// Emits each cue of a source.
type CueReader = fn(&str, Emit) -> Result<()>;

/// Emits the same cues each time that it is called.
type Replay<'a> = &'a dyn Fn(Emit) -> Result<()>;

/// Reads a format whose cues may stand in any order.
pub(super) fn read_by_time(source: &str, reader: CueReader) -> Result<Transcript> {
    read(source, reader, |_| true)
}

/// Reads a format whose cues should stand in order. Those that do not are sorted, unless they
/// cover the same time twice, as two recordings in one file do.
pub(super) fn read_in_sequence(source: &str, reader: CueReader) -> Result<Transcript> {
    read(source, reader, |times| {
        let overlaps = times.array_windows().filter(|[before, time]| time.start < before.end);
        overlaps.count() * 10 < times.len()
    })
}

/// `may_sort` is given the times of the cues as they would be if sorted.
fn read(
    source: &str,
    reader: CueReader,
    may_sort: fn(&[Range<f64>]) -> bool,
) -> Result<Transcript> {
    let in_file_order = |emit: Emit| {
        let mut speaker = None;
        reader(source, &mut |mut cue| {
            cue.drop_blank_lines(&mut speaker);
            emit(cue)
        })
    };
    let mut times = Vec::new();
    let mut tracks = TrackSurvey::default();
    in_file_order(&mut |cue| {
        tracks.observe(&cue)?;
        times.push(cue.time);
        check_size(times.len())
    })?;
    // Cues without times have only the order of the file.
    let mut times: Vec<_> = times.into_iter().collect::<Option<_>>().unwrap_or_default();
    let is_in_order = times.is_sorted_by_key(|time| time.start);
    times.sort_by(|a, b| a.start.total_cmp(&b.start));
    if is_in_order || !may_sort(&times) {
        return read_tracks(&in_file_order, tracks);
    }

    let mut cues = Vec::new();
    in_file_order(&mut |cue| {
        cues.push(cue);
        Ok(())
    })?;
    let start = |cue: &Cue| cue.time.as_ref().map_or(0., |time| time.start);
    cues.sort_by(|a, b| start(a).total_cmp(&start(b)));
    read_tracks(&|emit| cues.iter().cloned().try_for_each(emit), tracks)
}

fn read_tracks(cues: Replay, survey: TrackSurvey) -> Result<Transcript> {
    let mut transcript = Transcript::default();
    let tracks = survey.tracks();
    transcript.recordings = if survey.has_translation() { tracks.len() } else { 1 };
    for track in tracks {
        transcript.set_language(track.language());
        let selected = |emit: Emit| cues(&mut |cue| track.select(cue).map_or(Ok(()), &mut *emit));
        read_text(&selected, &mut transcript)?;
        transcript.end_text();
    }
    Ok(transcript)
}

fn read_text(cues: Replay, transcript: &mut Transcript) -> Result<()> {
    let mut rolling = rolling::Survey::default();
    let mut pieces = PieceSurvey::default();
    let mut before = Cue::default();
    cues(&mut |cue| {
        rolling.observe(&before, &cue);
        pieces.observe(&cue);
        before = cue;
        Ok(())
    })?;

    // This holds the range in the speech of each line of the previous cue.
    let mut shown: Vec<Range<usize>> = Vec::new();
    before = Cue::default();
    cues(&mut |cue| {
        let repeated = if rolling.rolls() { rolling::overlap(&before, &cue) } else { 0 };
        shown.drain(..shown.len() - repeated);
        if repeated > 0 && repeated == cue.lines.len() {
            rolling::prolong(&before, &cue, &shown, transcript);
        }
        for (index, line) in cue.lines.iter().enumerate() {
            let mut copies = line.copies.clone();
            if index < repeated {
                copies.push(line.view.clone());
            } else {
                let mut places = Vec::new();
                for mut passage in line.passages(cue.time.as_ref()) {
                    if pieces.are_pieces() {
                        passage = as_piece(passage, line.is_indented);
                    }
                    places.push(transcript.add(passage)?);
                }
                shown.push(places[0].start..places[places.len() - 1].end);
            }
            for view in copies {
                transcript.repeat(RepeatedText {
                    view,
                    of: shown[index].clone(),
                    may_differ: false,
                })?;
            }
        }
        before = cue;
        Ok(())
    })
}

fn as_piece(passage: Passage, starts_word: bool) -> Passage {
    Passage {
        joint: if starts_word { Joint::Space } else { Joint::None },
        speaker: passage.speaker,
        ..Passage::of_word(passage.view, passage.time)
    }
}

/// Tells whether each cue is a word or a piece of one, as whisper.cpp writes them on request. A cue
/// that starts a word then begins with a space.
#[derive(Default)]
struct PieceSurvey {
    lines: usize,
    indented: usize,
    has_several_words: bool,
}

impl PieceSurvey {
    fn observe(&mut self, cue: &Cue) {
        for line in &cue.lines {
            self.lines += 1;
            self.indented += usize::from(line.is_indented);
            self.has_several_words |= cue.lines.len() > 1 || count_words(line.view.text()) > 1;
        }
    }

    fn are_pieces(&self) -> bool {
        !self.has_several_words && self.indented * 5 >= self.lines
    }
}
