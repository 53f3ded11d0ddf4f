//! SBV and Whisper's TSV, in which a line starts with its times.

use std::ops::Range;

use virgule_core::error::Result;

use super::{
    cue::{Cue, CueLine},
    markup::read_line,
};
use crate::{
    mapped_text::MappedText,
    source::{SourceLine, clock_seconds, filled_lines, lines, range_in},
    speaker,
};

/// Parses SBV's `0:00:01.000,0:00:02.500`.
pub(crate) fn sbv_timing(line: &str) -> Option<Range<f64>> {
    let (start, end) = line.split_once(',')?;
    if !start.contains('.') || !end.contains('.') {
        return None;
    }
    Some(clock_seconds(start)?..clock_seconds(end)?)
}

pub(crate) fn read_sbv(source: &str) -> Result<Vec<Cue>> {
    let mut cues = Vec::new();
    let mut opens_block = true;
    for line in lines(source) {
        let is_broken = opens_block
            && line.text.starts_with(|c: char| c.is_ascii_digit())
            && line.text.matches(':').count() >= 3;
        opens_block = line.text.is_empty();
        if let Some(time) = sbv_timing(line.text) {
            cues.push(Cue::new(time, Vec::new()));
        } else if !is_broken && let Some(cue) = cues.last_mut() {
            for part in line.text.split("[br]") {
                cue.add(read_line(source, part), line.number)?;
            }
        } else if !line.text.is_empty() {
            return Err(line.is_not("SBV's times, such as `0:00:01.000,0:00:02.500`"));
        }
    }
    Ok(cues)
}

pub(crate) fn is_tsv_header(line: &str) -> bool {
    ["start", "end", "text"].iter().all(|name| column(line, name).is_some())
}

fn column(header: &str, name: &str) -> Option<usize> {
    header.split('\t').position(|cell| unquoted(cell).eq_ignore_ascii_case(name))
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
    MappedText::unescaped(source, inside, '"', |_| ('"', 2))
}

/// Parses a whole number, which a spreadsheet may write as `1500.0` or `1.5E+03`. In `2.000` the
/// point may set thousands apart, or the number may be seconds, so that is refused.
fn milliseconds(cell: &str) -> Option<f64> {
    let is_whole = |number: &f64| number.fract() == 0. && !cell.ends_with(".000");
    cell.parse().ok().filter(is_whole)
}

/// A line comes without the tabs around it, but those before it stand for empty cells.
fn with_tabs<'a>(source: &'a str, line: SourceLine) -> &'a str {
    &source[source[..line.start].trim_end_matches('\t').len()..line.start + line.text.len()]
}

/// The place of each cell of the column `speaker`, with the name in it.
pub(crate) fn speaker_cells(source: &str) -> Vec<(Range<usize>, String)> {
    let mut rows = filled_lines(source).map(|row| with_tabs(source, row));
    let Some(index) = rows.next().and_then(|names| column(names, "speaker")) else {
        return Vec::new();
    };
    let cells = rows.filter_map(|row| row.split('\t').nth(index));
    cells.map(|cell| (range_in(source, cell), cell_content(source, cell).text().into())).collect()
}

pub(crate) fn read_tsv(source: &str) -> Result<Vec<Cue>> {
    let mut rows = filled_lines(source);
    let Some(header) = rows.next() else { return Ok(Vec::new()) };
    let names = with_tabs(source, header);
    if !is_tsv_header(names) {
        return Err(header.is_not("the header `start`, `end` and `text`, with tabs between"));
    }
    let [start, end, text, speaker] =
        ["start", "end", "text", "speaker"].map(|name| column(names, name));
    let width = names.split('\t').count();
    let mut cues = Vec::new();
    for row in rows {
        let cell = |index: Option<usize>| with_tabs(source, row).splitn(width, '\t').nth(index?);
        let content =
            |index| cell(index).map(|cell| cell_content(source, cell)).unwrap_or_default();
        let time = |index| milliseconds(unquoted(cell(index)?)).map(|millis| millis / 1e3);
        let Some((start, end)) = time(start).zip(time(end)) else {
            return Err(row.is_not("a row with its start and end in whole milliseconds"));
        };
        let line = CueLine::new(content(text), speaker::named(content(speaker).text()));
        cues.push(Cue::new(start..end, vec![line]));
    }
    Ok(cues)
}
