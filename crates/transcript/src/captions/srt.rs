//! SRT and WebVTT, read as players read them: a line of times opens a cue, whatever is around it.

use std::ops::Range;

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::Language;

use super::{
    cue::{Cue, CueLine},
    markup::read_line,
};
use crate::source::{SourceLine, clock_seconds, excerpt, filled_lines};

/// WebVTT's settings of a cue. Those of SRT and of early WebVTT have names of one or two letters.
const SETTINGS: [&str; 6] = ["align", "line", "position", "region", "size", "vertical"];

pub(crate) fn read(source: &str, is_webvtt: bool) -> Result<Vec<Cue>> {
    let mut filled = filled_lines(source).peekable();
    let Some(&first) = filled.peek() else { return Ok(Vec::new()) };
    let has_signature = first.text.starts_with("WEBVTT");
    let is_webvtt = is_webvtt || has_signature;
    let mut cues = Vec::new();
    let mut language = None;
    let mut is_in_note = false;
    let mut previous = None;
    while let Some(line) = filled.next() {
        let opens_block = previous != Some(line.number - 1);
        previous = Some(line.number);
        if opens_block {
            let keyword = line.text.split_whitespace().next();
            is_in_note =
                is_webvtt && matches!(keyword, Some("NOTE" | "STYLE" | "REGION" | "WEBVTT"));
        }
        if let Some((time, rest)) = timing(line.text) {
            is_in_note = false;
            let mut next =
                Cue { language: language.clone(), ..Cue::new(time, Vec::with_capacity(2)) };
            if !are_settings(rest) {
                next.lines.push(CueLine { is_indented: false, ..read_line(source, rest) });
            }
            cues.push(next);
        } else if !is_in_note && is_broken_timing(line.text) {
            refuse!(
                "line {}: cannot read the times in {}; write them as \
                 `00:00:01,000 --> 00:00:02,500`",
                line.number,
                excerpt(line.text)
            );
        } else if let Some(cue) = cues.last_mut() {
            if !is_in_note && !names_cue(&line, filled.peek(), opens_block, is_webvtt) {
                cue.add(read_line(source, line.text), line.number)?;
            }
        } else if let Some((key, name)) = line.text.split_once(':')
            && key.trim().eq_ignore_ascii_case("language")
            && !name.is_empty()
        {
            language.get_or_insert_with(|| Language::new(name));
        }
    }
    if cues.is_empty() && !has_signature {
        refuse!(Setting::Format =>
            "line {}: {} is not followed by any times such as `00:00:01,000 --> 00:00:02,500`; if \
             these are not subtitles, name another format",
            first.number,
            excerpt(first.text)
        );
    }
    Ok(cues)
}

/// Whether the `rest` of a line of times places the cue. Otherwise it is speech.
fn are_settings(rest: &str) -> bool {
    rest.split_once(':').is_some_and(|(name, _)| name.len() <= 2 || SETTINGS.contains(&name))
}

/// Whether `line` is the number or the identifier of a cue. `next` is the next line that is not
/// empty.
fn names_cue(
    line: &SourceLine,
    next: Option<&SourceLine>,
    opens_block: bool,
    is_webvtt: bool,
) -> bool {
    let Some(next) = next else { return opens_block && line.text.parse::<u64>().is_ok() };
    let is_name = match (next.number - line.number, opens_block) {
        (1, true) => is_webvtt || !line.text.contains(' '),
        (1, false) | (_, true) => line.text.parse::<u64>().is_ok(),
        _ => false,
    };
    is_name && timing(next.text).is_some()
}

/// Parses `00:00:01,000 --> 00:00:02,500` into seconds, and returns the rest of the line too.
/// Hours and fractions are optional.
pub(crate) fn timing(line: &str) -> Option<(Range<f64>, &str)> {
    let arrow = [">", "&gt;", "→"].iter().find_map(|head| line.split_once(head));
    // A bare dash may stand between two times of day, but not between two with seconds.
    let dash = || line.split_once(['-', '–', '—']).filter(|_| line.matches(':').count() >= 4);
    let (start, end) = arrow.or_else(dash)?;
    let start = start.trim_end_matches(['-', '–', '—', ' ', '\t']);
    let end = end.trim_start();
    let after_end = end.trim_start_matches(|c: char| c.is_ascii_digit() || ":,.-".contains(c));
    let time = clock_seconds(start)?..clock_seconds(&end[..end.len() - after_end.len()])?;
    Some((time, after_end.trim_start()))
}

/// Whether `line` is a malformed timing line, which would be punctuated as speech if it were
/// accepted.
fn is_broken_timing(line: &str) -> bool {
    let has_clock = line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(':');
    let is_all_clock = line.chars().all(|c| c.is_ascii_digit() || ":,. -".contains(c));
    let colons = line.matches(':').count();
    let has_two_clocks = |(start, end): (&str, &str)| {
        start.contains(':') && end.split_whitespace().next().is_some_and(|end| end.contains(':'))
    };
    has_clock
        && (line.contains("-->")
            || line.split_once("->").is_some_and(has_two_clocks)
            || (is_all_clock && colons >= 4))
}
