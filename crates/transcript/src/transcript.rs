//! The speech that the readers find in a file, with its times, its speakers and its copies.

use std::{borrow::Cow, ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Message, refuse};
use virgule_text::{Language, NEW_SPEAKER};

use crate::{
    copies::RepeatedText,
    edit::{Edit, changes_words},
    edit_list::EditList,
    format::Format,
    mapped_text::MappedText,
    removal::{GapCloser, remove_emptied_lines},
    source::{count_words, range_in},
    timeline::{Span, Timeline},
    turns::{Turn, Turns},
    word_entries::{self, WordEntry},
};

/// Seconds of silence that start a new paragraph.
const LONG_PAUSE: f64 = 2.;

/// Seconds of silence that end a sentence.
const SENTENCE_SILENCE: f64 = 5.;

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
    /// The short turns across which another speaker goes on talking, in order.
    pub interjections: Vec<Range<usize>>,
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
    turns: Turns,
    is_turn_over: bool,
}

/// Some words of a copy of the speech that the speech does not have.
pub struct Unaligned {
    /// Where the copy starts in the source.
    pub offset: usize,
    pub words: usize,
}

/// Some speech of one speaker, with what its format knows about it.
#[derive(Default)]
pub(super) struct Passage {
    pub view: MappedText,
    pub joint: Joint,
    /// The time of the cue or segment that it is a part of.
    pub time: Option<Range<f64>>,
    /// When its words are spoken, if they have a time of their own.
    pub exact_time: Option<Range<f64>>,
    /// Without a speaker, the one before goes on.
    pub speaker: Option<Arc<str>>,
    /// Whether another speaker, who has no name, takes over after it.
    pub hands_over: bool,
}

/// What stands between a passage and the one before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Joint {
    /// It is the rest of the word before it.
    None,
    Space,
    #[default]
    Line,
}

impl Passage {
    /// A passage that is a single word, or a part of one.
    pub(super) fn of_word(view: MappedText, time: Option<Range<f64>>) -> Self {
        Self { view, joint: Joint::Space, exact_time: time, ..Self::default() }
    }

    fn best_time(&self) -> Option<&Range<f64>> {
        self.exact_time.as_ref().or(self.time.as_ref())
    }
}

impl Transcript {
    /// The range in `speech` of each text.
    pub fn texts(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
    }

    /// A number for the text or the interjection that has the byte at `offset`.
    pub fn text_at(&self, offset: usize) -> usize {
        let next = self.interjections.partition_point(|turn| turn.end <= offset);
        match self.interjections.get(next) {
            Some(turn) if turn.contains(&offset) => self.ends.len() + next,
            _ => self.ends.partition_point(|&end| end <= offset),
        }
    }

    /// A `range` of the speech, with spaces in place of its interjections and of the changes of
    /// speaker around them. All offsets stay the same. An invisible character stands at the end of
    /// each, so that no number is joined across it.
    pub fn without_interjections(&self, range: Range<usize>) -> Cow<'_, str> {
        let margin = NEW_SPEAKER.len_utf8();
        let first = self.interjections.partition_point(|turn| turn.end + margin <= range.start);
        let mut text = Cow::from(&self.speech.text()[range.clone()]);
        for turn in &self.interjections[first..] {
            if turn.start - margin >= range.end {
                break;
            }
            let start = (turn.start - margin).max(range.start) - range.start;
            let end = (turn.end + margin).min(range.end) - range.start;
            let mut blank = " ".repeat(end - start);
            if turn.end + margin <= range.end {
                blank.replace_range(blank.len() - margin.., "\u{feff}");
            }
            text.to_mut().replace_range(start..end, &blank);
        }
        text
    }

    /// When the word at `offset` of the speech starts and ends, in seconds. The times of a cue or
    /// a segment do not count, since they say nothing about any one word.
    pub fn word_time_at(&self, offset: usize) -> Option<Range<f64>> {
        self.timeline.word_at(offset)
    }

    /// When a `range` of the speech is spoken. Words that have no times of their own share out the
    /// time of their cue or segment by their lengths.
    pub fn time_of(&self, range: Range<usize>) -> Option<Range<f64>> {
        self.timeline.time_of(self.speech.text(), range)
    }

    pub fn has_times(&self) -> bool {
        !self.timeline.is_empty()
    }

    pub fn speaker_at(&self, offset: usize) -> Option<&Arc<str>> {
        applying_at(&self.speakers, offset)
    }

    /// The speaker of each turn that has one.
    pub(super) fn speakers(&self) -> impl Iterator<Item = &str> {
        self.speakers.iter().filter_map(|(_, name)| name.as_deref())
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
    /// Also returns the words in the copies that the speech does not have. With
    /// `replaces`, a copy's own marks and capitals give way to those of the speech.
    pub fn source_edits(
        &self,
        source: &str,
        format: Format,
        mut spoken: EditList,
        replaces: bool,
    ) -> (EditList, Vec<Unaligned>) {
        spoken.sort();
        let mut edits = EditList::default();
        // The deletions of words that no other word takes over.
        let mut removals = EditList::default();
        let mut carry = |view: &MappedText, spoken: Edit| {
            for mut edit in view.to_source_edits(&spoken) {
                edit.text = format.escape(&edit.text, &source[edit.range.clone()]);
                if spoken.text.is_empty() {
                    removals.push(edit.clone());
                }
                edits.push(edit);
            }
        };
        let mut has_changed_words = false;
        let mut gaps = GapCloser::new(self.speech.text());
        for edit in spoken.iter() {
            has_changed_words |= changes_words(&edit, self.speech.text());
            carry(&self.speech, gaps.widen(edit));
        }
        let mut unaligned = Vec::new();
        for repeat in &self.repeats {
            let mut gaps = GapCloser::new(repeat.view.text());
            let emit = |edit| carry(&repeat.view, gaps.widen(edit));
            let words = repeat.copy_edits(self.speech.text(), &spoken, replaces, emit);
            if words > 0 {
                unaligned.push(Unaligned { offset: repeat.view.locate(0..1).start, words });
            }
        }
        edits.sort();
        if has_changed_words && matches!(format, Format::Srt | Format::WebVtt | Format::Sbv) {
            edits = remove_emptied_lines(source, edits);
        } else if has_changed_words {
            removals.sort();
            edits = word_entries::join(source, format, &self.entries, edits, &removals);
        }
        (edits, unaligned)
    }

    /// Adds an invisible character, across which no words are joined into one.
    pub fn keep_apart(&mut self) {
        if !self.speech.text().is_empty() {
            self.speech.separate(' ');
            self.speech.separate('\u{feff}');
        }
    }

    /// Names the language of the text that is about to start.
    pub(super) fn set_language(&mut self, language: Option<Language>) {
        if self.language_at(usize::MAX) != language.as_ref() {
            self.languages.push((self.speech.text().len(), language));
        }
    }

    /// Adds a passage, and gives its place in `speech`.
    pub(super) fn add(&mut self, passage: Passage) -> Result<Range<usize>> {
        if passage.view.is_blank() {
            self.is_turn_over |= passage.hands_over;
            return Ok(self.len()..self.len());
        }
        self.count_part()?;
        let text_start = self.text_start();
        let follows = self.len() > text_start;
        if !follows {
            self.turns.current.speaker.clone_from(&passage.speaker);
        } else if passage.joint != Joint::None {
            self.separate(&passage);
        }
        let start = self.len();
        self.speech.append(&passage.view);
        self.is_turn_over = passage.hands_over;

        let turn = &mut self.turns.current;
        turn.words += count_words(passage.view.text());
        turn.end_time = passage.best_time().map(|time| time.end);
        if applying_at(&self.speakers, start) != turn.speaker.as_ref() {
            self.speakers.push((start, turn.speaker.clone()));
        }

        let speech = self.speech.text();
        let place = range_in(speech, speech[start..].trim());
        if let Some(time) = passage.time {
            self.timeline.add_passage(Span { place: place.clone(), time }, follows);
        }
        if let Some(time) = passage.exact_time {
            self.timeline.add_span(speech, Span { place, time }, text_start);
        }
        Ok(start..speech.len())
    }

    /// Writes what stands before the `next` passage: a change of speaker, a pause or its joint.
    fn separate(&mut self, next: &Passage) {
        let end = self.len();
        let turn = &self.turns.current;
        let start_time = next.best_time().map(|time| time.start);
        let silence = match (turn.end_time, start_time) {
            (Some(stopped), Some(started)) => started - stopped,
            _ => 0.,
        };
        if silence >= SENTENCE_SILENCE {
            self.long_silences.push(end);
        }
        if self.is_turn_over || (next.speaker.is_some() && next.speaker != turn.speaker) {
            let speaker = next.speaker.clone().or(turn.speaker.clone());
            self.speech.separate(NEW_SPEAKER);
            let turn = Turn { speaker, start: self.len(), ..Turn::default() };
            self.interjections.extend(self.turns.hand_over(end, turn, start_time));
        } else if silence >= LONG_PAUSE {
            self.speech.separate('\n');
            self.speech.separate('\n');
        } else if next.joint == Joint::Line {
            self.speech.separate('\n');
        } else if !next.view.text().starts_with(char::is_whitespace) {
            self.speech.separate(' ');
        }
    }

    /// Makes the last passage last until `end` at least.
    pub(super) fn prolong(&mut self, end: f64) {
        self.timeline.prolong(end);
        let turn = &mut self.turns.current;
        turn.end_time = turn.end_time.map(|time| time.max(end));
    }

    /// Gives a `time` to the word with this `index` in a `line` of the speech.
    pub(super) fn time_word(&mut self, line: Range<usize>, index: usize, time: Range<f64>) {
        let speech = self.speech.text();
        if let Some(word) = speech[line].split_whitespace().nth(index) {
            self.timeline.add_later_word(Span { place: range_in(speech, word), time });
        }
    }

    /// Records a further copy of some of the speech.
    pub(super) fn repeat(&mut self, copy: RepeatedText) -> Result<()> {
        if copy.view.is_blank() {
            return Ok(());
        }
        self.repeats.push(copy);
        self.count_part()
    }

    pub(super) fn end_text(&mut self) {
        if self.len() > self.text_start() {
            self.ends.push(self.len());
        }
        self.turns = Turns::default();
        self.is_turn_over = false;
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        check_size(self.parts)
    }

    fn len(&self) -> usize {
        self.speech.text().len()
    }

    fn text_start(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }
}

pub(super) fn check_size(parts: usize) -> Result<()> {
    if parts > MAX_PARTS {
        refuse!("this has over 6 million lines of speech, segments or timed words; split the file");
    }
    Ok(())
}

/// The last of `values` that starts at or before `offset`.
fn applying_at<T>(values: &[(usize, Option<T>)], offset: usize) -> Option<&T> {
    let (_, value) = values[..values.partition_point(|(start, _)| *start <= offset)].last()?;
    value.as_ref()
}
