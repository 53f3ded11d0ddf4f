//! CTM and Kaldi text, in which the speech is some of a line's columns.

use std::{collections::HashMap, ops::Range};

use virgule_core::{error::Result, message::Setting, refuse};

use super::{MappedText, PassageContext, Transcript, excerpt, lines, range_in};

/// `recording channel start duration word [confidence …]`
struct CtmRow<'a> {
    channel: (&'a str, &'a str),
    time: Option<Range<f64>>,
    word: &'a str,
}

impl<'a> CtmRow<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut columns = line.split_ascii_whitespace();
        let channel = (columns.next()?, columns.next()?);
        let seconds = |column: &str| column.replace(',', ".").parse::<f64>().ok();
        let time = match (columns.next()?, columns.next()?) {
            // The rows that enclose alternatives have no times.
            ("*", "*") => None,
            (start, duration) => Some(seconds(start)?..seconds(start)? + seconds(duration)?),
        };
        Some(Self { channel, time, word: columns.next()? })
    }
}

pub(super) fn is_row(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(";;") && !line.starts_with('#')
}

/// Whether the input looks like CTM. Prose can have numbers as its third and fourth words too, but
/// hardly with a decimal point in each and nothing but a confidence after the fifth.
pub(super) fn looks_like_ctm(start: &str) -> bool {
    lines(start).find(|line| is_row(line.text)).is_some_and(|line| {
        let columns: Vec<_> = line.text.split_ascii_whitespace().collect();
        CtmRow::parse(line.text).is_some()
            && columns[2..4].iter().all(|column| column.contains('.'))
            && columns.get(5).is_none_or(|column| *column == "NA" || column.parse::<f64>().is_ok())
    })
}

pub(super) fn read_ctm(source: &str, transcript: &mut Transcript) -> Result<()> {
    let mut channels: Vec<Vec<CtmRow>> = Vec::new();
    let mut known = HashMap::new();
    for line in lines(source).filter(|line| is_row(line.text)) {
        let Some(row) = CtmRow::parse(line.text) else {
            refuse!(Setting::Format =>
                "line {}: {} is not CTM's `recording channel start duration word`; mend it, start \
                 it with `;;` if it is a comment, or name another format",
                line.number,
                excerpt(line.text)
            );
        };
        let index = *known.entry(row.channel).or_insert(channels.len());
        channels.resize_with(known.len(), Vec::new);
        channels[index].push(row);
    }
    for rows in channels {
        for CtmRow { time, word, .. } in rows {
            let word = MappedText::of(source, range_in(source, word));
            let word_times = time.iter().map(|time| (0..word.text().len(), time.clone())).collect();
            transcript.add(
                ' ',
                &word,
                PassageContext { time, word_times, ..PassageContext::default() },
            );
        }
        transcript.end_text();
    }
    Ok(())
}

/// Reads lines of the form `utterance word word …`. A line with only a name is an utterance in
/// which nothing was heard.
pub(super) fn read_kaldi(source: &str, transcript: &mut Transcript) {
    for (_, words) in lines(source).filter_map(|line| line.text.split_once([' ', '\t'])) {
        transcript.add(
            ' ',
            &MappedText::of(source, range_in(source, words)),
            PassageContext::default(),
        );
        transcript.end_text();
    }
}
