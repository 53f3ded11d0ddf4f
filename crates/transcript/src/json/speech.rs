//! The speech of one channel of one record, with the times and speakers from all its copies.

use std::{ops::Range, sync::Arc};

use virgule_core::error::Result;
use virgule_text::Language;

use super::{
    layer::{Entry, Joined, Layer},
    unread,
};
use crate::{
    copies::{RepeatedText, Twin, twins, word_keys},
    mapped_text::MappedText,
    revision::Hypothesis,
    source::{count_words, excerpt, range_in, tokens},
    transcript::{Joint, Passage, Transcript},
    word_entries::WordEntry,
};

/// A copy that has this many more words than the speech in one place is no other spelling of it.
const MAX_EXCESS: usize = 20;

/// Seconds by which two times of the same moment may differ.
const TOLERANCE: f64 = 1e-3;

#[derive(Default)]
pub(crate) struct Speech {
    pub channel: Option<Arc<str>>,
    pub language: Option<Language>,
    pub is_partial: bool,
    /// The name of its recording.
    pub name: Option<Arc<str>>,
    pub turn: Option<Arc<str>>,
    pub(super) view: MappedText,
    pub(super) words: Vec<Word>,
    /// The ranges that these repeat are of `view`.
    pub(super) copies: Vec<RepeatedText>,
    pub(super) joint: Joint,
    /// The place in the source and in `view` of each entry that was read as the speech.
    pub(super) segments: Vec<(Range<usize>, Range<usize>)>,
    pub(super) entries: Vec<WordEntry>,
}

/// A run of the speech between spaces.
#[derive(Default)]
pub(super) struct Word {
    pub place: Range<usize>,
    pub time: Option<Range<f64>>,
    /// The time of the segment that it is in.
    pub segment_time: Option<Range<f64>>,
    pub speaker: Option<Arc<str>>,
    hands_over: bool,
}

impl Speech {
    /// Reads some `entries` of `layer` as the speech.
    pub(super) fn new<'a>(layer: &Layer<'a>, entries: &[&Entry<'a>]) -> Self {
        let joined = layer.join(entries);
        let mut speech = Self {
            joint: if layer.are_words { Joint::Space } else { Joint::Line },
            entries: layer.word_entries(entries),
            ..Self::default()
        };
        for place in tokens(joined.view.text()) {
            let mut word = Word { place: place.clone(), ..Word::default() };
            word.learn_from(layer, &joined, place);
            speech.words.push(word);
        }
        for (entry, place) in entries.iter().zip(joined.places) {
            match speech.segments.last_mut() {
                Some((source, segment)) if *source == entry.node.place() => segment.end = place.end,
                _ => speech.segments.push((entry.node.place(), place)),
            }
        }
        Self { view: joined.view, ..speech }
    }

    /// Reads some `entries` of another `layer` as a copy. Those that lie inside one segment of the
    /// speech are a copy of that segment.
    pub(super) fn add_copy<'a>(&mut self, layer: &Layer<'a>, entries: &[&Entry<'a>]) -> Result<()> {
        self.entries.extend(layer.word_entries(entries));
        let groups: Vec<_> =
            entries.chunk_by(|a, b| self.segment_around(a) == self.segment_around(b)).collect();
        for group in groups {
            let joined = layer.join(group);
            let copy = joined.view.text();
            if joined.view.is_blank() {
                continue;
            }
            let mut of = self.segment_around(group[0]).unwrap_or(0..self.view.text().len());
            if layer.list.cumulative
                && count_words(copy) > count_words(&self.view.text()[of.clone()])
            {
                of.start = 0;
            }
            let may_differ = layer.list.may_differ || group[0].is_partial;
            let original = &self.view.text()[of.clone()];
            let twins = twins(original, copy);
            let is_timed = layer.are_words && group.iter().any(|entry| entry.times.start.is_some());
            if !may_differ && is_timed && count_words(copy) > 3 * twins.len() + 3 {
                return Err(unread::error(
                    group[0].node,
                    "these timed words are not the words between the spaces of the text;",
                ));
            }
            if !may_differ && let Some(lost) = lost_words(original, copy, &twins) {
                let entry = joined.entries[joined.overlapping(&range_in(copy, lost)).start];
                let lost = excerpt(lost);
                let problem =
                    format!("{lost} is not in the other copies of the text; mend that, or");
                return Err(unread::error(entry.node, &problem));
            }
            for Twin { word, copy } in twins {
                let place = of.start + word.start..of.start + word.end;
                // A segment may be a piece of a word, and then says nothing of the whole word.
                if let Ok(found) =
                    self.words.binary_search_by_key(&place.start, |word| word.place.start)
                    && self.words[found].place == place
                {
                    self.words[found].learn_from(layer, &joined, copy);
                }
            }
            if !layer.is_reread {
                self.copies.push(RepeatedText { view: joined.view, of, may_differ });
            }
        }
        Ok(())
    }

    fn segment_around(&self, entry: &Entry) -> Option<Range<usize>> {
        let place = entry.node.place();
        let next = self.segments.partition_point(|(source, _)| source.start <= place.start);
        let (source, segment) = self.segments[..next].last()?;
        (place.end <= source.end).then(|| segment.clone())
    }

    /// Gives each word the speaker who was the last to start before it. `starts` are in order.
    pub(super) fn add_speakers(&mut self, starts: &[(f64, Arc<str>)]) {
        for word in self.words.iter_mut().filter(|word| word.speaker.is_none()) {
            if let Some(time) = word.start() {
                let next = starts.partition_point(|(start, _)| *start <= time + TOLERANCE);
                word.speaker = starts.get(next.saturating_sub(1)).map(|(_, name)| name.clone());
            }
        }
    }

    pub(super) fn start(&self) -> Option<f64> {
        self.words.first()?.start()
    }

    pub(super) fn hypothesis(&self) -> Hypothesis<'_> {
        let last =
            self.words.last().and_then(|word| word.time.as_ref().or(word.segment_time.as_ref()));
        let time = self.start().zip(last).map(|(start, last)| start..last.end);
        Hypothesis { text: self.view.text(), time, is_partial: self.is_partial }
    }

    pub(crate) fn add_to(self, transcript: &mut Transcript) -> Result<()> {
        // This holds the start of each passage in `view`, and its place in the transcript.
        let mut added: Vec<(usize, Range<usize>)> = Vec::new();
        let mut start = 0;
        for words in self.words.chunk_by(Word::shares_passage_with) {
            let word = &words[words.len() - 1];
            let passage = Passage {
                view: self.view.slice(start..word.place.end),
                joint: if start == 0 { self.joint } else { Joint::Space },
                time: word.segment_time.clone(),
                exact_time: word.time.clone(),
                speaker: word.speaker.clone(),
                hands_over: word.hands_over,
            };
            added.push((start, transcript.add(passage)?));
            start = word.place.end;
        }
        let moved = |offset: usize| {
            let (start, place) =
                added[..added.partition_point(|(start, _)| *start <= offset)].last()?;
            Some(place.end.min(place.start + offset - start))
        };
        for copy in self.copies {
            if let Some((start, end)) = moved(copy.of.start).zip(moved(copy.of.end)) {
                transcript.repeat(RepeatedText { of: start..end, ..copy })?;
            }
        }
        transcript.entries.extend(self.entries);
        Ok(())
    }
}

impl Word {
    pub(super) fn start(&self) -> Option<f64> {
        self.time.as_ref().or(self.segment_time.as_ref()).map(|time| time.start)
    }

    /// Takes the time and the speaker of the entries that hold this word at `place`.
    fn learn_from(&mut self, layer: &Layer, joined: &Joined, place: Range<usize>) {
        let indices = joined.overlapping(&place);
        let after = place.end..joined.places[indices.end - 1].end;
        let is_last = joined.view.text()[after].trim_start().is_empty();
        let entries = &joined.entries[indices];
        let mut time: Option<Range<f64>> = None;
        let mut is_alone = layer.are_words;
        for entry in entries {
            is_alone &= entry.words <= 1;
            let segment = if layer.are_words { self.segment_time.as_ref() } else { None };
            if let Some(part) = entry.times.range(entry.words, segment) {
                time = Some(time.map_or(part.start, |time| time.start)..part.end);
            }
            self.hands_over |= is_last && entry.hands_over;
        }
        let slot = if is_alone { &mut self.time } else { &mut self.segment_time };
        if time.is_some() {
            *slot = time;
        }
        if let Some(speaker) = entries.iter().find_map(|entry| entry.speaker.clone()) {
            self.speaker = Some(speaker);
        }
    }

    fn shares_passage_with(&self, next: &Self) -> bool {
        self.time.is_none()
            && next.time.is_none()
            && !self.hands_over
            && self.segment_time == next.segment_time
            && self.speaker == next.speaker
    }
}

/// The first part of a `copy` that has words for which the `original` has none.
fn lost_words<'a>(original: &str, copy: &'a str, twins: &[Twin]) -> Option<&'a str> {
    let start = Twin { word: 0..0, copy: 0..0 };
    let end = Twin { word: original.len()..original.len(), copy: copy.len()..copy.len() };
    for (before, after) in [&start].into_iter().chain(twins).zip(twins.iter().chain([&end])) {
        let said = || word_keys(&original[before.word.end..after.word.start]);
        let listed = copy[before.copy.end..after.copy.start].trim();
        let mut rest = word_keys(listed);
        let only_adds = said().all(|word| rest.any(|other| other == word));
        if word_keys(listed).count() > said().count() + if only_adds { 0 } else { MAX_EXCESS } {
            return Some(listed);
        }
    }
    None
}
