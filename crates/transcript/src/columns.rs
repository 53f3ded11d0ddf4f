//! CTM and Kaldi text, in which the speech is some of a line's columns.

use std::{collections::HashMap, ops::Range};

use virgule_core::{error::Result, message::Setting, refuse};

use super::{
    Edit, MappedText, PassageContext, Transcript, excerpt, lines, range_in,
    word_entries::{WordEntry, rounded},
};

/// NIST's types of token. Other tools use the columns after the confidence for other things.
const TOKEN_TYPES: [&str; 8] =
    ["lex", "frag", "fp", "un-lex", "for-lex", "non-lex", "misc", "noscore"];

/// What stands in the speaker's column when it names nobody.
const NO_SPEAKER: [&str; 4] = ["NA", "<NA>", "null", "unknown"];

/// `recording channel start duration word [confidence [type speaker]]`
struct CtmRow<'a> {
    channel: (&'a str, &'a str),
    time: Option<Range<f64>>,
    word: &'a str,
    speaker: Option<&'a str>,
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
        let word = columns.next()?;
        let is_among = |all: &[&str], own: &str| all.iter().any(|it| it.eq_ignore_ascii_case(own));
        let has_type = columns.nth(1).is_some_and(|kind| is_among(&TOKEN_TYPES, kind));
        let speaker = columns.next().filter(|name| has_type && !is_among(&NO_SPEAKER, name));
        Some(Self { channel, time, word, speaker })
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
    // Each channel's first named speaker, and its lines.
    let mut channels: Vec<(Option<&str>, Vec<&str>)> = Vec::new();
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
        channels.resize_with(known.len(), Default::default);
        let (first_speaker, own_lines) = &mut channels[index];
        *first_speaker = first_speaker.or(row.speaker);
        own_lines.push(line.text);
        Transcript::check_size(line.number + 4 * known.len())?;
    }
    let mut channel_counts = HashMap::<_, usize>::new();
    known.into_keys().for_each(|(recording, _)| *channel_counts.entry(recording).or_default() += 1);
    transcript.recordings = channel_counts.len();
    for (mut named, lines) in channels {
        let mut previous = None;
        for (line, row) in lines.into_iter().filter_map(|line| Some((line, CtmRow::parse(line)?))) {
            let (whole, word) = (range_in(source, line), range_in(source, row.word));
            let view = MappedText::of(source, word.clone());
            let previous = previous.replace(transcript.entries.len());
            transcript.entries.push(WordEntry { whole, word, previous, has_id: false });
            // A recording with several channels has a speaker on each, unless it names them.
            let (recording, channel) = row.channel;
            named = row.speaker.or(named);
            let speaker =
                named.or((channel_counts[recording] > 1).then_some(channel)).map(Into::into);
            let context = PassageContext { speaker, ..PassageContext::of_word(&view, row.time) };
            transcript.add(' ', &view, context)?;
        }
        transcript.end_text();
    }
    Ok(())
}

/// The edit that makes the CTM row `first` last until the end of `last`. Both are slices of
/// `source`.
pub(super) fn extend(source: &str, first: &str, last: &str) -> Vec<Edit> {
    let edit = || {
        let duration = CtmRow::parse(last)?.time?.end - CtmRow::parse(first)?.time?.start;
        let column = first.split_ascii_whitespace().nth(3)?;
        Some(Edit::new(range_in(source, column), format!("{:?}", rounded(duration))))
    };
    edit().into_iter().collect()
}

/// Reads lines of the form `utterance word word …`. A line with only a name is an utterance in
/// which nothing was heard.
pub(super) fn read_kaldi(source: &str, transcript: &mut Transcript) -> Result<()> {
    for (_, words) in lines(source).filter_map(|line| line.text.split_once([' ', '\t'])) {
        let words = MappedText::of(source, range_in(source, words));
        transcript.add(' ', &words, PassageContext::default())?;
        transcript.end_text();
    }
    Ok(())
}
