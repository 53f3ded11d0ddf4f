//! What the reader of any caption format gives.

use std::{ops::Range, sync::Arc};

use virgule_core::{error::Result, refuse};
use virgule_text::Language;

use crate::{
    mapped_text::MappedText,
    source::range_in,
    transcript::{Joint, Passage},
};

const MAX_CUE_LINES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Cue {
    pub time: Option<Range<f64>>,
    pub lines: Vec<CueLine>,
    /// The language that the file names for it.
    pub language: Option<Language>,
}

/// A line of a cue. Its offsets are those of its view.
#[derive(Clone, Default)]
pub(crate) struct CueLine {
    pub view: MappedText,
    /// Where each named speaker starts.
    pub voices: Vec<(usize, Arc<str>)>,
    /// The place and the time of each tag such as WebVTT's `<00:01.500>`. Rolling captions have
    /// them only where a line is first spoken.
    pub time_tags: Vec<(usize, f64)>,
    /// Where all its tags are.
    pub tags: Vec<usize>,
    /// Whether a space stands before the line.
    pub is_indented: bool,
    /// The same words in other layers.
    pub copies: Vec<MappedText>,
}

impl Cue {
    pub(super) fn new(time: Range<f64>, lines: Vec<CueLine>) -> Self {
        Self { time: Some(time), lines, language: None }
    }

    pub(super) fn start(&self) -> f64 {
        self.time.as_ref().map_or(0., |time| time.start)
    }

    /// Adds `line`, which has this `number` in its file.
    pub(super) fn add(&mut self, line: CueLine, number: usize) -> Result<()> {
        if self.lines.len() == MAX_CUE_LINES {
            refuse!("line {number}: a cue has at most 100,000 lines; give these lines their times");
        }
        self.lines.push(line);
        Ok(())
    }

    /// Drops lines of nothing but tags, and hands a `speaker` named there to the next line.
    pub(super) fn drop_blank_lines(&mut self, speaker: &mut Option<Arc<str>>) {
        self.lines.retain_mut(|line| {
            if line.view.is_blank() {
                *speaker = line.voices.pop().map(|(_, name)| name).or(speaker.take());
                return false;
            }
            if let Some(name) = speaker.take() {
                line.voices.insert(0, (0, name));
            }
            true
        });
    }
}

/// Makes one cue of each run of `cues` that have the same time.
pub(super) fn merge_simultaneous(cues: &mut Vec<Cue>) {
    cues.dedup_by(|cue, before| {
        let is_simultaneous = cue.time == before.time;
        if is_simultaneous {
            before.lines.append(&mut cue.lines);
        }
        is_simultaneous
    });
}

impl CueLine {
    pub(super) fn new(view: MappedText, speaker: Option<Arc<str>>) -> Self {
        let mut line = Self::default();
        line.set_speaker(speaker);
        Self { view, ..line }
    }

    /// Names the speaker of the text that is added next.
    pub(super) fn set_speaker(&mut self, speaker: Option<Arc<str>>) {
        self.voices.extend(speaker.map(|name| (self.view.text().len(), name)));
    }

    /// Records when the text that is added next is spoken.
    pub(super) fn set_time(&mut self, time: f64) {
        self.time_tags.push((self.view.text().len(), time));
    }

    /// A line for each row. A line that has places in it is kept whole.
    pub(super) fn split(&self) -> Vec<Self> {
        if !self.time_tags.is_empty() || self.voices.len() > 1 {
            return vec![self.clone()];
        }
        let rows = |view: &MappedText| -> Vec<MappedText> {
            rows(view).map(|row| view.slice(range_in(view.text(), row))).collect()
        };
        let speaker = self.voices.first().map(|(_, name)| name);
        let mut lines: Vec<_> =
            rows(&self.view).into_iter().map(|row| Self::new(row, speaker.cloned())).collect();
        for copy in &self.copies {
            lines.iter_mut().zip(rows(copy)).for_each(|(line, row)| line.copies.push(row));
        }
        lines
    }

    /// Cuts the line at each voice and each time tag. Its cue has this `time`.
    pub(super) fn passages(&self, time: Option<&Range<f64>>) -> Vec<Passage> {
        let text = self.view.text();
        let mut cuts = vec![0, text.len()];
        cuts.extend(self.voices.iter().map(|(offset, _)| offset));
        cuts.extend(self.time_tags.iter().map(|(offset, _)| offset));
        cuts.sort_unstable();
        // A run of spaces stays with the words before it.
        let filled =
            cuts.array_windows().filter(|&&[start, end]| !text[start..end].trim().is_empty());
        let starts: Vec<_> = filled.map(|[start, _]| *start).chain([text.len()]).collect();

        let mut passages = Vec::new();
        let mut last_voices = None;
        for &[start, end] in starts.array_windows() {
            let voices = self.voices.partition_point(|(offset, _)| *offset <= start);
            let has_same_voice = last_voices.replace(voices) == Some(voices);
            passages.push(Passage {
                view: self.view.slice(start..end),
                joint: if has_same_voice { Joint::None } else { Joint::Line },
                time: time.cloned(),
                exact_time: time.and_then(|cue| self.tagged_time(start, cue)),
                speaker: self.voices[..voices].last().map(|(_, name)| name.clone()),
                hands_over: false,
            });
        }
        passages
    }

    /// The time between the two tags around `offset`, or between a tag and an end of the `cue`.
    fn tagged_time(&self, offset: usize, cue: &Range<f64>) -> Option<Range<f64>> {
        let next = self.time_tags.partition_point(|(place, _)| *place <= offset);
        let start = self.time_tags[..next].last().map_or(cue.start, |(_, time)| *time);
        let end = self.time_tags.get(next).map_or(cue.end, |(_, time)| *time);
        (!self.time_tags.is_empty()).then_some(start..end.max(start))
    }
}

/// The rows that a player shows for a line.
pub(super) fn rows(view: &MappedText) -> impl Iterator<Item = &str> {
    view.text().split('\n').filter(|row| !row.trim().is_empty())
}
