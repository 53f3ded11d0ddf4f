//! What the reader of any caption format gives.

use std::{ops::Range, sync::Arc};

use virgule_core::{error::Result, refuse};
use virgule_text::Language;

use crate::{
    mapped_text::MappedText,
    source::range_in,
    timeline::Span,
    transcript::{Joint, Passage},
};

const MAX_CUE_LINES: usize = 100_000;

/// Takes each cue as it is read.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(Cue) -> Result<()>;

#[derive(Clone, Default)]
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

    /// The rows that a player shows for this line. A line that has places in it is kept whole.
    pub(super) fn rows(&self) -> Vec<Self> {
        if !self.time_tags.is_empty() || self.voices.len() > 1 {
            return vec![self.clone()];
        }
        let rows = |view: &MappedText| -> Vec<MappedText> {
            let filled = view.text().split('\n').filter(|row| !row.trim().is_empty());
            filled.map(|row| view.slice(range_in(view.text(), row))).collect()
        };
        let speaker = self.voices.first().map(|(_, name)| name);
        let mut lines: Vec<_> =
            rows(&self.view).into_iter().map(|row| Self::new(row, speaker.cloned())).collect();
        for copy in &self.copies {
            lines.iter_mut().zip(rows(copy)).for_each(|(line, row)| line.copies.push(row));
        }
        lines
    }

    /// A passage for each voice in the line, whose cue has this `time`.
    pub(super) fn passages(&self, time: Option<&Range<f64>>) -> Vec<Passage> {
        let mut spans = self.spans(time).into_iter().peekable();
        let mut passages = Vec::new();
        let mut start = 0;
        let mut speaker = None;
        let voices = self.voices.iter().map(|(offset, name)| (*offset, Some(name.clone())));
        for (end, next_speaker) in voices.chain([(self.view.text().len(), None)]) {
            let mut passage = Passage {
                view: self.view.slice(start..end),
                joint: Joint::Line,
                time: time.cloned(),
                speaker,
                ..Passage::default()
            };
            while let Some(Span { place, time }) = spans.next_if(|span| span.place.start < end) {
                let place = place.start - start..place.end.min(end) - start;
                passage.spans.push(Span { place, time });
            }
            if !passage.view.is_blank() {
                passages.push(passage);
            }
            start = end;
            speaker = next_speaker;
        }
        passages
    }

    /// The text between each two time tags, or between a tag and the start or end of the `cue`.
    fn spans(&self, cue: Option<&Range<f64>>) -> Vec<Span> {
        let Some(cue) = cue else { return Vec::new() };
        if self.time_tags.is_empty() {
            return Vec::new();
        }
        let text = self.view.text();
        let bounds = [&[(0, cue.start)], &self.time_tags[..], &[(text.len(), cue.end)]].concat();
        let span = |&[(from, start), (to, end)]: &[(usize, f64); 2]| Span {
            place: range_in(text, text[from..to].trim()),
            time: start..end.max(start),
        };
        bounds.array_windows().map(span).filter(|span| !span.place.is_empty()).collect()
    }
}
