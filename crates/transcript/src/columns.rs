//! CTM and Kaldi text, in which the speech is some of a line's columns.

use std::{collections::HashMap, ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Setting, refuse};

use crate::{
    mapped_text::MappedText,
    source::{excerpt, lines, range_in},
    speaker,
    transcript::{Passage, Transcript, check_size},
    word_entries::{TimePlaces, WordEntry},
};

/// NIST's types of token. Other tools use the columns after the confidence for other things.
const TOKEN_TYPES: [&str; 8] =
    ["lex", "frag", "fp", "un-lex", "for-lex", "non-lex", "misc", "noscore"];

/// `recording channel start duration word [confidence [type speaker]]`
struct CtmRow<'a> {
    recording: &'a str,
    channel: &'a str,
    start: &'a str,
    duration: &'a str,
    time: Option<Range<f64>>,
    word: &'a str,
    confidence: Option<&'a str>,
    speaker: Option<Arc<str>>,
}

impl<'a> CtmRow<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let columns: Vec<_> = line.split_ascii_whitespace().take(8).collect();
        let [recording, channel, start, duration, word, ref rest @ ..] = columns[..] else {
            return None;
        };
        let seconds = |column: &str| column.replace(',', ".").parse::<f64>().ok();
        let time = match (start, duration) {
            // The rows that enclose alternatives have no times.
            ("*", "*") => None,
            _ => Some(seconds(start)?..seconds(start)? + seconds(duration)?),
        };
        let speaker = match rest {
            [_, kind, name] if TOKEN_TYPES.contains(&&*kind.to_lowercase()) => speaker::named(name),
            _ => None,
        };
        let confidence = rest.first().copied();
        Some(Self { recording, channel, start, duration, time, word, confidence, speaker })
    }
}

#[derive(Default)]
struct CtmChannel<'a> {
    first_speaker: Option<Arc<str>>,
    lines: Vec<&'a str>,
}

pub(super) fn is_row(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(";;") && !line.starts_with('#')
}

/// Whether the input looks like CTM. Prose can have numbers as its third and fourth words too, but
/// hardly with a decimal point in each and nothing but a confidence after the fifth.
pub(super) fn looks_like_ctm(start: &str) -> bool {
    let first = lines(start).find(|line| is_row(line.text));
    first.and_then(|line| CtmRow::parse(line.text)).is_some_and(|row| {
        row.start.contains('.')
            && row.duration.contains('.')
            && row.confidence.is_none_or(|column| column == "NA" || column.parse::<f64>().is_ok())
    })
}

pub(super) fn read_ctm(source: &str) -> Result<Transcript> {
    let mut channels: Vec<CtmChannel> = Vec::new();
    let mut indices = HashMap::new();
    let mut channel_counts: HashMap<&str, usize> = HashMap::new();
    for line in lines(source).filter(|line| is_row(line.text)) {
        let Some(row) = CtmRow::parse(line.text) else {
            refuse!(Setting::Format =>
                "line {}: {} is not CTM's `recording channel start duration word`; mend it, start \
                 it with `;;` if it is a comment, or name another format",
                line.number,
                excerpt(line.text)
            );
        };
        let index = *indices.entry((row.recording, row.channel)).or_insert(channels.len());
        if index == channels.len() {
            channels.push(CtmChannel::default());
            *channel_counts.entry(row.recording).or_default() += 1;
        }
        let channel = &mut channels[index];
        channel.first_speaker = channel.first_speaker.take().or(row.speaker);
        channel.lines.push(line.text);
        check_size(line.number + 4 * channels.len())?;
    }

    let mut transcript = Transcript::default();
    transcript.recordings = channel_counts.len();
    for CtmChannel { first_speaker: mut speaker, lines } in channels {
        for (index, line) in lines.into_iter().enumerate() {
            let row = CtmRow::parse(line).expect("it was parsed above");
            transcript.entries.push(word_entry(source, line, &row, index > 0));
            speaker = row.speaker.or(speaker);
            // A recording with several channels has a speaker on each, unless it names them.
            if speaker.is_none() && channel_counts[row.recording] > 1 {
                speaker = Some(row.channel.into());
            }
            let view = MappedText::of(source, range_in(source, row.word));
            let passage = Passage::of_word(view, row.time);
            transcript.add(Passage { speaker: speaker.clone(), ..passage })?;
        }
        transcript.end_text();
    }
    Ok(transcript)
}

fn word_entry(source: &str, line: &str, row: &CtmRow, follows: bool) -> WordEntry {
    let place = |column| {
        let range = range_in(source, column);
        range.start as u32..range.end as u32
    };
    WordEntry {
        whole: range_in(source, line),
        word: range_in(source, row.word),
        times: TimePlaces { start: place(row.start), end: 0..0, duration: place(row.duration) },
        follows,
        has_id: false,
    }
}

/// Reads lines of the form `utterance word word …`. A line with only a name is an utterance in
/// which nothing was heard.
pub(super) fn read_kaldi(source: &str) -> Result<Transcript> {
    let mut transcript = Transcript::default();
    for (_, words) in lines(source).filter_map(|line| line.text.split_once([' ', '\t'])) {
        let view = MappedText::of(source, range_in(source, words));
        transcript.add(Passage { view, ..Passage::default() })?;
        transcript.end_text();
    }
    Ok(transcript)
}
