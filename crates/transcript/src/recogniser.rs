//! Whisper's and Vosk's JSON. A word can be there three times: in the whole text, in its segment's
//! text, and in a list of timed words. The segment's text is read, and the other copies get the
//! same edits.

use std::ops::Range;

use serde_json::value::RawValue;
use virgule_core::{error::Result, message::Setting, text::Language};

use super::{
    Format, MappedText, PassageContext, RepeatedText, Transcript,
    json::{JsonObject, JsonSource, parse},
};

/// The keys of a recording's segments in Whisper, transformers, whisper.cpp and vosk-transcriber.
const SEGMENT_LISTS: [&str; 4] = ["segments", "chunks", "transcription", "monologues"];

/// The keys of the timed words in Whisper, WhisperX, Vosk, vosk-transcriber and whisper.cpp.
const WORD_LISTS: [&str; 5] = ["words", "word_segments", "result", "terms", "tokens"];

pub(super) fn read(json: &JsonSource, format: Format, transcript: &mut Transcript) -> Result<()> {
    for record in json.records()? {
        let object = json.object(record)?;
        let segments = SEGMENT_LISTS.iter().find_map(|key| list(&object, key));
        if segments.is_some() || transcript.is_at_start() {
            transcript.end_text();
            transcript.set_language(language(&object));
        }
        match segments.filter(|segments| !segments.is_empty() || !object.contains_key("text")) {
            Some(segments) => read_recording(json, &object, &segments, transcript)?,
            // Vosk's guesses at an unfinished utterance are superseded by its result.
            None if object.contains_key("partial") => {}
            None => read_segment(json, record, false, transcript)?,
        }
        if format == Format::JsonLines {
            transcript.end_text();
        }
    }
    Ok(())
}

fn read_recording(
    json: &JsonSource,
    recording: &JsonObject,
    segments: &[&RawValue],
    transcript: &mut Transcript,
) -> Result<()> {
    let (start, are_tokens) = (transcript.speech.text().len(), are_tokens(segments));
    for segment in segments {
        read_segment(json, segment, are_tokens, transcript)?;
    }
    let of = start..transcript.speech.text().len();
    let copies = copies(json, recording)?;
    transcript.repeats.extend(copies.into_iter().map(|view| RepeatedText { view, of: of.clone() }));
    transcript.end_text();
    Ok(())
}

/// Whether each segment is a word or a part of one, as transformers and whisper.cpp give them on
/// request. A segment that starts a word then begins with a space.
fn are_tokens(segments: &[&RawValue]) -> bool {
    let text = |segment: &&RawValue| parse::<String>(parse::<JsonObject>(segment)?.get("text")?);
    let texts = || segments.iter().filter_map(text);
    texts().all(|text| !text.trim().contains(' '))
        && texts().skip(1).any(|text| text.starts_with(' '))
}

fn read_segment(
    json: &JsonSource,
    value: &RawValue,
    is_token: bool,
    transcript: &mut Transcript,
) -> Result<()> {
    let best = list(&json.object(value)?, "alternatives").and_then(|all| all.first().copied());
    let segment = json.object(best.unwrap_or(value))?;
    let mut copies = copies(json, &segment)?.into_iter();
    let Some(text) = copies.next() else {
        let problem = "this record has no \"text\", \"segments\" or \"result\"; give it one, \
                       or name the field that holds the text";
        return Err(json.error(value, problem).hint(Setting::Field));
    };
    let speaker = segment.get("speaker").map(|name| name.get().to_string());
    let context = PassageContext {
        time: time(&segment),
        speaker: speaker.filter(|name| name != "null"),
        continues_word: is_token && !text.text().starts_with(' '),
        word_times: match time(&segment).filter(|_| is_token) {
            Some(time) => vec![(0..text.text().len(), time)],
            None => word_times(&segment, text.text()),
        },
    };
    let of = transcript.add(if is_token { ' ' } else { '\n' }, &text, context);
    transcript.repeats.extend(copies.map(|view| RepeatedText { view, of: of.clone() }));
    Ok(())
}

/// Each form in which `object` itself holds its words, the running text first.
fn copies(json: &JsonSource, object: &JsonObject) -> Result<Vec<MappedText>> {
    let mut copies = Vec::new();
    if let Some(&text) = object.get("text") {
        let parts = parse(text).unwrap_or(vec![text]);
        copies.push(join(json, &parts)?);
    }
    for words in WORD_LISTS.iter().map(|key| timed_words(object, key)) {
        let spellings: Vec<_> = words
            .iter()
            .filter_map(|word| word.get("word").or(word.get("text")).copied())
            .collect();
        if !spellings.is_empty() {
            copies.push(join(json, &spellings)?);
        }
    }
    Ok(copies)
}

/// Joins words into one text. Whisper's words include their leading spaces, and one that has none
/// continues the word before (` well`, `-known`). Other recognisers' words are always separate.
fn join(json: &JsonSource, strings: &[&RawValue]) -> Result<MappedText> {
    let bring_spaces = strings.iter().any(|string| string.get().starts_with("\" "));
    let mut joined = MappedText::default();
    for string in strings {
        let part = json.string(string)?;
        // whisper.cpp lists tokens such as `[_TT_150]` that its text leaves out.
        if part.text().starts_with("[_") && strings.len() > 1 {
            continue;
        }
        if !bring_spaces && !joined.text().is_empty() {
            joined.separate(' ');
        }
        joined.append(&part);
    }
    Ok(joined)
}

fn list<'a>(object: &JsonObject<'a>, key: &str) -> Option<Vec<&'a RawValue>> {
    parse(object.get(key)?)
}

fn timed_words<'a>(object: &JsonObject<'a>, key: &str) -> Vec<JsonObject<'a>> {
    list(object, key).into_iter().flatten().filter_map(parse).collect()
}

/// Finds the segment's timed words in its running `text`. It stops at the first that is not there,
/// since somebody has then edited the text and the times would go to the wrong words.
fn word_times(segment: &JsonObject, text: &str) -> Vec<(Range<usize>, Range<f64>)> {
    let mut lists = WORD_LISTS.iter().map(|key| timed_words(segment, key));
    let (mut found, mut end) = (Vec::new(), 0);
    for word in lists.find(|words| !words.is_empty()).unwrap_or_default() {
        let spelling = word.get("word").or(word.get("text")).and_then(|own| parse::<String>(own));
        let Some(spelling) = spelling.filter(|own| !own.starts_with("[_")) else { continue };
        let start = text.len() - text[end..].trim_start().len();
        if !text[start..].starts_with(spelling.trim()) {
            break;
        }
        end = start + spelling.trim().len();
        found.extend(time(&word).map(|time| (start..end, time)));
    }
    found
}

/// A segment's own times, or else those of its words.
fn time(segment: &JsonObject) -> Option<Range<f64>> {
    let number = |object: &JsonObject, key| parse::<f64>(object.get(key)?);
    let span =
        |first: &JsonObject, last: &JsonObject| Some(number(first, "start")?..number(last, "end")?);
    let of_words = |key: &&str| {
        let words = timed_words(segment, key);
        span(words.first()?, words.last()?)
    };
    let as_pair = || parse(segment.get("timestamp")?).map(|(start, end)| start..end);
    let in_millis = || {
        let offsets = parse(segment.get("offsets")?)?;
        Some(number(&offsets, "from")? / 1000. ..number(&offsets, "to")? / 1000.)
    };
    span(segment, segment)
        .or_else(as_pair)
        .or_else(in_millis)
        .or_else(|| WORD_LISTS.iter().find_map(of_words))
}

fn language(recording: &JsonObject) -> Option<Language> {
    let named = |object: &JsonObject| parse::<String>(object.get("language")?);
    let name = named(recording).or_else(|| named(&parse(recording.get("result")?)?))?;
    Some(Language::new(&name))
}
