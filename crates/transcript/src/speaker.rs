//! Speakers' names, as recognisers write them.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use crate::source::pattern;

/// What stands in place of a name when the recogniser does not know who speaks.
const NOBODY: [&str; 8] = ["", "?", "speaker?", "unknown", "uu", "na", "<na>", "null"];

/// `(speaker 1)`, `[Speaker A]`, `[SPEAKER_01]` or `spk_0`, and the spaces after it, or
/// Speechmatics' line `SPEAKER: S1`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let word = "(?:speaker|Speaker|SPEAKER|spk|SPK)";
    let code = format!("{word}_[0-9]+");
    let bracketed = format!(r"[(\[<](?:{word} ?([0-9]+|[A-Z?])|({code}))[)\]>]");
    let heading = "SPEAKER: ([SMF][0-9]+|UU)$";
    pattern(&format!(r"^(?:{bracketed}[ \t\xa0]*|({code})(?:[ \t\xa0]+|$)|{heading})"))
});

/// The first channel of each speaker's code. A recogniser may number the speakers of each channel
/// from the start, so that the same code on another channel is somebody else's.
#[derive(Default)]
pub struct ChannelSpeakers(HashMap<Arc<str>, Arc<str>>);

impl ChannelSpeakers {
    /// Adds the `channel` to the `speaker`, if another channel has that code.
    pub fn qualify(&mut self, speaker: &mut Option<Arc<str>>, channel: Option<&Arc<str>>) {
        if let Some((name, channel)) = speaker.as_mut().zip(channel)
            && (name.len() == 1 || name.ends_with(|c: char| c.is_ascii_digit()))
            && self.0.entry(name.clone()).or_insert_with(|| channel.clone()) != channel
        {
            *name = format!("{name} (channel {channel})").into();
        }
    }
}

/// The speaker that `name` stands for, if any.
pub(super) fn named(name: &str) -> Option<Arc<str>> {
    let name = name.trim();
    let is_nobody = NOBODY.iter().any(|nobody| nobody.eq_ignore_ascii_case(name));
    if is_nobody { None } else { Some(name.into()) }
}

/// Splits a diarizer's label from the start of a line, and returns its speaker and the rest. A
/// label with a colon is left to the word splitter, which knows those in any text.
pub(super) fn split_label(line: &str) -> (Option<Arc<str>>, &str) {
    let Some(found) = LABEL.captures(line) else { return (None, line) };
    let rest = &line[found[0].len()..];
    if rest.starts_with(':') {
        return (None, line);
    }
    let name = found.iter().skip(1).flatten().next();
    (name.and_then(|name| named(name.as_str())), rest)
}
