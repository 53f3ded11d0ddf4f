//! Advanced SubStation Alpha, and the older SubStation Alpha, as libass reads them.

use std::{collections::HashMap, ops::Range};

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::Language;

use super::cue::{Cue, CueLine, merge_simultaneous};
use crate::{
    source::{SourceLine, clock_seconds, excerpt, filled_lines, finite, range_in},
    speaker,
};

/// The columns of an event, for a file that does not list its own.
const COLUMNS: &str = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text";

struct Event<'a> {
    time: Range<f64>,
    name: &'a str,
    text: &'a str,
}

pub(crate) fn read(source: &str) -> Result<Vec<Cue>> {
    let (mut events, language) = script(source)?;
    events.sort_by(|a, b| a.time.start.total_cmp(&b.time.start));
    let mut cues = without_layers(source, events);
    merge_simultaneous(&mut cues);
    cues.iter_mut().for_each(|cue| cue.language.clone_from(&language));
    Ok(cues)
}

/// The place of each event's speaker in `source`, with the name.
pub(crate) fn speaker_fields(source: &str) -> Result<Vec<(Range<usize>, String)>> {
    let (events, _) = script(source)?;
    let names = events.iter().map(|event| event.name).filter(|name| !name.is_empty());
    Ok(names.map(|name| (range_in(source, name), name.into())).collect())
}

/// The events in the order of the file, and the language that it names.
fn script(source: &str) -> Result<(Vec<Event<'_>>, Option<Language>)> {
    let names = |list: &str| list.split(',').map(|name| name.trim().to_lowercase()).collect();
    let mut columns: Vec<String> = names(COLUMNS);
    let mut section = String::new();
    let mut language = None;
    let mut events = Vec::new();
    for line in filled_lines(source).filter(|line| !line.text.starts_with(';')) {
        if line.text.starts_with('[') && line.text.ends_with(']') {
            section = line.text.to_lowercase();
        }
        let (key, value) = line.text.split_once(':').unwrap_or_default();
        match (&*section, &*key.to_lowercase()) {
            ("", _) => refuse!(Setting::Format =>
                "line {}: {} is not in a section such as `[Events]`; if this is not ASS, name \
                 another format",
                line.number,
                excerpt(line.text)
            ),
            ("[script info]", "language") => language = Some(Language::new(value)),
            ("[events]", "format") => columns = names(value),
            (_, "dialogue") => events.push(event(line, value, &columns)?),
            _ => {}
        }
    }
    Ok((events, language))
}

fn event<'a>(line: SourceLine, values: &'a str, columns: &[String]) -> Result<Event<'a>> {
    let column = |name: &str| {
        let index = columns.iter().position(|column| column == name)?;
        values.splitn(columns.len(), ',').nth(index)
    };
    if let Some(start) = column("start").and_then(clock_seconds)
        && let Some(end) = column("end").and_then(clock_seconds)
        && let Some(text) = column("text")
    {
        let name = column("name").or(column("actor")).unwrap_or_default();
        return Ok(Event { time: start..end, name, text });
    }
    refuse!(
        "line {}: {} lacks its start, its end or its text; give it the columns that the `Format:` \
         line lists",
        line.number,
        excerpt(line.text)
    )
}

/// A cue for each event, apart from those that draw a line again while it is shown, as for an
/// outline or a shadow. These become copies of the line.
fn without_layers(source: &str, events: Vec<Event>) -> Vec<Cue> {
    let mut cues: Vec<Cue> = Vec::new();
    // This holds the index and the end of the last cue with each speaker and text.
    let mut shown: HashMap<(&str, String), (usize, f64)> = HashMap::new();
    for event in events {
        let line = speech(source, &event);
        let key = (event.name, line.view.text().split_whitespace().collect());
        match shown.get(&key) {
            Some(&(index, end)) if event.time.start < end => {
                cues[index].lines[0].copies.push(line.view);
            }
            _ => {
                shown.insert(key, (cues.len(), event.time.end));
                cues.push(Cue::new(event.time, vec![line]));
            }
        }
    }
    cues
}

/// An event's text without its override blocks, its comments and its drawings.
fn speech(source: &str, event: &Event) -> CueLine {
    let mut line = CueLine::default();
    line.set_speaker(speaker::named(event.name));
    let mut overrides = Overrides { is_drawing: false, syllable_end: event.time.start };
    let mut text = event.text;
    let last_closer = text.rfind('}').map(|offset| range_in(source, text).start + offset);
    while let Some(next) = text.chars().next() {
        let start = range_in(source, text).start;
        let length = match text.as_bytes() {
            [b'{', ..] if last_closer > Some(start) => {
                let block = text.split('}').next().unwrap_or(text);
                for code in block.split('\\').skip(1) {
                    overrides.apply(code, &event.time, &mut line);
                }
                line.tags.push(line.view.text().len());
                block.len() + 1
            }
            [b'\\', b'N', ..] => {
                line.view.separate('\n');
                2
            }
            [b'\\', b'n' | b'h', ..] => {
                line.view.push(" ", start..start + 2);
                2
            }
            [b'\\', b'{' | b'}', ..] => {
                line.view.push(&text[1..2], start..start + 2);
                2
            }
            _ => {
                let rest = &text[next.len_utf8()..];
                let length = next.len_utf8() + rest.find(['{', '\\']).unwrap_or(rest.len());
                if !overrides.is_drawing {
                    line.view.copy(source, start..start + length);
                }
                length
            }
        };
        text = &text[length..];
    }
    if !line.time_tags.is_empty() {
        line.set_time(overrides.syllable_end.min(event.time.end));
    }
    line
}

struct Overrides {
    is_drawing: bool,
    /// When the karaoke syllable that is being read ends.
    syllable_end: f64,
}

impl Overrides {
    /// Follows a `code`, such as `k40`, of an event that has this `time`.
    fn apply(&mut self, code: &str, time: &Range<f64>, line: &mut CueLine) {
        let (name, argument) = code.split_at(code.find(|c: char| !c.is_alphabetic()).unwrap_or(0));
        let Some(number) = finite(argument) else { return };
        match name {
            "p" => self.is_drawing = number > 0.,
            "kt" => {
                line.set_time(self.syllable_end.min(time.end));
                self.syllable_end = time.start + number / 100.;
            }
            "k" | "K" | "kf" | "ko" => {
                line.set_time(self.syllable_end.min(time.end));
                self.syllable_end += number / 100.;
            }
            _ => {}
        }
    }
}
