//! SBV, LRC and Whisper's TSV, in which a line starts with its times.

use std::ops::Range;

use virgule_core::{
    error::{Error, Result},
    message::Setting,
};
use virgule_text::Language;

use super::{
    MappedText, SourceLine,
    captions::{Cue, Emit},
    excerpt, lines,
    markup::CueLine,
    range_in,
    subtitles::seconds,
};

/// The seconds that a word of LRC's last line is taken to last, since nothing marks its end.
const SECONDS_PER_WORD: f64 = 0.4;

/// Parses SBV's `0:00:01.000,0:00:02.500`.
pub(super) fn sbv_timing(line: &str) -> Option<Range<f64>> {
    let (start, end) = line.split_once(',')?;
    let clock = |clock: &str| seconds(clock).filter(|_| clock.contains('.'));
    Some(clock(start)?..clock(end)?)
}

pub(super) fn read_sbv(source: &str, emit: Emit) -> Result<Option<Language>> {
    let (mut cue, mut opens_block) = (None, true);
    for line in lines(source) {
        let is_broken = opens_block
            && line.text.starts_with(|c: char| c.is_ascii_digit())
            && line.text.matches(':').count() >= 3;
        opens_block = line.text.is_empty();
        if let Some(time) = sbv_timing(line.text) {
            cue.replace(Cue::new(time, Vec::new())).map_or(Ok(()), &mut *emit)?;
        } else if let Some(cue) = cue.as_mut().filter(|_| !is_broken) {
            for part in line.text.split("[br]") {
                cue.add(CueLine::read(source, range_in(source, part)), line.number)?;
            }
        } else if !line.text.is_empty() {
            return Err(expected("SBV's times, such as `0:00:01.000,0:00:02.500`", line));
        }
    }
    cue.map_or(Ok(()), emit).map(|()| None)
}

/// The inside of the `[…]` that `text` starts with, and the text after it.
fn lrc_tag(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('[')?.split_once(']')
}

/// The key and the value of a line such as `[ti:A title]`.
fn lrc_header(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.strip_prefix('[')?.strip_suffix(']')?.split_once(':')?;
    key.chars().all(|c| c.is_alphabetic() || c == '#').then(|| (key.to_lowercase(), value.trim()))
}

pub(super) fn looks_like_lrc(line: &str) -> bool {
    let is_stamp =
        |tag: &str| tag.matches(':').count() == 1 && tag.contains('.') && seconds(tag).is_some();
    let is_known = |key: &str| ["al", "ar", "by", "length", "offset", "re", "ti"].contains(&key);
    lrc_tag(line).is_some_and(|(tag, _)| is_stamp(tag))
        || lrc_header(line).is_some_and(|(key, _)| is_known(&key))
}

pub(super) fn read_lrc(source: &str, emit: Emit) -> Result<Option<Language>> {
    let (mut cue, mut language, mut early) = (None::<Cue>, None, 0.);
    for line in lines(source).filter(|line| !line.text.is_empty()) {
        if let Some((key, value)) = lrc_header(line.text) {
            match key.as_str() {
                "offset" => early = value.parse::<i32>().map_or(0., f64::from) / 1e3,
                "la" => language = Some(Language::new(value)),
                _ => {}
            }
            continue;
        }
        // A refrain has a time for each time that it is sung. It is read at the first.
        let (mut text, mut start) = (line.text, None);
        while let Some((time, rest)) =
            lrc_tag(text).and_then(|(tag, rest)| Some((seconds(tag)?, rest)))
        {
            (text, start) = (rest.trim_start(), start.or(Some(time - early)));
        }
        let mut speech = CueLine::read(source, range_in(source, text));
        speech.time_tags.iter_mut().for_each(|(_, time)| *time -= early);
        if let Some(start) = start {
            let words = speech.view.text().split_whitespace().count() as f64;
            let next = Cue::new(start..start + words * SECONDS_PER_WORD, vec![speech]);
            if let Some(mut before) = cue.replace(next) {
                before.time.end = start.max(before.time.start);
                emit(before)?;
            }
        } else if let Some(cue) = &mut cue {
            cue.add(speech, line.number)?;
        } else {
            return Err(expected("LRC's time, such as `[00:01.50]`", line));
        }
    }
    cue.map_or(Ok(()), emit).map(|()| language)
}

/// The indices of the columns `start`, `end` and `text` in a header row.
pub(super) fn tsv_columns(header: &str) -> Option<[usize; 3]> {
    Some([column(header, "start")?, column(header, "end")?, column(header, "text")?])
}

fn column(header: &str, name: &str) -> Option<usize> {
    header.split('\t').position(|own| unquoted(own).eq_ignore_ascii_case(name))
}

/// A cell without the quotes that a spreadsheet may put around it.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.replace("\"\"", "").contains('"')).unwrap_or(cell)
}

/// What a cell says. Inside a spreadsheet's quotes, `""` stands for one quote.
fn cell_content(source: &str, cell: &str) -> MappedText {
    let inside = unquoted(cell);
    if inside.len() == cell.trim().len() {
        return MappedText::of(source, range_in(source, inside));
    }
    let mut view = MappedText::default();
    for (index, part) in inside.split("\"\"").enumerate() {
        let range = range_in(source, part);
        if index > 0 {
            view.unescape("\"", range.start - 2..range.start);
        }
        view.copy(source, range);
    }
    view
}

/// Parses a whole number, which a spreadsheet may write as `1500.0` or `1.5E+03`. In `2.000` the
/// point may set thousands apart, or the number may be seconds, so that is refused.
fn milliseconds(cell: &str) -> Option<f64> {
    let is_whole = |number: &f64| number.fract() == 0. && !cell.ends_with(".000");
    cell.parse().ok().filter(is_whole)
}

pub(super) fn read_tsv(source: &str, emit: Emit) -> Result<Option<Language>> {
    let mut rows = lines(source).filter(|line| !line.text.is_empty());
    let Some(header) = rows.next() else { return Ok(None) };
    // A line comes without the tabs around it, but those before it stand for empty cells.
    let with_tabs = |line: SourceLine| {
        &source[source[..line.start].trim_end_matches('\t').len()..line.start + line.text.len()]
    };
    let names = with_tabs(header);
    let Some([start, end, text]) = tsv_columns(names) else {
        return Err(expected("the header `start`, `end` and `text`, with tabs between", header));
    };
    let speaker = column(names, "speaker");
    let width = names.split('\t').count();
    for row in rows {
        let written = |index| with_tabs(row).splitn(width, '\t').nth(index);
        let cell = |index| written(index).map(unquoted);
        let content = |index| written(index).map(|cell| cell_content(source, cell));
        let time = |index| milliseconds(cell(index)?).map(|millis| millis / 1e3);
        let (Some(start), Some(end)) = (time(start), time(end)) else {
            return Err(expected("a row with its start and end in whole milliseconds", row));
        };
        let view = content(text);
        let speaker = speaker.and_then(content).map(|name| name.text().to_string());
        let speaker = speaker.filter(|name| !name.is_empty());
        let line = CueLine { view: view.unwrap_or_default(), speaker, ..CueLine::default() };
        emit(Cue::new(start..end, vec![line]))?;
    }
    Ok(None)
}

fn expected(what: &str, line: SourceLine) -> Error {
    let (number, found) = (line.number, excerpt(line.text));
    Error::input(format!("line {number}: {found} is not {what}; mend it, or name another format"))
        .hint(Setting::Format)
}
