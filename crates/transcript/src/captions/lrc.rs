//! Lyrics, in which a line lasts from its time until that of the next.

use virgule_core::error::Result;
use virgule_text::Language;

use super::{
    cue::{Cue, merge_simultaneous},
    markup::read_line,
};
use crate::{
    source::{clock_seconds, count_words, filled_lines},
    timeline::SECONDS_PER_WORD,
};

const HEADERS: [&str; 10] = ["al", "ar", "au", "by", "la", "length", "offset", "re", "ti", "ve"];

/// The time in the `[…]` that `text` starts with, and the text after it.
fn time_tag(text: &str) -> Option<(f64, &str)> {
    let (tag, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((clock_seconds(tag)?, rest.trim_start()))
}

/// The key and the value of a line such as `[ti:A title]`.
fn header(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.strip_prefix('[')?.strip_suffix(']')?.split_once(':')?;
    key.chars().all(|c| c.is_alphabetic() || c == '#').then(|| (key.to_lowercase(), value.trim()))
}

pub(crate) fn looks_like_lrc(line: &str) -> bool {
    let tag = line.split(']').next().unwrap_or_default();
    (time_tag(line).is_some() && tag.matches(':').count() == 1 && tag.contains('.'))
        || header(line).is_some_and(|(key, _)| HEADERS.contains(&&*key))
}

pub(crate) fn read(source: &str) -> Result<Vec<Cue>> {
    let mut language = None;
    let mut early = 0.;
    for (key, value) in filled_lines(source).filter_map(|line| header(line.text)) {
        match &*key {
            "offset" => early = value.parse::<i32>().map_or(0., f64::from) / 1e3,
            "la" => language = Some(Language::new(value)),
            _ => {}
        }
    }

    let mut cues: Vec<Cue> = Vec::new();
    let mut all_starts = Vec::new();
    for line in filled_lines(source) {
        if line.text.starts_with(['#', ';'])
            || line.text.starts_with("//")
            || header(line.text).is_some()
        {
            continue;
        }
        let mut text = line.text;
        let mut starts = Vec::new();
        while let Some((time, rest)) = time_tag(text) {
            starts.push(time - early);
            text = rest;
        }
        let mut speech = read_line(source, text);
        speech.time_tags.iter_mut().for_each(|(_, time)| *time -= early);
        // A refrain has a time for each time that it is sung. It is read at the first.
        if let Some(start) = starts.iter().copied().reduce(f64::min) {
            cues.push(Cue::new(start..start, vec![speech]));
        } else if let Some(cue) = cues.last_mut() {
            cue.add(speech, line.number)?;
        } else {
            return Err(line.is_not("LRC's time, such as `[00:01.50]`"));
        }
        all_starts.extend(starts);
    }

    all_starts.sort_by(f64::total_cmp);
    merge_simultaneous(&mut cues);
    for cue in &mut cues {
        let words: usize = cue.lines.iter().map(|line| count_words(line.view.text())).sum();
        if let Some(time) = &mut cue.time {
            let next = all_starts.get(all_starts.partition_point(|&start| start <= time.start));
            time.end = next.copied().unwrap_or(time.start + words as f64 * SECONDS_PER_WORD);
        }
        cue.language.clone_from(&language);
    }
    Ok(cues)
}
