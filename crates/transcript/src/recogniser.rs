//! Reads a recogniser's JSON by the description of its dialect. A word can be there many times: in
//! the whole text, in a segment's text, and in lists of timed words. One copy is read, and the
//! others get the same edits.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use serde_json::value::RawValue;
use virgule_core::{error::Result, message::Setting};
use virgule_text::{Language, is_mark};

use super::{
    Edit, Format, MappedText, PassageContext, Transcript,
    copies::{align_tokens, tokens},
    dialects::{DIALECTS, Dialect, Place, WHISPER},
    json::{JsonSource, parse},
    json_path::{Fields, Selected, items},
    range_in,
    timeline::TimedRange,
    word_entries::{WordEntry, rounded},
};

pub(super) fn read(json: &JsonSource, format: Format, transcript: &mut Transcript) -> Result<()> {
    let mut recordings = HashSet::new();
    for record in json.records()? {
        let fields = Fields::from(json.object(record)?);
        let has = |path: &&str| match path.strip_prefix('!') {
            Some(path) => {
                fields.get(path).is_none_or(|it| ["null", "0", "\"\""].contains(&it.get()))
            }
            None => fields.get(path).is_some_and(|value| value.get() != "0"),
        };
        let is_own = |dialect: &&Dialect| dialect.signs.iter().any(|sign| sign.iter().all(has));
        let dialect = DIALECTS.into_iter().find(is_own).unwrap_or(&WHISPER);
        recordings.extend(fields.get(dialect.recording).map(RawValue::get));
        Reader { json, dialect, transcript }.record(record, &fields)?;
        if format == Format::JsonLines {
            transcript.end_text();
        }
    }
    if recordings.len() > 1 {
        transcript.recordings = transcript.recordings.max(recordings.len());
    }
    Ok(())
}

struct Reader<'a> {
    json: &'a JsonSource<'a>,
    dialect: &'static Dialect,
    transcript: &'a mut Transcript,
}

/// The strings that make up one copy of some speech, each with its time if it is a timed word.
type Strings<'v> = Vec<(&'v RawValue, Option<Range<f64>>)>;

impl Reader<'_> {
    fn record(&mut self, record: &RawValue, fields: &Fields) -> Result<()> {
        let dialect = self.dialect;
        if dialect.is_final.and_then(|key| fields.get(key)).is_some_and(|it| it.get() == "false") {
            return Ok(());
        }
        let select = |&place: &Place| -> (Place, Vec<Selected>) {
            let (Place::Segments(path) | Place::Words(path)) = place;
            let found = if path.is_empty() {
                vec![(record, None)]
            } else {
                fields.select(path, dialect.channel)
            };
            (place, found)
        };
        let mut places = dialect.places.iter().map(select).filter(|(_, found)| !found.is_empty());
        let Some((place, passages)) = places.next() else { return Ok(()) };
        let is_segment = matches!(place, Place::Segments(""));
        let is_recording = !is_segment && !dialect.is_streamed;
        if is_recording || self.transcript.is_at_start() {
            self.transcript.end_text();
            let named = dialect.language.iter().find_map(|path| parse::<String>(fields.get(path)?));
            self.transcript.set_language(named.map(|name| Language::new(&name)));
        }
        if is_segment {
            // Vosk's guesses at an unfinished utterance are superseded by its result.
            let is_silent = fields.get("text").is_none() && self.has_empty_list(fields);
            if fields.get("partial").is_some() || is_silent {
                return Ok(());
            }
            return self.segment(record, false, None);
        }

        self.transcript.recordings += usize::from(is_recording);
        let has_channels = passages.iter().any(|(_, channel)| *channel != passages[0].1);
        let by_channel = |found| by_channel(found, has_channels);
        let copies: Vec<_> = places.map(|(place, found)| (place, by_channel(found))).collect();
        for (channel, passages) in by_channel(passages) {
            let start = self.transcript.speech.text().len();
            let speaker = channel.map(|channel| channel.to_string());
            match place {
                Place::Words(_) => self.words(&passages, speaker.as_deref())?,
                Place::Segments(_) => {
                    let are_tokens = are_tokens(&passages);
                    for segment in passages {
                        self.segment(segment, are_tokens, speaker.as_deref())?;
                    }
                }
            }
            let of = start..self.transcript.speech.text().len();
            let own = copies.iter().filter_map(|(place, all)| Some((place, all.get(&channel)?)));
            for (place, objects) in own {
                let copies = match place {
                    Place::Words(_) => self.spellings(objects)?,
                    Place::Segments(_) => self.texts(objects)?,
                };
                self.repeat(&copies, &of)?;
            }
            if is_recording {
                self.transcript.end_text();
            }
        }
        Ok(())
    }

    /// Whether the record lists its segments, and there are none.
    fn has_empty_list(&self, fields: &Fields) -> bool {
        let list = |&(Place::Segments(path) | Place::Words(path)): &Place| {
            fields.get(path.strip_suffix(".*")?)
        };
        self.dialect.places.iter().filter_map(list).any(|list| list.get().starts_with('['))
    }

    /// Reads a list of timed words as the speech.
    fn words(&mut self, words: &[&RawValue], channel: Option<&str>) -> Result<()> {
        let start = self.transcript.speech.text().len();
        let copies = self.spellings(words)?;
        for word in words {
            let fields = self.fields(word);
            let spelling = self.dialect.spelling.iter().find_map(|key| fields.get(key));
            let Some(spelling) = spelling else { continue };
            let (text, time) = (self.json.string(spelling)?, self.time(&fields));
            let context = PassageContext {
                speaker: self.speaker(&fields).or(channel.map(String::from)),
                // Amazon lists each mark as an item of its own.
                continues_word: time.is_none() && text.text().chars().all(is_mark),
                ..PassageContext::of_word(&text, time)
            };
            self.transcript.add(' ', &text, context)?;
        }
        self.repeat(&copies, &(start..self.transcript.speech.text().len()))
    }

    fn segment(&mut self, value: &RawValue, is_token: bool, channel: Option<&str>) -> Result<()> {
        self.json.object(value)?;
        let (fields, copies) = (self.fields(value), self.texts(&[value])?);
        let Some(first) = copies.first() else {
            if self.dialect.has_empty_segments {
                return Ok(());
            }
            let problem = "this record has no \"text\", \"segments\" or \"result\"; give it one, \
                           or name the field that holds the text";
            return Err(self.json.error(value, problem).hint(Setting::Field));
        };
        let (text, own_times) = self.join(first)?;
        let timed = copies.iter().position(|copy| copy.iter().any(|(_, time)| time.is_some()));
        let word_times = match timed {
            Some(0) | None => own_times,
            Some(index) => {
                let (words, times) = self.join(&copies[index])?;
                transfer_times(text.text(), words.text(), &times)
            }
        };
        let of_words = || Some(word_times.first()?.1.start..word_times.last()?.1.end);
        let time = self.time(&fields).or_else(of_words);
        let flag = self.dialect.ends_turn.and_then(|key| fields.get(key));
        let context = PassageContext {
            speaker: self.speaker(&fields).or(channel.map(String::from)),
            continues_word: is_token && !text.text().starts_with(' '),
            ends_turn: flag.is_some_and(|flag| flag.get() == "true"),
            ..match is_token {
                true => PassageContext::of_word(&text, time),
                false => PassageContext { time, word_times, ..PassageContext::default() },
            }
        };
        let of = self.transcript.add(if is_token { ' ' } else { '\n' }, &text, context)?;
        for copy in &copies[1..] {
            self.transcript.repeat(self.join(copy)?.0, of.clone())?;
        }
        Ok(())
    }

    /// Records the `copies` that have not been read yet as repeats of the speech in `of`.
    fn repeat(&mut self, copies: &[Strings], of: &Range<usize>) -> Result<()> {
        for copy in copies {
            let mut unread = copy.clone();
            unread.retain(|(string, _)| !self.json.was_read(string));
            self.transcript.repeat(self.join(&unread)?.0, of.clone())?;
        }
        Ok(())
    }

    /// Each form in which `segments` hold their words, the running texts first.
    fn texts<'v>(&mut self, segments: &[&'v RawValue]) -> Result<Vec<Strings<'v>>> {
        let Dialect { text, word_lists, spelling, word_offset, .. } = *self.dialect;
        let mut copies = vec![Strings::new(); text.len() + word_lists.len() * spelling.len()];
        for segment in segments {
            let fields = self.fields(segment);
            for (key, copy) in text.iter().zip(&mut copies) {
                let parts = fields.get(key).map(|text| parse(text).unwrap_or(vec![text]));
                copy.extend(parts.into_iter().flatten().map(|part| (part, None)));
            }
            let lists = copies[text.len()..].chunks_mut(spelling.len());
            for (key, copies) in word_lists.iter().zip(lists) {
                let words = fields.get(key).map(items).unwrap_or_default();
                let mut spellings = self.spellings(&words)?;
                if let Some((key, time)) = word_offset.zip(self.time(&fields)) {
                    time_by_offsets(&mut spellings[0], &words, key, time);
                }
                copies.iter_mut().zip(spellings).for_each(|(copy, more)| copy.extend(more));
            }
        }
        copies.retain(|copy| !copy.is_empty());
        Ok(copies)
    }

    /// The strings of `words` under each of the dialect's keys for a spelling.
    fn spellings<'v>(&mut self, words: &[&'v RawValue]) -> Result<Vec<Strings<'v>>> {
        Transcript::check_size(self.transcript.entries.len() + words.len())?;
        let mut copies = vec![Strings::new(); self.dialect.spelling.len()];
        let mut previous = None;
        for word in words {
            let fields = self.fields(word);
            let (time, mut first) = (self.time(&fields), None);
            for (key, copy) in self.dialect.spelling.iter().zip(&mut copies) {
                let string = fields.get(key);
                first = first.or(string);
                copy.extend(string.map(|string| (string, time.clone())));
            }
            if let Some(string) =
                first.filter(|it| it.get().starts_with('"') && !self.json.was_read(it))
            {
                let (quoted, entries) = (self.json.locate(string), &mut self.transcript.entries);
                entries.push(WordEntry {
                    whole: self.json.locate(word),
                    word: quoted.start + 1..quoted.end - 1,
                    previous: previous.replace(entries.len()),
                    has_id: fields.get("id").is_some(),
                });
            }
        }
        Ok(copies)
    }

    /// Joins strings into one text. Whisper's words include their leading spaces, and one that has
    /// none continues the word before (` well`, `-known`). Other recognisers' words are separate.
    fn join(&self, strings: &Strings) -> Result<(MappedText, Vec<TimedRange>)> {
        let has_space = |(string, _): &(&RawValue, _)| string.get().starts_with("\" ");
        let are_words =
            strings.iter().all(|(string, _)| string.get().split_whitespace().count() <= 2);
        let bring_spaces = strings.iter().any(has_space)
            && (are_words || strings.iter().any(|(_, time)| time.is_some()));
        let (mut joined, mut times) = (MappedText::default(), Vec::new());
        for (string, time) in strings {
            let part = self.json.string(string)?;
            // whisper.cpp lists tokens such as `[_TT_150]` that its text leaves out.
            if part.text().starts_with("[_") && strings.len() > 1 {
                continue;
            }
            if !bring_spaces && !joined.text().is_empty() {
                joined.separate(' ');
            }
            let start = joined.text().len();
            joined.append(&part);
            let is_word = part.text().split_whitespace().count() == 1;
            let place =
                start + part.text().len() - part.text().trim_start().len()..joined.text().len();
            times.extend(time.clone().filter(|_| is_word).map(|time| (place, time)));
        }
        Ok((joined, times))
    }

    fn fields<'v>(&self, value: &'v RawValue) -> Fields<'v> {
        Fields::of(value).merged_with(self.dialect.best)
    }

    fn time(&self, fields: &Fields) -> Option<Range<f64>> {
        self.dialect.times.iter().find_map(|times| {
            let end = fields.number(times.end)?;
            let start = fields.number(times.start).or(times.omits_zero.then_some(0.))?;
            let end = if times.is_duration { start + end } else { end };
            Some(start / times.units_per_second..end / times.units_per_second)
        })
    }

    fn speaker(&self, fields: &Fields) -> Option<String> {
        let mut names = self.dialect.speaker.iter().filter_map(|key| fields.get(key));
        let name = names.find(|name| !["null", "\"\""].contains(&name.get()))?;
        Some(parse(name).unwrap_or_else(|| name.get().into()))
    }
}

/// Groups values by their channels, or puts them all in one group if there is only one channel.
fn by_channel(
    found: Vec<Selected<'_>>,
    has_channels: bool,
) -> BTreeMap<Option<u32>, Vec<&RawValue>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (value, channel) in found {
        groups.entry(channel.filter(|_| has_channels)).or_default().push(value);
    }
    groups
}

/// Whether each segment is a word or a part of one, as transformers and whisper.cpp give them on
/// request. A segment that starts a word then begins with a space.
fn are_tokens(segments: &[&RawValue]) -> bool {
    let texts = || segments.iter().filter_map(|it| parse::<String>(Fields::of(it).get("text")?));
    texts().all(|text| !text.trim().contains(' '))
        && texts().skip(1).any(|text| text.starts_with(' '))
}

/// Times words that have only an offset into their `segment`. Each lasts until the next one starts.
fn time_by_offsets(strings: &mut Strings, words: &[&RawValue], key: &str, segment: Range<f64>) {
    let mut end = segment.end;
    for (index, ((_, time), word)) in strings.iter_mut().zip(words).enumerate().rev() {
        let offset = Fields::of(word).number(key).or((index == 0).then_some(0.));
        let Some(start) = offset.map(|offset| segment.start + offset / 1e3) else { continue };
        *time = Some(start..end);
        end = start;
    }
}

/// Moves the `times` of a list of `words` to the same words in the running `text`.
fn transfer_times(text: &str, words: &str, times: &[TimedRange]) -> Vec<TimedRange> {
    let (ours, theirs) = (tokens(text), tokens(words));
    let time = |(own, twin): (usize, usize)| {
        let from = times.partition_point(|(place, _)| place.end <= theirs[twin].start);
        let to = times.partition_point(|(place, _)| place.start < theirs[twin].end);
        let parts = times.get(from..to)?;
        Some((ours[own].clone(), parts.first()?.1.start..parts.last()?.1.end))
    };
    align_tokens(text, words).into_iter().filter_map(time).collect()
}

/// The edits that make the word object `first` last until the end of `last`. Both are slices of
/// `source`.
pub(super) fn extend(source: &str, first: &str, last: &str) -> Vec<Edit> {
    let read = |object| serde_json::from_str(object).map(Fields::of).unwrap_or_default();
    let (first, last) = (read(first), read(last));
    let mut edits: Vec<Edit> = Vec::new();
    for times in DIALECTS.iter().flat_map(|dialect| dialect.times).chain(WHISPER.times) {
        let end = || match times.is_duration {
            false => Some(last.get(times.end)?.get().to_string()),
            true => {
                let gap = last.number(times.start)? - first.number(times.start)?;
                Some(rounded(gap + last.number(times.end)?).to_string())
            }
        };
        if let Some((old, new)) = first.get(times.end).zip(end()) {
            let range = range_in(source, old.get());
            if edits.iter().all(|edit| edit.range != range) {
                edits.push(Edit::new(range, new));
            }
        }
    }
    edits
}
