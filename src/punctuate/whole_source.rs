//! Punctuates a source that is read whole. Its spoken text is punctuated once, and the edits are
//! applied to every copy of that text in the file.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use virgule_core::{
    error::Result,
    message::{Message, Setting},
    monitor::{Monitor, Progress, Unit},
    refuse,
};
use virgule_transcript::{
    Edit, EditList, Format, Transcript, Unaligned, rename_speakers, speakers_not_renamed,
};

use super::{
    edits::FinishedPiece,
    language::LanguageChooser,
    options::{Layout, Options},
    out_field,
    output::LocatedPiece,
    pipeline::Pipeline,
};

pub(crate) const NO_TIMES: &str =
    "subtitles and timestamps need times, and this format or file has none; choose another layout";

/// The number of bytes of spoken text that are passed to the members at once.
const STEP: usize = 1 << 13;

/// The most texts that are read side by side.
const MAX_LANES: usize = 64;

/// Where speakers overlap, subtitles stay with a sentence until it pauses for this many seconds, or
/// until the other speaker's words have waited for that many.
const PAUSE: f64 = 0.5;
const MAX_WAIT: f64 = 3.;

pub(crate) struct WholeSource<'a> {
    pub source: &'a str,
    pub options: &'a Options,
    pub languages: Arc<LanguageChooser>,
    pub transcript: Arc<Transcript>,
    lines_before: usize,
    order: Order,
    lanes: Vec<Lane>,
}

impl<'a> WholeSource<'a> {
    /// Finds the speech in `source`, which comes after `lines_before` lines of the input.
    pub(crate) fn read(
        source: &'a str,
        lines_before: usize,
        languages: Arc<LanguageChooser>,
        options: &'a Options,
    ) -> Result<Self> {
        let shape = options.json_shape.as_ref();
        let transcript = Arc::new(Transcript::read(source, options.format, shape, lines_before)?);
        if options.layout.is_subtitles() && transcript.recordings > 1 {
            let count = transcript.recordings;
            refuse!(Setting::Layout => "this has {count} recordings; split it to make subtitles");
        } else if options.needs_times() && !transcript.has_times() && !transcript.ends.is_empty() {
            refuse!(Setting::Layout => "{NO_TIMES}");
        }
        let order = Order::of(source, &transcript, options);
        let mut lanes = Vec::new();
        for texts in order.lanes(&transcript) {
            let pipeline = Pipeline::new(&languages, options, Some(transcript.clone()))?;
            lanes.push(Lane { pipeline, texts, fed: 0, ready: VecDeque::new() });
        }
        Ok(Self { source, options, languages, transcript, lines_before, order, lanes })
    }

    /// Schedules the first words, so that they can share a batch with those of other sources.
    #[cfg(feature = "cli")]
    pub(crate) fn schedule(&mut self) -> Result<&mut super::pipeline::Scheduler> {
        let lane = &mut self.lanes[0];
        lane.feed(&self.transcript);
        lane.pipeline.schedule()?;
        Ok(&mut lane.pipeline.scheduler)
    }

    /// Passes each piece to `visit` as soon as it is finished, so that none has to be kept. Returns
    /// the edits to the source and the advice.
    pub(crate) fn punctuate(
        self,
        progress: Option<&(Monitor, String)>,
        mut visit: impl FnMut(LocatedPiece, &Transcript) -> Result<()>,
    ) -> Result<(EditList, Vec<Message>)> {
        let Self { source, options, languages, transcript, lines_before, order, mut lanes } = self;
        let transcript = &*transcript;
        let speech = &transcript.speech;
        let size = speech.text().len();
        let progress = match progress {
            Some((monitor, label)) if size > STEP => {
                Some(monitor.progress(label, Unit::Bytes, 0, size as u64))
            }
            _ => None,
        };
        let mut spoken = EditList::default();
        // This holds the lane that is in the middle of a sentence, and when its last word ended.
        let mut speaking: Option<(usize, f64)> = None;
        loop {
            lanes.iter_mut().try_for_each(|lane| lane.fill(transcript, progress.as_ref()))?;
            let key =
                |index: usize| Some(order.key(transcript, lanes[index].ready.front()?.piece.start));
            let filled = (0..lanes.len()).filter_map(|index| Some((index, key(index)?)));
            let Some((mut next, earliest)) = filled.min_by(|(_, a), (_, b)| a.total_cmp(b)) else {
                break;
            };
            if let Some((index, stopped)) = speaking
                && key(index)
                    .is_some_and(|time| time < stopped + PAUSE && time < earliest + MAX_WAIT)
            {
                next = index;
            }
            let finished = lanes[next].ready.pop_front().expect("the lane has a key");
            if matches!(order, Order::Time) && options.layout.is_subtitles() {
                let goes_on = !finished.ends_sentence() && !finished.ends_turn();
                speaking = if goes_on {
                    finished.time.as_ref().map(|time| (next, time.end))
                } else {
                    None
                };
            }
            let start = finished.piece.start;
            for Edit { range, text, .. } in &finished.edits {
                spoken.push(Edit::new(start + range.start..start + range.end, text));
            }
            let located = LocatedPiece {
                source: speech.locate(finished.word_range()),
                text: transcript.text_at(start),
                finished,
            };
            visit(located, transcript)?;
        }

        if languages.named(transcript.language_at(0)).is_none() && size > 0 {
            languages.observe(speech.text());
            languages.conclude();
        }
        let (edits, mut messages) = source_edits(transcript, source, lines_before, spoken, options);
        let mut advice = lanes.swap_remove(0).pipeline.advice;
        advice.lacks_speakers &= lanes.iter().all(|lane| lane.pipeline.advice.lacks_speakers);
        if options.layout == Layout::Source {
            transcript.unread.iter().for_each(|warning| advice.warn(warning.clone()));
            for name in
                speakers_not_renamed(source, options.format, transcript, &options.vocabulary)?
            {
                advice.warn(Message::new(format!(
                    "the speaker {name:?} is not renamed, because this file has no field for the \
                     new name; choose another layout"
                )));
            }
        }
        advice.finish();
        messages.extend(advice.take());
        let edits = rename_speakers(source, options.format, edits, &options.vocabulary)?;
        Ok((out_field::redirect(source, edits, lines_before, options)?, messages))
    }
}

/// Carries the `spoken` edits to every copy of the speech in `source`. Also returns a warning for
/// each record whose copies differ, or one for a whole document.
pub(crate) fn source_edits(
    transcript: &Transcript,
    source: &str,
    lines_before: usize,
    spoken: EditList,
    options: &Options,
) -> (EditList, Vec<Message>) {
    let replaces = options.repunctuate || options.recase;
    let (edits, mut unaligned) = transcript.source_edits(source, options.format, spoken, replaces);
    unaligned.sort_by_key(|copy| copy.offset);
    let fate = if options.layout == Layout::Source { "as they are" } else { "out" };
    let share_record = |a: &Unaligned, b: &Unaligned| {
        !options.format.has_records() || !source[a.offset..b.offset].contains('\n')
    };
    let mut warnings = Vec::new();
    let mut line = lines_before + 1;
    let mut counted = 0;
    for copies in unaligned.chunk_by(share_record) {
        line += source[counted..copies[0].offset].matches('\n').count();
        counted = copies[0].offset;
        let words: usize = copies.iter().map(|copy| copy.words).sum();
        warnings.push(Message::new(format!(
            "warning: line {line}: the copies of the text differ; {words} word(s) that are not in \
             a segment's text were left {fate}"
        )));
    }
    (edits, warnings)
}

/// The order in which the words of different texts come out. The channels of a recording are texts
/// of their own, but their words take turns.
#[derive(Clone, Copy)]
enum Order {
    Speech,
    Source,
    Time,
}

impl Order {
    fn of(source: &str, transcript: &Transcript, options: &Options) -> Self {
        // A recogniser's whole reply is often one line, and so a single record.
        let has_several_records = options.format.has_records() && source.trim().contains('\n');
        if options.format == Format::Ctm && !options.layout.is_subtitles() {
            Self::Source
        } else if transcript.recordings == 1 && transcript.ends.len() > 1 && !has_several_records {
            Self::Time
        } else {
            Self::Speech
        }
    }

    fn key(self, transcript: &Transcript, offset: usize) -> f64 {
        match self {
            Self::Speech => offset as f64,
            Self::Source => transcript.speech.locate(offset..offset + 1).start as f64,
            Self::Time => transcript.time_of(offset..offset).map_or(0., |time| time.start),
        }
    }

    /// Divides the texts into one or more lists, in each of which no two texts overlap.
    fn lanes(self, transcript: &Transcript) -> Vec<VecDeque<Text>> {
        let mut lanes = vec![VecDeque::new()];
        let mut ends = vec![f64::NEG_INFINITY];
        let whole = transcript.texts().map(|rest| Text::new(rest, false));
        let interjections =
            transcript.interjections.iter().map(|turn| Text::new(turn.clone(), true));
        let mut texts: Vec<_> = whole.chain(interjections).collect();
        texts.sort_by_key(|text| text.rest.start);
        for text in texts {
            let start = self.key(transcript, text.rest.start);
            let free = ends.iter().position(|&end| end <= start);
            let lane = free.unwrap_or(ends.len().min(MAX_LANES - 1));
            if lane == ends.len() {
                ends.push(start);
                lanes.push(VecDeque::new());
            }
            ends[lane] = self
                .key(transcript, transcript.speech.text().floor_char_boundary(text.rest.end - 1));
            lanes[lane].push_back(text);
        }
        lanes
    }
}

/// A text of the source. An interjection is one too, so that the sentence around it can go on.
struct Text {
    /// The part of the speech that has not been read yet.
    rest: Range<usize>,
    is_interjection: bool,
    has_started: bool,
}

impl Text {
    fn new(rest: Range<usize>, is_interjection: bool) -> Self {
        Self { rest, is_interjection, has_started: false }
    }
}

/// Some texts that are punctuated one after another.
struct Lane {
    pipeline: Pipeline,
    texts: VecDeque<Text>,
    /// The bytes that the pipeline has been given since it last ran.
    fed: usize,
    ready: VecDeque<FinishedPiece>,
}

impl Lane {
    /// Reads on until a piece is ready or no text is left.
    fn fill(&mut self, transcript: &Transcript, progress: Option<&Progress>) -> Result<()> {
        while self.ready.is_empty() && (self.fed > 0 || !self.texts.is_empty()) {
            self.feed(transcript);
            let finished = self.pipeline.take_finished()?.into_iter();
            self.ready.extend(finished.filter(|finished| !finished.piece.text.is_empty()));
            if let Some(progress) = progress {
                progress.advance(self.fed as u64, "");
            }
            self.fed = 0;
        }
        Ok(())
    }

    /// Gives the pipeline the rest of a step.
    fn feed(&mut self, transcript: &Transcript) {
        let speech = transcript.speech.text();
        while self.fed < STEP
            && let Some(text) = self.texts.front_mut()
        {
            let Range { start, end } = text.rest;
            if !text.has_started {
                self.pipeline.intake.start_text(start, transcript.language_at(start));
                text.has_started = true;
            }
            let stop = speech.ceil_char_boundary(start + STEP - self.fed).min(end);
            if text.is_interjection {
                self.pipeline.intake.push(&speech[start..stop]);
            } else {
                self.pipeline.intake.push(&transcript.without_interjections(start..stop));
            }
            self.fed += stop - start;
            text.rest.start = stop;
            if stop == end {
                self.texts.pop_front();
                self.pipeline.intake.end_text();
            }
        }
    }
}
