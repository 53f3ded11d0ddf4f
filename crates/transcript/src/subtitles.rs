//! SRT and WebVTT, read as players read them: a line of times opens a cue, whatever is around it.

use std::ops::Range;

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::Language;

use super::{
    SourceLine,
    captions::{Cue, Emit},
    excerpt, lines,
    markup::CueLine,
};

pub(super) fn read_srt(source: &str, emit: Emit) -> Result<Option<Language>> {
    read(source, false, emit)
}

pub(super) fn read_webvtt(source: &str, emit: Emit) -> Result<Option<Language>> {
    read(source, true, emit)
}

fn read(source: &str, is_webvtt: bool, emit: Emit) -> Result<Option<Language>> {
    let mut filled = lines(source).filter(|line| !line.text.is_empty()).peekable();
    let Some(&first) = filled.peek() else { return Ok(None) };
    let has_signature = first.text.starts_with("WEBVTT");
    let is_webvtt = is_webvtt || has_signature;
    let (mut cue, mut language, mut in_note, mut previous) = (None, None, false, None);
    while let Some(line) = filled.next() {
        let opens_block = previous.replace(line.number) != Some(line.number - 1);
        if opens_block {
            let keyword = line.text.split_whitespace().next();
            in_note = is_webvtt && matches!(keyword, Some("NOTE" | "STYLE" | "REGION" | "WEBVTT"));
        }
        if let Some(time) = timing(line.text) {
            in_note = false;
            cue.replace(Cue::new(time, Vec::new())).map_or(Ok(()), &mut *emit)?;
        } else if !in_note && is_broken_timing(line.text) {
            refuse!(
                "line {}: cannot read the times in {}; write them as \
                 `00:00:01,000 --> 00:00:02,500`",
                line.number,
                excerpt(line.text)
            );
        } else if let Some(cue) = &mut cue {
            if !in_note && !names_cue(&line, filled.peek(), opens_block, is_webvtt) {
                let range = line.start..line.start + line.text.len();
                cue.add(CueLine::read(source, range), line.number)?;
            }
        } else if let Some((key, name)) = line.text.split_once(':')
            && key.trim().eq_ignore_ascii_case("language")
            && !name.is_empty()
        {
            language.get_or_insert_with(|| Language::new(name));
        }
    }
    if cue.is_none() && !has_signature {
        refuse!(Setting::Format =>
            "line {}: {} is not followed by any times such as `00:00:01,000 --> 00:00:02,500`; if \
             these are not subtitles, name another format",
            first.number,
            excerpt(first.text)
        );
    }
    cue.map_or(Ok(()), emit).map(|()| language)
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

/// Parses `00:00:01,000 --> 00:00:02,500` into seconds. Hours, fractions and settings are optional.
pub(super) fn timing(line: &str) -> Option<Range<f64>> {
    let arrow = [">", "&gt;", "→"].iter().find_map(|head| line.split_once(head));
    // A bare dash may stand between two times of day, but not between two with seconds.
    let dash = || line.split_once(['-', '–', '—']).filter(|_| line.matches(':').count() >= 4);
    let (start, end) = arrow.or_else(dash)?;
    let start = start.trim_end_matches(['-', '–', '—', ' ', '\t']);
    let end = end.trim_start();
    let after_end = end.trim_start_matches(|c: char| c.is_ascii_digit() || ":,.-".contains(c));
    Some(seconds(start)?..seconds(&end[..end.len() - after_end.len()])?)
}

pub(super) fn seconds(clock: &str) -> Option<f64> {
    let field =
        |field: &str| field.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite());
    let fields: Vec<_> = clock.split(':').map(field).collect::<Option<_>>()?;
    match fields[..] {
        [minutes, seconds] => Some(minutes * 60. + seconds),
        [hours, minutes, seconds] => Some(hours * 3600. + minutes * 60. + seconds),
        [hours, minutes, seconds, millis] => {
            Some(hours * 3600. + minutes * 60. + seconds + millis / 1000.)
        }
        _ => None,
    }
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
