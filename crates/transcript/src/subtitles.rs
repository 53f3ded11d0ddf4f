//! SRT and WebVTT, read as players read them: a line of times opens a cue, whatever is around it.

use std::ops::Range;

use virgule_core::{error::Result, message::Setting, refuse, text::Language};

use super::{
    Format, PassageContext, RepeatedText, SourceLine, Transcript, excerpt, lines, markup::CueLine,
    rolling,
};

pub(super) struct Cue {
    pub time: Range<f64>,
    pub lines: Vec<CueLine>,
}

pub(super) fn read(source: &str, format: Format, transcript: &mut Transcript) -> Result<()> {
    let lines: Vec<_> = lines(source).collect();
    let first = lines.iter().find(|line| !line.text.is_empty());
    let has_signature = first.is_some_and(|line| line.text.starts_with("WEBVTT"));
    let cues = cues(source, &lines, has_signature || format == Format::WebVtt)?;
    if let Some(first) = first.filter(|_| cues.is_empty() && !has_signature) {
        refuse!(Setting::Format =>
            "line {}: {} is not followed by any times such as `00:00:01,000 --> 00:00:02,500`; if \
             these are not subtitles, name another format",
            first.number,
            excerpt(first.text)
        );
    }
    let header = lines.iter().take_while(|line| timing(line.text).is_none());
    let language = header
        .filter_map(|line| line.text.split_once(':'))
        .find(|(key, name)| key.trim().eq_ignore_ascii_case("language") && !name.is_empty())
        .map(|(_, name)| Language::new(name));
    transcript.set_language(language);

    let repeats = rolling::repeated_lines(&cues);
    // This holds the range in the speech of each line of the previous cue.
    let mut shown: Vec<Range<usize>> = Vec::new();
    for (cue, repeated) in cues.into_iter().zip(repeats) {
        shown.drain(..shown.len() - repeated);
        for (index, line) in cue.lines.into_iter().enumerate() {
            let word_times = line.word_times(&cue.time);
            let CueLine { view, speaker, .. } = line;
            if index < repeated {
                transcript.repeats.push(RepeatedText { view, of: shown[index].clone() });
            } else {
                let context = PassageContext {
                    time: Some(cue.time.clone()),
                    speaker,
                    word_times,
                    ..PassageContext::default()
                };
                shown.push(transcript.add('\n', &view, context));
            }
        }
    }
    Ok(())
}

fn cues(source: &str, lines: &[SourceLine], is_webvtt: bool) -> Result<Vec<Cue>> {
    let mut cues: Vec<Cue> = Vec::new();
    let mut in_note = false;
    for (index, line) in lines.iter().enumerate() {
        let opens_block = index == 0 || lines[index - 1].text.is_empty();
        if opens_block {
            let keyword = line.text.split_whitespace().next();
            in_note = is_webvtt && matches!(keyword, Some("NOTE" | "STYLE" | "REGION" | "WEBVTT"));
        }
        if let Some(time) = timing(line.text) {
            in_note = false;
            cues.push(Cue { time, lines: Vec::new() });
        } else if in_note || line.text.is_empty() {
            continue;
        } else if is_broken_timing(line.text) {
            refuse!(
                "line {}: cannot read the times in {}; write them as \
                 `00:00:01,000 --> 00:00:02,500`",
                line.number,
                excerpt(line.text)
            );
        } else if let Some(cue) = cues.last_mut()
            && !names_cue(line, &lines[index + 1..], opens_block, is_webvtt)
        {
            let line = CueLine::read(source, line.start..line.start + line.text.len());
            cue.lines.push(line);
        }
    }
    for cue in &mut cues {
        CueLine::drop_empty(&mut cue.lines);
    }
    Ok(cues)
}

/// Whether `line` is the number or the identifier of the next cue.
fn names_cue(
    line: &SourceLine,
    following: &[SourceLine],
    opens_block: bool,
    is_webvtt: bool,
) -> bool {
    let Some(distance) = following.iter().position(|line| !line.text.is_empty()) else {
        return opens_block && line.text.parse::<u64>().is_ok();
    };
    let is_name = match (distance, opens_block) {
        (0, true) => is_webvtt || !line.text.contains(' '),
        (0, false) | (_, true) => line.text.parse::<u64>().is_ok(),
        _ => false,
    };
    is_name && timing(following[distance].text).is_some()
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
    let field = |field: &str| field.trim().replace(',', ".").parse::<f64>().ok();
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
