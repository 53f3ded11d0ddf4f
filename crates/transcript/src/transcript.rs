//! The speech that the readers find in a file, with its times, its speakers and its copies.

use std::{ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Message, refuse};
use virgule_text::{Language, NEW_SPEAKER, check_token_lengths};

use super::{
    EditList, Format, MappedText, ass, captions, columns,
    edit::writes_digits,
    json::{self, JsonSource},
    line_at, range_in, recogniser, subtitles, timed_lines,
    timeline::{TimedRange, Timeline},
    unread,
    word_entries::{self, WordEntry},
    xml,
};

/// Seconds of silence that start a new paragraph.
const LONG_PAUSE: f64 = 2.;

/// Seconds of silence that end a sentence.
const SENTENCE_SILENCE: f64 = 5.;

/// The most bytes in a source, so that an offset fits in 32 bits.
const MAX_SOURCE: usize = 2 << 30;

/// The most passages and copies in a file. Each costs memory, however short it is.
const MAX_PARTS: usize = 6_000_000;

/// The speech in a file.
#[derive(Default)]
pub struct Transcript {
    /// The spoken text, without its further copies. A blank line stands for a long pause.
    pub speech: MappedText,
    /// Where in `speech` each recording, channel or record ends. A model's context never crosses
    /// one of these offsets.
    pub ends: Vec<usize>,
    /// The number of recordings, in a format that can hold several.
    pub recordings: usize,
    /// A warning for each copy of the words that will not be edited.
    pub unread: Vec<Message>,
    pub(super) entries: Vec<WordEntry>,
    repeats: Vec<RepeatedText>,
    timeline: Timeline,
    /// Where in `speech` each silence that ends a sentence begins. They are in order.
    long_silences: Vec<usize>,
    /// The speakers and the languages, each with the offset in `speech` from which it applies.
    speakers: Vec<(usize, Option<Arc<str>>)>,
    languages: Vec<(usize, Option<Language>)>,
    parts: usize,
    last: LastPassage,
}

/// What is known about the last passage of the text that is being read.
#[derive(Default)]
struct LastPassage {
    end: Option<f64>,
    speaker: Option<String>,
    ends_turn: bool,
}

/// A second copy of some words in a file. The words are read only once, but every copy is edited.
pub(super) struct RepeatedText {
    pub view: MappedText,
    /// The range of the transcript's speech that this text repeats.
    pub of: Range<usize>,
}

/// What a format knows about a passage besides its words.
#[derive(Default)]
pub(super) struct PassageContext {
    pub time: Option<Range<f64>>,
    pub speaker: Option<String>,
    /// Whether it is the rest of the word before it.
    pub continues_word: bool,
    /// Whether another speaker, who has no name, takes over after it.
    pub ends_turn: bool,
    /// Where in the passage each timed word is, and when it starts and ends. They are in order.
    pub word_times: Vec<TimedRange>,
}

impl PassageContext {
    /// The context of a passage that is a single word, or a part of one.
    pub(super) fn of_word(word: &MappedText, time: Option<Range<f64>>) -> Self {
        let word_times = time.iter().map(|time| (0..word.text().len(), time.clone())).collect();
        Self { time, word_times, ..Self::default() }
    }
}

impl Transcript {
    /// Finds the speech in `source`. `field` names the field of a JSON record that holds the text.
    /// `lines_before` counts the lines already read, for a format that can be read a line at a
    /// time.
    pub fn read(
        source: &str,
        format: Format,
        field: Option<&str>,
        lines_before: usize,
    ) -> Result<Self> {
        if source.len() > MAX_SOURCE {
            refuse!("one call reads at most 2 GiB; pass the text through a stream");
        }
        let mut transcript = Self::default();
        let own = &mut transcript;
        match format {
            Format::Text => own.speech = MappedText::of(source, 0..source.len()),
            Format::Srt => captions::read(source, subtitles::read_srt, own)?,
            Format::WebVtt => captions::read(source, subtitles::read_webvtt, own)?,
            Format::Xml => captions::read(source, xml::read, own)?,
            Format::Ass => captions::read(source, ass::read, own)?,
            Format::Sbv => captions::read(source, timed_lines::read_sbv, own)?,
            Format::Lrc => captions::read(source, timed_lines::read_lrc, own)?,
            Format::Tsv => captions::read(source, timed_lines::read_tsv, own)?,
            Format::Ctm => columns::read_ctm(source, own)?,
            Format::Kaldi => columns::read_kaldi(source, own)?,
            Format::Json | Format::JsonLines => {
                let json = JsonSource::new(source, lines_before);
                match field {
                    Some(field) => json::read_field(&json, field, own)?,
                    None => recogniser::read(&json, format, own)?,
                }
                own.unread = unread::warnings(&json, own.speech.text());
            }
        }
        transcript.end_text();
        for text in transcript.texts() {
            check_token_lengths(&transcript.speech.text()[text.clone()], |offset| {
                let place = transcript.speech.locate(text.start + offset..text.end);
                lines_before + line_at(source, place.start)
            })?;
        }
        Ok(transcript)
    }

    /// The range in `speech` of each text.
    pub fn texts(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
    }

    /// When the word at `offset` of the speech starts and ends, in seconds. The times of a cue or
    /// a segment do not count, since they say nothing about any one word.
    pub fn word_time_at(&self, offset: usize) -> Option<Range<f64>> {
        self.timeline.word_at(offset)
    }

    /// When a `range` of the speech is spoken. Words that have no times of their own share out the
    /// time of their cue or segment by their lengths.
    pub fn time_of(&self, range: Range<usize>) -> Option<Range<f64>> {
        let start = self.timeline.estimate(range.start, false)?;
        let end = (!range.is_empty()).then(|| self.timeline.estimate(range.end, true));
        Some(start..end.flatten().unwrap_or(start))
    }

    pub fn has_times(&self) -> bool {
        !self.timeline.is_empty()
    }

    pub fn speaker_at(&self, offset: usize) -> Option<&Arc<str>> {
        applying_at(&self.speakers, offset)
    }

    /// Whether a silence that ends a sentence follows a passage that ends within `range`.
    pub fn has_long_silence_in(&self, range: Range<usize>) -> bool {
        let next = self.long_silences.partition_point(|&offset| offset < range.start);
        self.long_silences.get(next).is_some_and(|offset| range.contains(offset))
    }

    pub fn language_at(&self, offset: usize) -> Option<&Language> {
        applying_at(&self.languages, offset)
    }

    /// Converts the `spoken` edits of the speech into edits of every copy of it in the `source`.
    /// Also returns the number of words in the copies that the speech does not have. With
    /// `replaces`, a copy's own marks and capitals give way to those of the speech.
    pub fn source_edits(
        &self,
        source: &str,
        format: Format,
        mut spoken: EditList,
        replaces: bool,
    ) -> (EditList, usize) {
        spoken.sort();
        let (mut edits, mut joins_words) = (EditList::default(), false);
        let mut carry = |view: &MappedText, edit| {
            for mut edit in view.to_source_edits(&edit) {
                edit.text = format.escape(&edit.text, &source[edit.range.clone()]);
                edits.push(edit);
            }
        };
        for edit in spoken.iter() {
            joins_words |= writes_digits(&edit);
            carry(&self.speech, edit);
        }
        let copy = |repeat: &RepeatedText| {
            repeat.copy_edits(self.speech.text(), &spoken, replaces, |it| carry(&repeat.view, it))
        };
        let unaligned = self.repeats.iter().map(copy).sum();
        edits.sort();
        if joins_words {
            edits = word_entries::join(source, format, &self.entries, edits);
        }
        (edits, unaligned)
    }

    /// Names the language of the text that is about to start.
    pub(super) fn set_language(&mut self, language: Option<Language>) {
        if self.language_at(usize::MAX) != language.as_ref() {
            self.languages.push((self.speech.text().len(), language));
        }
    }

    /// Adds a passage after `separator`, and gives its place in `speech`.
    pub(super) fn add(
        &mut self,
        separator: char,
        passage: &MappedText,
        context: PassageContext,
    ) -> Result<Range<usize>> {
        let PassageContext { time, speaker, continues_word, ends_turn, word_times } = context;
        if passage.text().trim().is_empty() {
            self.last.ends_turn |= ends_turn;
            return Ok(self.speech.text().len()..self.speech.text().len());
        }
        self.count_part()?;
        let follows = !self.is_at_start();
        if follows && !continues_word {
            let silence = time.as_ref().zip(self.last.end).map(|(time, end)| time.start - end);
            if silence.is_some_and(|silence| silence >= SENTENCE_SILENCE) {
                self.long_silences.push(self.speech.text().len());
            }
            let names = self.last.speaker.as_ref().zip(speaker.as_ref());
            if self.last.ends_turn || names.is_some_and(|(before, now)| before != now) {
                self.speech.separate(NEW_SPEAKER);
            } else if silence.is_some_and(|silence| silence >= LONG_PAUSE) {
                self.speech.separate('\n');
                self.speech.separate('\n');
            } else {
                self.speech.separate(separator);
            }
        }
        let start = self.speech.text().len();
        self.speech.append(passage);
        let (text, end) = (self.speech.text(), time.as_ref().map(|time| time.end));
        let is_word =
            matches!(&word_times[..], [(place, _)] if place.len() == passage.text().len());
        if let Some(time) = time.filter(|_| !is_word) {
            self.timeline.add_passage((range_in(text, text[start..].trim()), time), follows);
        }
        for (place, time) in word_times {
            let place = start + place.start..start + place.end;
            let is_joined = (follows || place.start > start)
                && !text[..place.start].ends_with(char::is_whitespace)
                && !text[place.start..].starts_with(char::is_whitespace);
            self.timeline.add_word((place, time), is_joined);
        }
        let speaker = speaker.or(self.last.speaker.take());
        if self.speaker_at(start).map(|name| &**name) != speaker.as_deref() {
            self.speakers.push((start, speaker.as_deref().map(Arc::from)));
        }
        let end = end.or(self.last.end.filter(|_| continues_word));
        self.last = LastPassage { end, speaker, ends_turn };
        Ok(start..text.len())
    }

    /// Records `view` as a further copy of the speech in `of`.
    pub(super) fn repeat(&mut self, view: MappedText, of: Range<usize>) -> Result<()> {
        if view.text().trim().is_empty() {
            return Ok(());
        }
        self.repeats.push(RepeatedText { view, of });
        self.count_part()
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        Self::check_size(self.parts)
    }

    pub(super) fn check_size(parts: usize) -> Result<()> {
        if parts > MAX_PARTS {
            refuse!(
                "this has over 6 million lines of speech, segments or timed words; split the file"
            );
        }
        Ok(())
    }

    pub(super) fn end_text(&mut self) {
        if !self.is_at_start() {
            self.ends.push(self.speech.text().len());
        }
        self.last = LastPassage::default();
    }

    pub(super) fn is_at_start(&self) -> bool {
        self.ends.last().copied().unwrap_or(0) == self.speech.text().len()
    }
}

/// The last of `values` that starts at or before `offset`.
fn applying_at<T>(values: &[(usize, Option<T>)], offset: usize) -> Option<&T> {
    values[..values.partition_point(|(start, _)| *start <= offset)].last()?.1.as_ref()
}
